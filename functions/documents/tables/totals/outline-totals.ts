// Finds subtotals that look like any record, such as the groups of a pivot table, quarters after their months, or a
// country above its regions. They show only in that every row of the table falls into a group that adds up.
import type { Area, ColumnProfile } from '../layout/area.js';
import { countDigits, type Figure, listMatches, listSummed, readFigures } from './sums.js';

/** A longer table is a list of records, and no report. */
const MOST_ROWS = 20_000;
const MOST_LEVELS = 5;
/** With no grand total to confirm them, the sums must have so many digits in all, and the table so many rows. */
const PROVING_DIGITS = 5;
const FEWEST_ROWS = 4;

/** `grandTotal` is a last row that does not equal the sum of the records. It is among the result if it equals the rest. */
export function findOutlineTotals(
  area: Area,
  profile: ColumnProfile[],
  isRecord: (row: number) => boolean,
  grandTotal?: number,
): number[] {
  if (area.rows.length > MOST_ROWS) return [];
  const records = area.rows.filter(isRecord);
  for (const column of listSummed(area, profile).reverse()) {
    const read = (row: number) => readFigures(area, row, [column])[0];
    for (const rows of [records, records.toReversed()]) {
      const figures = rows.map(read);
      const heads = grandTotal === undefined ? findUnconfirmed(figures) : findConfirmed(figures, read(grandTotal));
      if (heads) return [...heads.map((at) => rows[at] as number), ...(grandTotal === undefined ? [] : [grandTotal])];
    }
  }
  return [];
}

type Figures = (Figure | undefined)[];

/** Each level of an outline adds up to the grand total once. */
function findConfirmed(figures: Figures, total?: Figure): number[] | undefined {
  if (!total?.value) return undefined;
  const sum = figures.reduce((all, it) => all + (it?.value ?? 0), 0);
  const levels = Math.round(sum / total.value);
  const fits = levels > 1 && levels <= MOST_LEVELS && isSum(total, sum / levels, figures.length, true);
  return fits ? listHeads(figures, levels, true) : undefined;
}

function findUnconfirmed(figures: Figures): number[] | undefined {
  const heads = figures.length >= FEWEST_ROWS ? listHeads(figures, 2, false) : undefined;
  return heads && countDigits(heads.flatMap((at) => figures[at] ?? [])) >= PROVING_DIGITS ? heads : undefined;
}

const isSum = (figure: Figure | undefined, sum: number, rowCount: number, rounds: boolean): boolean =>
  listMatches([figure], { values: [sum], rowCount }, rounds).length > 0;

/** The places of the figures that each equal the group after them, if all the figures fall into such groups. */
function listHeads(figures: Figures, levels: number, isConfirmed: boolean): number[] | undefined {
  const heads: number[] = [];
  let at = 0;
  const readGroup = (level: number): boolean => {
    const head = figures[at++];
    if (level === 1 || !head?.value) return true;
    heads.push(at - 1);
    for (let [sum, count] = [0, 1]; at < figures.length; count++) {
      sum += figures[at]?.value ?? 0;
      if (!readGroup(level - 1)) return false;
      if (isSum(head, sum, count, isConfirmed)) return isConfirmed || count > 1;
    }
    return false;
  };
  while (at < figures.length) if (!readGroup(levels)) return undefined;
  return heads;
}
