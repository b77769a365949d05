// A heading over several columns goes before the heading of each, as in "2024 Revenue". In doubt it keeps to one.
import { centre, overlap, type Span, spanAround, width } from '../geometry.js';
import type { CellLine } from './cells.js';
import { middleHeight, type Phrase } from './phrases.js';
import { type Rules, rulesBetween } from './rules.js';

/** One heading for each column, from the printed lines of a table's heading. */
export function mergeHeading(lines: CellLine[], columns: Span[], rules: Rules): string[] {
  const heading = columns.map(() => '');
  for (const [index, line] of lines.entries()) {
    const namesBelow = columns.map((_, at) =>
      lines
        .slice(index + 1)
        .map(({ cells }) => cells[at]?.text ?? '')
        .join(''),
    );
    const evenGroups = findEvenGroups(
      line.cells.flatMap((cell, at) => (cell && at > 0 ? cell : [])),
      columns,
      namesBelow,
    );
    for (const [at, cell] of line.cells.entries()) {
      if (!cell) continue;
      const isBeside = (other: Phrase | undefined) =>
        other && other !== cell && Math.abs(other.baseline - cell.baseline) < 0.9 * cell.fontSize;
      const isGroup = (group: number[] | undefined) =>
        group &&
        group.length > 1 &&
        group.every((it) => it > 0 && namesBelow[it] && !lines.some(({ cells }) => isBeside(cells[it])));
      const group = [
        findRuledGroup(cell, columns, rules),
        heading[at] ? undefined : evenGroups?.get(cell),
        findCentredGroup(cell, line, columns, namesBelow, !heading[at]),
      ].find(isGroup);
      for (const column of group ?? [at]) heading[column] += cell.text + (group ? ' ' : '\n');
    }
  }
  return heading.map((text) => text.trim());
}

const distance = (a: Span, b: Span): number => Math.abs(centre(a) - centre(b));
const indexesUnder = (span: Span, columns: Span[], share: number): number[] =>
  columns.flatMap((column, at) => (overlap(column, span) > share * width(column) ? at : []));

/** The columns over the rule that underlines a heading, or between the rules at its sides. */
function findRuledGroup(cell: Phrase, columns: Span[], { level, upright }: Rules): number[] | undefined {
  const y = middleHeight(cell);
  const sides = upright.filter(({ from, to }) => from < y && y < to);
  const underline = rulesBetween(level, y, y + 1.3 * cell.fontSize).find(
    ({ from, to }) => from < centre(cell) && centre(cell) < to,
  );
  const span = {
    left: Math.max(underline?.from ?? -Infinity, sides.findLast(({ at }) => at < centre(cell))?.at ?? -Infinity),
    right: Math.min(underline?.to ?? Infinity, sides.find(({ at }) => at > centre(cell))?.at ?? Infinity),
  };
  const offset = Math.min(distance(span, cell), cell.left - span.left, span.right - cell.right);
  return offset < 1.5 * cell.fontSize ? indexesUnder(span, columns, 0.5) : undefined;
}

/** Headings that repeat, as in Male Female Male Female, have one heading above each round of them. */
function findEvenGroups(cells: Phrase[], columns: Span[], names: string[]): Map<Phrase, number[]> | undefined {
  const start = names.findIndex((name, at) => name && names.indexOf(name, at + 1) > at + 1);
  const size = names.indexOf(names[start] ?? '', start + 1) - start;
  if (start < 0) return undefined;
  const groups = new Map<Phrase, number[]>();
  for (let first = start; names[first] === names[start] && first + size <= names.length; first += size) {
    const group = Array.from({ length: size }, (_, at) => first + at);
    const span = spanAround(columns.slice(first, first + size));
    const over = cells.filter((cell) => overlap(cell, span) > width(cell) / 2);
    if (over.length === 1 && group.every((at) => names[at] === names[start + at - first]))
      groups.set(over[0] as Phrase, group);
  }
  return groups.size > 1 ? groups : undefined;
}

/** The most columns that a heading is centred over, short of those that are nearer to another heading. */
function findCentredGroup(
  cell: Phrase,
  line: CellLine,
  columns: Span[],
  names: string[],
  isTopmost: boolean,
): number[] | undefined {
  const covered = indexesUnder(cell, columns, 0);
  // A heading over the middle one of three columns looks like the first line of that column's own.
  const isRepeated = (at: number) => names.filter((name) => name === names[at]).length > 1;
  if (covered.length === 1 && !(isTopmost && covered.every(isRepeated))) return undefined;
  const isNear = (column: Span) =>
    overlap(column, cell) > 0 || line.phrases.every((it) => distance(it, column) >= distance(cell, column) - 1);
  const near = columns.flatMap((column, at) => (at > 0 && isNear(column) ? at : []));
  for (let size = near.length; size > 1; size--) {
    for (let start = 0; start + size <= near.length; start++) {
      const group = near.slice(start, start + size);
      const span = spanAround(group.map((at) => columns[at] as Span));
      const areDifferent = new Set(group.map((at) => names[at])).size === size;
      if (
        areDifferent &&
        distance(span, cell) < width(span) / size / 3 &&
        (covered.length !== 1 || group.every(isRepeated))
      )
        return group;
    }
  }
  return covered;
}
