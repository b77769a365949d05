import { quote } from '../../../../common/quote.js';
import { Grid } from '../grid.js';
import { describeRows } from '../notes.js';
import { splitLine, splitRows } from './delimited.js';
import { findDialect, LINE_END } from './dialect.js';
import { findSpacing } from './spaced.js';

/** The first line by which a file tells Excel its delimiter. */
const STATED = /^"?sep=(.)"?[,;\t]*\r*\n/i;
/** Exports write `="00123"` to keep Excel from dropping the zeros. */
const TEXT_FORMULA = /^="([^"]*)"$/;
const JUDGED_LINES = 50;

export interface CsvFile {
  grid: Grid;
  delimiter: string;
  notes: string[];
}

/** Rows are numbered as a spreadsheet numbers them, where a field with line breaks is in one row. */
export function readCsv(source: string): CsvFile {
  // To replace every CRLF would copy a large file, so the CR is dropped from each line as it is read.
  const whole = source.replace(/\r(?!\r?\n)/g, '\n');
  const [line = '', stated] = STATED.exec(whole) ?? [];
  // DOS programs end a file with this character.
  const text = whole.slice(line.length, whole.endsWith('\x1a') ? -1 : undefined);
  const { dialect, isFirm } = findDialect(text, stated);
  const head = text.split(LINE_END, JUDGED_LINES).filter(Boolean);
  const splitSpaced = isFirm ? undefined : findSpacing(text);
  const hasRowNames = namesRows(head, splitSpaced ?? ((it) => splitLine(it, dialect)));
  const hasFormulas = text.includes('="');
  const grid = new Grid();
  let [number, unwrapped] = [0, 0];
  const add = (fields: string[]) => {
    const unwraps = hasFormulas && fields.some((field) => TEXT_FORMULA.test(field));
    if (unwraps) unwrapped++;
    if (hasRowNames && grid.numbers.length === 0) fields.unshift('');
    grid.addRow(++number, unwraps ? fields.map((field) => field.replace(TEXT_FORMULA, '$1')) : fields);
  };
  if (splitSpaced) for (const it of text.split(LINE_END)) add(splitSpaced(it));
  const strayQuotes = splitSpaced ? [] : splitRows(text, dialect, add);

  const delimiter = splitSpaced ? ' ' : dialect.delimiter.charAt(0);
  const notes = [
    /[;| ]/.test(delimiter) && `Fields are separated by ${splitSpaced ? 'spaces' : quote(delimiter)}.`,
    hasRowNames && 'The rows have one field more than there are headings. The first was taken for a name of the row.',
    strayQuotes.length > 0 && `A stray quote was kept as text in ${describeRows(strayQuotes)}.`,
    unwrapped > 0 && 'Values written as ="…" were taken out of that form.',
  ];
  return { grid, delimiter, notes: notes.filter((it) => it !== false) };
}

/** Whether the lines are as R writes them: each record begins with a name of its own, in quotes, that has no heading. */
function namesRows(lines: string[], split: (line: string) => string[]): boolean {
  if (lines.length < 3 || !lines.every((line) => line.startsWith('"'))) return false;
  const [headings = [], ...rows] = lines.map(split);
  const areLonger = headings.length > 1 && rows.every(({ length }) => length === headings.length + 1);
  return (
    areLonger &&
    rows.some((row) => /[^"\s]/.test(row.at(-1) ?? '')) &&
    new Set(rows.map(([name]) => name)).size === rows.length
  );
}
