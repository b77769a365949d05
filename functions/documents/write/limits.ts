const MIB = 1024 * 1024;

/** The limits of a document that the service makes. */
export const WRITING_LIMITS = {
  markdownBytes: MIB,
  /** The rows of a query. */
  rows: 250_000,
  /** The cells of a query, or of all the tables in a Word document. */
  cells: { docx: 25_000, xlsx: 1_000_000, csv: 2_500_000 },
  /** To write more of a query's rows than this, as JSON, takes too much memory to have an engine loaded meanwhile. */
  besideEngineBytes: 2 * MIB,
  images: 100,
  workMs: 20_000,
  /** A writer has no engine beside its heap, so the heap gets most of what one conversion may use. */
  heapMiB: 384,
} as const;

export const formatCount = (count: number): string => count.toLocaleString('en-US');
