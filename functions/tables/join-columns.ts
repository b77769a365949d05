// Gives the parts of a table, such as the files of a glob, one set of columns.
import type { QueryColumn } from '../../common/contract/tables.js';
import { nameSome, quote } from '../../common/quote.js';
import { groupBy } from '../core/group-by.js';
import type { FoundColumn, FoundTable } from '../documents/tables/found-table.js';
import { quoteText } from './engine/sql-text.js';

export interface NamedPart {
  table: FoundTable;
  /** The file, or the sheet, as a message names it. */
  label: string;
}

export interface JoinedColumn extends QueryColumn {
  /** For each part, where it has the column, or -1. */
  places: number[];
  /** For each part, the SQL that gives it. */
  selects: string[];
  notes: string[];
}

const MOST_PRECISION = 38;
const BIGINT_DIGITS = 19;

/** Columns are matched by name. One that a part lacks, or cannot vouch for, fails the queries that use it. */
export function joinColumns(tableName: string, parts: NamedPart[]): JoinedColumn[] {
  const all = parts.flatMap(({ table }) => table.columns);
  const placesByName = parts.map(({ table }) => new Map(table.columns.map(({ name }, at) => [name.toLowerCase(), at])));
  return [...groupBy(all, ({ name }) => name.toLowerCase())].map(([key, alike]) => {
    const { name } = alike[0] as FoundColumn;
    const filled = alike.filter(({ isEmpty }) => !isEmpty);
    const types = [...new Set(filled.map(({ type }) => type))];
    const type = joinTypes(types);
    const places = placesByName.map((it) => it.get(key) ?? -1);
    const lacking = parts.filter(({ table }, at) => places[at] === -1 && table.rowCount > 0).map(({ label }) => label);
    const units = [...new Set(filled.flatMap(({ unit }) => unit ?? []))];
    const fault =
      lacking.length > 0
        ? `it is not in ${nameSome(lacking)}. Narrow the glob, or give that a table of its own.`
        : units.length > 1
          ? `its parts have different units (${nameSome(units)}), which cannot be added. Give each a table of its own.`
          : undefined;
    const selects = parts.map(({ table, label }, at) => {
      const column = table.columns[places[at] as number];
      const doubt = fault ?? (column?.doubt && `${parts.length > 1 ? `in ${label}, ` : ''}${column.doubt}`);
      const message = `The column ${quote(name)} of ${quote(tableName)} cannot be used yet: ${doubt}`;
      if (doubt) return `CAST(error(${quoteText(message)}) AS ${type})`;
      if (!column || (column.isEmpty && column.type !== type)) return `CAST(NULL AS ${type})`;
      return column.type === type ? `c${places[at]}` : `CAST(c${places[at]} AS ${type})`;
    });
    const notes = [
      ...(fault ? [`${quote(name)} cannot be used yet: ${fault}`] : []),
      ...(type === 'VARCHAR' && types.length > 1
        ? [`${quote(name)} is text, since its parts have the types ${nameSome(types)}.`]
        : []),
    ];
    return { name, type, places, selects, notes };
  });
}

/** The type that holds the values of them all, unchanged. */
function joinTypes(types: string[]): string {
  if (types.length <= 1) return types[0] ?? 'VARCHAR';
  if (types.every((it) => it === 'DATE' || it === 'TIMESTAMP')) return 'TIMESTAMP';
  if (!types.every((it) => /^(?:BIGINT|DECIMAL|DOUBLE)/.test(it))) return 'VARCHAR';
  if (types.includes('DOUBLE')) return 'DOUBLE';
  const sizes = types.map((type) => {
    const [precision = BIGINT_DIGITS, scale = 0] = type.match(/\d+/g)?.map(Number) ?? [];
    return { whole: precision - scale, scale };
  });
  const [whole, scale] = [Math.max(...sizes.map((it) => it.whole)), Math.max(...sizes.map((it) => it.scale))];
  return `DECIMAL(${Math.min(whole + scale, MOST_PRECISION)},${scale})`;
}
