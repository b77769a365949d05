import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { backends, filesIn } from '../support/backends.js';
import { applyOperation, operations, treeOf } from '../support/operations.js';
import { SEED } from '../support/random.js';

describe.each(backends)('on $name', ({ name, open }) => {
  it('undoing a random turn restores the tree exactly, and undoing the undo restores the turn', async () => {
    const root = await open();
    const steps = fc.array(operations(name !== 's3'), { minLength: 3, maxLength: 10 });
    let run = 0;
    const property = fc.asyncProperty(steps, steps, fc.uint8Array(), async (earlier, turn, bytes) => {
      const files = filesIn(withPrefix(root, `run${run++}/`));
      const history = files.history();
      await files.write('b', bytes);
      for (const step of earlier) await applyOperation(files, step);
      const before = await treeOf(files);
      const options = { changeSet: { id: 'turn' } };
      await files.append('diary', 'line\n', options);
      for (const step of turn) await applyOperation(files, step, options);
      const after = await treeOf(files);

      const undo = await history.undo('turn');
      expect(await treeOf(files)).toEqual(before);
      await history.undo('turn');
      expect(await treeOf(files)).toEqual(before);
      await history.undo(undo.id);
      expect(await treeOf(files)).toEqual(after);
      await history.undo('turn');
      expect(await treeOf(files)).toEqual(before);
    });
    await fc.assert(property, { seed: SEED, numRuns: name === 'memory' ? 100 : 4 });
  });
});
