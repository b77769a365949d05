import { AfsError } from './errors.js';

export interface CallOptions {
  /** Ends the call. Each request carries one that fires at its deadline. */
  signal?: AbortSignal;
}

export function deadlineError(signal?: AbortSignal): AfsError {
  return new AfsError('unavailable', 'The call was cancelled or ran out of time before it finished. Try again.', {
    cause: signal?.reason,
  });
}

export function checkDeadline(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw deadlineError(signal);
}

/** Waits for `promise`, but no longer than the signal allows. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(deadlineError(signal));
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await untilAborted(new Promise((resolve) => (timer = setTimeout(resolve, ms))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Waits a random time, up to a ceiling that doubles with each attempt (counted from 0). */
export function backOff(attempt: number, signal?: AbortSignal, baseMs = 15, maxMs = 1000): Promise<void> {
  return sleep(Math.random() * Math.min(maxMs, baseMs * 2 ** attempt), signal);
}
