import pMap from 'p-map';
import type { QueryRequest, QueryResult, TableSpec } from '../../common/contract/tables.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { formatLocalTime } from '../../common/times.js';
import { readClock, type Scope } from '../files/scope.js';
import { runQuery, warmUpEngine } from './engine/run-query.js';
import { checkTotalSize, type FoundFiles, findFiles } from './find-files.js';
import { QUERY_LIMITS } from './limits.js';
import { loadTables } from './load-tables.js';
import { describeOthers } from './plan-notes.js';
import { borrowOptions, planTable } from './plan-table.js';
import type { TablePlan } from './table-plan.js';

export interface QueryOptions extends CallOptions {
  /**
   * The most rows to give. With it, rows that are too large together are refused. Without it, there are at most 1,000,
   * and fewer if they are large. `rowCount` is the whole count either way.
   */
  maxRows?: number;
  /** Lowers `maxRows` so that the rows have no more cells than this. */
  maxCells?: number;
  /** The zone of `current_date` and `now()`. Default: UTC. */
  timeZone?: string;
}

export interface TablesDescription {
  /** Its rows are the first few of the first table. */
  result: QueryResult;
  /** The first few rows of each table. */
  samples: QueryResult['rows'][];
}

const FILES_AT_ONCE = 8;

export async function queryTables(scope: Scope, request: QueryRequest, options: QueryOptions): Promise<QueryResult> {
  const { tables, sql } = request;
  const { maxRows, maxCells, timeZone = 'UTC', signal } = options;
  if (!sql?.trim()) return (await describeTables(scope, tables, options)).result;
  const plans = await planTables(scope, tables, sql, { signal });
  const now = formatLocalTime(new Date(readClock(scope)), timeZone).slice(0, 19);
  const maxBytes = maxRows === undefined ? QUERY_LIMITS.answerBytes : QUERY_LIMITS.exportBytes;
  const bounds = { maxRows: maxRows ?? LIMITS.queryRows, maxCells, maxBytes, mayLeaveOut: maxRows === undefined };
  return { ...(await runQuery(plans, { sql, now, ...bounds }, { signal })), tables: plans.map(summarizePlan) };
}

/** Says what the files hold, without the engine. */
export async function describeTables(scope: Scope, specs: TableSpec[], call: CallOptions): Promise<TablesDescription> {
  const plans = await planTables(scope, specs, undefined, call);
  const { columns = [], sample = [], rowCount = 0 } = plans[0] ?? {};
  const result = { columns, rows: sample, rowCount, tables: plans.map(summarizePlan) };
  return { result, samples: plans.map((plan) => plan.sample) };
}

const summarizePlan = ({ name, columns, rowCount, notes }: TablePlan) => ({ name, columns, rowCount, notes });

async function planTables(scope: Scope, specs: TableSpec[], sql: string | undefined, call: CallOptions) {
  checkNames(specs);
  // Access is checked here, on every query, and the cache is then asked only for what was found.
  const found = await Promise.all(
    specs.map(async (spec) => ({ spec, ...(await findFiles(scope, spec.fileName, call)) })),
  );
  const bytes = checkTotalSize(found.flatMap(({ files }) => files));
  if (sql && bytes <= QUERY_LIMITS.besideEngineBytes) warmUpEngine();
  return Promise.all(found.map((table) => planFromFiles(scope, table, sql, call)));
}

function checkNames(specs: TableSpec[]): void {
  const taken = new Set<string>();
  for (const { name } of specs) {
    const refuse = (cause: string) => new AfsError('invalid_request', `The table name ${quote(name)} ${cause}.`);
    if (/\p{Cc}/u.test(name)) throw refuse('has a control character. Use letters, digits and "_"');
    if (taken.has(name.toLowerCase())) throw refuse('is given twice. Each needs its own, and SQL ignores case');
    taken.add(name.toLowerCase());
  }
}

async function planFromFiles(
  scope: Scope,
  { spec, files, isGlob, notes }: FoundFiles & { spec: TableSpec },
  sql: string | undefined,
  call: CallOptions,
): Promise<TablePlan> {
  const pace = { concurrency: FILES_AT_ONCE };
  const first = await pMap(files, (file) => loadTables(scope, file, spec, call), pace);
  const borrowed = borrowOptions(first);
  const sources = await pMap(
    files,
    (file, index) => {
      const proven = borrowed.get(file.key);
      return proven ? loadTables(scope, file, { ...spec, ...proven }, call) : (first[index] as (typeof first)[number]);
    },
    pace,
  );
  const plan = planTable(spec, sources, { isGlob, sql });
  return { ...plan, notes: [...plan.notes, ...notes, ...(sql ? [] : describeOthers(sources, plan))] };
}
