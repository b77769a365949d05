import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatLocalTime, parseLocalTime } from '../../common/times.js';
import { SEED } from '../support/random.js';

it.each([
  ['2026-01-31T09:00:00Z', 'Asia/Tokyo', '2026-01-31T09:00:00.000Z', false],
  ['2026-01-31t09:00:00.123456z', 'Asia/Tokyo', '2026-01-31T09:00:00.123Z', false],
  ['2026-01-31T09:00+05:30', 'UTC', '2026-01-31T03:30:00.000Z', false],
  ['2026-01-31 09:00:00.5 -0800', 'UTC', '2026-01-31T17:00:00.500Z', false],
  ['2026-01-31', 'Asia/Tokyo', '2026-01-30T15:00:00.000Z', true],
  ['2026-07-01 09:00', 'Europe/Paris', '2026-07-01T07:00:00.000Z', true],
  ['2024-02-29', 'UTC', '2024-02-29T00:00:00.000Z', true],
  // The clocks go forward in Paris on this day, and back on the next.
  ['2026-03-29T03:00', 'Europe/Paris', '2026-03-29T01:00:00.000Z', true],
  ['2026-10-25T02:30', 'Europe/Paris', '2026-10-25T00:30:00.000Z', true],
  // This day has no midnight in Santiago.
  ['2024-09-08', 'America/Santiago', '2024-09-08T04:00:00.000Z', true],
])('reads %s in %s as %s', (input, zone, time, wasLocal) => {
  expect(parseLocalTime(input, zone)).toEqual({ time: new Date(time), wasLocal });
});

it.each([
  ['yesterday', 'cannot be read. Write it as 2027-01-31,'],
  ['', 'cannot be read'],
  ['31/01/2026', 'cannot be read'],
  ['2026-02-29', 'does not exist. Check'],
  ['2026-13-01', 'does not exist. Check'],
  ['2026-01-31T24:00', 'does not exist. Check'],
  ['2026-01-31T09:00+25:00', 'has an offset that no zone has'],
  ['2026-03-29T02:30', 'Europe/Paris, where the clocks went forward then. Give one such as 2026-03-29T03:30:00+02:00'],
])('refuses %j and names the cause', (input, cause) => {
  expect(() => parseLocalTime(input, 'Europe/Paris')).toThrow(cause);
});

it('reads a time that it wrote as the same moment', () => {
  const times = fc.date({ min: new Date('1900-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
  const property = fc.property(times, fc.constantFrom('UTC', ...Intl.supportedValuesOf('timeZone')), (time, zone) => {
    expect(parseLocalTime(formatLocalTime(time, zone), 'Asia/Tokyo')).toEqual({ time, wasLocal: false });
  });
  fc.assert(property, { seed: SEED, numRuns: 300 });
});
