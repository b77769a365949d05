import type { CallerTool } from '../../../common/contract/chat.js';
import { AfsError } from '../../../common/errors.js';
import { failedOutcome, type ToolOutcome } from '../../tools/result.js';
import { mismatchIn } from '../schemas/schemas.js';
import type { Call, Step } from '../sessions/records.js';
import type { Run } from './run.js';

/* The tools that the caller declares and runs. `tool-results.ts` takes their results. */

export const findCallerTool = ({ turn }: Run, call: Call): CallerTool | undefined =>
  turn.options.tools?.find(({ name }) => name === call.name);

/** Marks the call as the caller's to run, or says why it is not fit for that. */
export async function handOver(run: Run, step: Step, call: Call, tool: CallerTool, args: object) {
  const mismatch = await mismatchIn(JSON.stringify(args), tool.parameters, { signal: run.signal });
  if (mismatch) return `Its arguments do not fit the tool's schema: ${mismatch}.`;
  if (run.turn.options.oneCallAtATime && step.calls.find((other) => findCallerTool(run, other)) !== call) {
    return 'Only one such call is taken at a time. Make it again in your next step.';
  }
  call.forCaller = true;
  return undefined;
}

/** The caller may have run the call, so the model must not be told that nothing happened. */
export const neverAnswered = (): ToolOutcome =>
  failedOutcome(new AfsError('conflict', 'The turn ended before this call had a result. It may or may not have run.'));
