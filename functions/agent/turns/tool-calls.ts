import pMap from 'p-map';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { describeError } from '../../core/log.js';
import { failedOutcome, imagesOf, type ToolOutcome, toAnswer } from '../../tools/result.js';
import { executeTool, isReading, unknownToolError } from '../../tools/tool.js';
import type { AgentTool } from '../context-provider.js';
import { type Call, isToRun, type Step } from '../sessions/records.js';
import type { Pause } from '../sessions/turn-states.js';
import { parseArguments, showCall } from '../sessions/views.js';
import { findCallerTool, handOver } from './caller-tools.js';
import type { Run } from './run.js';
import { notRun, runWrite } from './write-call.js';

const READS_AT_ONCE = 8;
const MAX_CALLS_A_STEP = 64;
/** After this many tries at learning whether a write landed, the model is told that nobody knows. */
const MAX_RECOVERIES = 3;
/** The token limit may have been used up by the call's own arguments, or by what the model wrote before it. */
const CUT_OFF =
  'Your reply was cut off by the limit on output. If you still need this call, make it again, alone and with no text ' +
  'before it. Send long content in parts: write the first, and append the rest.';

/** The tool, if it is one that runs here. */
const findTool = (run: Run, call: Call) =>
  run.context.tools.find((tool): tool is AgentTool => tool.name === call.name && 'run' in tool);

export function mayWrite(run: Run, call: Call): boolean {
  const tool = findTool(run, call);
  return tool !== undefined && !isReading(tool, parseArguments(call));
}

export function setResult(run: Run, call: Call, outcome: ToolOutcome): void {
  const { ok, text, error } = toAnswer(outcome);
  call.result = { ok, text, error };
  const images = imagesOf(outcome.parts).map((image) => run.host.images.remember(image));
  call.images = images.length > 0 ? images : undefined;
  call.approval = undefined;
  call.cleared = undefined;
  if (run.inDoubt === call) run.inDoubt = undefined;
  run.emit({ type: 'tool_result', toolCall: { ...showCall(call), ...call.result } });
}

/**
 * Gives each call of a step its result, or gives the pause that a call needs. Consecutive reads run together. Each
 * write runs alone and in order, after every earlier result is saved. The loop saves the last results. Calls of the
 * caller's tools wait until all the others have run, and then make one pause.
 */
export async function runToolCalls(run: Run, step: Step): Promise<Pause | undefined> {
  let pending = step.calls.filter(isToRun);
  while (pending.length > 0) {
    run.lease.check();
    const write = pending.findIndex((call) => mayWrite(run, call));
    const batch = write < 0 ? pending : pending.slice(0, Math.max(1, write));
    const stops = await pMap(batch, (call) => runCall(run, step, call), { concurrency: READS_AT_ONCE });
    const stop = stops.find(Boolean);
    if (isAfsError(stop)) throw stop;
    if (stop) return stop;
    pending = pending.slice(batch.length);
    if (pending.length > 0) await run.lease.save();
  }
  const waits = step.calls.some((call) => !call.result) && !run.signal.aborted;
  return waits ? { kind: 'toolResults' } : undefined;
}

/**
 * Runs one call and sets its result. It gives what stops the step, if anything does: a pause, or a failure of storage.
 * The failure is returned, not thrown, so that the other reads of its batch finish first.
 */
async function runCall(run: Run, step: Step, call: Call): Promise<Pause | AfsError | undefined> {
  try {
    const outcome = await dispatch(run, step, call);
    if (!outcome || 'kind' in outcome) return outcome;
    setResult(run, call, outcome);
    return undefined;
  } catch (error) {
    return handleCallError(run, call, error);
  }
}

/** Gives the error back if it must end the run. A write that may have landed gets no result, so that it is retried. */
function handleCallError(run: Run, call: Call, error: unknown): AfsError | undefined {
  const writes = mayWrite(run, call);
  if (!writes && run.signal.aborted) setResult(run, call, notRun());
  else if (!isAfsError(error)) {
    run.host.logger.error('tool failed', { tool: call.name, error: describeError(error) });
    setResult(run, call, failedOutcome(new AfsError('unavailable', 'The tool met an unexpected error.')));
  } else if (!writes || (run.inDoubt !== call && error.code !== 'outcome_unknown')) {
    setResult(run, call, failedOutcome(error));
    return error;
  } else if (run.turn.recoveries < MAX_RECOVERIES) {
    run.inDoubt = call;
    return error;
  } else {
    const message = 'It cannot be told whether this call was applied. Read the file before you write again.';
    setResult(run, call, failedOutcome(new AfsError('outcome_unknown', message)));
  }
  return undefined;
}

/** Refuses a call that is not fit to run, and runs any other as a read or as a write, or leaves it to the caller. */
async function dispatch(run: Run, step: Step, call: Call): Promise<ToolOutcome | Pause | undefined> {
  const refuse = (why: string) => failedOutcome(new AfsError('invalid_request', `The call was not run. ${why}`));
  if (call.cutOff) return refuse(CUT_OFF);
  if (step.calls.indexOf(call) >= MAX_CALLS_A_STEP) return refuse(`Make at most ${MAX_CALLS_A_STEP} calls at a time.`);
  const tool = findTool(run, call) ?? findCallerTool(run, call);
  if (!tool) return failedOutcome(unknownToolError(call.name, run.context.tools));
  const args = parseArguments(call);
  if (!args) return refuse(`Its arguments must be one JSON object, and ${quote(call.arguments, 200)} is not.`);
  if (!('run' in tool)) {
    const unfit = await handOver(run, step, call, tool, args);
    return unfit ? refuse(unfit) : undefined;
  }
  if (!isReading(tool, args)) return runWrite(run, step, call, tool, args);
  return run.signal.aborted ? notRun() : executeTool(tool, args, { signal: run.signal, now: step.at });
}
