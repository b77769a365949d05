/** Milliseconds since the epoch. Passed in wherever time decides an outcome, so that tests can move it. */
export type Clock = () => number;

export const systemClock: Clock = () => Date.now();

export const DAY_MS = 86_400_000;

/** The day in UTC, as in 2027-01-31. */
export const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

export function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}
