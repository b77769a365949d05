import type { QueryColumn } from '../../../common/contract/tables.js';
import { locatePart } from './database.js';
import { padType } from './padding.js';
import { quoteName } from './sql-text.js';

export interface EngineTable {
  name: string;
  columns: QueryColumn[];
  notes: string[];
  /** Each has the name of its rows in the database, and an expression for each column. */
  parts: { name: string; select: string[] }[];
}

/**
 * A table is a view, so an expression that calls `error()` fails only a query that uses its column. With `scale`, each
 * decimal column has at least that many decimal places.
 */
export function writeView({ name, columns, parts }: EngineTable, scale = 0): string {
  const padded = columns.map(({ type }) => padType(type, scale));
  const selects = parts.map((part) => {
    const expressions = part.select.map((it, index) => (padded[index] ? `CAST(${it} AS ${padded[index]})` : it));
    return `SELECT ${expressions.join(', ')} FROM ${locatePart(part.name)}`;
  });
  const names = columns.map((column) => quoteName(column.name)).join(', ');
  return `CREATE OR REPLACE TEMP VIEW ${quoteName(name)} (${names}) AS ${unite(selects)}`;
}

/** In halves, since a chain of hundreds is deeper than the parser allows. */
function unite(selects: string[]): string {
  if (selects.length <= 2) return selects.join(' UNION ALL ');
  const half = selects.length >> 1;
  return `(${unite(selects.slice(0, half))}) UNION ALL (${unite(selects.slice(half))})`;
}
