import { setImmediate } from 'node:timers/promises';
import { vi } from 'vitest';
import { DAY_MS } from '../../functions/core/clock.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';

/**
 * Counts round trips to a store in memory, with no clock. Each call waits for the next turn of the event loop, so the
 * calls that did not wait for one another's answers go together.
 */
export function countRoundTrips(inner: ObjectStore) {
  let trips: string[][] = [];
  let leaving: Promise<void> | undefined;
  const delay =
    (name: string, method: (...args: unknown[]) => unknown) =>
    async (...args: unknown[]) => {
      if (!leaving) trips.push([]);
      leaving ??= setImmediate().then(() => (leaving = undefined));
      trips.at(-1)?.push(`${name} ${Object(args[0]).prefix ?? args[0]}`);
      await leaving;
      return method(...args);
    };
  // These make no request: a bucket's versioning is remembered.
  const isRequest = (name: string) => !['keepsVersions', 'findCopyAddress'].includes(name);
  const members = Object.entries(delegateTo(inner)).map(([name, member]) => [
    name,
    typeof member === 'function' && isRequest(name) ? delay(name, member) : member,
  ]);
  return {
    store: Object.fromEntries(members) as ObjectStore,
    /** Gives the calls of each round trip that the work made, such as `get files/acme/a.txt`. */
    async during(work: () => Promise<unknown>): Promise<string[][]> {
      trips = [];
      await withoutPauses(work);
      return trips;
    },
  };
}

/** On a busy machine a loop would pause for other requests, which splits a round trip, and a lock would be renewed. */
async function withoutPauses(work: () => Promise<unknown>): Promise<void> {
  const [now, repeat] = [performance.now(), setInterval];
  const spies = [
    vi.spyOn(performance, 'now').mockReturnValue(now),
    vi.spyOn(globalThis, 'setInterval').mockImplementation((tick) => repeat(tick, DAY_MS)),
  ];
  try {
    await work();
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
