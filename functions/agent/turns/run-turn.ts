import { AfsError, isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { describeError } from '../../core/log.js';
import type { Lease } from '../sessions/lease.js';
import { lastTurn, nextCall } from '../sessions/records.js';
import { archiveTurns } from '../sessions/transcript.js';
import { isPaused, type TurnOutcome } from '../sessions/turn-states.js';
import { showAnswer, type TurnAnswer } from '../sessions/views.js';
import { agentLoop, closeStep } from './loop.js';
import { CUT_OFF, rollBack } from './rollback.js';
import type { Run, RunOptions, TurnHost } from './run.js';
import { mayWrite } from './tool-calls.js';
import { createOperation } from './write-call.js';

interface RunTurnOptions extends RunOptions, Partial<Pick<Run, 'superseded'>> {
  /** The turn was interrupted, so its next call may have been made. */
  recovering?: boolean;
}

const ARCHIVE_MS = 10_000;
export const LISTED_CHANGES = 2000;

/** Runs the session's last turn until it ends or pauses. Then it saves the session and releases the lease. */
export async function runTurn(host: TurnHost, lease: Lease, options: RunTurnOptions): Promise<TurnAnswer> {
  const { session } = lease;
  await runTurnKeepingLease(host, lease, options);
  const counted = host.meter?.settled();
  await archiveTurns(host.sessions, session, { signal: AbortSignal.timeout(ARCHIVE_MS) }).catch((error) =>
    host.logger.error('transcript not paged', { error: describeError(error) }),
  );
  await lease.release().finally(() => counted);
  const answer = showAnswer(session.id, lastTurn(session));
  // An approval is announced only now, when it is stored and the session is free to take the answer.
  for (const approval of answer.approvals) options.onEvent?.({ type: 'approval', approval });
  return answer;
}

/**
 * Runs the loop and puts its outcome in the turn, for the caller to save. If no outcome can be reached, it releases
 * the lease and throws, which leaves the turn interrupted.
 */
export async function runTurnKeepingLease(host: TurnHost, lease: Lease, options: RunTurnOptions): Promise<void> {
  const { session } = lease;
  const turn = lastTurn(session);
  const stop = new AbortController();
  const abort = () => stop.abort();
  lease.onAbort = abort;
  lease.isAtWork = () => !stop.signal.aborted && turn.rollback !== 'pending';
  const signals = [options.signal, options.hangUp];
  for (const signal of signals) signal?.addEventListener('abort', abort);
  if (lease.cancelled || options.superseded || signals.some((signal) => signal?.aborted)) abort();
  // A timer may fire a moment early, and the turn tells a limit from a cancel by the time.
  const timer = setTimeout(abort, Math.max(0, options.deadline - Date.now()) + 5);
  const run: Run = {
    host,
    config: host.configure(turn.options),
    lease,
    session,
    turn,
    context: { instructions: '', tools: [], messages: [] },
    signal: stop.signal,
    deadline: options.deadline,
    hangUp: options.hangUp,
    emit: (event) => options.onEvent?.(event),
    inDoubt: options.recovering ? nextCall(turn) : undefined,
    superseded: options.superseded ?? false,
  };
  try {
    if (turn.rollback !== 'pending') {
      const outcome = await agentLoop(run).catch((error) => outcomeOfError(run, error));
      await recordOutcome(run, isCutOff(run, outcome) ? { status: 'failed', error: CUT_OFF } : outcome);
    }
    if (turn.rollback === 'pending' || (turn.rollback && turn.status === 'failed')) await rollBack(run);
    else turn.rollback = undefined;
  } catch (error) {
    await Promise.allSettled([lease.release(), host.meter?.settled()]);
    throw error;
  } finally {
    clearTimeout(timer);
    for (const signal of signals) signal?.removeEventListener('abort', abort);
  }
}

/** Says whether a hang-up has stopped the turn, or has cost its client the only answer that tells of its changes. */
function isCutOff({ hangUp, turn, lease }: Run, { status, stopReason }: TurnOutcome): boolean {
  if (!hangUp?.aborted || status === 'failed') return false;
  return turn.rollback !== undefined || (stopReason === 'cancelled' && !lease.cancelled);
}

/** Gives the outcome of a loop that threw. It throws in turn if the lease is lost or a write is in doubt. */
function outcomeOfError(run: Run, thrown: unknown): TurnOutcome {
  run.lease.check();
  const error = isAfsError(thrown)
    ? thrown
    : new AfsError('unavailable', 'The turn met an unexpected error. Try again.', { cause: thrown });
  run.host.logger.error('turn failed', { turnId: run.turn.id, error: describeError(error) });
  if (run.inDoubt) {
    throw new AfsError(
      'outcome_unknown',
      `Storage failed during a write of the session ${run.session.id}. ` +
        'Repeat the request with the same Idempotency-Key, or send the session its next message: either settles it.',
      { cause: error },
    );
  }
  return { status: 'failed', error: { code: error.code, message: error.message } };
}

/** Sets the turn's status and its list of changed files, and calls `afterTurn`. */
async function recordOutcome(run: Run, outcome: TurnOutcome): Promise<void> {
  const { host, config, session, turn } = run;
  const signal = AbortSignal.timeout(LIMITS.requestMs);
  if (!isPaused(outcome)) closeStep(run);
  const wrote = turn.steps.some((step) => step.calls.some((call) => call.result && mayWrite(run, call)));
  const isFinal = outcome.status === 'completed' || outcome.status === 'stopped';
  // A privileged key may cancel a restricted key's turn, but must not write on that key's behalf.
  const hasOwnersRights = !session.restricted || session.owner === host.viewer.subject;
  const [changes, warning] = await Promise.all([
    wrote ? host.filesChanged?.(turn.id, { signal }) : undefined,
    isFinal && hasOwnersRights
      ? config.afterTurn?.(turn, { signal, operation: createOperation(run, 'log') })
      : undefined,
  ]);
  if (warning) turn.warnings.push(warning);
  if (changes && changes.length > LISTED_CHANGES) {
    turn.warnings.push(
      `The turn changed ${changes.length} files, and the first ${LISTED_CHANGES} are listed. Its change set has them all.`,
    );
  }
  Object.assign(turn, outcome, changes && { changes: changes.slice(0, LISTED_CHANGES) });
}
