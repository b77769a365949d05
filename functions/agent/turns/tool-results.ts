import type { CallerToolResult } from '../../../common/contract/chat.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { withinLimit } from '../../tools/result.js';
import { type Call, lastTurn, type Session, type Step, type Turn, type TurnOptions } from '../sessions/records.js';
import { pendingCalls } from '../sessions/turn-states.js';
import { resumeTurn } from './resume.js';
import type { TurnHost } from './run.js';

interface ToolResults extends Pick<Step, 'followUp'> {
  results: (CallerToolResult & Pick<Call, 'images'>)[];
  /** What the turn runs with from here on. Without it, the options stay. */
  options?: TurnOptions;
}

const NAMED_CALLS = 10;

const formatIds = (calls: Pick<Call, 'id'>[]): string =>
  calls
    .slice(0, NAMED_CALLS)
    .map(({ id }) => quote(id, 100))
    .join(', ');

const toStoredResult = ({ ok = true, text }: CallerToolResult) => ({ ok, text: withinLimit(text) });

/** Pairs each result with its call. It throws unless there is exactly one for each call that waits. */
export function matchResults<Waiting extends Pick<Call, 'id'>, Result extends CallerToolResult>(
  waiting: Waiting[],
  results: Result[],
) {
  const refuse = (problem: string) => {
    const advice = waiting.length > 0 ? `Send one result for each of ${formatIds(waiting)}.` : 'No call waits for one.';
    return new AfsError('invalid_request', `${problem} ${advice}`);
  };
  const pairs = new Map<Waiting, Result>();
  for (const result of results) {
    const call = waiting.find(({ id }) => id === result.id);
    if (!call) throw refuse(`There is a result for the unknown call ${quote(result.id, 100)}.`);
    if (pairs.has(call)) throw refuse(`There are two results for the call ${quote(result.id, 100)}.`);
    pairs.set(call, result);
  }
  const missing = waiting.filter((call) => !pairs.has(call));
  if (missing.length > 0) throw refuse(`There is no result for ${formatIds(missing)}.`);
  return pairs;
}

/** Says whether the call was given this very result. */
function hasResult({ result }: Call, given: CallerToolResult): boolean {
  const { ok, text } = toStoredResult(given);
  return result?.ok === ok && result.text === text;
}

/** Resumes a turn that is paused for the results of the caller's tools. The same results again get the same turn. */
export function answerToolCalls(host: TurnHost, sessionId: string, answer: ToolResults, options: CallOptions) {
  const { results, followUp } = answer;
  const ids = new Set(results.map(({ id }) => id));
  const isRecordedIn = (turn: Turn, session: Session) => {
    // A model may use an id again once the earlier call has been summarised, so a call that waits comes first.
    if (pendingCalls(lastTurn(session)).some(({ id }) => ids.has(id))) return false;
    const step = turn.steps.find(({ calls }) =>
      calls.some((call) => call.forCaller && call.result && ids.has(call.id)),
    );
    if (!step) return false;
    const answered = step.calls.filter((call) => call.forCaller);
    for (const [call, result] of matchResults(answered, results)) {
      if (hasResult(call, result)) continue;
      const why = call.result?.error ? 'belongs to a turn that has ended' : 'has another result, and that stands';
      const named = `${quote(call.id, 100)} of ${quote(call.name)}`;
      throw new AfsError('conflict', `The call ${named} ${why}. Send a new message to go on.`);
    }
    return true;
  };
  const record = (turn: Turn) => {
    for (const [call, result] of matchResults(pendingCalls(turn), results)) {
      Object.assign(call, { result: toStoredResult(result), images: result.images });
    }
    Object.assign(turn.steps.at(-1) as Step, { followUp, usageAtPause: turn.usage });
    turn.options = answer.options ?? turn.options;
  };
  return resumeTurn(host, sessionId, { isRecordedIn, record }, options);
}
