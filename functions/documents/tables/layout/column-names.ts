import { listNames, quote } from '../../../../common/quote.js';
import { type CellRange, formatColumn } from '../../sheets/addresses.js';
import type { Area } from './area.js';

const LONGEST_NAME = 120;

/** As SQL compares names. */
export const foldName = (name: string): string => name.toLowerCase();

/**
 * Names each column by its lowest heading, as a clean file would. Where that makes two names alike, every column gets
 * the headings above it too, as in `2025 Q1`. A column with no heading is named by its letter.
 */
export function nameColumns(area: Area, headings: number[], columns: number[], notes: string[]): string[] {
  const paths = columns.map((): string[] => []);
  for (const [level, row] of headings.entries()) {
    const spreads = level < headings.length - 1;
    const merges = mapMerges(area, row);
    let group = '';
    for (const [at, column] of columns.entries()) {
      const own = readHeading(area, row, column, merges.get(column));
      const isUnder = spreads && headings.slice(level + 1).some((it) => area.grid.getText(it, column));
      const isMerged = merges.has(column - 1);
      // Without merges, a group's heading stands over the first of its columns.
      group = own || (isUnder && !isMerged && columns[at - 1] === column - 1 ? group : '');
      if (group && paths[at]?.at(-1) !== group) paths[at]?.push(group);
    }
  }
  const lowest = paths.flatMap((path) => path.at(-1) ?? []).map(foldName);
  const joins = new Set(lowest).size < lowest.length;
  const names = paths.map((path, at) => (joins ? path.join(' ') : path.at(-1)) || formatColumn(columns[at] as number));
  const grouped = paths.filter((path) => path.length > 1).map((path) => quote(path.join(' > '), 60));
  if (!joins && grouped.length > 0) notes.push(`Columns are named by their lowest heading: ${listNames(grouped)}.`);
  const unnamed = names.filter((_, at) => paths[at]?.length === 0);
  if (headings.length > 0 && unnamed.length > 0) {
    notes.push(`Columns with no heading are named by their letter: ${listNames(unnamed)}.`);
  }
  return names;
}

/** The merged range that each cell of a row lies in, by its column. */
function mapMerges({ grid, right }: Area, row: number): Map<number, CellRange> {
  const merges = new Map<number, CellRange>();
  for (const merge of grid.merges) {
    if (merge.top > grid.getNumber(row) || merge.bottom < grid.getNumber(row)) continue;
    for (let column = merge.left; column <= Math.min(merge.right, right); column++) merges.set(column, merge);
  }
  return merges;
}

function readHeading({ grid, rows }: Area, row: number, column: number, merge?: CellRange): string {
  const top = merge ? rows.find((it) => grid.getNumber(it) === merge.top) : row;
  const text = top === undefined ? '' : grid.getText(top, merge?.left ?? column);
  return tidyName(text);
}

export const tidyName = (text: string): string =>
  text
    .normalize()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .slice(0, LONGEST_NAME)
    .toWellFormed()
    .trim();

/** Gives a repeated name a number, as in `amount_2`. */
export function makeUnique(names: string[], notes: string[]): string[] {
  const all = new Set(names.map(foldName));
  const counts = new Map<string, number>();
  const renamed: string[] = [];
  const unique = names.map((name) => {
    let count = (counts.get(foldName(name)) ?? 0) + 1;
    while (count > 1 && all.has(foldName(`${name}_${count}`))) count++;
    counts.set(foldName(name), count);
    if (count > 1) renamed.push(quote(`${name}_${count}`, 60));
    return count > 1 ? `${name}_${count}` : name;
  });
  if (renamed.length > 0) notes.push(`Repeated headings got a number: ${listNames(renamed)}.`);
  return unique;
}
