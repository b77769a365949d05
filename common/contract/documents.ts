import type { WriteAnswer } from './files.js';
import type { TableSpec } from './tables.js';

/** The arguments of `file_access_create_document`. The name's ending picks DOCX, XLSX or CSV. */
export type DocumentRequest = { fileName: string; overwrite?: boolean } & (
  | { markdown: string }
  | { sql: string; tables: TableSpec[] }
);

/** Its `result`. */
export interface DocumentAnswer extends WriteAnswer {
  /** The tables that the file holds. It is absent if an earlier try of the call had made the file. */
  tables?: { sheet?: string; rowCount: number }[];
  /** What was decided in reading the tables, and what the file could not show as it was given. */
  notes: string[];
}
