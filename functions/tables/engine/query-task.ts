// This runs in a worker thread, where a query that takes too long or too much memory can be stopped.
import type { MessagePort } from 'node:worker_threads';
import { AfsError, type ErrorCode, isAfsError } from '../../../common/errors.js';
import { withinWasmMemory } from '../../documents/wasm.js';
import { fetchBatches } from './batch-port.js';
import { Database, writeSetClock } from './database.js';
import { explainSqlError, isOutOfMemory, isSqlError, outOfMemoryError } from './errors.js';
import { undoRounding } from './rounding.js';
import { type Answer, type RowBounds, selectRows } from './rows.js';
import { mayLeaveTraces, splitTokens, toSubquery } from './statement.js';
import { type EngineTable, writeView } from './views.js';

export interface QueryInput extends RowBounds {
  sql: string;
  tables: EngineTable[];
  /** Gives the rows of the parts. */
  rowsPort: MessagePort;
  /** The time on the caller's clock, as in `2026-03-04T09:30:00`. */
  now: string;
  engineBytes: number;
}

export type QueryOutput = (
  | { answer: Answer }
  | { answer?: undefined; refusal: { code: ErrorCode; message: string } }
) & {
  /** The engine is not to be trusted with another query. */
  isBroken?: boolean;
};

let started: Promise<Database> | undefined;
const getDatabase = (): Promise<Database> => (started ??= Database.start());

export const startEngine = async (): Promise<boolean> => Boolean(await getDatabase());

export async function runSql(input: QueryInput): Promise<QueryOutput> {
  const { sql, tables, rowsPort, engineBytes } = input;
  const database = await getDatabase();
  const tooLarge = outOfMemoryError(engineBytes);
  const withinMemory = <T>(work: () => T): T => withinWasmMemory(engineBytes, tooLarge, work);
  try {
    const subquery = toSubquery(splitTokens(database.bindings, sql));
    const names = tables.flatMap(({ parts }) => parts.map(({ name }) => name));
    for (const name of database.keepOnly(names, engineBytes)) {
      for await (const batch of fetchBatches(rowsPort, name)) withinMemory(() => database.insert(name, batch));
    }
    return withinMemory(() => answerOrRefuse(database, subquery, input));
  } catch (error) {
    if (isAfsError(error) && error !== tooLarge) return toRefusal(error);
    // Whatever else fails may leave half a table behind, or a damaged heap.
    const message = String(Object(error).message);
    const failure = error === tooLarge || isOutOfMemory(message) ? tooLarge : explainCrash(message);
    return { ...toRefusal(failure), isBroken: true };
  }
}

const toRefusal = ({ code, message }: AfsError) => ({ refusal: { code, message } });

const explainCrash = (message: string): AfsError =>
  new AfsError(
    'invalid_request',
    `The engine failed on this query (${JSON.stringify(message.slice(0, 200))}). Write it in another or a simpler way.`,
  );

function answerOrRefuse(database: Database, subquery: string, input: QueryInput): QueryOutput {
  try {
    return { answer: select(database, subquery, input) };
  } catch (error) {
    if (!isSqlError(error)) throw error;
    return toRefusal(explainSqlError(error.message, input.sql, input.tables));
  } finally {
    if (mayLeaveTraces(input.sql)) database.reopen(input.engineBytes);
  }
}

function select(database: Database, subquery: string, input: QueryInput): Answer {
  const { sql, tables, now } = input;
  // Both runs must draw the same random numbers.
  const setup = [writeSetClock(now), `SELECT setseed(${Math.random()})`];
  const run = (from: string, scale?: number) =>
    database.withConnection((connection) => {
      connection.query([...setup, ...tables.map((table) => writeView(table, scale))].join(';'));
      return selectRows(connection, from, input);
    });
  return undoRounding(run(subquery), { tokens: splitTokens(database.bindings, sql), tables }, (padded, scale) => {
    try {
      return run(toSubquery(splitTokens(database.bindings, padded)), scale);
    } catch (error) {
      if (isSqlError(error) || isAfsError(error)) return undefined;
      throw error;
    }
  });
}
