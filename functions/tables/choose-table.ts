// A file may hold several tables, on one sheet or on many. This picks the one that a query means.
import type { TableSpec } from '../../common/contract/tables.js';
import { AfsError } from '../../common/errors.js';
import { nameSome, quote } from '../../common/quote.js';
import type { FoundTable } from '../documents/tables/found-table.js';
import { ALL_SHEETS, isSheetNamed } from '../documents/tables/sheet-names.js';
import type { SourceFile } from './table-plan.js';

const MOST_NAMED = 10;
/** A text, a comment, or a name that the query itself gives. None of these names a column of the file. */
const NO_COLUMN = /'[^']*'|--.*|\/\*.*?\*\/|\bas\s+(?:"[^"]*"|[\p{L}\p{N}_]+)/gisu;
const AGGREGATE = /\b(?:f?sum|count|avg|mean|median|min|max|stddev|quantile)\w*\s*\(/i;
const NAME = /"((?:[^"]|"")*)"|([\p{L}\p{N}_]+)(?![\p{L}\p{N}_]|\s*\()/gu;

/** The names in a query that may be those of columns, in lower case. */
export function listSqlNames(sql = ''): Set<string> {
  const matches = sql.replace(NO_COLUMN, ' ').matchAll(NAME);
  return new Set([...matches].map(([, quoted, bare = '']) => (quoted?.replaceAll('""', '"') ?? bare).toLowerCase()));
}

export const listColumnNames = ({ columns }: FoundTable): string[] => columns.map(({ name }) => name.toLowerCase());

/** As in `sheet "Sales", range A3:F90`, which are also the arguments that pick it. */
export const locateTable = ({ sheet, range }: FoundTable): string =>
  `${sheet === undefined ? '' : `sheet ${quote(sheet)}, `}range ${range}`;

/** The file's tables that `sheet` allows. */
export function listAllowed(file: SourceFile, { sheet }: TableSpec): FoundTable[] {
  const { path, sheets, tables } = file;
  if (!sheets) return tables;
  if (!sheets.some((it) => isSheetNamed(it, sheet))) {
    const names = nameSome(
      sheets.map((it) => quote(it)),
      50,
    );
    throw new AfsError(
      'invalid_request',
      `${quote(path)} has no sheet ${quote(sheet ?? '')}. Its sheets are ${names}.`,
    );
  }
  return tables.filter((table) => isSheetNamed(table.sheet ?? '', sheet));
}

/**
 * The table that has the most of the query's columns. Among equals it is one that is not hidden, then one on a sheet
 * with the table's name, and then the largest. `rivals` are as likely, and have the same columns.
 */
export function chooseTable(tables: FoundTable[], name: string, sqlNames: Set<string>) {
  const ranked = tables.map((table) => ({
    table,
    rank: [
      Number(table.rowCount > 0),
      listColumnNames(table).filter((it) => sqlNames.has(it)).length,
      Number(!table.isHidden),
      Number(table.sheet !== undefined && name !== ALL_SHEETS && isSheetNamed(table.sheet, name)),
    ].reduce((rank, part) => rank * 100_000 + part),
  }));
  const best = Math.max(...ranked.map(({ rank }) => rank));
  const equals = ranked.filter(({ rank }) => rank === best).map(({ table }) => table);
  const countCells = ({ rowCount, columns }: FoundTable) => rowCount * columns.length;
  const table = equals.reduce((largest, it) => (countCells(it) > countCells(largest) ? it : largest));
  const rivals = equals.filter((it) => it !== table && haveLikeColumns(it, table));
  return { table, rivals };
}

/** One may have a column or two more, as a later month's export may. */
export function haveLikeColumns(a: FoundTable, b: FoundTable, share = 0.75): boolean {
  const names = new Set(listColumnNames(a));
  const shared = listColumnNames(b).filter((it) => names.has(it)).length;
  return shared >= share * Math.max(a.columns.length, b.columns.length);
}

/** Refuses SQL that would add up parts which may be separate tables, unless it tells them apart. */
export function checkTitledParts(path: string, table: FoundTable, sql = ''): void {
  const column = table.columns.at(-1)?.name ?? '';
  if (!table.titledParts || !AGGREGATE.test(sql) || listSqlNames(sql).has(column)) return;
  throw new AfsError(
    'invalid_request',
    `${quote(path)} has several tables with the same columns: ${table.titledParts}. Give the table the range of one, or group or filter by the column ${quote(column)}, which has their titles. To add them all, give the range ${table.range}.`,
  );
}

/** Says that a file has tables which a query cannot tell apart, and which argument does. */
export function describeRivals(path: string, tables: FoundTable[]): string {
  const areOnOwnSheets = new Set(tables.map(({ sheet }) => sheet)).size === tables.length;
  const places = tables.map((it) => (areOnOwnSheets ? quote(it.sheet ?? '') : locateTable(it)));
  return areOnOwnSheets
    ? `${quote(path)} has the same columns on the sheets ${nameSome(places, MOST_NAMED)}. Give the table a sheet, or sheet "${ALL_SHEETS}" to join them.`
    : `${quote(path)} has several tables with the same columns: ${nameSome(
        places.map((it) => `(${it})`),
        MOST_NAMED,
      )}. Give the table the range of one.`;
}
