import { DAY_MS } from '../../../core/clock.js';
import type { Notes } from '../notes.js';

/** A value as a workbook stores it. A date is a number with a date's format. */
export interface SheetCell {
  value: string | number | boolean;
  format?: string;
  /** How many characters it takes when it is shown, if it is not text. */
  width?: number;
  isBold?: boolean;
}

/** A table on its way into a workbook or a CSV file. Its rows are made one by one, since there may be many. */
export interface Sheet {
  title?: string;
  header: string[];
  rowCount: number;
  listTexts(): Iterable<string[]>;
  listCells(): Iterable<(SheetCell | undefined)[]>;
}

/** The characters that a cell of Excel holds. */
export const LONGEST_CELL = 32_767;
/** Excel rounds a number to this many digits. */
const EXACT_DIGITS = 15;
/** Excel's number for 1 January 1970. */
const EPOCH_SERIAL = 25_569;
/** 1 March 1900. Excel has no days before that year, and miscounts those of its first two months. */
const FIRST_SERIAL = 61;
const LAST_SERIAL = 2_958_465;

export const formatDecimals = (scale: number): string => (scale > 0 ? `.${'0'.repeat(Math.min(scale, 30))}` : '');

/** Whether Excel would change a number that is written as `-1234.50`. */
export const hasTooManyDigits = (plain: string): boolean =>
  plain.length > EXACT_DIGITS &&
  plain
    .replace(/(\.\d*?)0+$/, '$1')
    .replace('.', '')
    .replace(/^-?0*/, '').length > EXACT_DIGITS;

export function keepLongNumber(text: string, column: string, notes: Notes): SheetCell {
  notes.add(`Numbers of more than ${EXACT_DIGITS} digits, which Excel would round, are text in`, column);
  return { value: text };
}

/** A day since 1970, a time since midnight, or both. Excel counts no time finer than a millisecond. */
export interface Moment {
  days?: number;
  microseconds?: number;
}

export function makeDateCell({ days, microseconds }: Moment, text: string, column: string, notes: Notes): SheetCell {
  const serial = days === undefined ? 0 : days + EPOCH_SERIAL;
  const ms = (microseconds ?? 0) / 1000;
  if (days !== undefined && !(serial >= FIRST_SERIAL && serial <= LAST_SERIAL)) {
    notes.add('Dates before March 1900 or after 9999, which Excel cannot hold, are text in', column);
    return { value: text };
  }
  if (!Number.isInteger(ms)) {
    notes.add('Times finer than a millisecond, which Excel cannot hold, are text in', column);
    return { value: text };
  }
  // Without the brackets, the end of a day would be shown as its start.
  const hours = days === undefined && ms >= DAY_MS ? '[hh]' : 'hh';
  const clock = microseconds !== undefined && `${hours}:mm:ss${ms % 1000 === 0 ? '' : '.000'}`;
  const format = [days !== undefined && 'yyyy-mm-dd', clock].filter(Boolean).join(' ');
  return { value: serial + ms / DAY_MS, format, width: format.length };
}
