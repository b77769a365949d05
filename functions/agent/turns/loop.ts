import { LIMITS } from '../../../common/limits.js';
import { gatherContext } from '../context-provider.js';
import type { StopReason } from '../sessions/records.js';
import { recordPause, type TurnOutcome } from '../sessions/turn-states.js';
import { asReplayed, showCall } from '../sessions/views.js';
import { askModel } from './ask-model.js';
import { neverAnswered } from './caller-tools.js';
import { visibleMessages } from './compaction.js';
import { acceptReply } from './reply-check.js';
import { type Run, warn } from './run.js';
import { askForClosing, atStepLimit, hasClosed } from './step-limit.js';
import { runToolCalls, setResult } from './tool-calls.js';
import { notRun } from './write-call.js';

const MAX_TURN_CHARACTERS = 8_000_000;

/**
 * The agent loop: run the calls of the last step, ask the model for the next step, and repeat until the turn ends or
 * pauses. It works only from the turn's record, so a new turn and a resumed one take the same path.
 */
export async function agentLoop(run: Run): Promise<TurnOutcome> {
  const { config, session, turn, lease } = run;
  const start = { instructions: turn.options.instructions ?? '', tools: [], messages: visibleMessages(session) };
  const [context, { text, warning } = {}] = await Promise.all([
    gatherContext(config.providers(), start, { signal: AbortSignal.timeout(LIMITS.requestMs) }),
    config.recall?.(turn.message),
  ]);
  run.context = { ...context, tools: [...context.tools, ...(turn.options.tools ?? [])] };
  run.recalled = text;
  if (warning) warn(run, warning);

  for (;;) {
    const step = turn.steps.at(-1);
    if (step && !step.closed) {
      const pause = await runToolCalls(run, step);
      if (pause) return recordPause(pause);
      closeStep(run);
      // The last results are saved with the next step, since a call that is run again writes nothing more. A final
      // reply is saved when the lease is released, unless `afterTurn` will act on it before then.
      if (step.calls.length === 0 && config.afterTurn) await lease.save();
    }
    const answered = step?.calls.length === 0;
    if (answered && hasClosed(turn)) return { status: 'stopped', stopReason: 'step_limit' };
    if (answered && !step.cutOff && (await acceptReply(run, step))) return { status: 'completed' };
    const stopReason = reasonToStop(run) ?? (answered && step.cutOff ? 'output_limit' : undefined);
    if (stopReason) return { status: 'stopped', stopReason };

    await run.host.confirmAccess?.();
    const next = await (atStepLimit(turn) ? askForClosing(run) : askModel(run));
    // The run was aborted before the model wrote anything, or nobody is left to read it. The next pass finds the reason.
    if (!next || run.hangUp?.aborted) continue;
    // The model takes a while, and another instance may have ended the caller's access meanwhile.
    await run.host.confirmAccess?.({ fresh: next.calls.length > 0 });
    turn.steps.push(next);
    // Calls are saved before they run, so that after a crash it is known which may have been made.
    if (next.calls.length > 0) await lease.save();
    for (const call of next.calls) run.emit({ type: 'tool_call', toolCall: showCall(call) });
  }
}

function reasonToStop({ turn, lease, signal, deadline, superseded }: Run): StopReason | undefined {
  lease.check();
  if (superseded && !lease.cancelled) return 'interrupted';
  if (signal.aborted) return !lease.cancelled && Date.now() >= deadline ? 'time_limit' : 'cancelled';
  return JSON.stringify(turn.steps).length > MAX_TURN_CHARACTERS ? 'size_limit' : undefined;
}

/** Adds the last step to the conversation, without what servers refuse: unanswered calls, odd names, empty text. */
export function closeStep(run: Run): void {
  const step = run.turn.steps.at(-1);
  if (!step || step.closed) return;
  for (const call of step.calls) if (!call.result) setResult(run, call, call.forCaller ? neverAnswered() : notRun());
  const calls = step.calls.map((call) => ({
    id: call.id,
    ...asReplayed(call),
    result: call.result?.text || '(empty)',
    ...(call.images && { images: call.images }),
    signature: call.signature,
  }));
  const text = step.text.trim() && step.text;
  if (text || calls.length > 0) run.session.context.push({ role: 'assistant', text, calls, echo: step.echo });
  run.session.context.push(...(step.followUp ?? []));
  step.closed = true;
  step.echo = undefined;
  for (const call of step.calls) call.signature = undefined;
}
