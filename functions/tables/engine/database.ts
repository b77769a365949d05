import duckdb, { type DuckDBBindings, type DuckDBConnection } from '@duckdb/duckdb-wasm/blocking';
import { AfsError } from '../../../common/errors.js';
import { locateWasm } from '../../documents/wasm.js';
import { quoteName, quoteText } from './sql-text.js';

/** DuckDB's own limit covers its tables, hashes and sorts. The rest of the memory is for what it does not count. */
const COUNTED_SHARE = 0.8;

/** These need the ICU extension, or give a time with a zone, on which little works without it. */
const CLOCK_MACROS = {
  current_date: 'DATE',
  today: 'DATE',
  now: 'TIMESTAMP',
  get_current_timestamp: 'TIMESTAMP',
  transaction_timestamp: 'TIMESTAMP',
  current_localtimestamp: 'TIMESTAMP',
  get_current_time: 'TIME',
  current_localtime: 'TIME',
};

const writeSetup = (engineBytes: number): string[] => [
  'SET autoinstall_known_extensions = false',
  'SET autoload_known_extensions = false',
  'SET allow_community_extensions = false',
  "SET temp_directory = ''",
  `SET memory_limit = '${Math.floor(engineBytes * COUNTED_SHARE)}B'`,
  'SET enable_external_access = false',
  'SET lock_configuration = true',
  'CREATE SCHEMA parts',
  ...Object.entries(CLOCK_MACROS).map(([name, type]) => `CREATE MACRO "${name}"() AS getvariable('now')::${type}`),
];

export const locatePart = (name: string): string => `memory.parts.${quoteName(name)}`;

/** One DuckDB, which holds the rows of some found tables and can reach nothing else. */
export class Database {
  private readonly parts = new Set<string>();
  private engineBytes?: number;

  private constructor(readonly bindings: DuckDBBindings) {}

  static async start(): Promise<Database> {
    const build = { mainModule: locateWasm('sql'), mainWorker: '' };
    // Unlike NODE_RUNTIME, the default one has no files: each of its calls on a file does nothing.
    const bindings = await duckdb.createDuckDB(
      { mvp: build, eh: build },
      new duckdb.VoidLogger(),
      duckdb.DEFAULT_RUNTIME,
    );
    // The engine takes `console.log` as its output now, and a query could have it print into the service's log.
    const { log } = console;
    console.log = () => {};
    try {
      await bindings.instantiate(() => {});
    } finally {
      console.log = log;
    }
    return new Database(bindings);
  }

  listParts(): string[] {
    return [...this.parts];
  }

  /** Leaves exactly these parts in the database. `batches` has the rows of those that it does not hold yet. */
  holdOnly(names: Set<string>, batches: Map<string, Uint8Array[]>, engineBytes: number): void {
    // A query that shares no part with the last one may be another tenant's, and gets a new database.
    if (engineBytes !== this.engineBytes || !this.listParts().some((name) => names.has(name))) this.reopen(engineBytes);
    const unwanted = this.listParts().filter((name) => !names.has(name));
    const missing = [...names].filter((name) => !this.parts.has(name));
    if (unwanted.length + missing.length === 0) return;
    this.withConnection((connection) => {
      for (const name of unwanted) {
        connection.query(`DROP TABLE ${locatePart(name)}`);
        this.parts.delete(name);
      }
      for (const name of missing) {
        const rows = batches.get(name);
        if (!rows) throw new AfsError('unavailable', 'The query engine was replaced before the query ran. Try again.');
        for (const [index, batch] of rows.entries())
          connection.insertArrowFromIPCStream(batch, { schema: 'parts', name, create: index === 0 });
        this.parts.add(name);
      }
    });
  }

  /** Replaces the database with an empty one. */
  reopen(engineBytes: number): void {
    this.parts.clear();
    this.engineBytes = engineBytes;
    this.bindings.open({});
    this.withConnection((connection) => connection.query(writeSetup(engineBytes).join(';')));
  }

  /** Temporary views and types, variables and the random seed all end with their connection. */
  withConnection<T>(work: (connection: DuckDBConnection) => T): T {
    const connection = this.bindings.connect();
    try {
      return work(connection);
    } finally {
      connection.close();
    }
  }
}

/** Makes `now` the time of the clock's macros, on this connection. */
export const writeSetClock = (now: string): string => `SET VARIABLE now = TIMESTAMP ${quoteText(now)}`;
