import pLimit from 'p-limit';
import { type CallOptions, checkDeadline, untilAborted } from '../../common/deadline.js';
import { quote } from '../../common/quote.js';
import { describeError, logWithinRequest } from '../core/log.js';
import { CONVERSIONS_AT_ONCE, OCR_KEPT_MIB } from '../core/memory-budget.js';
import { listOwnBuffer } from '../core/threads/hand-over.js';
import { limitPerOwner } from '../core/threads/owner.js';
import { ranOutOfMemory, runInThread } from '../core/threads/pool.js';
import { type Conversion, type Outcome, refused } from './conversion.js';
import type { ConvertInput, ConvertOutput, convertFile, StepInput, StepName, StepResult } from './convert-task.js';
import { DOCUMENT_LIMITS } from './limits.js';

const MIB = 1024 * 1024;
/**
 * A conversion that has begun may outlast its caller by this long. A search has no more time than one conversion, and
 * so could otherwise never learn that a file is too slow, nor get past it.
 */
const GRACE_MS = 3000;
const RETRY_AFTER_MS = 3_600_000;

/** One conversion may take hundreds of MiB. A tenant runs one at a time, and a process what its memory allows. */
const ownerLimit = limitPerOwner(1);
const processLimit = pLimit(CONVERSIONS_AT_ONCE);

interface Limits {
  workMs: number;
  heapMiB: number;
  /** WebAssembly's memory never shrinks, so a thread that holds more than this is ended after its task. */
  keptBytes?: number;
  idleMs?: number;
}

export interface StepOptions extends CallOptions {
  /** Is told how long each step took, without its wait for a thread. */
  onWork?(ms: number): void;
}

/** OCR has a heap size of its own, and so threads of its own, in which its engine waits a while for the next page. */
const OCR_LIMITS: Limits = {
  workMs: DOCUMENT_LIMITS.scanMs,
  heapMiB: 96,
  keptBytes: OCR_KEPT_MIB * MIB,
  idleMs: 20_000,
};

/** Makes a view of a file. A file that breaks a limit gives a refusal, as a damaged one does. */
export async function convertInThread(
  input: StepInput<'view'>,
  options: CallOptions,
  limits?: Limits,
): Promise<Conversion> {
  const { result, refusal } = await runStep('view', input, options, limits);
  return refusal ? refused(refusal) : result;
}

/** The text of one page of a PDF or an image, which is empty if it has no writing. */
export async function recognizeInThread(
  { bytes, name, page, languages }: StepInput<'drawScan'> & Pick<StepInput<'recognize'>, 'languages'>,
  options: StepOptions,
): Promise<Outcome<string>> {
  // A copy, since the caller needs the file again for its next page.
  const { result, refusal } = await runStep('drawScan', { bytes: new Uint8Array(bytes), name, page }, options);
  if (refusal) return { refusal };
  const { pixels, width, height } = result;
  return runStep('recognize', { bytes: pixels, name, width, height, languages }, options, OCR_LIMITS);
}

/** Runs a step in a worker thread. The bytes may be handed to the thread, and the caller's array is then empty. */
export function runStep<Step extends StepName>(
  step: Step,
  input: StepInput<Step>,
  { signal, onWork }: StepOptions,
  limits: Limits = DOCUMENT_LIMITS,
): Promise<Outcome<StepResult<Step>>> {
  const graceOver = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const startGrace = () => {
    timer = setTimeout(() => graceOver.abort(), GRACE_MS);
  };
  const run = () => {
    checkDeadline(signal);
    const began = Date.now();
    const work = runWithinLimits({ step, input }, limits, graceOver.signal) as Promise<Outcome<StepResult<Step>>>;
    return work.finally(() => onWork?.(Date.now() - began));
  };
  checkDeadline(signal);
  signal?.addEventListener('abort', startGrace, { once: true });
  const queued = ownerLimit(() => processLimit(run));
  return untilAborted(queued, graceOver.signal).finally(() => {
    signal?.removeEventListener('abort', startGrace);
    clearTimeout(timer);
  });
}

async function runWithinLimits(
  task: ConvertInput,
  { workMs, heapMiB, keptBytes = 128 * MIB, idleMs }: Limits,
  signal: AbortSignal,
): Promise<Outcome<unknown>> {
  const { input } = task;
  const file = `The file ${quote(input.name)}`;
  // An engine that failed or ran out of memory is not trusted with another file.
  const retires = ({ memoryBytes, outcome }: ConvertOutput) =>
    !outcome || outcome.refusal?.code === 'too_large' || memoryBytes > keptBytes;
  const transfer = listOwnBuffer(input.bytes);
  try {
    const options = { timeoutMs: workMs, heapMiB, retires, idleMs, transfer, signal };
    const output = await runInThread<typeof convertFile>('convertFile', task, options);
    if (output?.outcome) return output.outcome;
    const retryAt = Date.now() + RETRY_AFTER_MS;
    if (!output) {
      const message = `${file} was not read, because time ran out after ${workMs / 1000} s. The service may have been busy, so read it again. If that keeps happening, save it as smaller files.`;
      // The code `unavailable` would end a chat's turn, and make clients repeat the whole wait several times.
      return { refusal: { code: 'too_large', message, retryAt } };
    }
    logWithinRequest('conversion failed', { path: input.name, error: describeError(output.fault) });
    const message = `${file} could not be read, and may be damaged. Save a new copy.`;
    return { refusal: { code: 'unsupported_encoding', message, retryAt } };
  } catch (error) {
    if (!ranOutOfMemory(error)) throw error;
    return {
      refusal: { code: 'too_large', message: `${file} needs more memory to read than one file may use. Split it.` },
    };
  }
}
