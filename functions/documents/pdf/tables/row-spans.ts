// A cell that is merged over several rows may stand in their middle, with no rules to show it. The order of drawing does:
// it is drawn with the first of its rows.
import type { Phrase } from './phrases.js';
import { countCells, type Row, rowText } from './rows.js';

/** Each row's cells. The text of a merged cell is given for each row that it covers, unless it is an amount. */
export function readRows(rows: Row[]): string[][] {
  const texts = rows.map(rowText);
  for (const [at, row] of rows.entries()) {
    for (const [column, text] of rowText(row).entries()) {
      if (!text) continue;
      for (const covered of findCovered(rows, at, column)) (texts[covered] as string[])[column] = text;
    }
  }
  return texts;
}

const listCell = (row: Row, column: number): Phrase[] => row.flatMap(({ cells }) => cells[column] ?? []);
const findBottom = (row?: Row): number => row?.at(-1)?.baseline ?? 0;
const findMiddle = (lines: Phrase[]): number => ((lines[0]?.baseline ?? 0) + (lines.at(-1)?.baseline ?? 0)) / 2;

/** The indexes of the rows that a cell covers. There are none unless it is drawn early and stands in their middle. */
function findCovered(rows: Row[], at: number, column: number): number[] {
  const isOpen = (row?: Row): row is Row =>
    row !== undefined && listCell(row, column).length === 0 && countCells(row) > 1;
  const cell = listCell(rows[at] as Row, column);
  const { order, kind, fontSize } = cell[0] as Phrase;
  const isDrawnLater = (row: Row) => row.some(({ phrases }) => phrases.some((it) => it.order > order));
  let first = at;
  while (isOpen(rows[first - 1]) && isDrawnLater(rows[first - 1] as Row)) first--;
  const top = rows[first]?.find(({ phrases }) => phrases.some((it) => !cell.includes(it)))?.baseline;
  if (top === undefined || kind === 'amount') return [];
  const bottom = 2 * findMiddle(cell) - top;
  let last = at;
  while (isOpen(rows[last + 1]) && findBottom(rows[last + 1]) < bottom + fontSize / 3) last++;
  const isCentred = Math.abs(findBottom(rows[last]) - bottom) < fontSize / 3;
  return isCentred && last > first ? Array.from({ length: last - first + 1 }, (_, index) => first + index) : [];
}
