// Finds the rows that head a table with no grid, and which columns each heading stands over.
import { centre, overlap, type Span, spanAround, width } from '../geometry.js';
import { type Column, type Columns, countApart } from './columns.js';
import { type Line, middleHeight, type Phrase } from './phrases.js';
import type { Row } from './rows.js';
import { isRuledBetween, type Rules, rulesBetween } from './rules.js';
import type { ValueKind } from './values.js';

type Kinds = (ValueKind | undefined)[];

const MOST_HEADING_ROWS = 5;

const cellsIn = (row: Row): [Phrase, number][] =>
  row.flatMap(({ cells }) => cells.flatMap((cell, at): [Phrase, number][] => (cell ? [[cell, at]] : [])));

export const isBold = (row: Row): boolean => cellsIn(row).every(([cell]) => cell.isBold);

/** Whether a row has other text where the columns have values, and no value. */
export function namesValues(row: Row, kinds: Kinds): boolean {
  const overValues = cellsIn(row).filter(([, at]) => kinds[at]);
  return (
    overValues.length > 0 &&
    overValues.every(([{ kind }, at]) => kind !== kinds[at] && kind !== 'blank' && kind !== 'amount')
  );
}

/** How many rows the heading takes. It is 0 if the first row is data, and `undefined` if nothing shows. */
export function countHeadingRows(rows: Row[], kinds: Kinds, edges: number[]): number | undefined {
  const isPartial = (row: Row) => cellsIn(row).length < kinds.length - 1;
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
  if (rows.length > 1 && isBold(rows[0] as Row) && !isBold(rows[1] as Row)) return 1;
  return kinds.some(Boolean) && cellsIn(rows[0] ?? []).some(([{ kind }, at]) => kind && kind === kinds[at])
    ? 0
    : undefined;
}

/**
 * A heading that is flush left and its numbers that are flush right may not overlap at all. This joins each column that
 * has no heading to a neighbour that has nothing else, and says whether there was one.
 */
export function joinHeadingsToValues(columns: Columns, lastBaseline: number, rules: Rules): boolean {
  const has = (column: Column, inHeading: boolean) =>
    [...column.parts.keys()].some(({ baseline }) => baseline <= lastBaseline === inHeading);
  const before = columns.list.length;
  for (const column of columns.list.filter((it) => !has(it, true))) {
    const at = columns.list.indexOf(column);
    const [part] = column.parts.values();
    const { fontSize, kind } = part as Phrase;
    const candidates = [columns.list[at - 1], columns.list[at + 1]].filter((other): other is Column => {
      if (!other || countApart(column, other) > 0 || (has(other, false) && overlap(column, other) < -fontSize))
        return false;
      const [start, end] = [centre(column), centre(other)].sort((a, b) => a - b) as [number, number];
      return !isRuledBetween(rules.upright, start, end, middleHeight(part as Phrase));
    });
    const heading = kind === 'amount' ? candidates[0] : candidates.at(-1);
    if (heading) columns.merge([column, heading].sort((a, b) => a.left - b.left));
  }
  return columns.list.length < before;
}

/** One heading for each column. A heading over several columns goes before the heading of each. */
export function mergeHeading(lines: Row, columns: Span[], rules: Rules): string[] {
  const heading: string[][] = columns.map(() => []);
  for (const [index, line] of lines.entries()) {
    const below = lines.slice(index + 1);
    const names = columns.map((_, at) => below.map(({ cells }) => cells[at]?.text ?? '').join(''));
    // Headings that repeat, as in 2023 2024 2023 2024, are told apart by a line above.
    const namesRepeat = new Set(names.filter(Boolean)).size < names.filter(Boolean).length;
    for (const [cell, at] of cellsIn([line])) {
      const covered = columns.filter((column) => overlap(column, cell) > 0);
      const mayGroup = below.length > 0 && at > 0 && (covered.length > 1 || namesRepeat);
      const group =
        (below.length > 0 && findRuledGroup(cell, line, columns, rules)) ||
        (mayGroup && findCentredGroup(cell, line, columns));
      for (const column of group ? group.map((it) => columns.indexOf(it)) : [at]) heading[column]?.push(cell.text);
    }
  }
  return heading.map((texts) => texts.join('\n'));
}

/** The columns over the rule that underlines a heading, or between the rules at its sides. */
function findRuledGroup(cell: Phrase, line: Line, columns: Span[], { level, upright }: Rules): Span[] | undefined {
  const y = middleHeight(cell);
  const sides = upright.filter(({ from, to }) => from < y && y < to);
  const underline = rulesBetween(level, y, y + cell.fontSize).find(
    ({ from, to }) => from < centre(cell) && centre(cell) < to,
  );
  const span = {
    left: Math.max(underline?.from ?? -Infinity, sides.findLast(({ at }) => at < centre(cell))?.at ?? -Infinity),
    right: Math.min(underline?.to ?? Infinity, sides.find(({ at }) => at > centre(cell))?.at ?? Infinity),
  };
  const group = columns.filter((column) => overlap(column, span) > width(column) / 2);
  const isAlone = line.phrases.every((other) => overlap(other, cell) > 0 || overlap(other, span) <= 0);
  return isAlone && group.length > 0 && group[0] !== columns[0] ? group : undefined;
}

/** The most columns that a heading is centred over, short of those that are nearer to another heading. */
function findCentredGroup(cell: Phrase, line: Line, columns: Span[]): Span[] | undefined {
  const distance = (a: Span, b: Span) => Math.abs(centre(a) - centre(b));
  const near = columns
    .slice(1)
    .filter(
      (column) =>
        overlap(column, cell) > 0 || line.phrases.every((it) => distance(it, column) >= distance(cell, column) - 1),
    );
  for (let size = near.length; size > 1; size--) {
    for (let start = 0; start + size <= near.length; start++) {
      const group = near.slice(start, start + size);
      const span = spanAround(group);
      if (distance(span, cell) < width(span) / size / 3) return group;
    }
  }
  const covered = columns.filter((column) => overlap(column, cell) > 0);
  return covered.length > 1 ? covered : undefined;
}
