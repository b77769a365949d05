// The main thread's side of the engine. It loads none of DuckDB.
import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import { untilAborted } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { CONVERSIONS_AT_ONCE, ENGINE_LOAN_BYTES } from '../../core/memory-budget.js';
import { limitPerOwner } from '../../core/threads/owner.js';
import { endIdleThreads, ranOutOfMemory, runInThread } from '../../core/threads/pool.js';
import { lendCacheRoom } from '../../storage/cache/memory.js';
import { QUERY_LIMITS } from '../limits.js';
import type { TablePart, TablePlan } from '../table-plan.js';
import { outOfMemoryError } from './errors.js';
import type { QueryInput, QueryOutput, runSql, startEngine } from './query-task.js';
import type { Answer } from './rows.js';

/** The engine's threads have a heap size of their own, so the pool gives them no other work. */
const THREAD = { heapMiB: 320, idleMs: 5 * 60_000 };
const START_MS = 30_000;

const ownerLimit = limitPerOwner(1);
const processLimit = pLimit(CONVERSIONS_AT_ONCE);
const inTurn = <T>(work: () => Promise<T>): Promise<T> => ownerLimit(() => processLimit(work));

/** The engine's name for each found table, by its first batch. A file that is read again gets new names. */
const partNames = new WeakMap<object, string>();

function namePart({ table: { batches } }: TablePart): string {
  const key = batches[0] ?? batches;
  const name = partNames.get(key) ?? randomId();
  partNames.set(key, name);
  return name;
}

/** Frees the engines that are waiting for a query, with the tables that they hold. */
export const endIdleEngines = (): void => endIdleThreads(THREAD.heapMiB);

/** Starts an engine if none is idle, so that it loads while the caller reads files. */
export function warmUpEngine(): void {
  // The query that follows reports a failure.
  inTurn(() => takeEngine({})).catch(() => {});
}

/** Gives the names of the parts that the engine holds. The pool gives the next task to that same thread. */
async function takeEngine({ signal }: CallOptions): Promise<string[]> {
  lendCacheRoom(ENGINE_LOAN_BYTES, THREAD.idleMs, endIdleEngines);
  const held = await runInThread<typeof startEngine>('startEngine', undefined, {
    ...THREAD,
    timeoutMs: START_MS,
    signal,
  });
  if (!held) throw new AfsError('unavailable', 'The query engine did not start in time. Try again.');
  return held;
}

export function runQuery(
  plans: TablePlan[],
  query: Omit<QueryInput, 'tables' | 'batches' | 'engineBytes'>,
  { signal }: CallOptions,
): Promise<Answer> {
  const tables = plans.map(({ name, columns, parts }) => ({
    name,
    columns,
    parts: parts.map((part) => ({ name: namePart(part), select: part.select })),
  }));
  const run = async () => {
    const held = new Set(await takeEngine({ signal }));
    const missing = plans.flatMap(({ parts }) => parts).filter((part) => !held.has(namePart(part)));
    // Copies, since the cache keeps its own.
    const batches = new Map(
      missing.map((part) => [namePart(part), part.table.batches.map((it) => new Uint8Array(it))]),
    );
    return runWithinLimits({ ...query, tables, batches, engineBytes: QUERY_LIMITS.engineBytes }, { signal });
  };
  return untilAborted(inTurn(run), signal);
}

async function runWithinLimits(input: QueryInput, { signal }: CallOptions): Promise<Answer> {
  const { workMs } = QUERY_LIMITS;
  const transfer = [...input.batches.values()].flat().map(({ buffer }) => buffer as ArrayBuffer);
  const retires = ({ isBroken }: QueryOutput) => Boolean(isBroken);
  const options = { ...THREAD, timeoutMs: workMs, transfer, retires, signal };
  const output = await runInThread<typeof runSql>('runSql', input, options).catch((error) => {
    throw ranOutOfMemory(error) ? outOfMemoryError(input.engineBytes) : error;
  });
  if (output?.answer) return output.answer;
  if (output) throw new AfsError(output.refusal.code, output.refusal.message);
  // The code `unavailable` would end a chat's turn, and make clients repeat the whole wait.
  throw new AfsError(
    'too_large',
    `The query was stopped after ${workMs / 1000} s, the limit for one query. Check that each join has a condition, and filter or group before joining.`,
  );
}
