import { AfsError } from './errors.js';
import { quote } from './quote.js';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;

const TIME =
  /^(?<date>\d{4}-\d\d-\d\d)(?:[T ](?<minute>\d\d:\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)? ?(?<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/;

export interface ParsedTime {
  time: Date;
  /** The input had no zone of its own, so the given one decided. */
  wasLocal: boolean;
}

/**
 * Reads an ISO 8601 time. One with no zone is read in `timeZone`, and a date is the first moment of that day there.
 * A time that the clocks showed twice is the earlier one, and a time that they skipped is refused.
 */
export function parseLocalTime(input: string, timeZone: string): ParsedTime {
  const refuse = (cause: string) => new AfsError('invalid_request', `The time ${quote(input, 60)} ${cause}.`);
  const { date, minute, second = '00', fraction = '', zone } = TIME.exec(input.trim().toUpperCase())?.groups ?? {};
  if (!date) throw refuse('cannot be read. Write it as 2027-01-31, 2027-01-31T09:00 or 2027-01-31T09:00:00Z');

  const written = `${date}T${minute ?? '00:00'}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const onClock = Date.parse(written);
  // `Date` takes 30 February for a day in March, so the result is compared with what was written.
  if (Number.isNaN(onClock) || new Date(onClock).toISOString() !== written) {
    throw refuse('does not exist. Check its month, day and time of day; the order is year, month, day');
  }
  if (zone) {
    const offset = parseOffset(zone);
    if (offset === undefined) throw refuse('has an offset that no zone has. Write one such as Z or +02:00');
    return { time: new Date(onClock - offset), wasLocal: false };
  }

  // The offset is either the one of the day before or the one of the day after.
  const byOldOffset = onClock - findOffset(onClock - DAY_MS, timeZone);
  const byNewOffset = onClock - findOffset(onClock + DAY_MS, timeZone);
  const time = [byOldOffset, byNewOffset].find((it) => it + findOffset(it, timeZone) === onClock);
  if (time === undefined && minute) {
    const next = formatLocalTime(new Date(byOldOffset), timeZone);
    throw refuse(`does not exist in ${timeZone}, where the clocks went forward then. Give one such as ${next}`);
  }
  // Where the clocks skip midnight, the day starts at the jump.
  return { time: new Date(time ?? byOldOffset), wasLocal: true };
}

/** Such as `2027-01-31T10:00:00.250+01:00`. `parseLocalTime` gives the same moment back, in any zone. */
export function formatLocalTime(time: Date, timeZone: string): string {
  // ISO 8601 has no seconds in an offset, though some zones had them before 1972.
  const minutes = Math.round(findOffset(time.getTime(), timeZone) / MINUTE_MS);
  const onClock = new Date(time.getTime() + minutes * MINUTE_MS).toISOString().replace(/(\.000)?Z$/, '');
  if (minutes === 0) return `${onClock}Z`;
  return `${onClock}${minutes < 0 ? '-' : '+'}${new Date(Math.abs(minutes) * MINUTE_MS).toISOString().slice(11, 16)}`;
}

/** The milliseconds of an offset such as `+05:30` or `GMT-08:00`. A text with no sign, such as `Z`, gives 0. */
function parseOffset(text: string): number | undefined {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):?(\d\d)?:?(\d\d)?/.exec(text) ?? [];
  if (Number(hours) > 23 || Number(minutes) > 59) return undefined;
  return (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** How many milliseconds a zone's clocks were ahead of UTC at a moment. */
function findOffset(time: number, timeZone: string): number {
  const parts = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).formatToParts(time);
  return parseOffset(parts.find(({ type }) => type === 'timeZoneName')?.value ?? '') ?? 0;
}
