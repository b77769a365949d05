import { AfsError, isAfsError, type Progress } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { PlannedChange } from '../../files/write-options.js';
import { storedOperation } from '../../storage/records.js';
import { failedOutcome, type ToolOutcome } from '../../tools/result.js';
import { executeTool, type ToolContext } from '../../tools/tool.js';
import type { AgentTool } from '../context-provider.js';
import type { Call, Step } from '../sessions/records.js';
import type { Pause } from '../sessions/turn-states.js';
import { fingerprintChange, isGuarded, needsApproval, preview, sameChanges, stricter } from './approvals.js';
import type { Run } from './run.js';

const MAX_ROUNDS = 5;

/** Is thrown inside the file layer to stop a write just before it would be made. */
class Withheld extends Error {}

export const notRun = (): ToolOutcome =>
  failedOutcome(new AfsError('conflict', 'The call was not run, because the turn ended first. Nothing was changed.'));

function declined(reason: string | undefined): ToolOutcome {
  const why = reason ? ` Their reason: ${quote(reason, 2000)}.` : '';
  return failedOutcome(
    new AfsError(
      'forbidden',
      `The user declined this call, so nothing was changed.${why} Do not try it again unasked.`,
    ),
  );
}

function stoppedPartWay({ done, total }: Progress): ToolOutcome {
  const message = `The turn ended when about ${done} of ${total} files were done. List the files to see where things stand.`;
  return failedOutcome(new AfsError('conflict', message));
}

/** Repeats a call that works on many files, for as long as each repeat gets further and the turn goes on. */
async function untilFinished(run: Run, call: () => Promise<ToolOutcome>): Promise<ToolOutcome> {
  for (let done = -1; ; ) {
    try {
      return await call();
    } catch (error) {
      if (!isAfsError(error) || !error.progress) throw error;
      run.lease.check();
      if (run.signal.aborted) return stoppedPartWay(error.progress);
      if (error.progress.done <= done) throw error;
      done = error.progress.done;
    }
  }
}

/** Identifies one write of the turn. It is the same in every run, so the write is made once however many try it. */
export const createOperation = ({ host, turn }: Run, name: string) =>
  storedOperation(host.sessions.state, `${turn.id} ${name}`);

/**
 * Runs a call that may change files, or gives a pause if the user must approve it first. Under an approval mode the
 * call is previewed, the changes that it is cleared to make are saved, and then it may make only those. If a file
 * changes in between, the write is withheld and the call is previewed again.
 */
export async function runWrite(
  run: Run,
  step: Step,
  call: Call,
  tool: AgentTool,
  args: object,
): Promise<ToolOutcome | Pause> {
  const { host, session, turn } = run;
  const mode = stricter(turn.options.approval, host.approvalFloor);
  const timed = (): ToolContext => ({ now: step.at, signal: AbortSignal.timeout(LIMITS.requestMs) });
  const execute = (inspect: ToolContext['inspect']) =>
    untilFinished(run, () =>
      executeTool(tool, args, {
        ...timed(),
        operation: createOperation(run, `${turn.steps.indexOf(step)} ${step.calls.indexOf(call)}`),
        changeSet: host.filesChanged && { id: turn.id, sessionId: session.id },
        stop: run.signal,
        inspect,
      }),
    );
  // Gives `undefined` if the call came to a change that it is not allowed to make.
  const attempt = (allows: (change: PlannedChange) => boolean) =>
    execute((change) => {
      if (!allows(change)) throw new Withheld();
    }).catch((error) => {
      if (!(error instanceof Withheld)) throw error;
      return undefined;
    });

  if (call.approval?.approved === false) return declined(call.approval.reason);
  if (run.signal.aborted) {
    // The turn is stopping, so nothing new is written, but an earlier run may have made this write. An attempt that
    // allows no change finds out, because the file layer recognises a write that has landed before it inspects it.
    // Only a file's move is allowed: it is inspected once its copy has landed, and so must be finished. A failure is not
    // passed on, since it may quote a file that only the key which cancels may read.
    let begun: Progress | undefined;
    const finishesMove = ({ kind, progress, files }: PlannedChange) => {
      begun = progress;
      return kind === 'move' && files === undefined;
    };
    const found = run.inDoubt === call && tool.previews ? await attempt(finishesMove) : undefined;
    if (begun) return stoppedPartWay(begun);
    return found?.ok ? found : notRun();
  }
  if (mode === 'none' && !call.approval) return execute(undefined);

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const asked = call.approval;
    if (!call.cleared) {
      const changes = await preview(tool, args, timed());
      if (!Array.isArray(changes)) return changes;
      const mustAsk = asked
        ? !(asked.approved && sameChanges(asked.changes, changes))
        : needsApproval(mode, tool, changes);
      if (mustAsk) {
        return { kind: 'approval', call, approval: { id: randomId(), changes, askedAgain: asked?.approved === true } };
      }
      call.cleared = changes.map(fingerprintChange);
      await run.lease.save();
    }
    const { cleared } = call;
    const result = await attempt(
      (change) => cleared.includes(fingerprintChange(change)) || (!asked && !isGuarded(mode, change)),
    );
    if (result) return result;
    call.cleared = undefined;
  }
  return failedOutcome(new AfsError('conflict', 'Others keep changing the file, so it was left alone. Try again.'));
}
