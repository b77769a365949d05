import { setImmediate } from 'node:timers/promises';
import { checkDeadline } from '../../common/deadline.js';

const SLICE_MS = 10;

/**
 * For a loop that computes without waiting. Awaiting the result at each step lets other requests run now and then.
 * Loops that share it also share each pause, or each would get a slice of its own before anything else could run.
 */
export function createYielder(signal?: AbortSignal): () => Promise<void> | undefined {
  let since = performance.now();
  let pausing: Promise<void> | undefined;
  const pause = async () => {
    await setImmediate();
    pausing = undefined;
    checkDeadline(signal);
    since = performance.now();
  };
  return () => {
    if (performance.now() - since > SLICE_MS) pausing ??= pause();
    return pausing;
  };
}
