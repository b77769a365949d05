import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { filesIn } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { putOutside, readStored } from './moves-setup.js';

const name = fc.constantFrom('a', 'b', 'c', 'd/e');
const step = fc.record({
  kind: fc.constantFrom('write', 'outside', 'delete', 'restore', 'move', 'move'),
  path: name,
  to: name,
});

/** A file as the test knows it. Each of its texts begins with its label. */
interface Known {
  label: string;
  /** The last name that it had, whether it is there, deleted or replaced. */
  path: string;
  /** The name and text of each version, oldest first. */
  versions: string[][];
}

it("lists just a file's own earlier versions, and purges just those, after random moves and writes", async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 25 }), name, async (steps, purged) => {
    const root = new MemoryObjectStore();
    const files = filesIn(root);
    const all: Known[] = [];
    const [present, deleted] = [new Map<string, Known>(), new Map<string, Known>()];
    const place = (file: Known, path: string, text = file.versions.at(-1)[1]) => {
      file.path = path;
      file.versions.push([path, text]);
      present.set(path, file);
      deleted.delete(path);
    };
    for (const [at, { kind, path, to }] of steps.entries()) {
      let file = present.get(path);
      if (kind === 'write' || kind === 'outside') {
        file ??= { label: `f${at}`, path, versions: [] };
        if (!all.includes(file)) all.push(file);
        const text = `${file.label} ${at}`;
        await (kind === 'write' ? files.write(path, text) : putOutside(root, path, text));
        place(file, path, text);
      } else if (kind === 'restore' && deleted.has(path)) {
        await files.history().restore(path);
        place(deleted.get(path), path);
      } else if (file && (kind === 'delete' || (kind === 'move' && to !== path))) {
        await (kind === 'delete' ? files.delete(path) : files.move(path, to, { overwrite: true }));
        present.delete(path);
        if (kind === 'delete') deleted.set(path, file);
        else place(file, to);
      }
    }

    for (const [path, file] of [...present, ...deleted]) {
      const listed = (await files.history().versions(path)).versions.filter((it) => it.path && !it.deleted);
      const read = async (it) => [it.path, await files.readText(path, { versionId: it.versionId })];
      expect(await Promise.all(listed.reverse().map(read))).toEqual(file.versions.filter(([name]) => name !== path));
    }

    await files.history().purge(purged);
    const stored = Object.entries(await readStored(root));
    const left = stored.flatMap(([name, texts]) => texts.filter((it) => it !== 'deleted').map((it) => [name, it]));
    const spared = all.filter(({ path }) => path !== purged).flatMap(({ versions }) => versions);
    expect(left.sort()).toEqual(spared.filter(([name]) => name !== purged).sort());
    const live = stored.filter(([, texts]) => texts.at(-1) !== 'deleted').map(([name]) => name);
    expect(live.sort()).toEqual([...present.keys()].filter((name) => name !== purged).sort());
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 });
});
