import type { TableSpec } from '../../../common/contract/tables.js';

/** Raise this whenever a change gives some file other tables, so that cached ones are made again. */
export const TABLE_READER_VERSION = 1;

/** The rows of a table that a description shows. */
export const SAMPLE_ROWS = 3;

/** What the tables of a file depend on besides its bytes. With `sheet`, the other sheets are not read. */
export type TableOptions = Pick<TableSpec, 'sheet' | 'range' | 'headerRow' | 'dateOrder' | 'decimal'>;

export interface FoundColumn {
  name: string;
  /** As DuckDB names it. */
  type: string;
  /** The currency or measure that was written beside its numbers. */
  unit?: string;
  /** It has no value in any row, so its type says nothing. */
  isEmpty?: boolean;
  /** Why its values cannot be used yet, and what settles that. Its data is then the cells' text. */
  doubt?: string;
}

/** All but `batches` is JSON. */
export interface FoundTable {
  sheet?: string;
  isHidden?: boolean;
  /** Its cells with their headings, as in `B3:F90`. */
  range: string;
  /** What stands above it. */
  title?: string;
  /** Names its parts, if they may as well be separate tables. Its last column has their titles. */
  titledParts?: string;
  columns: FoundColumn[];
  rowCount: number;
  /** Its first few rows, as a query gives them. A column in doubt has the cells' text. */
  sample: (string | number | boolean | null)[][];
  /** What was decided in reading it, in sentences. */
  notes: string[];
  /** What its own values prove. It settles the same question in the other files of a glob. */
  proven: Pick<TableOptions, 'dateOrder' | 'decimal'>;
  /** The arguments that would settle a column in doubt. */
  needs: ('dateOrder' | 'decimal')[];
  /** Its rows. Each batch is a whole Arrow IPC stream with the columns `c0`, `c1` and so on. There is at least one. */
  batches: Uint8Array[];
}

export interface TableFile {
  /** All the sheets of a workbook, with those that hold no table or were not read. */
  sheets?: string[];
  tables: FoundTable[];
}
