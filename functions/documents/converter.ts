import pLimit from 'p-limit';
import { type CallOptions, checkDeadline, untilAborted } from '../../common/deadline.js';
import { quote } from '../../common/quote.js';
import { describeError, logWithinRequest } from '../core/log.js';
import { CONVERSIONS_AT_ONCE } from '../core/memory-budget.js';
import { limitPerOwner } from '../core/threads/owner.js';
import { ranOutOfMemory, runInThread } from '../core/threads/pool.js';
import { type Conversion, refused } from './conversion.js';
import type { ConvertInput, ConvertOutput, convertFile } from './convert-task.js';
import { DOCUMENT_LIMITS } from './limits.js';

/** WebAssembly's memory never shrinks, so a thread that holds more than this is ended after its task. */
const RETIRE_ABOVE_BYTES = 128 * 1024 * 1024;
/**
 * A conversion that has begun may outlast its caller by this long. A search has no more time than one conversion, and
 * so could otherwise never learn that a file is too slow, nor get past it.
 */
const GRACE_MS = 3000;
const RETRY_AFTER_MS = 3_600_000;

/** One conversion may take hundreds of MiB. A tenant runs one at a time, and a process what its memory allows. */
const ownerLimit = limitPerOwner(1);
const processLimit = pLimit(CONVERSIONS_AT_ONCE);

/**
 * Converts a file in a worker thread. A file that breaks a limit gives a refusal, as a damaged one does. The bytes may
 * be handed to the thread, and the caller's array is then empty.
 */
export function convertInThread(
  input: ConvertInput,
  { signal }: CallOptions,
  limits: { workMs: number; heapMiB: number } = DOCUMENT_LIMITS,
): Promise<Conversion> {
  const graceOver = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const startGrace = () => {
    timer = setTimeout(() => graceOver.abort(), GRACE_MS);
  };
  const run = () => {
    checkDeadline(signal);
    return convertWithinLimits(input, limits, graceOver.signal);
  };
  checkDeadline(signal);
  signal?.addEventListener('abort', startGrace, { once: true });
  const queued = ownerLimit(() => processLimit(run));
  return untilAborted(queued, graceOver.signal).finally(() => {
    signal?.removeEventListener('abort', startGrace);
    clearTimeout(timer);
  });
}

async function convertWithinLimits(
  input: ConvertInput,
  { workMs, heapMiB }: { workMs: number; heapMiB: number },
  signal: AbortSignal,
): Promise<Conversion> {
  const file = `The file ${quote(input.name)}`;
  // An engine that failed or ran out of memory is not trusted with another file.
  const retires = ({ memoryBytes, conversion }: ConvertOutput) =>
    !conversion || conversion.refusal?.code === 'too_large' || memoryBytes > RETIRE_ABOVE_BYTES;
  const { buffer, length } = input.bytes;
  // A small array may share its buffer with others.
  const transfer = buffer instanceof ArrayBuffer && buffer.byteLength === length ? [buffer] : [];
  try {
    const options = { timeoutMs: workMs, heapMiB, retires, transfer, signal };
    const output = await runInThread<typeof convertFile>('convertFile', input, options);
    if (output?.conversion) return output.conversion;
    const retryAt = Date.now() + RETRY_AFTER_MS;
    if (!output) {
      const message = `${file} was not read, because time ran out after ${workMs / 1000} s. The service may have been busy, so read it again. If that keeps happening, save it as smaller files.`;
      // The code `unavailable` would end a chat's turn, and make clients repeat the whole wait several times.
      return refused({ code: 'too_large', message, retryAt });
    }
    logWithinRequest('conversion failed', { path: input.name, error: describeError(output.fault) });
    const message = `${file} could not be read, and may be damaged. Save a new copy.`;
    return refused({ code: 'unsupported_encoding', message, retryAt });
  } catch (error) {
    if (!ranOutOfMemory(error)) throw error;
    return refused({
      code: 'too_large',
      message: `${file} needs more memory to read than one file may use. Split it.`,
    });
  }
}
