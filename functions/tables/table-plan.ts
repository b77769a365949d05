import type { QueryColumn } from '../../common/contract/tables.js';
import type { FoundTable, TableFile } from '../documents/tables/found-table.js';

/** A file that a table's `fileName` names, with the tables in it. */
export interface SourceFile extends TableFile {
  path: string;
}

/** One found table as a part of a query's table. */
export interface TablePart {
  file: SourceFile;
  table: FoundTable;
  /** For each column of the plan, an SQL expression of its type over this part's `c0`, `c1` and so on. */
  select: string[];
}

/** A query's table, which is the rows of all its parts. */
export interface TablePlan {
  name: string;
  columns: QueryColumn[];
  rowCount: number;
  notes: string[];
  sample: FoundTable['sample'];
  parts: TablePart[];
}
