// Splits the rows of a CSV file. A quote that is never closed must not take the following rows with it.
import Papa from 'papaparse';
import { unreadable } from '../../refusals.js';
import { describeRows } from '../notes.js';
import type { Dialect } from './dialect.js';

/** Each repair starts the parser again. */
const MOST_REPAIRS = 200;

/** Calls `take` with the fields of each row, and gives the numbers of the rows that have a stray quote. */
export function splitRows(text: string, dialect: Dialect, take: (fields: string[]) => void): number[] {
  const strayQuotes: number[] = [];
  let [number, width] = [0, 0];
  const add = (fields: string[]) => {
    while (fields.at(-1)?.endsWith('\r')) fields.push((fields.pop() as string).slice(0, -1));
    take(fields);
    number++;
    if (fields.length > 1) width = fields.length;
  };
  for (let start = 0, repairs = 0; start < text.length; repairs++) {
    if (repairs > MOST_REPAIRS) {
      throw unreadable(
        `has quotes that open a field and do not close it, in ${describeRows(strayQuotes)}. Export it again`,
      );
    }
    const rest = text.slice(start);
    let done = 0;
    let isCut = false;
    Papa.parse<string[]>(rest, {
      ...dialect,
      newline: '\n',
      // The fast mode holds all the lines at once.
      fastMode: false,
      step: ({ data, errors, meta }, parser) => {
        if (errors.length > 0) strayQuotes.push(number + 1);
        isCut = errors.length > 0 && (data.length !== width || swallowsRows(data, dialect, width));
        if (isCut) return parser.abort();
        add(data);
        done = meta.cursor;
      },
    });
    if (!isCut) break;
    const end = rest.indexOf('\n', done) + 1 || rest.length;
    add(splitLine(rest.slice(done, end).replace(/\r*\n$/, ''), dialect));
    start += end;
  }
  return strayQuotes;
}

/** Whether a quote that was never closed has drawn the following rows into a field. */
const swallowsRows = (fields: string[], { delimiter }: Dialect, width: number): boolean =>
  fields.some((field) => field.endsWith('\n') || (field.includes('\n') && field.split(delimiter).length >= width));

/** Splits one line, in which a quote counts only if it is closed at the end of a field. */
export function splitLine(line: string, { delimiter, quoteChar }: Dialect): string[] {
  const fields: string[] = [];
  const parts = line.split(delimiter);
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at] as string;
    const isClosed = part.length > 1 && part.endsWith(quoteChar);
    let last = at;
    // It ends at the next part with a quote at either end.
    if (part.startsWith(quoteChar) && !isClosed)
      do last++;
      while (parts[last]?.startsWith(quoteChar) === false && !parts[last]?.endsWith(quoteChar));
    const end = parts[last] ?? '';
    const isQuoted =
      part.startsWith(quoteChar) &&
      (isClosed || end === quoteChar || (end.endsWith(quoteChar) && !end.startsWith(quoteChar)));
    const quoted = parts.slice(at, last + 1).join(delimiter);
    fields.push(isQuoted ? quoted.slice(1, -1).replaceAll(quoteChar + quoteChar, quoteChar) : part);
    if (isQuoted) at = last;
  }
  return fields;
}
