// The main thread's side of the engine. It loads none of DuckDB.
import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import { untilAborted } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { CONVERSIONS_AT_ONCE, ENGINE_LOAN_BYTES } from '../../core/memory-budget.js';
import { limitPerOwner } from '../../core/threads/owner.js';
import { endIdleThreads, hasIdleThread, ranOutOfMemory, runInThread } from '../../core/threads/pool.js';
import { lendCacheRoom } from '../../storage/cache/memory.js';
import { QUERY_LIMITS } from '../limits.js';
import type { TablePart, TablePlan } from '../table-plan.js';
import { serveBatches } from './batch-port.js';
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

const borrowFromCache = (): void => lendCacheRoom(ENGINE_LOAN_BYTES, THREAD.idleMs, endIdleEngines);

/** Gives the engine's memory to the reading or writing of a large file, which needs more than a conversion does. */
export function freeEngineMemory(): void {
  endIdleEngines();
  borrowFromCache();
}

/** Starts an engine if none is idle, so that it loads while the caller reads files. */
export function warmUpEngine(): void {
  // The query that follows reports a failure.
  inTurn(() => takeEngine({})).catch(() => {});
}

/** Leaves a started engine idle, so that its start does not count as the time of the query that takes it next. */
async function takeEngine({ signal }: CallOptions): Promise<void> {
  borrowFromCache();
  if (hasIdleThread(THREAD.heapMiB)) return;
  const options = { ...THREAD, timeoutMs: START_MS, signal };
  const isStarted = await runInThread<typeof startEngine>('startEngine', undefined as never, options);
  if (!isStarted) throw new AfsError('unavailable', 'The query engine did not start in time. Try again.');
}

export function runQuery(
  plans: TablePlan[],
  query: Omit<QueryInput, 'tables' | 'rowsPort' | 'engineBytes'>,
  { signal }: CallOptions,
): Promise<Answer> {
  const tables = plans.map(({ name, columns, notes, parts }) => ({
    name,
    columns,
    notes,
    parts: parts.map((part) => ({ name: namePart(part), select: part.select })),
  }));
  const batches = new Map(plans.flatMap(({ parts }) => parts.map((part) => [namePart(part), part.table.batches])));
  const run = async () => {
    await takeEngine({ signal });
    const { rowsPort, close } = serveBatches(batches);
    const input = { ...query, tables, rowsPort, engineBytes: QUERY_LIMITS.engineBytes };
    return runWithinLimits(input, { signal }).finally(close);
  };
  return untilAborted(inTurn(run), signal);
}

async function runWithinLimits(input: QueryInput, { signal }: CallOptions): Promise<Answer> {
  const { workMs } = QUERY_LIMITS;
  const retires = ({ isBroken }: QueryOutput) => Boolean(isBroken);
  const options = { ...THREAD, timeoutMs: workMs, transfer: [input.rowsPort], retires, signal };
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
