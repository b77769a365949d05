import { setTimeout as sleep } from 'node:timers/promises';

/** A moment on the real clock that lies after every write so far and before every later one. */
export async function markTime(): Promise<Date> {
  // A file system stamps files by a clock that runs a few milliseconds behind.
  await sleep(25);
  const time = new Date();
  await sleep(25);
  return time;
}
