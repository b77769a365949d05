// Finds the rows that head a table with no grid, and which columns each heading stands over.
import { centre, overlap } from '../geometry.js';
import { listColumn } from './cells.js';
import { isLabel } from './clues.js';
import { type Column, type Columns, countApart } from './columns.js';
import { dropBetween, type Line, middleHeight, type Phrase } from './phrases.js';
import { countCells, type Row } from './rows.js';
import { isRuledBetween, type Rules } from './rules.js';
import type { ColumnKinds } from './values.js';

const MOST_HEADING_ROWS = 5;

const cellsIn = (row: Row): [Phrase, number][] =>
  row.flatMap(({ cells }) => cells.flatMap((cell, at): [Phrase, number][] => (cell ? [[cell, at]] : [])));

export const isBold = (row: Row): boolean => cellsIn(row).every(([cell]) => cell.isBold);

/** Whether most of a column, from its first row on, is labels that end in a colon. */
export function isFormLike(rows: Row[], at = 0): boolean {
  const cells = listColumn(rows.flat(), at);
  return cells.length > 1 && isLabel(cells[0]) && cells.filter(isLabel).length > 0.7 * cells.length;
}

/** Whether a row has other text where the columns have values, and no value, even after a label. */
function namesValues(row: Row, kinds: ColumnKinds): boolean {
  const overValues = cellsIn(row).filter(([, at]) => kinds[at]);
  return (
    overValues.length > 0 &&
    overValues.every(
      ([{ kind, text }, at]) => kind !== kinds[at] && kind !== 'blank' && kind !== 'amount' && !/: \S*\d/.test(text),
    )
  );
}

/**
 * How many rows the heading takes. It is 0 if the first row is data, and `undefined` if nothing shows. `edges` are the
 * heights of the rules that cross the whole table.
 */
export function countHeadingRows(rows: Row[], kinds: ColumnKinds, edges: number[]): number | undefined {
  if (rows[0]?.[0]?.cells[0] && isFormLike(rows)) return 0;
  const isPartial = (row: Row) => cellsIn(row).length < kinds.length - 1;
  // A table with few rules has the first of them under its heading, whatever that says.
  const ruled = rows.findIndex((row) => edges.some((y) => y < middleHeight(row[0] as Line)));
  const [first = []] = rows;
  const isHeadingRuled =
    ruled > 1 && ruled <= MOST_HEADING_ROWS && ruled < rows.length / 2 && edges.length < rows.length / 2;
  if (
    isHeadingRuled &&
    namesValues(first, kinds) &&
    rows.slice(0, ruled).filter((row) => cellsIn(row).some(([, at]) => at === 0)).length < 2
  )
    return ruled;
  let count = 0;
  for (const [at, row] of rows.slice(0, Math.min(MOST_HEADING_ROWS, rows.length - 1)).entries()) {
    const above = rows[at - 1];
    if (above) {
      const [top, bottom] = [middleHeight(above.at(-1) as Line), middleHeight(row[0] as Line)];
      const isParted = edges.some((y) => y > top && y < bottom) || bottom - top > 1.6 * (row[0] as Line).fontSize;
      if (count > 0 && !rows.slice(0, at).every(isPartial) && (isParted || isBold(above) !== isBold(row))) break;
    }
    if (namesValues(row, kinds)) count = at + 1;
    else if (cellsIn(row).some(([, column]) => kinds[column]) || count > 0) break;
  }
  if (count > 0) return count;
  if (rows.length > 1 && countCells(first) > 1 && isBold(first) && !isBold(rows[1] as Row)) return 1;
  return kinds.some(Boolean) && cellsIn(rows[0] ?? []).some(([{ kind }, at]) => kind && kind === kinds[at])
    ? 0
    : undefined;
}

/** Whether a line of a heading names groups of the columns that its last line names. */
const isUpperTier = (line: Line, last: Line): boolean =>
  line.baseline < last.baseline &&
  (line.phrases.length === 1 || (line.phrases.length <= last.phrases.length / 2 && dropBetween(line, last) > 0.9));

/** A heading over several columns may stand in the gap between two of them, and is no column of its own. */
export function dropGroupHeadings({ list }: Columns, headingEnd: Line): void {
  const isGroupHeading = ({ parts }: Column) => [...parts.keys()].every((line) => isUpperTier(line, headingEnd));
  for (const column of list.slice(1, -1).filter(isGroupHeading)) list.splice(list.indexOf(column), 1);
}

/**
 * A heading that is flush left and its numbers that are flush right may not overlap at all. This joins each column that
 * has no heading to a neighbour that has nothing else.
 */
export function joinHeadingsToValues(columns: Columns, headingEnd: Line, rules: Rules): void {
  const has = (column: Column, inHeading: boolean) =>
    [...column.parts.keys()].some(
      (line) => line.baseline <= headingEnd.baseline === inHeading && !isUpperTier(line, headingEnd),
    );
  for (const column of columns.list.filter((it) => !has(it, true))) {
    const at = columns.list.indexOf(column);
    const part = [...column.parts].find(([line]) => line.baseline > headingEnd.baseline)?.[1];
    if (!part) continue;
    const { fontSize, kind } = part;
    const candidates = [columns.list[at - 1], columns.list[at + 1]].filter((other): other is Column => {
      if (!other || countApart(column, other) > 0 || (has(other, false) && overlap(column, other) < -fontSize))
        return false;
      // Several rows that have a cell in both show two columns, however close they stand.
      if ([...column.parts.keys()].filter((line) => other.parts.has(line)).length > 2) return false;
      const [start, end] = [centre(column), centre(other)].sort((a, b) => a - b) as [number, number];
      return !isRuledBetween(rules.upright, start, end, middleHeight(part));
    });
    const heading = kind === 'amount' ? candidates[0] : candidates.at(-1);
    if (heading) columns.merge([column, heading].sort((a, b) => a.left - b.left));
  }
}
