import { z } from 'zod';
import { LIMITS } from '../limits.js';

export const tableSpec = z.strictObject({
  name: z.string().min(1).max(100).describe('Its name in the SQL.'),
  fileName: z.string().describe('A glob joins files with the same columns, and adds the column "file".'),
  sheet: z.string().optional().describe('"*" joins all sheets, and adds the column "sheet".'),
  range: z.string().optional().describe('Such as B3:F90.'),
  headerRow: z.int().min(0).optional().describe('0 for none.'),
  encoding: z.string().optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  decimal: z.enum(['.', ',']).optional(),
});

export const queryRequest = z.strictObject({
  tables: z.array(tableSpec).min(1).max(LIMITS.queryTables),
  sql: z.string().max(LIMITS.sqlLength).optional(),
});

const column = z.object({ name: z.string(), type: z.string().describe('As DuckDB names it, such as DECIMAL(19,2).') });

export const queryResult = z.object({
  columns: z.array(column),
  rows: z.array(z.array(z.json())).describe('A date is ISO text, and so is a number that JSON cannot hold exactly.'),
  rowCount: z.int().describe('The whole count, which may be more than `rows` holds.'),
  tables: z.array(
    z.object({
      name: z.string(),
      columns: z.array(column),
      rowCount: z.int(),
      notes: z.array(z.string()).describe('What was decided in reading the file.'),
    }),
  ),
});

export type TableSpec = z.infer<typeof tableSpec>;
export type QueryRequest = z.infer<typeof queryRequest>;
export type QueryResult = z.infer<typeof queryResult>;
export type QueryColumn = z.infer<typeof column>;
