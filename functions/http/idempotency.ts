import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { digest } from '../storage/digest.js';
import { RecordKind, storedOperation } from '../storage/records.js';
import type { Caller } from '../tenants/caller.js';
import type { ToolContext } from '../tools/tool.js';
import { claimReceipt } from './receipt-claim.js';

interface Receipt {
  fingerprint: string;
  /** Every run of the request writes under this identity. */
  operationId: string;
  startedAt: number;
  answer?: object;
}

const receipts = new RecordKind<Receipt>('request receipt', 1, 'receipt');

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

/**
 * Runs a write, and with an `Idempotency-Key` makes every run of it one operation. The receipt is no lock: a retry
 * that overlaps the first try, or follows its crash, runs too, and the compare-and-swap helper lets only one write.
 * A request that holds several writes, as an MCP batch does, gives each its `position`.
 */
export async function runOnce<T extends object>(
  caller: Caller,
  request: Request,
  body: Uint8Array,
  signal: AbortSignal,
  write: (options: ToolContext) => Promise<T>,
  position = 0,
): Promise<T> {
  const options = { signal, changeSet: readChangeSet(request) };
  const key = readIdempotencyKey(request);
  if (key === undefined) return write(options);

  const { pathname, search } = new URL(request.url);
  const headers = MEANINGFUL_HEADERS.map((name) => request.headers.get(name));
  const fingerprint = digest(JSON.stringify([request.method, pathname, search, headers, digest(body)]));
  const fresh: Receipt = { fingerprint, operationId: randomId(), startedAt: caller.clock() };
  // No key holds a line end, so this cannot be the name of another request.
  const name = { kind: receipts, folder: 'requests', key: position === 0 ? key : `${key}\n${position}` };
  const { place, earlier } = await claimReceipt(caller, name, fresh, { signal });
  const receipt = earlier ?? fresh;
  if (receipt.answer) return receipt.answer as T;

  const operation = storedOperation(caller.state, receipt.operationId);
  const answer = await write({ ...options, operation, now: receipt.startedAt }).catch((cause) => {
    // `unavailable` promises that nothing was written, which cannot be said for an earlier try.
    if (!earlier || !isAfsError(cause, 'unavailable')) throw cause;
    throw new AfsError(
      'outcome_unknown',
      'Storage failed, and an earlier try may have been applied. Repeat the request.',
      { cause },
    );
  });
  // If the answer cannot be kept, a retry still finds the write by its operation.
  const kept = await receipts
    .update(caller.state, place, (current) => (current?.answer ? undefined : { ...receipt, answer }), { signal })
    .catch(ignoring());
  return (kept?.answer as T | undefined) ?? answer;
}
