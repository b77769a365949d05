import pMap from 'p-map';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { hasCalls, hasLeftChanges } from '../../agent/turns/rollback.js';
import type { TurnHost } from '../../agent/turns/run.js';
import { type FoundTurn, settleTurn } from '../../agent/turns/settle.js';
import { digest } from '../../storage/digest.js';
import { RecordKind } from '../../storage/records.js';
import type { RequestContext } from '../chat/turn-options.js';
import type { TurnReceipt } from '../chat/turn-request.js';

/*
 * A request with no Idempotency-Key is always a new turn, since an equal one may be another end user's. But it may
 * also be a retry. So before it begins, equal turns that were cut off are undone, and it is refused where it could
 * repeat a write. It is never given another turn's answer.
 */

type Entry = Omit<TurnReceipt, 'fingerprint'>;

/** The recent turns of one caller's equal requests. */
interface EqualRequests {
  /** Those whose outcome no later request has seen yet, oldest first. */
  open: Entry[];
  /** The latest of the others that may have changed files. */
  changed?: Entry;
}

const equalRequests = new RecordKind<EqualRequests>('equal requests', 1, 'receipt');

/** OpenAI's SDKs try three times, and wait up to ten minutes each time. */
const RETRY_WINDOW_MS = 30 * 60_000;
/** A client that missed the answer of a turn which could not be undone has tried again within this time. */
const LEFT_CHANGES_MS = 2 * 60_000;
/** Each open turn costs the next equal request a read. */
const MAX_OPEN = 32;

const ADVICE = 'Send it with a new Idempotency-Key to have it done anyway.';

/** A refusal that no client may retry, because the retry could repeat a write. */
export class RetryRefused extends AfsError {
  constructor(message: string) {
    super('conflict', message);
  }
}

const refuseRetry = (why: string) =>
  new AfsError(
    'conflict',
    `This retry was not run, because an equal request ${why}, and may be its first try. ${ADVICE}`,
  );

/** Enters the request's turn among those of equal requests. It throws if the turn must not begin. */
export async function admitRequest(context: RequestContext, host: TurnHost, receipt: TurnReceipt): Promise<void> {
  const { caller, request, signal } = context;
  const { fingerprint, ...entry } = receipt;
  // A retry may carry a fresh token.
  const sender = caller.tokenFamily ?? caller.subject;
  const place = `receipts/equal-requests/${digest(`${sender} ${fingerprint}`, 32)}.json`;
  const earlier = await equalRequests.create(caller.state, place, { open: [entry] }, { signal });
  if (!earlier) return;

  // OpenAI's own SDKs number their tries from 0. Other clients send 0 each time, or nothing.
  const isRetry = Number(request.headers.get('x-stainless-retry-count')) > 0;
  const isRecent = ({ startedAt }: Entry) => entry.startedAt - startedAt <= RETRY_WINDOW_MS;
  const judged = await pMap(earlier.open.filter(isRecent), async (other) => ({
    other,
    state: await checkTurn(context, host, other, isRetry),
  }));
  const changed = judged.findLast(({ state }) => state === 'changed')?.other ?? earlier.changed;
  if (isRetry && changed && isRecent(changed)) throw refuseRetry(`has changed files (change set ${changed.turnId})`);

  const ended = new Set(judged.filter(({ state }) => state !== 'open').map(({ other }) => other.turnId));
  const enter = (current: EqualRequests | null): EqualRequests => {
    const open = [...(current?.open ?? []).filter((other) => isRecent(other) && !ended.has(other.turnId)), entry];
    const candidates = [current?.changed, changed, open.at(-MAX_OPEN - 1)].filter((other) => other !== undefined);
    return { open: open.slice(-MAX_OPEN), changed: candidates.sort((a, b) => a.startedAt - b.startedAt).at(-1) };
  };
  await equalRequests.update(caller.state, place, enter, { signal });
}

/** Says how an equal request's turn stands, after undoing it if it was cut off. It throws if that turn bars a new one. */
async function checkTurn({ caller, signal }: RequestContext, host: TurnHost, other: Entry, isRetry: boolean) {
  // A turn that has made no call yet has nothing to undo, so only a retry waits to hear of it.
  const found = await settleTurn(host, other, {
    abandons: () => true,
    pings: (turn) => isRetry || hasCalls(turn),
    signal,
  });
  const now = caller.clock();
  const turn = found?.turn;
  if (found?.isSilent) throw silentError(found, now);
  if (found && hasLeftChanges(found.turn) && now - found.session.updatedAt < LEFT_CHANGES_MS) {
    throw new RetryRefused(
      'This request was not run, because an equal one has just failed, and its changes could not be undone ' +
        `(change set ${other.turnId}). ${ADVICE}`,
    );
  }
  if (turn?.status === 'running') {
    if (isRetry) throw refuseRetry('is running');
    return 'open';
  }
  if (turn && (turn.rollback === 'done' || !hasCalls(turn))) return 'unchanged';
  if (turn?.changes.length || (await host.turnUndo?.hasChanges(other.turnId, { signal }))) return 'changed';
  // A turn is listed among the equal requests just before it is stored, so a recent one that is missing may be about to
  // start.
  return !turn && now - other.startedAt < LIMITS.requestMs ? 'open' : 'unchanged';
}

/** If the process has died, its turn can be undone once its lease has run out. */
function silentError({ session }: FoundTurn, now: number): AfsError {
  const retryAfterSeconds = Math.max(1, Math.ceil(((session.lease?.expiresAt ?? now) - now) / 1000));
  const message = 'An equal request was cut off, and its changes are not undone yet. Try again.';
  return new AfsError('unavailable', message, { retryAfterSeconds });
}
