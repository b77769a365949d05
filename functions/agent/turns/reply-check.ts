import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { mismatchIn } from '../schemas/schemas.js';
import type { Step, TurnOptions } from '../sessions/records.js';
import type { Run } from './run.js';

/* What a caller may demand of the end of a turn: a reply that fits a schema, or a call of one of its tools. */

/** How many times one run asks the model to put its reply right. */
const MAX_CORRECTIONS = 2;

/** What the model is told of the demand. Not every server holds a model to a response format. */
export function describeDemand({ mustCallTool, tools = [], responseFormat }: TurnOptions): string | undefined {
  if (mustCallTool) return `Finish by calling one of these tools: ${tools.map(({ name }) => name).join(', ')}.`;
  const schema = responseFormat && JSON.stringify(responseFormat);
  return schema && `Your final reply must be JSON alone, and must fit this JSON Schema: ${schema}`;
}

/** The reply without the code fence that models like to put around JSON. */
export function jsonIn(reply: string): string {
  const text = reply.trim();
  return /^```(?:json)?\r?\n(.*)```$/is.exec(text)?.[1]?.trim() ?? text;
}

async function problemWith({ mustCallTool, responseFormat }: TurnOptions, reply: string) {
  if (mustCallTool) return 'calls no tool, and a call is required';
  const signal = AbortSignal.timeout(LIMITS.requestMs);
  const mismatch = responseFormat && (await mismatchIn(jsonIn(reply), responseFormat, { signal }));
  return mismatch && `does not fit the response format: ${mismatch}`;
}

/**
 * Says whether the model's reply ends the turn, and sets the turn's `output` if so. Otherwise the model is told what is
 * wrong, for the loop to ask it again. It throws when the model has had its tries.
 */
export async function acceptReply(run: Run, step: Step): Promise<boolean> {
  const { session, turn } = run;
  const demand = describeDemand(turn.options);
  if (!demand) return true;
  if (step.corrected) return false;
  const problem = await problemWith(turn.options, step.text);
  if (!problem) {
    turn.output = JSON.parse(jsonIn(step.text));
    return true;
  }
  if (run.signal.aborted) return false;
  run.corrections = (run.corrections ?? 0) + 1;
  if (run.corrections > MAX_CORRECTIONS) {
    throw new AfsError('model_error', `After ${run.corrections} tries, the model's reply ${problem}.`);
  }
  step.corrected = true;
  session.context.push({ role: 'user', text: `[Your reply ${problem}. Do not repeat work that is done. ${demand}]` });
  run.emit({ type: 'retry', reason: `The reply ${problem}.` });
  return false;
}
