import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import type { Operation } from '../storage/compare-and-swap.js';
import { digest } from '../storage/digest.js';
import { RecordKind, storedOperation } from '../storage/records.js';
import type { Caller } from '../tenants/caller.js';
import type { ToolContext } from '../tools/tool.js';
import { claimReceipt } from './receipt-claim.js';
import type { Platform } from './services.js';
import { type Anchors, FirstRun, repeatedRun } from './short-receipt.js';

interface Receipt {
  fingerprint: string;
  /** Every run of the request writes under this identity. */
  operationId: string;
  startedAt: number;
  /** Is set in a short receipt: what each key held before its write was first tried, by the write's id. */
  anchors?: Anchors;
  answer?: object;
}

/** Format 2 adds `anchors`. */
const receipts = new RecordKind<Receipt>('request receipt', 2, 'receipt', { 1: (record) => record });

interface Call {
  caller: Caller;
  request: Request;
  /** What the fingerprint takes as the request's body. */
  bytes: Uint8Array;
  signal: AbortSignal;
  platform: Platform;
}

const MEANINGFUL_HEADERS = ['if-match', 'if-none-match', 'x-change-set'];

/** The request's `Idempotency-Key`, if it has one. */
export function readIdempotencyKey(request: Request): string | undefined {
  const key = request.headers.get('idempotency-key') ?? undefined;
  if (key !== undefined && !/^[ -~]{1,255}$/.test(key)) {
    throw new AfsError(
      'invalid_request',
      'An Idempotency-Key is 1 to 255 printable ASCII characters. A UUID does well.',
    );
  }
  return key;
}

export function readChangeSet(request: Request): ToolContext['changeSet'] {
  const id = request.headers.get('x-change-set');
  return id === null ? undefined : { id };
}

export interface OnceOptions {
  /**
   * Lets the request have a short receipt. All that it changes must then be changed by `commit.ts` or by a directory's
   * job, which store the receipt first.
   */
  shortReceipt?: boolean;
  /** The work is a job, whose own records give a repeat the same answer. So the receipt can get it after the caller. */
  isJob?: boolean;
  /** The answer is never stored, so a repeat runs the work again, which must give the same answer for the same operation. */
  hasSecretAnswer?: boolean;
  /** The work may discard the caller's draft, so a discard since its first try does not refuse its repeat. */
  discardsDraft?: boolean;
  /** Tells apart several writes of one request, as in an MCP batch. */
  position?: number;
}

type Write<T> = (options: ToolContext) => Promise<T>;

/**
 * Runs a write, and with an `Idempotency-Key` makes every run of it one operation. The receipt is no lock: a retry
 * that overlaps the first try, or follows its crash, runs too, and the compare-and-swap helper lets only one write.
 */
export async function runOnce<T extends object>(
  { caller: given, request, bytes, signal, platform }: Call,
  write: Write<T>,
  { shortReceipt, isJob, hasSecretAnswer, discardsDraft, position = 0 }: OnceOptions = {},
): Promise<T> {
  const options = { signal, changeSet: readChangeSet(request), afterAnswer: platform.afterAnswer };
  const key = readIdempotencyKey(request);
  if (key === undefined) return write(options);

  const caller = discardsDraft ? { ...given, draftFolder: undefined } : given;
  const { pathname, search } = new URL(request.url);
  const headers = MEANINGFUL_HEADERS.map((name) => request.headers.get(name));
  const fingerprint = digest(JSON.stringify([request.method, pathname, search, headers, digest(bytes)]));
  const fresh: Receipt = { fingerprint, operationId: randomId(), startedAt: caller.clock() };
  // No key holds a line end, so this cannot be the name of another request.
  const name = { kind: receipts, folder: 'requests', key: position === 0 ? key : `${key}\n${position}` };
  const claim = (more?: Partial<Receipt>) => claimReceipt(caller, name, { ...fresh, ...more }, { signal });
  const run = (operation: Operation, { startedAt }: Receipt) => write({ ...options, operation, now: startedAt });
  // If the answer cannot be kept, a retry still finds the write by its operation.
  const keep = async (place: string, receipt: Receipt, answer: T): Promise<T> => {
    if (hasSecretAnswer) return answer;
    const keeping = storeAnswer(caller, place, { ...receipt, answer }, { signal }).catch(ignoring());
    if (!isJob || !platform.afterAnswer) return ((await keeping)?.answer as T | undefined) ?? answer;
    platform.afterAnswer(keeping);
    return answer;
  };

  if (!shortReceipt) {
    const { place, earlier } = await claim();
    return earlier
      ? repeat(earlier, place)
      : keep(place, fresh, await run(storedOperation(caller.receipts, fresh.operationId), fresh));
  }
  // Whether this is the first try shows only once the receipt is stored, so until then it is taken to be.
  const first = new FirstRun(storedOperation(caller.receipts, fresh.operationId), claim);
  const running = run(first, fresh);
  const answer = await running.catch(() => undefined);
  const { place, earlier } = await first.end(caller.draftFolder === undefined ? answer : undefined);
  if (earlier) return repeat(earlier, place);
  return first.needsAnswer ? keep(place, fresh, await running) : running;

  async function repeat(receipt: Receipt, place: string): Promise<T> {
    const answer = await readAnswer(caller, receipt, { signal });
    if (answer) return answer as T;
    const operation = repeatedRun(storedOperation(caller.receipts, receipt.operationId), receipt.anchors);
    return keep(place, receipt, await run(operation, receipt).catch(doubtEarlierTry));
  }
}

/** An answer may quote a draft's files. So it lies in a copy of the receipt, among the records that a discard removes. */
const placeInDraft = ({ operationId }: Receipt): string => `receipts/answers/${operationId}.json`;

/** The first answer counts. If another was first, it gives the receipt that has that one. */
function storeAnswer(caller: Caller, place: string, answered: Receipt, options: CallOptions) {
  if (caller.draftFolder !== undefined) return receipts.create(caller.state, placeInDraft(answered), answered, options);
  const { answer } = answered;
  const addAnswer = (stored: Receipt | null) => (stored && !stored.answer ? { ...stored, answer } : undefined);
  return receipts.update(caller.receipts, place, addAnswer, options);
}

async function readAnswer(caller: Caller, receipt: Receipt, options: CallOptions): Promise<object | undefined> {
  if (caller.draftFolder === undefined) return receipt.answer;
  return (await receipts.read(caller.state, placeInDraft(receipt), options).catch(doubtEarlierTry))?.answer;
}

/** `unavailable` promises that nothing was written, which cannot be said for an earlier try. */
function doubtEarlierTry(cause: unknown): never {
  if (!isAfsError(cause, 'unavailable')) throw cause;
  throw new AfsError(
    'outcome_unknown',
    'Storage failed, and an earlier try may have been applied. Repeat the request.',
    {
      cause,
    },
  );
}
