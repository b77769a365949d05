// Turns what a workbook of any format stores into the cells of a grid.
import { DAY_MS } from '../../core/clock.js';
import { MOST_DAYS_SUMMED } from '../office/number-formats.js';
import type { RichText } from '../office/xlsx-strings.js';
import { joinRuns, type Run } from '../runs.js';
import type { Cell, StoredValue } from '../tables/cell.js';
import type { NumberMeaning } from './formats.js';

const KEPT_DIGITS = 15;
const FIRST_DAY = Date.parse('0001-01-01');
const AFTER_LAST_DAY = Date.UTC(10_000, 0, 1);
/** Excel counts a 29 February 1900, which never was, as this day. */
const FALSE_LEAP_DAY = 60;
const PLAIN_NUMBER = /^-?[1-9]\d*(?:\.\d*[1-9])?$/;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)(?::([\d.]+))?)?(?:Z|[-+]\d\d:?\d\d)?$/;
const ISO_TIME = /^T?(\d+):(\d\d)(?::([\d.]+))?Z?$/;
const ISO_DURATION = /^(-?)P(?:0+Y)?(?:0+M)?(?:(\d+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$/;

/** How a workbook counts its days. */
export interface Calendar {
  /** The time of day 0. */
  start: number;
  hasFalseLeapDay: boolean;
}

const FROM_1900: Calendar = { start: Date.UTC(1899, 11, 30), hasFalseLeapDay: true };
const FROM_1904: Calendar = { start: Date.UTC(1904, 0, 1), hasFalseLeapDay: false };

export const chooseCalendar = (from1904: boolean): Calendar => (from1904 ? FROM_1904 : FROM_1900);

export const storeTruth = (isTrue: boolean): StoredValue => ({ kind: 'boolean', text: String(isTrue) });

export const storeText = (rich: RichText): Cell =>
  (typeof rich === 'string' ? rich : storeRuns(rich.map(({ text, font }) => ({ ...font, text })))) || undefined;

export const areAllStruck = (runs: Run[]): boolean => runs.every(({ text, isStruck }) => isStruck || !text.trim());

/**
 * A text that is partly struck or raised keeps its marks, or `~~30~~60` and `10^6` would read as other numbers. Of one
 * that is struck as a whole, the row tells.
 */
export const storeRuns = (runs: Run[]): string =>
  joinRuns(areAllStruck(runs) ? runs.map(({ text, shift }) => ({ text, shift })) : runs);

/** `written` is the number as the file has it, if that is as text. */
export function storeNumber(value: number, meaning: NumberMeaning, calendar: Calendar, written?: string): Cell {
  if (!Number.isFinite(value)) return { kind: 'error', text: '#NUM!' };
  const dated = meaning !== 'number' && typeof meaning === 'string' && storeDays(value, meaning, calendar);
  if (dated) return dated;
  const text = writeNumber(value, written);
  return typeof meaning === 'number' && /^\d+$/.test(text) ? text.padStart(meaning, '0') : { kind: 'number', text };
}

function writeNumber(value: number, written = ''): string {
  // Writing a fraction is slow, and the file mostly has it as it should be.
  if (written.length <= KEPT_DIGITS && PLAIN_NUMBER.test(written)) return written;
  if (Number.isSafeInteger(value)) return String(value);
  return /^-?[1-9]\d*$/.test(written) ? written : String(Number(value.toPrecision(KEPT_DIGITS)));
}

/** Gives nothing for a number that is no day of the calendar. */
function storeDays(days: number, meaning: NumberMeaning, calendar: Calendar): StoredValue | undefined {
  const ms = Math.round(days * DAY_MS);
  if (!Number.isSafeInteger(ms)) return undefined;
  if (isTime(ms, meaning)) return storeTime(ms);
  const day = Math.floor(ms / DAY_MS);
  const isEarly = calendar.hasFalseLeapDay && day >= 0 && day <= FALSE_LEAP_DAY;
  if (isEarly && (day === 0 || day === FALSE_LEAP_DAY)) return undefined;
  return storeDate(calendar.start + ms + (isEarly ? DAY_MS : 0));
}

/** `ms` is counted from day 0. A time within that day has no date, whatever its format. */
function isTime(ms: number, meaning: NumberMeaning): boolean {
  if (meaning === 'clock') return Math.abs(ms) < MOST_DAYS_SUMMED * DAY_MS;
  return meaning === 'duration' || (ms > 0 && ms < DAY_MS);
}

function storeDate(time: number): StoredValue | undefined {
  if (!(time >= FIRST_DAY && time < AFTER_LAST_DAY)) return undefined;
  const date = new Date(time);
  // This is quicker than `toISOString`.
  const day = `${pad(date.getUTCFullYear(), 4)}-${pad(date.getUTCMonth() + 1)}-${pad(date.getUTCDate())}`;
  const ms = time - Math.floor(time / DAY_MS) * DAY_MS;
  return { kind: 'date', text: ms === 0 ? day : `${day}T${storeTime(ms).text}` };
}

function storeTime(ms: number): StoredValue {
  const size = Math.abs(ms);
  const seconds = Math.floor(size / 1000);
  const clock = `${pad(Math.floor(seconds / 3600))}:${pad(Math.floor(seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return { kind: 'time', text: `${ms < 0 ? '-' : ''}${clock}${size % 1000 === 0 ? '' : `.${pad(size % 1000, 3)}`}` };
}

const pad = (number: number, digits = 2): string => String(number).padStart(digits, '0');

const countMs = (hours = '0', minutes = '0', seconds = '0'): number =>
  Math.round(((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);

/** A date, a time or a duration in ISO form. A sheet has no time zones, so one is ignored. Other text stays text. */
export function storeIso(text: string, meaning: NumberMeaning, calendar: Calendar): Cell {
  const [date, clock, duration] = [ISO_DATE.exec(text), ISO_TIME.exec(text), ISO_DURATION.exec(text)];
  if (date) {
    const time = Date.parse(date[1] ?? '') + countMs(date[2], date[3], date[4]);
    // `Date` reads 30 February as a day of March.
    if (storeDate(Date.parse(date[1] ?? ''))?.text !== date[1]) return text;
    const ms = time - calendar.start;
    // Excel's own day 0 is a day later than that of the other programs.
    const isEarly = calendar.hasFalseLeapDay && ms >= DAY_MS && ms <= FALSE_LEAP_DAY * DAY_MS && meaning !== 'date';
    return isTime(ms, meaning) ? storeTime(isEarly ? ms - DAY_MS : ms) : (storeDate(time) ?? text);
  }
  const ms = clock
    ? countMs(clock[1], clock[2], clock[3])
    : duration && Number(duration[2] ?? 0) * DAY_MS + countMs(duration[3], duration[4], duration[5]);
  if (ms === null) return text || undefined;
  return storeDays((duration?.[1] ? -ms : ms) / DAY_MS, meaning === 'clock' ? meaning : 'duration', calendar) ?? text;
}
