import { AfsError, isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { describeError } from '../../core/log.js';
import type { Turn } from '../sessions/records.js';
import type { Run, TurnUndo } from './run.js';

/*
 * OpenAI's clients repeat a failed request without naming it, so the repeat is a new turn. That is safe only if the
 * turn that failed has left nothing behind. `Turn.rollback` tells how far that has come:
 *
 * | State    | Means                                                                  | Next                       |
 * |----------|------------------------------------------------------------------------|----------------------------|
 * | armed    | The turn has given no answer, so a failure undoes it                   | pending, done, or no state |
 * | pending  | It has failed, and whichever process holds it next goes on undoing it  | done, refused, partial     |
 * | done     | None of its changes remain                                             |                            |
 * | refused  | The undo could not be made, and all of its changes remain              | armed, if it is resumed    |
 * | partial  | The undo stopped for good after it had changed files                   |                            |
 */

/** After this many interruptions, an undo that storage keeps refusing is given up. */
const MAX_RECOVERIES = 5;

/** Why a turn failed if nobody was left to take its answer. */
export const CUT_OFF: NonNullable<Turn['error']> = {
  code: 'unavailable',
  message: 'The turn was cut off before it could answer: its client hung up, or the service was interrupted.',
};

/** Says whether the turn's record speaks of writes that are gone, so that it must not go on. */
export const isUndone = ({ rollback }: Turn): boolean => rollback === 'done' || rollback === 'partial';

/** Says whether the turn failed and has changes that could not be undone. */
export const hasLeftChanges = ({ rollback }: Turn): boolean => rollback === 'refused' || rollback === 'partial';

/** Undoes a turn that has failed. If storage fails, it throws, and leaves the turn interrupted for a later request. */
export async function rollBack(run: Run): Promise<void> {
  const { host, turn, lease } = run;
  const { code, message } = turn.error ?? CUT_OFF;
  const timed = () => ({ signal: AbortSignal.timeout(LIMITS.requestMs) });
  const end = (rollback: Turn['rollback'], note = '') =>
    void Object.assign(turn, { status: 'failed', rollback, error: { code, message: `${message} ${note}`.trim() } });
  const undo = host.turnUndo;
  if (!undo || !hasCalls(turn) || !(await undo.hasChanges(turn.id, timed()))) return end('done');

  // This is stored first, so that no process resumes a turn whose writes are partly gone.
  Object.assign(turn, { status: 'running', rollback: 'pending' });
  await lease.save();
  try {
    await undoToEnd(run, undo);
    end('done', "The turn's changes were undone.");
  } catch (error) {
    const mayPass = !isAfsError(error) || isAfsError(error, 'unavailable', 'outcome_unknown', 'unauthorized');
    if (mayPass && turn.recoveries < MAX_RECOVERIES) {
      const advice = `Repeat the request, or cancel the session ${run.session.id}: either finishes the undo.`;
      throw new AfsError('outcome_unknown', `${message} The turn's changes are not undone yet. ${advice}`, {
        cause: error,
      });
    }
    host.logger.error('turn not undone', { turnId: turn.id, error: describeError(error) });
    const state = (await undo.hasBegun(turn.id, timed())) ? 'partial' : 'refused';
    end(state, `Its changes could not be undone. POST /v1/changes/${turn.id}/undo tries again, and names any overlap.`);
  }
}

/** Calls are stored before they run, so a turn with none has written nothing. */
export const hasCalls = (turn: Turn): boolean => turn.steps.some((step) => step.calls.length > 0);

/** Repeats the undo for as long as each repeat gets further and the turn has time. */
async function undoToEnd({ turn, lease, deadline }: Run, undo: TurnUndo): Promise<void> {
  for (let done = -1; ; ) {
    try {
      return await undo.undo(turn.id, { signal: AbortSignal.timeout(LIMITS.requestMs) });
    } catch (error) {
      if (!isAfsError(error) || !error.progress || error.progress.done <= done || Date.now() >= deadline) throw error;
      lease.check();
      done = error.progress.done;
    }
  }
}
