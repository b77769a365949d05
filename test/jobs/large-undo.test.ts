import pMap from 'p-map';
import { describe, expect, it } from 'vitest';
import type { Files } from '../../functions/file-api/files.js';
import { undoIdOf } from '../../functions/files/change-sets/records.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { filesIn, intercepted } from '../support/backends.js';
import { treeOf } from '../support/operations.js';
import { counted, endLocks, fill, namesIn, untilDone } from './job-setup.js';

const inSet = { changeSet: { id: 'set' } };
const paths = namesIn('a', 1000);
const each = (work: (path: string) => Promise<unknown>) => pMap(paths, work, { concurrency: 16 });

it.each<[string, (files: Files) => Promise<unknown>]>([
  ['overwrites', (files) => each((path) => files.write(path, 'new', inSet))],
  ['new files', (files) => each((path) => files.write(`new/${path}`, 'new', inSet))],
  ['deletes', (files) => files.deleteAll('a', inSet)],
  ['moves', (files) => files.move('a', 'b', inSet)],
])('an undo of 1,000 %s gets further with each short call, and ends', async (_, change) => {
  const root = new MemoryObjectStore();
  await fill(root, paths);
  const before = await treeOf(filesIn(root));
  await change(filesIn(root));
  const { store, seen } = counted(root);
  // Each call's time is up as soon as it has read the set's header.
  const undo = async () => {
    const deadline = new AbortController();
    const hurried = intercepted(store, ({ key }, proceed) =>
      proceed().finally(() => key.includes('changes/sets/') && deadline.abort()),
    );
    return filesIn(hurried).history().undo('set', { signal: deadline.signal });
  };
  const { stops } = await untilDone(undo);
  const shares = stops.map(({ done, total }) => done / total);
  expect(shares.length).toBeGreaterThan(3);
  expect(shares).toEqual([...new Set(shares)].sort());
  expect(seen.calls.length / paths.length).toBeLessThanOrEqual(6);
  expect(await treeOf(filesIn(root))).toEqual(before);
});

it("takes 300 appends out from among 300 of another writer's", async () => {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  const theirs = namesIn('theirs', 300).map((line) => `${line}\n`);
  for (const line of theirs) {
    await files.append('log', line.replace('theirs', 'ours'), inSet);
    await files.append('log', line);
  }
  const { store, seen } = counted(root);
  await filesIn(store).history().undo('set');
  expect(await files.readText('log')).toBe(theirs.join(''));
  expect(seen.calls.length).toBeLessThan(2400);
});

describe('an undo that stopped after its first batch', () => {
  const names = namesIn('a', 1050);
  async function stopped(force?: true) {
    const root = new MemoryObjectStore();
    await fill(root, names);
    const files = filesIn(root);
    await files.deleteAll('a', inSet);
    const deadline = new AbortController();
    const hurried = intercepted(root, ({ method, key }, proceed) =>
      proceed().finally(() => method === 'put' && key.startsWith('files/') && deadline.abort()),
    );
    const undoing = filesIn(hurried).history().undo('set', { force, signal: deadline.signal });
    await expect(undoing).rejects.toMatchObject({ code: 'outcome_unknown' });
    await endLocks(root);
    return { files, history: files.history(), paths: async () => [...(await treeOf(files)).keys()] };
  }

  it('takes back what the set has gained since', async () => {
    const { files, history, paths } = await stopped();
    await files.write('late', 'new', inSet);
    expect((await history.undo('set')).files).toHaveLength(1051);
    expect(await paths()).toEqual(names);
  });

  it('does that batch again if it has been redone since', async () => {
    const { history, paths } = await stopped();
    await history.undo(undoIdOf('set'));
    expect(await paths()).toEqual([]);
    await history.undo('set');
    expect(await paths()).toEqual(names);
  });

  it('does not force a file that was written after its plan was made', async () => {
    const { files, history } = await stopped(true);
    await files.write('a/01049', 'theirs');
    await expect(history.undo('set', { force: true })).rejects.toMatchObject({ code: 'conflict' });
    expect(await files.readText('a/01049')).toBe('theirs');
  });
});
