import { ENGINE_HEAP_MIB } from '../core/memory-budget.js';

const MIB = 1024 * 1024;

/** The limits of a query, besides the counts in `common/limits.ts`. Tests change these. */
export const QUERY_LIMITS = {
  /** All the files of one query together, as stored. */
  fileBytes: 192 * MIB,
  /** To read more than this takes too much memory to have an engine loaded meanwhile. */
  besideEngineBytes: 32 * MIB,
  /** Finding the tables of one file, and the JavaScript heap of the thread that does it. */
  readMs: 25_000,
  readHeapMiB: 896,
  /** Loading the rows into the engine and running the SQL. */
  workMs: 15_000,
  /** All the memory of the engine's WebAssembly, which holds the tables too. */
  engineBytes: ENGINE_HEAP_MIB * MIB,
  /** The rows of an answer, as JSON. Rows beyond that are left out. */
  answerBytes: MIB,
  /** The same where the caller names how many rows it wants. More is refused. */
  exportBytes: 32 * MIB,
};
