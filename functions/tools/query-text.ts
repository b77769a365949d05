import type { QueryResult } from '../../common/contract/tables.js';
import { counted } from '../../common/counted.js';
import { LIMITS } from '../../common/limits.js';
import { escapeInvisible, quote } from '../../common/quote.js';
import { quoteName } from '../tables/engine/sql-text.js';

type Row = QueryResult['rows'][number];
type Table = QueryResult['tables'][number];

const CELL_CHARACTERS = 2000;
/** A sample is there to show what the values look like. */
const SAMPLE_CELL_CHARACTERS = 80;

/** Text that could pass for NULL, for no value, for several values, or for a note. */
const NEEDS_QUOTES = /^$|^null$|^[\s["]|\s$|\|/i;

/** A row is always one line. */
function formatRow(row: Row, maxLength: number): string {
  const formatValue = (value: Row[number]) => {
    if (typeof value !== 'string') return value === null ? 'NULL' : String(value);
    const isPlain = value.length <= maxLength && !NEEDS_QUOTES.test(value) && escapeInvisible(value) === value;
    return isPlain ? value : quote(value, maxLength).replaceAll('|', '\\|');
  };
  return row.map(formatValue).join(' | ');
}

const formatNotes = ({ name, notes }: Table): string[] => notes.map((note) => escapeInvisible(`[${name}: ${note}]`));

/** The rows of a query under their headings, as many as fit, and then the notes. */
export function formatAnswer({ columns, rows, rowCount, tables }: QueryResult): string {
  const headings = columns.map(({ name }) => name);
  const lines = [formatRow(headings, CELL_CHARACTERS)];
  let bytes = 0;
  for (const row of rows) {
    const line = formatRow(row, CELL_CHARACTERS);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > LIMITS.pagedTextBytes && lines.length > 1) break;
    lines.push(line);
  }
  const shown = rows.slice(0, lines.length - 1);
  const count =
    shown.length < rowCount
      ? `[Cut: these are the first ${shown.length} of ${rowCount} rows. Group or filter them in SQL, or go on with ORDER BY and OFFSET.]`
      : `[${counted(rowCount, 'row')}.]`;
  const hasCutValue = shown.flat().some((value) => typeof value === 'string' && value.length > CELL_CHARACTERS);
  const cutValues = hasCutValue ? [`[Values are cut at ${CELL_CHARACTERS} characters. substr() gives the rest.]`] : [];
  return [...lines, count, ...cutValues, ...tables.flatMap(formatNotes)].join('\n');
}

/** Each table with its columns as SQL names them, its first rows and its notes. */
export function formatDescription(tables: Table[], samples: Row[][]): string {
  const describe = (table: Table, index: number) => {
    const sample = samples[index] ?? [];
    const columns = table.columns.map(({ name, type }) => `${quoteName(name)} ${type}`).join(' | ');
    const start = sample.length < table.rowCount ? `, of which these are the first ${sample.length}` : '';
    return [
      escapeInvisible(`[The table ${quoteName(table.name)} has ${counted(table.rowCount, 'row')}${start}.]`),
      escapeInvisible(columns),
      ...sample.map((row) => formatRow(row, SAMPLE_CELL_CHARACTERS)),
      ...formatNotes(table),
    ].join('\n');
  };
  return tables.map(describe).join('\n\n');
}
