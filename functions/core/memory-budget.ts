/* How one process divides its memory. The cache gets what the work on a request leaves over. */

const MIB = 1024 * 1024;

/** The most that an OCR engine keeps while it waits for its next page. */
export const OCR_KEPT_MIB = 192;

/** The most that the query engine's WebAssembly may take, for its tables and a query. */
export const ENGINE_HEAP_MIB = 512;
/** The engine's compiled code and its thread. */
const ENGINE_CODE_MIB = 160;

const RESERVED_MIB = {
  /** Node, the code and idle threads. */
  runtime: 96,
  /** What one search reads ahead and holds, and the threads that match or index it. */
  search: 192,
  /** One conversion at both of its limits: the thread's heap, and the file with its engine. OCR may wait beside it. */
  conversion: 128 + 320 + OCR_KEPT_MIB,
};

/** What a process outside Lambda plans for, apart from query engines, since nothing tells it how much of the machine is its own. */
const ASSUMED_MIB = 1920;
/** A function too small for the reserves still caches a few thousand files. */
const LEAST_CACHE_MIB = 64;

const lambdaMiB = Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE);

/** A Lambda instance works for one tenant at a time, and a tenant converts one file and runs one query at a time. */
export const CONVERSIONS_AT_ONCE = lambdaMiB ? 1 : 2;

const reservedMiB = RESERVED_MIB.runtime + RESERVED_MIB.search + RESERVED_MIB.conversion * CONVERSIONS_AT_ONCE;

/** 841 MiB in a function of 1,769 MB, and 352 MiB outside Lambda. */
export const CACHE_BYTES = Math.max(LEAST_CACHE_MIB, (lambdaMiB || ASSUMED_MIB) - reservedMiB) * MIB;

/**
 * Most instances never run a query, so the engine has no reserve. In a function, whose memory is fixed, it borrows this
 * much from the cache while it is loaded. Finding a file's tables counts as a conversion, and for a large
 * file takes the engine's place too.
 */
export const ENGINE_LOAN_BYTES = lambdaMiB
  ? Math.min((ENGINE_HEAP_MIB + ENGINE_CODE_MIB) * MIB, CACHE_BYTES - LEAST_CACHE_MIB * MIB)
  : 0;
