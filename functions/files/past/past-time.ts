import { counted } from '../../../common/counted.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { DAY_MS } from '../../core/clock.js';
import { readClock, type Scope } from '../scope.js';

/** How far a caller's clock may be ahead of ours. */
const SKEW_MS = 2000;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

export const formatTime = (time: number): string => new Date(time).toISOString();

/** `Date.parse` alone takes "1" for a year, and February 30 for a day in March. */
function parseTime(text: string): number {
  const day = ISO_TIME.exec(text)?.[1];
  return day && new Date(day).getUTCDate() === Number(day.slice(-2)) ? Date.parse(text) : Number.NaN;
}

/** The time in milliseconds, if the files of that time can be known. `name` is what the caller calls it. */
export function checkPastTime(scope: Scope, time: string | Date, name: string): number {
  const refuse = (problem: string) => new AfsError('invalid_request', `${quote(name)} ${problem}`);
  const asked = time instanceof Date ? time.getTime() : parseTime(time);
  if (Number.isNaN(asked)) throw refuse('must be a time such as 2027-01-31T09:00:00Z. In a URL, write "+" as %2B.');
  const now = readClock(scope);
  if (asked > now + SKEW_MS) {
    throw refuse(`is in the future: ${formatTime(asked)} is after the present time, ${formatTime(now)}.`);
  }
  const days = scope.retention?.days;
  if (days !== undefined && asked < now - days * DAY_MS) {
    throw refuse(
      `is before what is kept. Old versions are kept for ${counted(days, 'day')}, so the earliest time is ${formatTime(now - days * DAY_MS)}.`,
    );
  }
  return asked;
}
