import type { ObjectHead } from './object-store.js';

/*
 * An object's metadata holds the time since which its key has had an object without a break. It still tells whether
 * the key had one at some moment when the versions of that moment are gone.
 */
const CREATED = 'afs-created';

type Stored = Pick<ObjectHead, 'metadata'>;

export const createdAt = (time: number | undefined): Record<string, string> =>
  time === undefined ? {} : { [CREATED]: String(time) };

/** Objects of earlier releases have none, nor have those that other programs put in a bucket. */
export function getCreationTime({ metadata }: Stored): number | undefined {
  const time = Number.parseInt(metadata[CREATED] ?? '', 10);
  return Number.isNaN(time) ? undefined : time;
}

/** The entry for a write over `current`. */
export const inheritCreationTime = (current: Stored | null, now: number): Record<string, string> =>
  createdAt(current ? getCreationTime(current) : now);
