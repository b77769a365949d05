import fc from 'fast-check';
import { expect, it } from 'vitest';
import { mergeLines, revertEdit } from '../../functions/text/merge.js';
import { SEED } from '../support/random.js';

it.each([
  ['a later line in a diary', 'a\n', 'a\nours\n', 'a\nours\ntheirs\n', 'a\ntheirs\n'],
  ['the worked example', 'tea\nmilk\n', 'tea\ncream\n', 'coffee\ncream\nbread\n', 'coffee\nmilk\nbread\n'],
  ['the worked conflict', 'tea\nmilk\n', 'tea\ncream\n', 'coffee\nbutter\nbread\n', undefined],
  ['a file that we made', '', 'ours\n', 'ours\ntheirs\n', 'theirs\n'],
  ['lines that start with their line end', 'a', 'a\nours', 'a\nours\ntheirs', 'a\ntheirs'],
  ['CRLF lines with an open end', 'a', 'a\r\nours', 'a\r\nours\r\ntheirs', 'a\r\ntheirs'],
  ['the same line added by both', 'a\n', 'a\nx\n', 'a\nx\nx\n', 'a\nx\n'],
  ['a neighbouring edit', 'a\nb\n', 'A\nb\n', 'A\nB\n', 'a\nB\n'],
  ['a line that we removed', 'a\nb\nc\n', 'a\nc\n', 'z\na\nc\nd\n', 'z\na\nb\nc\nd\n'],
  ['an open end that we closed', 'a\nb', 'a\nb\nc\n', 'A\nb\nc\n', 'A\nb'],
  [
    'a record removed beside one that starts alike',
    '- x: 0\n  ann\n- x: 0\n  bob\n',
    '- x: 0\n  bob\n',
    '- x: 1\n  bob\n',
    undefined,
  ],
  [
    'our edit beside a record that they removed',
    '- x: 1\n  ann\n- x: 0\n  bob\n',
    '- x: 0\n  ann\n- x: 0\n  bob\n',
    '- x: 0\n  bob\n',
    undefined,
  ],
  ['our line, edited since', 'a\n', 'a\nours\n', 'a\nours, better\n', undefined],
  ['text added to our open line', 'a\n', 'a\nours', 'a\nours and theirs', undefined],
  ['a line put in the middle of ours', '', '1\n2\n', '1\ntheirs\n2\n', undefined],
])('%s', async (_, before, after, current, expected) => {
  expect(await revertEdit(before, after, current)).toBe(expected);
});

it('keeps a row that was added after the set reordered a large file', async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `${index}\n`);
  const [before, after] = [rows.join(''), rows.toReversed().join('')];
  expect((await revertEdit(before, after, `${after}new\n`)) === `${before}new\n`).toBe(true);
});

it('either refuses, or leaves each record with the value that others gave it', async () => {
  type Records = Map<number, number>;
  const show = (records: Records) =>
    [...records]
      .sort(([a], [b]) => a - b)
      .map(([id, flag]) => `- flag: ${flag}\n  id: ${id}\n`)
      .join('');
  // An edit sets one record's flag, adding the record if need be, or removes it.
  const edits = fc.tuple(fc.nat(5), fc.constantFrom(0, 1, undefined));
  const edited = (records: Records, [id, flag]: [number, number | undefined]): Records => {
    const copy = new Map(records);
    if (flag === undefined) copy.delete(id);
    return flag === undefined ? copy : copy.set(id, flag);
  };
  let merged = 0;
  const property = fc.asyncProperty(fc.array(edits, { maxLength: 8 }), edits, edits, async (setUp, ours, theirs) => {
    const before = setUp.reduce(edited, new Map());
    const after = edited(before, ours);
    const result =
      ours[0] === theirs[0] ? undefined : await revertEdit(show(before), show(after), show(edited(after, theirs)));
    if (result === undefined) return;
    merged++;
    const recordsOf = (text: string) => text.split(/(?=- flag)/).sort();
    expect(recordsOf(result)).toEqual(recordsOf(show(edited(before, theirs))));
  });
  await fc.assert(property, { seed: SEED, numRuns: 3000 });
  expect(merged).toBeGreaterThan(1500);
});

it('gives the same result from the changed part as from the whole texts, if both merge', async () => {
  const lines = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', 'ab\n', '\n'), { maxLength: 14, size: 'max' });
  const edit = fc.tuple(fc.nat(14), fc.nat(2), fc.constantFrom([], ['a\n'], ['x\n'], ['b\n', 'a\n']));
  let merged = 0;
  const property = fc.asyncProperty(lines, edit, edit, fc.boolean(), async (before, ours, theirs, open) => {
    const after = before.toSpliced(ours[0], ours[1], ...ours[2]);
    const texts = [before, after, after.toSpliced(theirs[0], theirs[1], ...theirs[2])].map((text) =>
      text.join('').slice(0, open ? -1 : undefined),
    ) as [string, string, string];
    const [part, whole] = [await revertEdit(...texts), mergeLines(texts)];
    if (part === undefined || whole === undefined) return;
    merged++;
    expect(part).toBe(whole);
  });
  await fc.assert(property, { seed: SEED, numRuns: 5000 });
  expect(merged).toBeGreaterThan(3500);
});

it('merges separate changes among millions of lines, and interleaved ones up to a limit', async () => {
  const many = 'x\n'.repeat(4_000_000);
  const near = await revertEdit(`${many}a\nb\n${many}`, `${many}A\nb\n${many}`, `${many}A\nB\n${many}`);
  expect(near === `${many}a\nB\n${many}`).toBe(true);
  const far = await revertEdit(`a\n${many}b\n`, `A\n${many}b\n`, `A\n${many}B\n`);
  expect(far === `a\n${many}B\n`).toBe(true);
  const around = (gap: string) => revertEdit(`a${gap}b${gap}c`, `A${gap}b${gap}C`, `A${gap}B${gap}C`);
  const some = '\nx\n'.repeat(5000);
  expect([await around(some), await around(`\n${many}`)]).toEqual([`a${some}B${some}c`, undefined]);
});
