import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { backends, filesIn } from '../support/backends.js';
import { applyOperation, operations, predict, type Tree, treeOf } from '../support/operations.js';
import { SEED } from '../support/random.js';
import { markMoment } from './history-setup.js';

/** Does an operation as another program would: with no metadata, lock or note, and on a folder to the plain files. */
async function applyOutside(store, folder: string | undefined, before: Tree, step): Promise<void> {
  const after = new Map(before);
  if (predict(after, step) !== 'ok') return;
  for (const [path, text] of after) {
    if (before.get(path) === text) continue;
    const bytes = Buffer.from(text, 'latin1');
    if (!folder) await store.put(`files/t/${path}`, bytes, { kind: 'overwrite' });
    else await saveAsEditor(join(folder, 'files/t', path), bytes, step.kind === 'write');
    // A folder keeps a copy of another program's write only once the service has looked at the file.
    await store.versions(`files/t/${path}`);
  }
  for (const path of before.keys()) {
    if (after.has(path)) continue;
    await (folder && !path.includes('/') ? rm(join(folder, 'files/t', path)) : store.delete(`files/t/${path}`));
    await store.versions(`files/t/${path}`);
  }
}

async function saveAsEditor(path: string, bytes: Buffer, byRename: boolean): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(byRename ? `${path}~` : path, bytes);
  if (byRename) await rename(`${path}~`, path);
}

const within = (tree: Tree, directory: string, isInside = true): Tree =>
  new Map([...tree].filter(([path]) => path.startsWith(`${directory}/`) === isInside));

/** Applies a diff's kinds of change to the names of a tree. */
function namesAfter(tree: Tree, changes): string[] {
  const names = new Set(tree.keys());
  for (const { path, kind, from } of changes) names.delete(kind === 'deleted' ? path : from);
  for (const { path, kind } of changes) if (kind !== 'deleted') names.add(path);
  return [...names].sort();
}

describe.each(backends)('on $name', ({ name, open }) => {
  it('reads, compares and restores each moment of a random history exactly, and undoes each restore', async () => {
    const root = await open();
    const step = fc.record({
      operation: operations(name !== 's3'),
      by: fc.constantFrom('plain', 'plain', 'set', 'outside', 'copy'),
    });
    const periods = fc.array(fc.array(step, { minLength: 1, maxLength: 5 }), { minLength: 3, maxLength: 5 });
    let run = 0;
    const property = fc.asyncProperty(periods, fc.uint8Array(), fc.nat(), async (history, bytes, turn) => {
      const prefix = `run${run++}/`;
      const store = withPrefix(root, prefix);
      const files = filesIn(store);
      const past = files.history();
      for (const path of ['b', 'd/a']) await files.write(path, bytes);
      const moments = [];
      for (const period of history) {
        moments.push({ tree: await treeOf(files), at: await markMoment(name) });
        for (const { operation, by } of period) {
          if (by === 'outside')
            await applyOutside(store, root.root && join(root.root, prefix), await treeOf(files), operation);
          else if (by !== 'copy')
            await applyOperation(files, operation, by === 'set' ? { changeSet: { id: 'set' } } : {});
          else
            await files
              .copy(operation.path, operation.other, { overwrite: true })
              .catch(({ code }) => expect(code).toBeDefined());
        }
      }

      for (const { tree, at } of [
        ...moments.slice(turn % moments.length),
        ...moments.slice(0, turn % moments.length),
      ]) {
        const now = await treeOf(files);
        expect(await treeOf(files.at(at))).toEqual(tree);
        const { files: changes } = await past.diff({ since: at, diffs: false });
        expect(namesAfter(tree, changes)).toEqual([...now.keys()].sort());
        for (const [path, text] of now)
          if (tree.get(path) !== text) expect(changes.map((change) => change.path)).toContain(path);

        const { id, files: restored } = await past.restoreTree({ at });
        expect(await treeOf(files)).toEqual(tree);
        expect((await past.restoreTree({ at, dryRun: true })).files).toEqual([]);
        if (restored.length > 0) await past.undo(id);
        expect(await treeOf(files)).toEqual(now);

        if (!now.has('d')) {
          await past.restoreTree({ at, directory: 'd' });
          expect(await treeOf(files)).toEqual(new Map([...within(now, 'd', false), ...within(tree, 'd')]));
        }
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: name === 'memory' ? 25 : 2 });
  });
});
