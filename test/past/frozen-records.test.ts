import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { MoveLog } from '../../functions/files/moves/move-log.js';
import { PastReader } from '../../functions/files/past/past-reader.js';
import { jobPlans } from '../../functions/jobs/job-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';

const readSample = (name: string) => readFileSync(`test/fixtures/records/${name}.json`);

/** A tenant's records after a move of `d/a` to `e/b` and a purge of `d/secret`, each under the key that it had. */
async function restoreNotes() {
  const state = new MemoryObjectStore();
  for (const [key, note] of Object.entries(JSON.parse(readSample('path-notes-format-1').toString())))
    await state.put(key, Buffer.from(JSON.stringify(note)), { kind: 'create' });
  return { store: new MemoryObjectStore(), state, policy: Policy.OPEN };
}

it('finds a move note of format 1 under both names', async () => {
  const moves = new MoveLog(await restoreNotes(), {});
  const move = { from: 'd/a', to: 'e/b', fromVersion: 'y6gpqmedhrm0rnxp', toVersion: '66c2ed89p3b4fr43' };
  expect([await moves.listLeaving('d/a'), await moves.listArriving('e/b')]).toMatchObject([[move], [move]]);
});

it('knows by a purge note of format 1 which times are gone', async () => {
  const reader = new PastReader(await restoreNotes(), {});
  const readAt = (time: number) => reader.readState({ key: 'd/secret', versions: [] }, time);
  expect([await readAt(1798785372000), await readAt(1798785373000)]).toEqual(['gone', 'absent']);
});

it('reads a job plan of format 3, which swaps two files back and puts a file in place of a directory', () => {
  const { steps } = jobPlans.decode(readSample('restore-plan-format-3'));
  const findPut = (key: string) => steps.find(({ put }) => put?.key === key);
  expect([findPut('a'), findPut('x')]).toMatchObject([
    { put: { movedFrom: 'b', movedVersion: { versionId: 'nd173q2ynhmpsyjm' } } },
    { waitsFor: ['x/y'] },
  ]);
});
