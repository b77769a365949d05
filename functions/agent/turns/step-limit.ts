import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Call, Step, Turn } from '../sessions/records.js';
import { parseArguments } from '../sessions/views.js';
import { askWithoutTools } from './ask-model.js';
import { type Run, warn } from './run.js';

const MAX_SAME_FAILURES = 3;

const CLOSING_REQUEST =
  '[This turn has reached its limit, and no more tools can be called. ' +
  'Tell the user in plain words what has been done, what failed, and what is still to do.]';

/** The call that has failed too often in the same way, with no call in between that worked. */
function repeatedFailure(steps: Step[]): Call | undefined {
  const lastProgress = steps.findLastIndex(({ calls }) => calls.some((call) => call.result?.ok !== false));
  const failures = new Map<string, number>();
  const keyOf = (call: Call) => JSON.stringify([call.name, parseArguments(call) ?? call.arguments, call.result?.text]);
  for (const { calls } of steps.slice(lastProgress + 1)) {
    // The copies of a call in one step count once, since the model had not yet seen it fail.
    for (const [key, call] of new Map(calls.map((call) => [keyOf(call), call]))) {
      failures.set(key, (failures.get(key) ?? 0) + 1);
      if (failures.get(key) === MAX_SAME_FAILURES) return call;
    }
  }
  return undefined;
}

/** Says whether the turn may call no more tools after these steps: they are too many, or they go in a circle. */
export function atStepLimit(turn: Turn, steps = turn.steps): boolean {
  // A reply that was sent back to be put right has a limit of its own.
  const counted = steps.filter(({ corrected }) => !corrected);
  return counted.length >= (turn.options.maxSteps ?? LIMITS.turnModelCalls) || repeatedFailure(steps) !== undefined;
}

/** The last step is the one that `askForClosing` gave. */
export const hasClosed = (turn: Turn): boolean => atStepLimit(turn, turn.steps.slice(0, -1));

/** One step more, in which the model says where things stand. If it cannot, the turn stops all the same. */
export async function askForClosing(run: Run): Promise<Step | undefined> {
  const repeated = repeatedFailure(run.turn.steps);
  if (repeated) {
    warn(
      run,
      `The turn was stopped early: the same call of ${quote(repeated.name)} failed ${MAX_SAME_FAILURES} times.`,
    );
  }
  try {
    return await askWithoutTools(run, CLOSING_REQUEST);
  } catch (error) {
    if (!isAfsError(error, 'model_error', 'quota_exceeded')) throw error;
    warn(run, `The model could not say where things stand. ${error.message}`);
    return { at: run.host.sessions.clock(), text: '', calls: [] };
  }
}
