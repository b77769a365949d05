import { checkDeadline, untilAborted } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { ModelError } from './model-error.js';

interface Watch {
  /** A server that sends nothing for this long has stalled. */
  idleMs: number;
  signal?: AbortSignal;
  /**
   * Turns a failure of the client into our own error. The original is never passed on, since it may hold credentials.
   */
  explain(error: unknown): ModelError;
}

/** Runs one exchange with a model server, which calls `heard` whenever the server sends something. */
export async function unlessStalled<T>(
  { idleMs, signal, explain }: Watch,
  exchange: (stop: AbortSignal, heard: () => void) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const abort = () => stop.abort();
  const idle = setTimeout(abort, idleMs);
  signal?.addEventListener('abort', abort);
  try {
    checkDeadline(signal);
    return await untilAborted(
      exchange(stop.signal, () => idle.refresh()),
      stop.signal,
    );
  } catch (error) {
    checkDeadline(signal);
    if (stop.signal.aborted) throw new ModelError('transient', `The model server sent nothing for ${idleMs / 1000} s.`);
    throw error instanceof AfsError ? error : explain(error);
  } finally {
    clearTimeout(idle);
    signal?.removeEventListener('abort', abort);
    abort();
  }
}
