import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { escapeInvisible, nameSome } from '../../../common/quote.js';
import { quoteName } from './sql-text.js';
import type { EngineTable } from './views.js';

const MESSAGE_CHARACTERS = 600;
const LISTED_COLUMNS = 200;

/** The notes that say why a column has another type than a query may expect. */
const ON_TYPE = /^(?:In .*: )?(?:"|Each of ).* (?:is text|has no values|may be a spreadsheet's dates)/;
const MOST_NOTES = 5;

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
export function explainSqlError(message: string, sql: string, tables: EngineTable[]): AfsError {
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
  const isOnItsColumn = (note: string) =>
    ON_TYPE.test(note) &&
    [...note.matchAll(/"([^"]+)"/g)].some(([, name = '']) => sql.toLowerCase().includes(name.toLowerCase()));
  const notes = told.startsWith('Parser')
    ? []
    : tables.flatMap(({ notes }) => notes.filter(isOnItsColumn)).slice(0, MOST_NOTES);
  return new AfsError('invalid_request', escapeInvisible([...text, ...notes].join(' ')));
}

function reword(told: string): string {
  if (told.startsWith('Permission Error')) {
    return 'A query can read only the tables that it is given. Put the file in "tables", and select from its name';
  }
  const extension =
    /^(?:Catalog|Extension Autoloading|Missing Extension).*?(?:in the (\w+) extension|extension '(\w+)')/s.exec(told);
  // A function's forms take many lines, and the types that it was given say enough.
  if (!extension) return told.replace(/\s*Candidate functions:.*/s, '');
  const name = extension[1] ?? extension[2];
  const what = /with name "([^"]+)"/.exec(told)?.[1] ?? 'This query';
  const advice = name === 'icu' ? 'Use DATE and TIMESTAMP, which have no time zone' : 'Use the core functions';
  return `${what} needs DuckDB's ${name} extension, and none is available here. ${advice}`;
}

function shorten(text: string): string {
  const line = text.replace(/\s*\n\s*/g, ' ').trim();
  return line.length > MESSAGE_CHARACTERS ? `${line.slice(0, MESSAGE_CHARACTERS).toWellFormed()}…` : line;
}

function listColumns({ name, columns }: EngineTable): string {
  const names = columns.map((column) => `${quoteName(column.name)} ${column.type}`);
  return `The table ${quoteName(name)} has the columns ${nameSome(names, LISTED_COLUMNS)}`;
}
