import { describe, expect, test } from 'vitest';
import { drawSamples } from './samples.js';
import { scoreText } from './score.js';

const STATEMENT = {
  columns: ['Ref', 'Details', 'Paid out', 'Paid in'].map((heading) => ({ heading })),
  rows: [
    ['T1', 'Rent for March', '900.00', ''],
    ['T2', 'Refund', '', '12.50'],
  ],
};
const HEAD = '| Ref | Details | Paid out | Paid in |\n|---|---|---|---|';
const [FIRST, SECOND] = ['| T1 | Rent for March | 900.00 | |', '| T2 | Refund | | 12.50 |'];

const listFaults = (...lines: string[]) =>
  scoreText(lines.join('\n'), [STATEMENT])
    .filter(({ outcome }) => outcome !== 'right')
    .map(({ value, outcome }) => `${value}: ${outcome}`);

describe('the score of the table benchmark', () => {
  test('finds every value right in a faithful copy of each sample', () => {
    for (const { name, tables } of drawSamples(1, 120)) {
      const rows = tables.flatMap(({ columns, rows }) => [columns.map(({ heading }) => heading), ...rows]);
      const verdicts = scoreText(rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'), tables);
      expect(new Set(verdicts.map(({ outcome }) => outcome)), name).toEqual(new Set(['right']));
    }
  });

  test('forgives emphasis, line breaks and headings that take two rows', () => {
    const head = '| **Ref** | Details | Paid | Paid |\n| | | out | in |';
    expect(listFaults(head, '| T1 | Rent for<br>March | 900.00 | |', SECOND)).toEqual([]);
  });

  test('counts a value in another column, or fused with one, as under a wrong heading', () => {
    expect(listFaults(HEAD, FIRST, '| T2 | Refund | 12.50 | |')).toEqual(['12.50: wrong heading']);
    expect(listFaults(HEAD, FIRST, '| T2 | Refund 12.50 | | |')).toEqual(['Refund: unplaced', '12.50: wrong heading']);
  });

  test('counts no value under two fused headings as wrong', () => {
    const head = '| Ref | Details Paid | Paid in |\n| | out | |';
    expect(listFaults(head, '| T1 | Rent for March 900.00 | |', '| T2 | Refund | 12.50 |')).toEqual([
      'Rent for March: unplaced',
      '900.00: unplaced',
      'Refund: unplaced',
    ]);
  });

  test('reads a table that goes on under the headings before it, counted from the left', () => {
    expect(listFaults(HEAD, FIRST, '', '[page 2]', SECOND, '|---|---|---|---|')).toEqual([]);
    expect(listFaults(HEAD, FIRST, '', '| T2 | Refund | 12.50 |')).toEqual(['12.50: wrong heading']);
  });

  test('counts a value, or a line of one, in the next row as in a wrong row', () => {
    expect(listFaults(HEAD, '| T1 | Rent for March | 900.00 | 12.50 |', '| T2 | Refund | | |')).toEqual([
      '12.50: wrong row',
    ]);
    expect(listFaults(HEAD, '| T1 | Rent for | 900.00 | |', '| T2 | March Refund | | 12.50 |')).toEqual([
      'Rent for March: wrong row',
      'Refund: unplaced',
    ]);
  });

  test('counts plain text, and a cell that is cut in two, as neither right nor wrong', () => {
    expect(listFaults(HEAD, FIRST, 'T2 Refund 12.50')).toEqual(['T2: unplaced', 'Refund: unplaced', '12.50: unplaced']);
    expect(listFaults(HEAD, '| T1 | Rent for | 900.00 | |', '| | March | | |', SECOND)).toEqual([
      'Rent for March: unplaced',
    ]);
  });
});
