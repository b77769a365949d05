import duckdb, { type DuckDBBindings, type DuckDBConnection } from '@duckdb/duckdb-wasm/blocking';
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

  /** Drops every other part, and gives those of these that the database does not hold. */
  keepOnly(names: string[], engineBytes: number): string[] {
    const wanted = new Set(names);
    // A query that shares no part with the last one may be another tenant's, and gets a new database.
    if (engineBytes !== this.engineBytes || !names.some((name) => this.parts.has(name))) this.reopen(engineBytes);
    for (const name of [...this.parts].filter((it) => !wanted.has(it))) {
      this.withConnection((connection) => connection.query(`DROP TABLE ${locatePart(name)}`));
      this.parts.delete(name);
    }
    return [...wanted].filter((name) => !this.parts.has(name));
  }

  /** Adds a batch of rows to a part. */
  insert(name: string, batch: Uint8Array): void {
    const options = { schema: 'parts', name, create: !this.parts.has(name) };
    this.withConnection((connection) => connection.insertArrowFromIPCStream(batch, options));
    this.parts.add(name);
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
