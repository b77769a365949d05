import { backOff, type CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { LIMITS } from '../../common/limits.js';
import { digest } from './digest.js';
import { KeyQueue } from './key-queue.js';
import type { Body, Expiry, ObjectHead, ObjectStore, PutMode, Written } from './object-store.js';
import {
  type Base,
  didDeleteLand,
  didPutLand,
  extendTrail,
  markOf,
  toBase,
  WRITE_ID_LENGTH,
  wasAbsent,
} from './write-trail.js';

/**
 * Gives a group of writes an identity that outlives the process, so that running it again repeats none of them. Two
 * runs of one operation, such as a request and its retry, are called twins.
 */
export interface Operation {
  readonly id: string;
  /** A lock keeps its runs apart, so no twin is running. */
  readonly runsAlone?: boolean;
  /** Stores what the key held before this write was first tried. If an earlier run stored that, gives it instead. */
  anchor(writeId: string, base: Base, options: CallOptions): Promise<Base | undefined>;
  readonly receipt?: ShortReceipt;
}

/**
 * The one record of a request that changes a file or two. It is stored only once their anchors are known, and holds
 * them. It needs no answer, since a repeat can work that out from the versions that the writes made.
 */
export interface ShortReceipt {
  /** The anchors that an earlier run stored in it, by the id of their write. A first run has none. */
  readonly earlierAnchors?: Record<string, Base>;
  /** The request has turned out to have a receipt already, so no run will ever write under this one. */
  readonly isVoid?: boolean;
  /** Must be awaited before anything is changed. It throws if the receipt is void. Only the first call costs. */
  store(): Promise<void>;
  /** Says of one write that a repeat can work out its answer. Unless all are such, the answer is stored after all. */
  noteRebuildable(): void;
}

interface NewObject {
  body: Body;
  metadata?: Record<string, string>;
  attributes?: Record<string, string>;
  expiry?: Expiry;
}

interface SwapOptions<T> extends CallOptions {
  /** Reads the key: with `head` if `decide` needs no content. */
  read(signal: AbortSignal): Promise<T | null>;
  /** What the key is believed to hold, which saves the first read. A wrong belief costs one more attempt. */
  assume?: T | null;
  operation?: Operation;
  /** Tells apart several writes of one operation to one key. */
  step?: string;
  /** Skips this process's queue for the key. A swap that runs another inside `decide` must, or two could deadlock. */
  unqueued?: boolean;
}

export interface Swapped {
  /** False if `decide` chose to leave the key alone. */
  applied: boolean;
  /** An earlier run of the operation had made this write, so `decide` did not shape it. */
  replayed?: boolean;
  /** Absent when the write's answer was lost and a rival has already replaced it. */
  written?: Partial<Written>;
}

export interface Attempt {
  writeId: string;
  signal: AbortSignal;
}

/** The cause of an `outcome_unknown` that no repeat will settle. */
export class TraceLostError extends AfsError {
  constructor() {
    super('outcome_unknown', 'The key has changed too much to tell.');
  }
}

type Send = () => Promise<Partial<Written>>;

const MAX_FAILURES = 8;
const queue = new KeyQueue();

/**
 * Replaces a key with what `decide` makes of its present state, exactly once, however many rivals write to it and
 * whichever answers get lost. `decide` runs again after each conflict; it throws to refuse, or gives nothing to leave
 * the key alone. Every error but `outcome_unknown` means that nothing was written.
 */
export function swap<T extends ObjectHead>(
  store: ObjectStore,
  key: string,
  options: SwapOptions<T>,
  decide: (current: T | null, attempt: Attempt) => Promise<NewObject | undefined> | NewObject | undefined,
): Promise<Swapped> {
  return queueSwap(store, key, 'put', options, async (current, attempt) => {
    const next = await decide(current, attempt);
    if (!next) return undefined;
    const mode: PutMode = current ? { kind: 'update', etag: current.etag } : { kind: 'create' };
    const metadata = { ...next.metadata, ...extendTrail(current, attempt.writeId) };
    const { body, attributes, expiry } = next;
    return () => store.put(key, body, mode, { metadata, attributes, expiry, signal: attempt.signal });
  });
}

/** Deletes a key with the guarantees of `swap`, if it exists and `approve` agrees. */
export function swapOut<T extends ObjectHead>(
  store: ObjectStore,
  key: string,
  options: SwapOptions<T>,
  approve: (current: T, attempt: Attempt) => Promise<boolean> | boolean = () => true,
): Promise<Swapped> {
  return queueSwap(store, key, 'delete', options, async (current, attempt) => {
    if (!current || !(await approve(current, attempt))) return undefined;
    return () => store.delete(key, { ifMatch: current.etag, signal: attempt.signal });
  });
}

/** The id that a write of an operation has in every run. */
export const deriveWriteId = (operationId: string, kind: 'put' | 'delete', key: string, step?: string): string =>
  digest(JSON.stringify([operationId, kind, key, step]), WRITE_ID_LENGTH);

type Prepare<T> = (current: T | null, attempt: Attempt) => Promise<Send | undefined>;

function queueSwap<T extends ObjectHead>(
  store: ObjectStore,
  key: string,
  kind: 'put' | 'delete',
  options: SwapOptions<T>,
  prepare: Prepare<T>,
): Promise<Swapped> {
  const { operation, step, signal = AbortSignal.timeout(LIMITS.requestMs) } = options;
  const writeId = operation ? deriveWriteId(operation.id, kind, key, step) : randomId(WRITE_ID_LENGTH);
  const run = () => attemptUntilSettled(store, key, kind, options, { writeId, signal }, prepare);
  return options.unqueued ? run() : queue.run(store.location + key, run, signal);
}

/**
 * Sends the write until it is known to have been applied, or known not to have been. Each round reads the key, settles
 * any doubt about an earlier send, lets `prepare` look at the present state, and sends. What a send's answer leads to:
 *
 * | The answer                    | What is known of our write      | Next                                              |
 * |-------------------------------|---------------------------------|---------------------------------------------------|
 * | Success                       | It was applied                  | Done                                              |
 * | `precondition_failed`         | This send was not applied       | Another round. It sets `doubt` if an unanswered   |
 * |                               |                                 | send or a twin run may be what got in the way     |
 * | `unavailable`, and transient  | It may have been, but not later | Sets `doubt`, counts a failure, another round     |
 * | `outcome_unknown` (no answer) | It may have been, or may yet be | The same, and sets `inFlight`                     |
 * | Any other error               | This send was not applied       | Stops                                             |
 *
 * While `doubt` is set, a round first looks for our write's id in the key's trail and versions:
 *
 * | The verdict  | Next                                   |
 * |--------------|----------------------------------------|
 * | `landed`     | Done, without sending again            |
 * | `not-landed` | Clears `doubt`, and the round goes on  |
 * | `unknown`    | Stops                                  |
 *
 * `inFlight` is cleared once the key's ETag has moved on, since the unanswered send's condition can then no longer
 * hold. A stop, whatever its cause, is reported as `outcome_unknown` if `doubt` or `inFlight` is still set.
 */
async function attemptUntilSettled<T extends ObjectHead>(
  store: ObjectStore,
  key: string,
  kind: 'put' | 'delete',
  { read, assume, operation }: SwapOptions<T>,
  attempt: Attempt,
  prepare: Prepare<T>,
): Promise<Swapped> {
  const { writeId, signal } = attempt;
  const didLand = kind === 'put' ? didPutLand : didDeleteLand;
  let current = assume === undefined ? await read(signal) : assume;
  const earlier = await operation?.anchor(writeId, toBase(current), { signal });
  if (earlier && kind === 'delete' && wasAbsent(earlier)) return { applied: false };

  /** Set while a write of ours may have landed on top of this base. */
  let doubt = earlier;
  /** The ETag (`null` for none) that an unanswered request could still replace. */
  let inFlight: string | null | undefined;
  /** A request of this run failed in a way that does not rule out that it was applied. */
  let unsure = false;
  let failures = 0;
  let lastFailure: unknown;

  try {
    // The first read may predate the earlier run's anchor, and so its write.
    if (earlier) current = await read(signal);
    for (let round = 0; ; round++) {
      if (doubt) {
        // A lost answer and a resumed job leave a known version in doubt. A twin may have meant to delete a later one.
        const mayHaveStrayed = kind === 'delete' && !current && (unsure || operation?.runsAlone);
        if (mayHaveStrayed && (await store.takeBackStrayDelete(key, { versionId: doubt.versionId, signal })))
          current = await read(signal);
        const verdict = await didLand({ store, key, writeId, base: doubt, current, signal });
        if (verdict === 'unknown') throw new TraceLostError();
        if (verdict === 'landed') {
          const written = current && markOf(current) === writeId ? current : undefined;
          return { applied: true, replayed: !unsure, written: written && pickWritten(written) };
        }
        doubt = undefined;
      }
      if (inFlight !== (current?.etag ?? null)) inFlight = undefined;
      if (failures >= MAX_FAILURES) throw lastFailure;

      const send = await prepare(current, attempt);
      if (!send) return { applied: false };
      await operation?.receipt?.store();
      try {
        return { applied: true, written: await send() };
      } catch (error) {
        const refused = isAfsError(error, 'precondition_failed');
        if (!refused && !(isAfsError(error) && (error.transient || error.code === 'outcome_unknown'))) throw error;
        if (isAfsError(error, 'outcome_unknown')) inFlight = current?.etag ?? null;
        if (!refused) [unsure, failures, lastFailure] = [true, failures + 1, error];
        // A refusal may be the work of our own unanswered request, or of a twin run of the same operation.
        if (unsure || (operation && !operation.runsAlone)) doubt = toBase(current);
      }
      await backOff(round, signal, 10, 500);
      current = await read(signal);
    }
  } catch (error) {
    if (!doubt && inFlight === undefined) throw error;
    const what = 'Storage did not confirm the write, and it cannot be told whether it was applied.';
    throw new AfsError(
      'outcome_unknown',
      `${what} Repeat the request with the same Idempotency-Key, or read before you write again.`,
      { cause: error, forModel: () => `${what} Read the file before you write again.` },
    );
  }
}

const pickWritten = ({ etag, versionId }: ObjectHead): Written => ({ etag, versionId });
