import type { QueryColumn } from '../../../common/contract/tables.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { escapeInvisible, nameSome } from '../../../common/quote.js';
import { quoteName } from './sql-text.js';

const MESSAGE_CHARACTERS = 600;
const LISTED_COLUMNS = 200;

interface NamedColumns {
  name: string;
  columns: QueryColumn[];
}

export const outOfMemoryError = (engineBytes: number): AfsError =>
  new AfsError(
    'too_large',
    `The query and its tables need more than ${formatBytes(engineBytes)} of memory, the limit for one query. Use fewer files or columns, check that each join has a condition, and filter or group before sorting.`,
  );

export const isOutOfMemory = (message: string): boolean => /^(Out of Memory Error|std::bad_alloc)/.test(message);

/** Whether DuckDB refused the SQL in an orderly way, and so can take another query. */
export const isSqlError = (error: unknown): error is Error =>
  error instanceof Error &&
  error.constructor === Error &&
  /^(?!INTERNAL|FATAL)[A-Z][\w ]+ Error: /.test(error.message) &&
  !isOutOfMemory(error.message);

/** DuckDB's message on one line, without advice that cannot be followed here, and with the columns that exist. */
export function explainSqlError(
  message: string,
  tables: (NamedColumns & { parts: { select: string[] }[] })[],
): AfsError {
  const [, told = message, place] = /^(.*?)\n\nLINE \d+: ([^\n]*)\n *\^/s.exec(message) ?? [];
  // What a column in doubt raises is a whole message already.
  const raised = told.replace(/^Invalid Input Error: /, '');
  const raises = (expression: string) =>
    expression.includes('error(') && expression.includes(raised.replaceAll("'", "''"));
  if (tables.some(({ parts }) => parts.some(({ select }) => select.some(raises)))) {
    return new AfsError('invalid_request', escapeInvisible(raised));
  }
  // The line with only a bracket is the end of the statement around the caller's.
  const cause = place?.startsWith(')') && told.startsWith('Parser Error') ? 'The SQL ends too early' : reword(told);
  const sentences = [cause, place && !place.startsWith(')') && `Near: ${place}`].filter(Boolean) as string[];
  const text = [...sentences.map(shorten), ...tables.map(listColumns)].map((it) => it.replace(/(?<![.?!])$/, '.'));
  return new AfsError('invalid_request', escapeInvisible(text.join(' ')));
}

function reword(told: string): string {
  if (told.startsWith('Permission Error')) {
    return 'A query can read only the tables that it is given. Put the file in "tables", and select from its name';
  }
  const extension =
    /^(?:Catalog|Extension Autoloading|Missing Extension).*?(?:in the (\w+) extension|extension '(\w+)')/s.exec(told);
  if (!extension) return told;
  const name = extension[1] ?? extension[2];
  const what = /with name "([^"]+)"/.exec(told)?.[1] ?? 'This query';
  const advice = name === 'icu' ? 'Use DATE and TIMESTAMP, which have no time zone' : 'Use the core functions';
  return `${what} needs DuckDB's ${name} extension, and none is available here. ${advice}`;
}

function shorten(text: string): string {
  const line = text.replace(/\s*\n\s*/g, ' ').trim();
  return line.length > MESSAGE_CHARACTERS ? `${line.slice(0, MESSAGE_CHARACTERS).toWellFormed()}…` : line;
}

function listColumns({ name, columns }: NamedColumns): string {
  const names = columns.map((column) => `${quoteName(column.name)} ${column.type}`);
  return `The table ${quoteName(name)} has the columns ${nameSome(names, LISTED_COLUMNS)}`;
}
