// A row with more fields than its file has headings may have a separator inside a value, which moves all that follows.
import type { Area } from '../layout/area.js';
import { describeRows } from '../notes.js';

export interface Raggedness {
  notes: string[];
  /** Why no column from this one on can be trusted. */
  doubt?: { column: number; reason: string };
}

/** The halves of `1,234.50` or of `12,5`, where the number had no quotes. */
const isSplitNumber = (first: string, second: string): boolean =>
  /^\D{0,2}\d+$/.test(first) && /^\d{1,3}(?:\.\d+)?\D{0,2}$/.test(second);

export function checkRaggedRows(area: Area, heading: number, records: number[], delimiter: string): Raggedness {
  const { grid } = area;
  const width = grid.countCells(heading);
  const name = (rows: number[]) => describeRows(rows.map((row) => grid.getNumber(row)));
  const lastHeaded = area.listFilled(heading).at(-1) ?? 0;
  const short = records.filter((row) => grid.countCells(row) < lastHeaded);
  const long = records.filter((row) => grid.countCells(row) > width && (area.listFilled(row).at(-1) ?? 0) > width);
  const notes =
    short.length > 0
      ? [`There are fewer fields than headings in ${name(short)}, so the last columns are NULL there.`]
      : [];
  const [first] = long;
  if (first === undefined) return { notes };

  const fact = `there are more fields than headings in ${name(long)}`;
  const remedy = 'Mend the file, or give the table a range to read the fields as they stand.';
  if (long.length === records.length) {
    return { notes, doubt: { column: 1, reason: `${fact}, so it is not clear which heading is whose. ${remedy}` } };
  }
  const findSplit = (row: number) =>
    area.listFilled(row).find((column) => isSplitNumber(grid.getText(row, column), grid.getText(row, column + 1)));
  const splits = delimiter === ',' ? long.flatMap((row) => findSplit(row) ?? []) : [];
  const column = splits.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  notes.push(`${fact.replace('t', 'T')}. A separator inside a value may have moved the fields after it to the right.`);
  return {
    notes,
    doubt:
      splits.length > 0 ? { column, reason: `${fact}, where a comma may have split a number. ${remedy}` } : undefined,
  };
}
