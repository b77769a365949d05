import type { CallOptions } from '../../common/deadline.js';
import { LIMITS } from '../../common/limits.js';
import type { WriteOptions } from '../files/write-options.js';
import { PIECE_BYTES } from '../storage/bodies.js';
import type { Put, Step } from './steps.js';

/*
 * Work on many files treats the request's deadline as the time to stop beginning things. A batch that has begun runs to
 * its end under a limit of its own. So every call does at least one batch, and nothing is running when it answers.
 */

export const BATCH_FILES = 250;
/** A job stores its place after each batch, so it takes this many batches' files as one while its call has time. */
const LONG_BATCH = 4;
const BATCH_BYTES = 32 * 1024 * 1024;
/** A merge holds several versions of its file at once. */
const MERGE_WEIGHT = 8;
/** A large file of a ZIP is streamed, so a few can be unpacked side by side in bounded memory. */
const STREAM_WEIGHT = 1 / 16;

/** A time limit for one piece of work. It is long, since that may be the copy of a 5 GiB file. */
export const freshDeadline = (): Required<CallOptions> => ({ signal: AbortSignal.timeout(LIMITS.turnMs) });

/** The options for copying one file. A large one may take longer than a request is given. */
export const allowTimeToCopy = <Options extends CallOptions>(bytes: number, options: Options): Options =>
  bytes > PIECE_BYTES ? { ...options, ...freshDeadline() } : options;

export const isOutOfTime = ({ signal, stop }: WriteOptions): boolean => Boolean(signal?.aborted || stop?.aborted);

function weigh({ size, source, packed }: Put): number {
  if (packed && size > PIECE_BYTES) return Math.max(PIECE_BYTES, size * STREAM_WEIGHT);
  return size * (source?.takeOut ? MERGE_WEIGHT : 1);
}

/** The steps from `start` that run together: of one phase, and of a bounded size unless the first alone is larger. */
export function batchAt(steps: Step[], start: number, options: WriteOptions): Step[] {
  const batch: Step[] = [];
  let bytes = 0;
  for (const step of steps.slice(start, start + BATCH_FILES * (isOutOfTime(options) ? 1 : LONG_BATCH))) {
    bytes += step.put ? weigh(step.put) : 0;
    if (batch[0] && (bytes > BATCH_BYTES || step.phase !== batch[0].phase)) break;
    batch.push(step);
  }
  return batch;
}

/** Works through `items` a batch at a time until the call's time is up, and gives how many are left. */
export async function inBatches<T>(
  items: T[],
  options: WriteOptions,
  work: (batch: T[], options: CallOptions) => Promise<unknown>,
): Promise<number> {
  for (let start = 0; start < items.length; start += BATCH_FILES) {
    if (start > 0 && isOutOfTime(options)) return items.length - start;
    await work(items.slice(start, start + BATCH_FILES), freshDeadline());
  }
  return 0;
}
