import { DateDay, DurationMicrosecond, makeData, TimeMicrosecond, TimestampMicrosecond } from 'apache-arrow';
import { DAY_MS, dateOf } from '../../../core/clock.js';
import { type DateOrder, FIRST_SHORT_YEAR_OF_1900S, parseClock, parseDate, type WrittenDate } from '../values/dates.js';
import { Kind } from '../values/kinds.js';
import { type Cells, describeCell, markPresent, type TypedColumn } from './column.js';

/** Dates repeat, so the latest are remembered. */
const MOST_REMEMBERED = 20_000;
const DAY_MICROSECONDS = DAY_MS * 1000;

/** The dates of a column as they are written, before it is known whether the day or the month comes first. */
export class DateScan {
  /** The first cell that shows each thing. */
  readonly proves = new Map<DateOrder, number>();
  open?: number;
  shortYear?: number;
  /** The cells that look like dates and are none, as 2026-02-30 is. */
  readonly invalid: number[] = [];
  readonly offsets = new Set<number | undefined>();
  hasOnlyPoints = true;
  hasTimes = false;
  readonly days: Record<DateOrder, Float64Array>;
  readonly microseconds: Float64Array;
  readonly minutesAhead: Int16Array;

  constructor(readonly cells: Cells) {
    const { length } = cells;
    this.days = { dmy: new Float64Array(length).fill(Number.NaN), mdy: new Float64Array(length).fill(Number.NaN) };
    this.microseconds = new Float64Array(length);
    this.minutesAhead = new Int16Array(length);
    const known = new Map<string, WrittenDate | undefined>();
    for (let at = 0; at < length; at++) {
      if (cells.getKind(at) !== Kind.date) continue;
      const text = cells.getText(at);
      let date = known.get(text);
      if (!date) {
        date = parseDate(text);
        if (known.size < MOST_REMEMBERED) known.set(text, date);
      }
      if (date) this.learn(date, at);
      else this.invalid.push(at);
    }
  }

  private learn({ dmy, mdy, microseconds, offset, hasShortYear, hasPoints }: WrittenDate, at: number): void {
    this.days.dmy[at] = (dmy ?? mdy) as number;
    this.days.mdy[at] = (mdy ?? dmy) as number;
    if (dmy === undefined || mdy === undefined) {
      const order = dmy === undefined ? 'mdy' : 'dmy';
      if (!this.proves.has(order)) this.proves.set(order, at);
    } else if (dmy !== mdy) {
      this.open ??= at;
      this.hasOnlyPoints &&= hasPoints === true;
    }
    if (hasShortYear) this.shortYear ??= at;
    if (microseconds === undefined) return;
    this.hasTimes ||= microseconds > 0 || offset !== undefined;
    this.microseconds[at] = microseconds;
    this.minutesAhead[at] = offset ?? 0;
    this.offsets.add(offset);
  }
}

export function makeDateColumn(scan: DateScan, order: DateOrder, notes: string[]): TypedColumn {
  const { cells, offsets, shortYear, hasTimes } = scan;
  const days = scan.days[order];
  const isPresent = (at: number) => !Number.isNaN(days[at]);
  if (shortYear !== undefined) {
    const first = 1900 + FIRST_SHORT_YEAR_OF_1900S;
    notes.push(
      `has years of two digits, such as ${describeCell(cells, shortYear)}, read as ${first} to ${first + 99}.`,
    );
  }
  if (!hasTimes) {
    const getValue = (at: number) => (isPresent(at) ? dateOf((days[at] as number) * DAY_MS) : null);
    const toArrow = (from: number, to: number) =>
      makeData({
        type: new DateDay(),
        ...markPresent(from, to, isPresent),
        data: Int32Array.from(days.subarray(from, to)),
      });
    return { type: 'DATE', notes, getValue, toArrow };
  }

  const isInUtc = offsets.size > 1;
  if (isInUtc) notes.push('has times in several time zones, and is given in UTC.');
  else if ([...offsets][0]) notes.push('is given in its own time zone, as it is written.');
  const getTime = (at: number) =>
    (scan.microseconds[at] as number) - (isInUtc ? (scan.minutesAhead[at] as number) * 60e6 : 0);
  const getValue = (at: number) =>
    isPresent(at)
      ? new Date((days[at] as number) * DAY_MS + getTime(at) / 1000).toISOString().replace(/(?:\.000)?Z$/, '')
      : null;
  const toArrow = (from: number, to: number) => {
    const data = toBigInts(from, to, (at) =>
      isPresent(at) ? BigInt((days[at] as number) * DAY_MS) * 1000n + BigInt(getTime(at)) : 0n,
    );
    return makeData({ type: new TimestampMicrosecond(), ...markPresent(from, to, isPresent), data });
  };
  return { type: 'TIMESTAMP', notes, getValue, toArrow };
}

/** Times of day, or durations if any is negative or as long as a day. */
export function makeTimeColumn(cells: Cells, notes: string[]): TypedColumn {
  const isPresent = (at: number) => cells.getKind(at) === Kind.time;
  const times = Float64Array.from({ length: cells.length }, (_, at) =>
    isPresent(at) ? (parseClock(cells.getText(at)) ?? 0) : 0,
  );
  const isDuration = times.some((it) => it < 0 || it >= DAY_MICROSECONDS);
  const short = times.findIndex((_, at) => isPresent(at) && /^-?\d+:\d\d$/.test(cells.getText(at)));
  if (short >= 0) notes.push(`is read as hours and minutes, as in ${describeCell(cells, short)}.`);
  const toArrow = (from: number, to: number) => {
    const shared = {
      ...markPresent(from, to, isPresent),
      data: toBigInts(from, to, (at) => BigInt(times[at] as number)),
    };
    return isDuration
      ? makeData({ type: new DurationMicrosecond(), ...shared })
      : makeData({ type: new TimeMicrosecond(), ...shared });
  };
  const getValue = (at: number) => (isPresent(at) ? cells.getText(at) : null);
  return { type: isDuration ? 'INTERVAL' : 'TIME', notes, getValue, toArrow };
}

function toBigInts(from: number, to: number, get: (at: number) => bigint): BigInt64Array {
  const data = new BigInt64Array(to - from);
  for (let at = from; at < to; at++) data[at - from] = get(at);
  return data;
}
