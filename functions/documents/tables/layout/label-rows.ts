// Whether a row may hold the headings of columns.
import { areYears, isYear, listSteps } from '../../sheets/headings.js';
import { isFigure, isNumber, Kind } from '../values/kinds.js';
import type { Area } from './area.js';

/** So many numbers that count up by one, such as those of months, are headings. */
const FEWEST_COUNTED = 4;

/** Whether a row has only words, or periods: years, the numbers of months or weeks, or dates over numbers. */
export function isLabelRow(area: Area, at: number): boolean {
  const { grid, rows } = area;
  const [row, next] = [rows[at] as number, rows[at + 1]];
  const columns = area.listFilled(row).filter((column) => isFigure(grid.getKind(row, column)));
  if (columns.length === 0) return true;
  if (next === undefined) return false;
  const isBold = grid.getTraits(row).isBold === true && !grid.getTraits(next).isBold;
  const numbers = columns.filter((column) => isNumber(grid.getKind(row, column)));
  if (numbers.length === 0) {
    const below = columns.map((column) => grid.getKind(next, column));
    return !below.some((kind) => kind === Kind.date || kind === Kind.time) && below.some(isNumber);
  }
  if (numbers.length < columns.length) return false;
  const [values, below] = [row, next].map((it) => numbers.map((column) => Number(grid.getText(it, column)))) as [
    number[],
    number[],
  ];
  const isCounted = (list: number[]) => list.length >= FEWEST_COUNTED && listSteps(list).every((step) => step === 1);
  const lacksName = (area.listFilled(row)[0] as number) > (area.listFilled(next)[0] as number);
  const isFirst = at === rows.findIndex((it) => !area.isLone(it));
  if (values.every(isYear))
    return (
      !below.every(isYear) &&
      (isFirst || isBold || areYears(values) || (lacksName && values.length > 1 && new Set(values).size === 1))
    );
  const isHeaded = at > 0 && numbers.every((column) => grid.getKind(rows[at - 1] as number, column) === Kind.text);
  return (isCounted(values) && values[0] === 1 && !isCounted(below) && (lacksName || !isHeaded)) || (isBold && isFirst);
}

/** Whether a row has a word that another has in the same column, as a record may and a row of headings does not. */
export const repeatsValue = (area: Area, row: number, others: number[]): boolean =>
  area.listFilled(row).some((column) => {
    const text = area.grid.getKind(row, column) === Kind.text && area.grid.getText(row, column);
    return others.some((it) => area.grid.getText(it, column) === text && area.has(it, isFigure));
  });

/** As in `Pear | closed | closed`, or `Pear | sold out`: words that stand in for figures, and head nothing. */
export function readsAsValues(texts: string[]): boolean {
  const [first = '', ...rest] = texts;
  if (rest.length > 1 && new Set(rest).size === 1) return true;
  return /^\p{Lu}/u.test(first) && rest.length > 0 && rest.every((text) => /^\p{Ll}/u.test(text));
}
