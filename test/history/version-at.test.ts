import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { filesIn } from '../support/backends.js';

/** Runs the steps a minute apart. `textAt(path, n)` gives the file just after step `n`, counted from 1. */
async function runSteps(steps: (files: ReturnType<typeof filesIn>) => (() => Promise<unknown>)[]) {
  const start = Date.now() - 3_600_000;
  let now = start;
  const clock = () => now;
  const store = new MemoryObjectStore({ clock });
  const files = filesIn(store, { clock });
  for (const step of steps(files)) {
    now += 60_000;
    await step();
  }
  now += 60_000;
  const textAt = async (path: string, step: number) => {
    const found = await files.history().findVersionAt(path, new Date(start + step * 60_000 + 1000).toISOString());
    return found && `${found.path}: ${await files.readText(found.path, { versionId: found.versionId })}`;
  };
  return { store, files, textAt };
}

it('finds what a path held at a time or, if it held nothing, what its file was under an earlier name', async () => {
  const { textAt } = await runSteps((files) => [
    () => files.write('a', 'another file'),
    () => files.delete('a'),
    () => files.write('a', 'one'),
    () => files.write('b', 'replaced'),
    () => files.move('a', 'b', { overwrite: true }),
  ]);
  expect(await Promise.all([1, 2, 3, 4, 5].map((step) => textAt('b', step)))).toEqual([
    undefined,
    undefined,
    'a: one',
    'b: replaced',
    'b: one',
  ]);
});

it('says that the version is gone if the earlier name has lost it', async () => {
  const { store, files, textAt } = await runSteps((files) => [
    () => files.write('a', 'one'),
    () => files.write('a', 'two'),
    () => files.move('a', 'b'),
  ]);
  const { versions } = await files.history().versions('a');
  await store.purge('files/t/a', { versionIds: [versions[2].versionId] });
  await expect(textAt('b', 1)).rejects.toMatchObject({ code: 'not_found', message: expect.stringContaining('gone') });
  expect([await textAt('b', 0), await textAt('b', 2)]).toEqual([undefined, 'a: two']);
});
