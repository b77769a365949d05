import { type Call, nextCall, type StoredApproval, type Turn, type TurnStatus } from './records.js';

/*
 * The states of a turn. Only a session's last turn can change its state, and only under the session's lease.
 *
 * | State           | What happens                                          | Next state                             |
 * |-----------------|-------------------------------------------------------|----------------------------------------|
 * | (none)          | A message starts the turn                             | running                                |
 * | running         | The model answers and calls no tool                   | completed                              |
 * | running         | A call needs something from the caller                | paused                                 |
 * | running         | It is cancelled, or reaches a limit                   | stopped                                |
 * | running         | The model or storage fails                            | failed                                 |
 * | running         | Its client hangs up, on the OpenAI endpoint           | failed                                 |
 * | running         | Its process dies, or cannot tell if a write landed    | interrupted                            |
 * | paused          | The caller answers                                    | running                                |
 * | paused          | It is cancelled                                       | stopped                                |
 * | interrupted     | The same request is repeated                          | running                                |
 * | interrupted     | It is cancelled, or a new message comes               | stopped (completed if it had answered) |
 * | failed          | The same request is repeated, unless it was undone    | running                                |
 *
 * `completed` and `stopped` are final. A paused turn is stored with the status of its kind of pause, and no process
 * waits for it. `interrupted` is never stored: it is a turn stored as `running` whose lease nobody holds.
 * A turn that is being undone after a failure stays `running` until that is over; see `turns/rollback.ts`.
 */

/** The state in which a run leaves its turn. */
export type TurnOutcome = Pick<Turn, 'status' | 'stopReason' | 'error'>;

/** What a turn needs from its caller before it can go on. A step returns it, and the turn is stored with it. */
export type Pause = { kind: 'approval'; call: Call; approval: StoredApproval } | { kind: 'toolResults' };

/** For each kind of pause: the turn's status meanwhile, and what an error message says that it waits for. */
export const PAUSES: Record<Pause['kind'], { status: TurnStatus; waitsFor: string }> = {
  approval: { status: 'needs_approval', waitsFor: 'an approval' },
  toolResults: { status: 'needs_tool_results', waitsFor: 'the results of your tools' },
};

export const isPaused = ({ status }: TurnOutcome): boolean =>
  Object.values(PAUSES).some((pause) => pause.status === status);

/** Writes a pause into the turn's record. `readPause` reads it back. */
export function recordPause(pause: Pause): TurnOutcome {
  if (pause.kind === 'approval') pause.call.approval = pause.approval;
  return { status: PAUSES[pause.kind].status };
}

export function readPause(turn: Turn): Pause | undefined {
  if (turn.status === 'needs_tool_results') return { kind: 'toolResults' };
  const call = isPaused(turn) ? nextCall(turn) : undefined;
  return call?.approval && { kind: 'approval', call, approval: call.approval };
}

/** The calls whose results the turn waits for. The service has run all the others of their step. */
export const pendingCalls = ({ status, steps }: Turn): Call[] =>
  (status === 'needs_tool_results' && steps.at(-1)?.calls.filter((call) => !call.result)) || [];
