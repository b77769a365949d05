import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diffTexts } from '../../functions/text/diffs.js';
import { SEED } from '../support/random.js';

const diffOf = (before: string, after: string) => diffTexts({ path: 'f', text: before }, { path: 'f', text: after });
const HEAD = '--- a/f\n+++ b/f\n';
const MANY = 'x\n'.repeat(8_000_000);

it('gives a patch that makes the new text of the old', async () => {
  const pieces = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'a', '😀', '😁'), { maxLength: 40, size: 'max' });
  const edits = fc.array(fc.tuple(fc.nat(40), fc.nat(2), fc.constantFrom('', 'a\n', 'x', '\n', '😁')), {
    maxLength: 3,
  });
  const property = fc.asyncProperty(pieces, edits, async (before, changes) => {
    const after = changes.reduce((text, change) => text.toSpliced(...change), before).join('');
    expect(applyPatch(before.join(''), await diffOf(before.join(''), after))).toBe(after);
  });
  await fc.assert(property, { seed: SEED, numRuns: 3000 });
});

it('shows one line added to millions', async () => {
  expect(await diffOf(MANY, `${MANY}new\n`)).toBe(`${HEAD}@@ -7999998,3 +7999998,4 @@\n x\n x\n x\n+new\n`);
});

it('shows three lines on each side of a change that equal lines follow', async () => {
  const some = 'x\n'.repeat(9);
  expect(await diffOf(`${some}a\n${some}`, `${some}b\nx\n${some}`)).toBe(
    `${HEAD}@@ -7,7 +7,8 @@\n x\n x\n x\n-a\n+b\n+x\n x\n x\n x\n`,
  );
});

it('numbers the hunks of changes that lie far apart', async () => {
  const some = 'x\n'.repeat(5000);
  expect(await diffOf(`a\n${some}b`, `A\nA\n${some}B`)).toBe(
    `${HEAD}@@ -1,4 +1,5 @@\n-a\n+A\n+A\n x\n x\n x\n@@ -4999,4 +5000,4 @@\n x\n x\n x\n` +
      '-b\n\\ No newline at end of file\n+B\n\\ No newline at end of file\n',
  );
});

it('shows the start of a huge new file, and gives nothing when changes span too many lines', async () => {
  const made = await diffOf('', MANY);
  expect(made.startsWith(`${HEAD}@@ -0,0 +1,8000000 @@\n+x\n+x\n`)).toBe(true);
  expect(made.slice(-80)).toContain('The diff is cut here');
  expect(await diffOf(`a\n${MANY}b\n`, `A\n${MANY}B\n`)).toBeUndefined();
});
