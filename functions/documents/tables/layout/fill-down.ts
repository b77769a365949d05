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

/** As a pivot table writes its first columns, and as merged cells come out in a CSV file. */
function fillLabels(grid: Grid, records: number[], columns: Column[], at: number): number[] | undefined {
  const [{ column }, outer, later] = [columns[at] as Column, columns[at - 1]?.column, columns.slice(at + 1)];
  const startsOuter = (row: number) => outer !== undefined && grid.getKind(row, outer) !== Kind.empty;
  const labelled = records.filter((row) => grid.getKind(row, column) !== Kind.empty);
  if (labelled[0] !== records[0] || labelled.length > records.length * (1 - LEAST_EMPTY)) return undefined;
  const labels = labelled.map((row) => grid.getText(row, column));
  // A label that comes twice in a row was not left out for being the same.
  const isRepeated = labels.some((label, it) => label === labels[it - 1] && !startsOuter(labelled[it] as number));
  // A label does not reach into the next of the groups around it.
  if (records.some((row) => startsOuter(row) && grid.getKind(row, column) === Kind.empty)) return undefined;
  const hasDetail = later.some((it) => records.every((row) => grid.getKind(row, it.column) !== Kind.empty));
  const areLabels = labelled.every(
    (row, at) => !isNumber(grid.getKind(row, column)) || /^\d{4,}$/.test(labels[at] ?? ''),
  );
  if (labels.length < 2 || isRepeated || !hasDetail || !areLabels) return undefined;
  let source = 0;
  return records.map((row) => (source = grid.getKind(row, column) === Kind.empty ? source : row));
}
