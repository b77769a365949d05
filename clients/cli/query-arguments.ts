import type { QueryRequest, TableSpec } from '../../common/contract/tables.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';

/** The flag for each option of a table, with its value and help. */
export const TABLE_FLAGS = {
  sheet: ['--sheet', 'name', 'the sheet of a workbook; "*" joins them all'],
  range: ['--range', 'cells', 'where the table is, such as B3:F90'],
  headerRow: ['--header-row', 'row', 'the row with the names of the columns; 0 for none'],
  encoding: ['--encoding', 'name', 'of a text file that is not Unicode, such as windows-1252'],
  dateOrder: ['--date-order', 'order', 'dmy or mdy, for dates such as 03/04/2026'],
  decimal: ['--decimal', 'mark', '"." or ",", for numbers such as 1,234'],
} as const;

type TableOption = keyof typeof TABLE_FLAGS;

export type QueryFlags = Partial<Record<TableOption, string[]>> & { sql?: string };

const NAMED = /^([\p{L}_][\p{L}\p{N}_]*)=(.+)$/su;
const TABLE_ENDING = /\.(csv|tsv|txt|jsonl|ndjson|xls[xmb]?|ods)$/i;

const isSelect = (word: string): boolean => /\bselect\s.*\bfrom\s/is.test(word);

/** A file's name may have spaces too, but seldom lacks its ending then. */
const isSql = (word: string): boolean => isSelect(word) || (/\s/.test(word) && !TABLE_ENDING.test(word));

/** `Sales 2026.csv` is `sales_2026`. A glob is named for the fixed start of its files' name, or else for their directory. */
function nameTable(fileName: string): string {
  const names = fileName
    .replace(/[*?[{].*/s, '')
    .split('/')
    .map((name) =>
      name
        .replace(/\.\w*$/, '')
        .normalize('NFC')
        .toLowerCase(),
    )
    .map((name) => name.match(/[\p{L}\p{M}\p{N}]+/gu)?.join('_'));
  return (names.findLast(Boolean) ?? 't').replace(/^(?=\p{N})/u, 't_').slice(0, 100);
}

function parseTable(word: string): TableSpec {
  const [, name, fileName = word] = NAMED.exec(word) ?? [];
  return { name: name ?? nameTable(fileName), fileName };
}

/** `orders=Q4` is for the table of that name, and wins over a plain `Q4`, which is for all of them. */
function pickValue(values: string[], { name }: TableSpec, all: TableSpec[]): string | undefined {
  const isFor = (table: string) => (value: string) => value.toLowerCase().startsWith(`${table.toLowerCase()}=`);
  const own = values.findLast(isFor(name))?.slice(name.length + 1);
  return own ?? values.findLast((value) => !all.some((table) => isFor(table.name)(value)));
}

/** The tables and the SQL that the command's words and flags name. The service checks the options' values. */
export function parseQuery(words: string[], flags: QueryFlags): QueryRequest {
  const last = words.at(-1) ?? '';
  const endsInSql = flags.sql === undefined && words.length > 1 && (isSql(last) || last === '');
  const [files, sql] = endsInSql ? [words.slice(0, -1), last] : [words, flags.sql];
  if (sql?.trim() === '') throw new AfsError('invalid_request', 'The SQL is empty. Leave it out to see the columns.');
  if (files.some(isSelect))
    throw new AfsError('invalid_request', 'Name the files first, and then the SQL: afs query sales.csv "select ..."');
  const tables = files.map(parseTable);
  const twice = tables.find(({ name }, at) => tables.findIndex((table) => table.name === name) < at);
  if (twice) {
    const advice = 'Name each table, as in old=2025/sales.csv new=2026/sales.csv.';
    throw new AfsError('invalid_request', `Two tables would be named ${quote(twice.name)}. ${advice}`);
  }
  const withOptions = (table: TableSpec): TableSpec => {
    const options = (Object.keys(TABLE_FLAGS) as TableOption[]).map((option) => {
      const value = pickValue(flags[option] ?? [], table, tables);
      return [option, option === 'headerRow' && /^\d+$/.test(value ?? '') ? Number(value) : value];
    });
    return { ...table, ...Object.fromEntries(options) };
  };
  return { tables: tables.map(withOptions), sql };
}

const findFlag = (option: string): string => TABLE_FLAGS[option as TableOption][0];
const OPTION = `(${Object.keys(TABLE_FLAGS).join('|')})`;

/** The service advises a model, by a tool's arguments. Only its own phrases are reworded, and no column's name. */
export const withFlags = (text: string): string =>
  text
    .replace(new RegExp(`(?<=[Gg]ive )the table (?:a |the )?${OPTION}\\b`, 'g'), (_, option) => findFlag(option))
    .replace(new RegExp(`"tables\\.\\d+\\.${OPTION}"`, 'g'), (_, option) => findFlag(option))
    .replace('headerRow names', '--header-row names')
    .replace('set overwrite to true', 'add --force')
    .replace(/; ask the user if you cannot tell| Call it as file_access_.*/g, '');
