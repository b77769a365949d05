import Papa from 'papaparse';
import { quote } from '../../../../common/quote.js';
import { unreadable } from '../../refusals.js';
import { Grid } from '../grid.js';
import { describeRows } from '../notes.js';
import { type Dialect, findDialect } from './dialect.js';

/** Each repair starts the parser again. */
const MOST_REPAIRS = 200;
/** The first line by which a file tells Excel its delimiter. */
const STATED = /^"?sep=(.)"?[,;\t]*\n/i;
/** Exports write `="00123"` to keep Excel from dropping the zeros. */
const TEXT_FORMULA = /^="([^"]*)"$/;

export interface CsvFile {
  grid: Grid;
  delimiter: string;
  notes: string[];
}

/** Rows are numbered as a spreadsheet numbers them, where a field with line breaks is in one row. */
export function readCsv(source: string): CsvFile {
  const whole = source.includes('\r')
    ? source.replace(/\r+\n?/g, (ends) => (ends.endsWith('\n') ? '\n' : '\n'.repeat(ends.length)))
    : source;
  const [line = '', stated] = STATED.exec(whole) ?? [];
  // DOS programs end a file with this character.
  const text = whole.slice(line.length, whole.endsWith('\x1a') ? -1 : undefined);
  const dialect = findDialect(text, stated);
  const hasFormulas = text.includes('="');
  const grid = new Grid();
  const strayQuotes: number[] = [];
  let [number, width, unwrapped] = [0, 0, 0];
  const add = (fields: string[]) => {
    const unwraps = hasFormulas && fields.some((field) => TEXT_FORMULA.test(field));
    if (unwraps) unwrapped++;
    grid.addRow(++number, unwraps ? fields.map((field) => field.replace(TEXT_FORMULA, '$1')) : fields);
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
    add(splitLine(rest.slice(done, end).replace(/\n$/, ''), dialect));
    start += end;
  }

  const delimiter = dialect.delimiter.charAt(0);
  const notes = [
    /[;|]/.test(delimiter) && `Fields are separated by ${quote(delimiter)}.`,
    strayQuotes.length > 0 && `A stray quote was kept as text in ${describeRows(strayQuotes)}.`,
    unwrapped > 0 && 'Values written as ="…" were taken out of that form.',
  ];
  return { grid, delimiter, notes: notes.filter((it) => it !== false) };
}

/** Whether a quote that was never closed has drawn the following rows into a field. */
const swallowsRows = (fields: string[], { delimiter }: Dialect, width: number): boolean =>
  fields.some((field) => field.endsWith('\n') || (field.includes('\n') && field.split(delimiter).length >= width));

/** Splits one line, in which a quote counts only if it is closed at the end of a field. */
function splitLine(line: string, { delimiter, quoteChar }: Dialect): string[] {
  const fields: string[] = [];
  const parts = line.split(delimiter);
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at] as string;
    const closes = (it: string, index: number) =>
      index >= at && it.endsWith(quoteChar) && (index > at || it.length > 1);
    const last = part.startsWith(quoteChar) ? parts.findIndex(closes) : -1;
    const isQuoted =
      last >= 0 && !parts.slice(at + 1, last + 1).some((it) => it.length > 1 && it.startsWith(quoteChar));
    fields.push(
      isQuoted
        ? parts
            .slice(at, last + 1)
            .join(delimiter)
            .slice(1, -1)
            .replaceAll(quoteChar + quoteChar, quoteChar)
        : part,
    );
    if (isQuoted) at = last;
  }
  return fields;
}
