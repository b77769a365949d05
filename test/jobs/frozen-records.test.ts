import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { batchRecords } from '../../functions/files/change-sets/records.js';
import { lockRecords } from '../../functions/files/locks/lock-entry.js';
import { summaries } from '../../functions/history/landed-writes.js';
import { partialPlans } from '../../functions/history/undo-check.js';
import { jobPlans } from '../../functions/jobs/job-store.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import type { ObjectHead } from '../../functions/storage/object-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { isAtBase } from '../../functions/storage/write-trail.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { restoreFolder } from '../promises/store/copies.js';
import { filesIn, scratchFolder } from '../support/backends.js';
import { treeOf } from '../support/operations.js';

const sample = (name: string) => JSON.parse(readFileSync(`test/fixtures/records/${name}.json`, 'utf8'));

/** A folder in which the move of `a` to `b` stopped within its batch, and the purge of `doomed` before it began. */
function stoppedJobs() {
  const folder = scratchFolder();
  restoreFolder(sample('stopped-jobs-format-1'), folder);
  const root = new DiskObjectStore(folder);
  return { files: filesIn(root), operation: (id: string) => storedOperation(tenantStores(root, 't').state, id) };
}

it('goes on with a job of format 1, and undoes it', async () => {
  const { files, operation } = stoppedJobs();
  expect((await files.move('a', 'b', { operation: operation('move'), changeSet: { id: 'set' } })).files).toBe(2);
  expect(Object.fromEntries(await treeOf(files))).toEqual({ 'b/1': 'a/1', 'b/2': 'a/2', doomed: 'doomed' });
  await files.history().undo('set');
  expect([...(await treeOf(files)).keys()]).toEqual(['a/1', 'a/2', 'doomed']);
});

it('purges only what a purge list of format 1 names', async () => {
  const { files, operation } = stoppedJobs();
  await files.write('doomed', 'new');
  const history = files.history();
  await history.purge('doomed', { operation: operation('purge') });
  expect((await history.versions('doomed')).versions).toMatchObject([{ size: 3 }]);
});

it("reads a set's summary and an undo's partial plan of format 1", () => {
  const { summary, draft } = sample('large-set-format-1');
  const stored = (record: object) => Buffer.from(JSON.stringify(record));
  expect(summaries.decode(stored(summary)).records[0][1]).toMatchObject([{ key: 'f61', landed: { before: {} } }]);
  expect(partialPlans.decode(stored(draft))).toMatchObject({ groups: 1, files: [{ key: 'f0', action: 'restore' }] });
});

/** A folder in which the undo of a swap died with its lock held and its spare copies made, after another undo had ended. */
function stoppedUndo() {
  const folder = scratchFolder();
  restoreFolder(sample('stopped-undo-format-2'), folder);
  const root = new DiskObjectStore(folder);
  return { files: filesIn(root), state: tenantStores(root, 't').state };
}

it('goes on with an undo of format 2, clears its lock, and redoes it', async () => {
  const { files, state } = stoppedUndo();
  const { objects } = await state.list({ prefix: 'locks/' });
  const locks = await Promise.all(objects.map(({ key }) => lockRecords.read(state, key)));
  expect(locks.map(({ claims }) => claims.length)).toEqual([5]);
  for (const [at, { key }] of objects.entries())
    await lockRecords.overwrite(state, key, { ...locks[at], expiresAt: 0 });

  // No copy of a folder keeps a file's ETag, so the plan is given the one that `b` has here.
  const { etag } = await files.stat('b');
  for (const { key } of (await state.list({ prefix: 'receipts/jobs/' })).objects.filter(({ key }) =>
    key.includes('plan-'),
  )) {
    const withEtag = (step) =>
      step.put?.key === 'b' ? { ...step, put: { ...step.put, over: { ...step.put.over, etag } } } : step;
    await jobPlans.update(state, key, (plan) => ({ ...plan, steps: plan.steps.map(withEtag) }));
  }

  const history = files.history();
  const { id } = await history.undo('swap');
  expect(Object.fromEntries(await treeOf(files))).toEqual({ a: 'A', b: 'B', d: 'D' });
  expect((await state.list({ prefix: 'locks/' })).objects).toEqual([]);
  await history.undo(id);
  expect(Object.fromEntries(await treeOf(files))).toEqual({ a: 'B', b: 'A', d: 'D' });
});

it("gives an undo's answer of format 1 to its retry, and reads a partial plan of format 2", async () => {
  const { files, state } = stoppedUndo();
  const retry = await files.history().undo('other', { operation: storedOperation(state, 'undo') });
  expect([retry.files, await files.readText('d')]).toEqual([[{ path: 'c', action: 'delete' }], 'D']);
  const draft = partialPlans.decode(Buffer.from(JSON.stringify(sample('undo-draft-format-2'))));
  expect(draft).toMatchObject({ groups: 1, files: [{ key: 'f0', action: 'delete' }] });
});

it('reads a partial plan of format 4, whose source has an executable bit of its own', () => {
  const draft = partialPlans.decode(Buffer.from(JSON.stringify(sample('undo-draft-format-4'))));
  expect(draft.files[0]?.source).toMatchObject({ key: 'f0', executable: true });
});

it("reads a set's batch of format 3, whose delete knew its file from a listing only", () => {
  const [{ base }] = batchRecords.decode(Buffer.from(JSON.stringify(sample('set-batch-format-3')))).writes;
  const isBase = (versionId: string) => isAtBase({ versionId, metadata: {} } as ObjectHead, base);
  expect([isBase('v1'), isBase('v3')]).toEqual([true, false]);
});
