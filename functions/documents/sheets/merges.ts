import { remark, textCounter } from '../markdown.js';
import { type CellRange, formatAddress } from './addresses.js';
import { type Cell, type Row, RowPacker, unpackRow } from './rows.js';

/** A longer text is given once, and the other cells of its merge point to it. */
const LONGEST_REPEATED = 200;

interface OpenMerge {
  range: CellRange;
  copy: Cell;
}

export const repeatMerged = (text: string, row: number, column: number): string =>
  text.length > LONGEST_REPEATED ? `(as ${formatAddress(row, column)})` : text;

/**
 * Gives each merged cell its size, and copies it into each of its rows that has other cells. The rows are changed in
 * place. The result is a remark for each value that a merge covers, which the sheet holds but does not show. Of two
 * merges that start in one cell, the first counts.
 */
export function applyMerges(rows: Row[], merges: CellRange[]): string[] {
  const waiting = merges.toSorted((a, b) => b.top - a.top);
  const packer = new RowPacker();
  const count = textCounter();
  const covered: string[] = [];
  let open: OpenMerge[] = [];
  for (const [at, row] of rows.entries()) {
    if (open.length === 0 && (waiting.at(-1)?.top ?? Number.POSITIVE_INFINITY) > row.number) continue;
    const starting = new Map<number, CellRange>();
    for (let next = waiting.at(-1); next && next.top <= row.number; next = waiting.at(-1)) {
      if (next.top === row.number) starting.set(next.left, next);
      waiting.pop();
    }
    open = open.filter(({ range }) => range.bottom >= row.number);
    const copies = open.map(({ copy }) => copy);
    for (const { text } of copies) count(`${text} |`);
    const cells: Cell[] = [];
    // The sort is stable, so a copy comes before the cell that it covers.
    for (const cell of [...copies, ...unpackRow(row)].sort((a, b) => a.slot.column - b.slot.column)) {
      const { slot, text } = cell;
      const before = cells.at(-1);
      const range = slot.height > 0 && starting.get(slot.column);
      if (before && slot.column < before.slot.column + before.slot.width) {
        const isOwn = slot.height > 0 && text !== before.text;
        if (isOwn) covered.push(remark('Hidden text', text, undefined, formatAddress(row.number, slot.column)));
      } else if (range) {
        const [width, height] = [Math.max(1, range.right - range.left + 1), Math.max(1, range.bottom - range.top + 1)];
        cells.push({ text, slot: { ...slot, width, height } });
        const copy = { text: repeatMerged(text, range.top, range.left), slot: { ...slot, width, height: 0 } };
        if (height > 1) open.push({ range, copy });
      } else cells.push(cell);
    }
    rows[at] = packer.pack(row, cells);
  }
  return covered;
}
