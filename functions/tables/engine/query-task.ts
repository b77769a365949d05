// This runs in a worker thread, where a query that takes too long or too much memory can be stopped.
import { AfsError, type ErrorCode, isAfsError } from '../../../common/errors.js';
import { withinWasmMemory } from '../../documents/wasm.js';
import { Database, writeSetClock } from './database.js';
import { explainSqlError, isOutOfMemory, isSqlError, outOfMemoryError } from './errors.js';
import { undoRounding } from './rounding.js';
import { type Answer, type RowBounds, selectRows } from './rows.js';
import { mayLeaveTraces, toSubquery } from './statement.js';
import { type EngineTable, writeView } from './views.js';

export interface QueryInput extends RowBounds {
  sql: string;
  tables: EngineTable[];
  /** The rows of the parts that the engine does not hold yet, by their names. */
  batches: Map<string, Uint8Array[]>;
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

/** Gives the names of the parts that the engine holds. */
export const startEngine = async (): Promise<string[]> => (await getDatabase()).listParts();

export async function runSql(input: QueryInput): Promise<QueryOutput> {
  const { engineBytes } = input;
  const database = await getDatabase();
  const tooLarge = outOfMemoryError(engineBytes);
  try {
    return withinWasmMemory(engineBytes, tooLarge, () => answerOrRefuse(database, input));
  } catch (error) {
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

function answerOrRefuse(database: Database, input: QueryInput): QueryOutput {
  const { sql, tables, batches, engineBytes } = input;
  let isLoading = false;
  try {
    const subquery = toSubquery(database.bindings, sql);
    isLoading = true;
    database.holdOnly(new Set(tables.flatMap(({ parts }) => parts.map(({ name }) => name))), batches, engineBytes);
    isLoading = false;
    return { answer: select(database, subquery, input) };
  } catch (error) {
    if (isAfsError(error)) return toRefusal(error);
    // A load that fails may leave half a table behind.
    if (isLoading || !isSqlError(error)) throw error;
    return toRefusal(explainSqlError(error.message, tables));
  } finally {
    if (mayLeaveTraces(sql)) database.reopen(engineBytes);
  }
}

function select(database: Database, subquery: string, input: QueryInput): Answer {
  const run = (scale?: number) =>
    database.withConnection((connection) => {
      connection.query([writeSetClock(input.now), ...input.tables.map((table) => writeView(table, scale))].join(';'));
      return selectRows(connection, subquery, input);
    });
  return undoRounding(run(), input, (scale) => {
    try {
      return run(scale);
    } catch (error) {
      if (isSqlError(error) || isAfsError(error)) return undefined;
      throw error;
    }
  });
}
