import { quote } from '../../common/quote.js';
import { parseLocalTime } from '../../common/times.js';
import type { Client } from '../typescript/client.js';
import { localTime, note } from './output.js';

export const TIME_HELP = `
A time is written as 2027-01-31T09:00Z or 2027-01-31T10:00+01:00. A date, or a
time with no zone, is read in the tenant's time zone.`;

/** No version's id begins with a date, so an option can take either. */
export const startsWithDate = (text: string): boolean => /^\d{4}-\d\d?-\d/.test(text);

/** Reads a time that the user typed. One with no zone is in the tenant's zone, and the user is told how it was read. */
export async function readTime(client: Client, text: string): Promise<Date> {
  const given = parseLocalTime(text, 'UTC');
  if (!given.wasLocal) return given.time;
  const { timeZone } = await client.me();
  const { time } = parseLocalTime(text, timeZone);
  // Listings show this machine's time, so a time that was copied from one may mean another moment here.
  const here = localTime(time.toISOString());
  const differs = here !== time.toLocaleString('sv-SE', { timeZone });
  const hint = differs ? ` On this machine's clock, which listings use, that is ${here}.` : '';
  note(`${quote(text)} is read in the tenant's time zone, ${timeZone}, as ${time.toISOString()}.${hint}`, 'dim');
  return time;
}

export const readOptionalTime = async (client: Client, text?: string): Promise<Date | undefined> =>
  text === undefined ? undefined : readTime(client, text);
