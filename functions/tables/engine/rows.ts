import type { DuckDBConnection } from '@duckdb/duckdb-wasm/blocking';
import type { QueryColumn, QueryResult } from '../../../common/contract/tables.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';

export type Answer = Omit<QueryResult, 'tables'>;
type Value = string | number | boolean | null;

export interface RowBounds {
  maxRows: number;
  maxCells?: number;
  /** The size of the rows as JSON. */
  maxBytes: number;
  /** Rows beyond `maxBytes` are left out, and not refused. */
  mayLeaveOut: boolean;
}

/** Runs a subquery. DuckDB writes each value as text, which loses nothing and serves for every type. */
export function selectRows(connection: DuckDBConnection, subquery: string, bounds: RowBounds): Answer {
  const { maxCells = Infinity, maxBytes, mayLeaveOut } = bounds;
  const described = connection.query(`DESCRIBE SELECT * FROM ${subquery}`).toArray();
  const columns: QueryColumn[] = described.map((row) => ({ name: row.column_name, type: row.column_type }));
  const maxRows = Math.min(bounds.maxRows, Math.floor(maxCells / columns.length));
  const texts = columns.map((_, index) => `#${index + 1}::VARCHAR AS c${index}`).join(', ');
  // An infinite `maxRows` is not SQL.
  const table = connection.query(`SELECT ${texts} FROM ${subquery} LIMIT ${Math.min(maxRows + 1, 2 ** 31)}`);

  const readers = columns.map(({ type }) => chooseReader(type));
  const rows: Value[][] = [];
  let bytes = 0;
  for (const batch of table.batches) {
    const vectors = columns.map((_, index) => batch.getChildAt(index));
    for (let at = 0; at < batch.numRows && rows.length < maxRows && bytes <= maxBytes; at++) {
      const row = readers.map((read, index) => {
        const text: string | null = vectors[index]?.get(at);
        return text === null ? null : read(text);
      });
      bytes += Buffer.byteLength(JSON.stringify(row)) + 1;
      if (bytes <= maxBytes) rows.push(row);
    }
  }
  if (bytes > maxBytes && (!mayLeaveOut || rows.length === 0)) {
    const advice = 'Select fewer rows or columns, or cut long text with left()';
    throw new AfsError('too_large', `The result is larger than the limit of ${formatBytes(maxBytes)}. ${advice}.`);
  }
  // Counting needs none of the values, so it is cheaper than fetching every row.
  const counted = table.numRows > maxRows && connection.query(`SELECT count(*) AS n FROM ${subquery}`).get(0)?.n;
  return { columns, rows, rowCount: Math.max(table.numRows, Number(counted)) };
}

const isExactType = (type: string): boolean => /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(\d+,\d+\))$/.test(type);

function chooseReader(type: string): (text: string) => Value {
  if (isExactType(type)) return readExactNumber;
  if (type === 'DOUBLE' || type === 'FLOAT') return (text) => (Number.isFinite(Number(text)) ? Number(text) : text);
  if (type === 'BOOLEAN') return (text) => text === 'true';
  if (/^TIMESTAMP[\w ]*$/.test(type)) return (text) => text.replace(/ (?=\d)/, 'T').replace(/\+00$/, 'Z');
  return (text) => text;
}

/** `1.50` gives `1.5`, and `2.00` gives `2`. */
export const trimZeros = (text: string): string => (text.includes('.') ? text.replace(/\.?0*$/, '') : text);

/** A number if JSON gives these very digits back, and otherwise the text. */
function readExactNumber(text: string): number | string {
  const number = Number(text);
  if (Math.abs(number) > Number.MAX_SAFE_INTEGER) return text;
  const trimmed = trimZeros(text);
  const digits = trimmed.replace(/^-?[0.]*|\./g, '');
  return digits.length <= 15 || String(number) === trimmed ? number : text;
}
