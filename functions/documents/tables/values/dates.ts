// Dates and times as people and spreadsheets write them. Nothing here depends on the machine's time zone.
import { DAY_MS } from '../../../core/clock.js';
import { narrow } from './numbers.js';

export type DateOrder = 'dmy' | 'mdy';

export interface WrittenDate {
  /** The days since 1970 if the day comes first, and if the month does. A reading that gives no real day is absent. */
  dmy?: number;
  mdy?: number;
  /** Since midnight. */
  microseconds?: number;
  /** The minutes by which its time zone is ahead of UTC, if it names one. */
  offset?: number;
  hasShortYear?: boolean;
  /** It is written as `03.04.2026`, which nobody writes with the month first. */
  hasPoints?: boolean;
}

/** A year of two digits is in this century if it is lower than this. */
export const FIRST_SHORT_YEAR_OF_1900S = 50;

const CLOCK = /^(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)? ?([ap]\.?m\.?)?$/i;
const WITH_TIME =
  /^(.+?)(?:T|,? (?:at )?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?) ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})(?:([-/.])(\d\d?)\2(\d\d?)|[年년] ?(\d\d?)[月월] ?(\d\d?)[日일])$/;
/** With points or dashes, a short year needs two digits in each part, since `1.2.10` is a version. */
const YEAR_LAST = /^(?=.*\d{4}$|.*\/|.{8}$)(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)$/;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?';
const DAY_THEN_NAME = new RegExp(
  `^${WEEKDAY}(\\d\\d?)(?:st|nd|rd|th|er|\\.)?[-/ ]?(?:de |of )?(\\p{L}{3,10})\\.?,?[-/ ]?(?:de )?(\\d{4}|\\d\\d)$`,
  'iu',
);
const NAME_THEN_DAY = new RegExp(
  `^${WEEKDAY}(\\p{L}{3,10})\\.?[-/ ](\\d\\d?)(?:st|nd|rd|th)?,?[-/ ](\\d{4}|\\d\\d)$`,
  'iu',
);

let months: Map<string, number> | undefined;

function findMonth(name = ''): number {
  months ??= new Map(
    ['pt', 'it', 'nl', 'es', 'fr', 'de', 'en-GB', 'en'].flatMap((locale) =>
      (['long', 'short'] as const).flatMap((month) => {
        const { format } = new Intl.DateTimeFormat(locale, { month, timeZone: 'UTC' });
        const nameMonth = (at: number) => format(Date.UTC(2000, at)).toLowerCase().replace('.', '');
        return Array.from({ length: 12 }, (_, at): [string, number] => [nameMonth(at), at + 1]);
      }),
    ),
  );
  return months.get(name.toLowerCase()) ?? 0;
}

function countDays(written: string | undefined, month: number, day: number): number | undefined {
  const short = Number(written);
  const year = written?.length === 2 ? short + (short < FIRST_SHORT_YEAR_OF_1900S ? 2000 : 1900) : short;
  const date = new Date(0);
  const time = date.setUTCFullYear(year, month - 1, day);
  return year > 0 && date.getUTCMonth() === month - 1 ? time / DAY_MS : undefined;
}

/** The microseconds of a time of day or of a duration. */
export function parseClock(text: string): number | undefined {
  const [, sign, written, minutes, seconds = 0, fraction = '', half] = CLOCK.exec(narrow(text)) ?? [];
  if (!written || (half && Number(written) > 12)) return undefined;
  const hours = half ? (Number(written) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(written);
  const whole = (hours * 60 + Number(minutes)) * 60 + Number(seconds);
  return (sign ? -1 : 1) * (whole * 1e6 + Number(fraction.padEnd(6, '0').slice(0, 6)));
}

export function parseDate(written: string): WrittenDate | undefined {
  const text = narrow(written);
  const [, day, clock, zone] = (text.includes(':') && WITH_TIME.exec(text)) || [];
  const date = parseDay(day ?? text);
  if (!date || (date.dmy ?? date.mdy) === undefined) return undefined;
  if (!clock) return date;
  const microseconds = parseClock(clock);
  if (microseconds === undefined || microseconds > DAY_MS * 1000) return undefined;
  return { ...date, microseconds, offset: zone === undefined ? undefined : parseOffset(zone) };
}

function parseOffset(zone: string): number {
  const [, sign, hours = 0, minutes = 0] = /^([-+])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function parseDay(text: string): WrittenDate | undefined {
  const makeCertain = (year: string | undefined, month: number, day: number): WrittenDate => {
    const days = countDays(year, month, day);
    return { dmy: days, mdy: days, hasShortYear: year?.length === 2 };
  };
  let match = YEAR_FIRST.exec(text);
  if (match) return makeCertain(match[1], Number(match[3] ?? match[5]), Number(match[4] ?? match[6]));
  match = YEAR_LAST.exec(text);
  if (match) {
    const [first, second, year] = [Number(match[1]), Number(match[3]), match[4]];
    return {
      dmy: countDays(year, second, first),
      mdy: countDays(year, first, second),
      hasShortYear: year?.length === 2,
      hasPoints: match[2]?.[0] === '.',
    };
  }
  match = DAY_THEN_NAME.exec(text);
  if (match) return makeCertain(match[3], findMonth(match[2]), Number(match[1]));
  match = NAME_THEN_DAY.exec(text);
  return match ? makeCertain(match[3], findMonth(match[1]), Number(match[2])) : undefined;
}
