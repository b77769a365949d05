import { setImmediate } from 'node:timers/promises';
import { checkDeadline } from '../../common/deadline.js';

const SLICE_MS = 10;

/** For a loop that computes without waiting. Awaiting the result at each step lets other requests run now and then. */
export function createYielder(signal?: AbortSignal): () => Promise<void> | undefined {
  let since = performance.now();
  const pause = async () => {
    await setImmediate();
    checkDeadline(signal);
    since = performance.now();
  };
  return () => (performance.now() - since > SLICE_MS ? pause() : undefined);
}
