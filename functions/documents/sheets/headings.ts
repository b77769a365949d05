// Whether rows read as the headings of columns.
import { type Row, unpackRow } from './rows.js';

export const MOST_HEADING_ROWS = 3;
/** So many days in a row, such as a working week, are headings. Fewer are enough in bold type. */
const FEWEST_DAYS = 5;
const MOST_YEARS_APART = 10;

export const listKinds = (row: Row | undefined) => new Map(row?.slots.map(({ column, kind }) => [column, kind]));

export const isBoldRow = (row: Row | undefined): boolean => row?.slots.every(({ isBold }) => isBold) ?? false;

const hasOnlyWords = ({ slots }: Row): boolean => slots.every(({ kind }) => kind === 'text' || kind === 'other');

const listNumbers = (row: Row): number[] =>
  unpackRow(row).flatMap(({ slot, text }) => (slot.kind === 'number' ? Number(text) : []));

export const listSteps = (numbers: number[]): number[] =>
  numbers.slice(1).map((it, at) => it - (numbers[at] as number));

/** Whether a row has only words, or periods: years, the numbers of days or weeks, or dates over other things. */
export function isLabelRow(row: Row, next: Row | undefined): boolean {
  if (hasOnlyWords(row)) return true;
  const isBold = isBoldRow(row);
  const numbers = listNumbers(row);
  const areCounted = numbers.length >= FEWEST_DAYS - Number(isBold) && listSteps(numbers).every((step) => step === 1);
  if (numbers.length > 0 && !areCounted && !areYears(numbers)) return false;
  const kinds = listKinds(next);
  const below = row.slots.filter(({ kind }) => kind === 'date').map(({ column }) => kinds.get(column));
  if (below.every((kind) => kind === 'number')) return true;
  return below.length >= (isBold ? 2 : FEWEST_DAYS) && !below.includes('date');
}

/** Whether a row of headings has dates, or the numbers of days or weeks. */
export const hasDays = (row: Row | undefined): boolean =>
  row !== undefined && !hasOnlyWords(row) && !areYears(listNumbers(row));

export const isYear = (value: number): boolean => Number.isInteger(value) && value >= 1900 && value <= 2100;

/** Such as `2023 | 2023 | 2024` or `2010 | 2015 | 2020`. */
export function areYears(numbers: number[]): boolean {
  if (!numbers.every(isYear)) return false;
  const steps = listSteps(numbers);
  const [first = 0] = steps;
  const isEven = steps.length > 1 && Math.abs(first) <= MOST_YEARS_APART && steps.every((step) => step === first);
  return steps.some((step) => step !== 0) && (isEven || steps.every((step) => Math.abs(step) <= 1));
}

/** Such as the bold `Item | 10 | 50 | 100` over prices by quantity. A row of totals may look the same. */
export function isRisingRow(row: Row, next: Row | undefined): boolean {
  if (!isBoldRow(row) || !next || isBoldRow(next)) return false;
  const steps = listSteps(listNumbers(row));
  return steps.length > 1 && steps.every((step) => step > 0);
}

/** How many rows from `start` on are headings. */
export function countHeadingRows(rows: Row[], start = 0): number {
  let count = 0;
  for (; count < MOST_HEADING_ROWS; count++) {
    const [above, row, next] = [rows[start + count - 1], rows[start + count], rows[start + count + 1]];
    if (!row || !isLabelRow(row, next)) break;
    if (count > 0 && above && !continuesHeadings(above, row, next)) break;
  }
  return count;
}

/** The headings above group this row's or leave gaps, or are weekdays over dates, or both rows alone are bold. */
function continuesHeadings(above: Row, row: Row, next: Row | undefined): boolean {
  if (above.slots.some(({ width }) => width > 1) || above.slots.length < row.slots.length - 1) return true;
  if (row.slots.length < above.slots.length - 1 || row.number > above.number + 1) return false;
  const areDates = row.slots.filter(({ kind }) => kind === 'date').length >= FEWEST_DAYS && next !== undefined;
  return areDates || (row.slots.length > 1 && isBoldRow(above) && isBoldRow(row) && !isBoldRow(next));
}
