// A value that stands once for several rows, in a merged cell or above empty ones, belongs to each of them.
import { quote } from '../../../../common/quote.js';
import { groupBy } from '../../../core/group-by.js';
import type { CellRange } from '../../sheets/addresses.js';
import type { Grid } from '../grid.js';
import { isNumber, Kind } from '../values/kinds.js';

/** Numbers under such headings describe each row. Any others are amounts, which a sum must count once. */
const NOT_AMOUNT =
  /price|rate|\bper\b|each|unit cost|%|year|month|week|quarter|\bid\b|_id|\bno\b|\bnr\b|number|code|#|preis|jahr|prix|precio/i;
/** Under such a heading, an empty cell means that there is nothing to say. */
const OPTIONAL =
  /note|comment|remark|flag|title|prefix|status|\btags?\b|error|warning|reason|cancel|delet|closed|bemerk|notiz/i;
/** Labels are written once for a group only if so many of the rows have none. */
const LEAST_EMPTY = 0.3;

interface Column {
  column: number;
  name: string;
}

/** For each column, the row that holds each record's value. */
export function fillDown(grid: Grid, records: number[], columns: Column[], notes: string[]): number[][] {
  const merges = groupBy(
    grid.merges.filter(({ top, bottom }) => bottom > top),
    ({ left }) => left,
  );
  let isOutline = true;
  return columns.map(({ column, name }, at) => {
    const isAmount = (row: number) => isNumber(grid.getKind(row, column)) && at > 0 && !NOT_AMOUNT.test(name);
    const merged = fillMerges(grid, records, merges.get(column) ?? []);
    if (merged) {
      const rows = merged.map((row, it) => (isAmount(row) ? (records[it] as number) : row));
      const isOnce = rows.some((row, it) => row !== merged[it]);
      const meaning = isOnce ? 'a number counts once, in its first row' : 'a value holds for each of its rows';
      notes.push(`${quote(name)} has merged cells, where ${meaning}.`);
      return rows;
    }
    const labelled = isOutline && !OPTIONAL.test(name) && fillLabels(grid, records, columns, at);
    isOutline = Boolean(labelled);
    if (labelled) notes.push(`${quote(name)} names each group only in its first row, and was filled down.`);
    return labelled || records;
  });
}

function fillMerges(grid: Grid, records: number[], merges: CellRange[]): number[] | undefined {
  const tops = new Map(merges.map(({ top, bottom }) => [top, bottom]));
  if (tops.size === 0) return undefined;
  const sources = new Map<number, number>();
  for (const [row, number] of grid.numbers.entries()) {
    const bottom = tops.get(number) ?? 0;
    for (let it = row + 1; grid.getNumber(it) <= bottom; it++) sources.set(it, row);
  }
  return records.some((row) => sources.has(row)) ? records.map((row) => sources.get(row) ?? row) : undefined;
}

/**
 * As a pivot table writes its first columns, and as merged cells come out in a CSV file. A column that only has gaps
 * differs in that its values recur, or that nearly all stand for one row.
 */
function fillLabels(grid: Grid, records: number[], columns: Column[], at: number): number[] | undefined {
  const has = (row: number | undefined, it?: Column) =>
    row !== undefined && it !== undefined && grid.getKind(row, it.column) !== Kind.empty;
  const [outer, own] = [columns[at - 1], columns[at] as Column];
  const labelled = records.filter((row) => has(row, own));
  if (labelled[0] !== records[0] || labelled.length < 2) return undefined;
  if (labelled.length > records.length * (1 - LEAST_EMPTY)) return undefined;

  const seen = new Set<string>();
  let longGroups = 0;
  for (const [place, row] of records.entries()) {
    // Labels may begin again in each outer group, and after a total or the label of a section.
    if (has(row, outer) || row - 1 !== records[place - 1]) seen.clear();
    if (!has(row, own) && has(row, outer)) return undefined;
    if (!has(row, own)) continue;
    const [kind, text] = [grid.getKind(row, own.column), grid.getText(row, own.column)];
    if (seen.has(text) || !(kind === Kind.text || kind === Kind.date || /^\d{4,}$/.test(text))) return undefined;
    seen.add(text);
    if (place + 1 < records.length && !has(records[place + 1], own)) longGroups++;
  }
  const hasDetail = columns.slice(at + 1).some((it) => records.every((row) => has(row, it)));
  if (!hasDetail || longGroups < labelled.length / 3) return undefined;
  let source = 0;
  return records.map((row) => (source = has(row, own) ? row : source));
}
