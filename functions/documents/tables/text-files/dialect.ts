// Finds how a CSV file parts and quotes its fields. Papa Parse's own guess goes by the first ten rows, which titles spoil.
import Papa from 'papaparse';
import { parseNumber } from '../values/numbers.js';

export interface Dialect {
  delimiter: string;
  quoteChar: string;
  escapeChar: string;
}

/** Of two that fit equally well, the earlier is less likely to stand in a value. */
const DELIMITERS = ['\t', ';', '|', ','];
const ONE_COLUMN: Dialect = { delimiter: '\x1f', quoteChar: '"', escapeChar: '"' };
export const LINE_END = /\r*\n/;
const SAMPLE_CHARACTERS = 64 * 1024;
/** The sample is longer where lines are so long that a file's preamble would outnumber its records there. */
const SAMPLE_LINES = 100;

/**
 * Every line of the text must end in LF or CRLF. A file of one column gets a delimiter that it does not hold. The dialect
 * `isFirm` if its delimiter parts the first line or most others.
 */
export function findDialect(text: string, stated?: string): { dialect: Dialect; isFirm: boolean } {
  const least = Math.max(
    SAMPLE_CHARACTERS,
    text
      .slice(0, 16 * SAMPLE_CHARACTERS)
      .split('\n', SAMPLE_LINES)
      .join().length,
  );
  const sample = text
    .slice(0, text.indexOf('\n', least) + 1 || undefined)
    .split(LINE_END)
    .join('\n');
  const candidates = (stated ? [stated] : DELIMITERS)
    .filter((it) => stated || sample.includes(it))
    .flatMap((delimiter) => {
      const isSingleQuoted = sample.includes(`'${delimiter}'`) && !sample.includes(`"${delimiter}"`);
      const quoteChar = isSingleQuoted ? "'" : '"';
      // A quote opens a field only straight after the delimiter.
      const delimiters = sample.includes(`${delimiter} ${quoteChar}`) ? [`${delimiter} `, delimiter] : [delimiter];
      const escapes = sample.includes(`\\${quoteChar}`) ? [quoteChar, '\\'] : [quoteChar];
      return delimiters.flatMap((it) => escapes.map((escapeChar) => ({ delimiter: it, quoteChar, escapeChar })));
    });
  const scored = candidates.map((dialect) => ({ dialect, score: scoreDialect(sample, dialect) }));
  const [best] = scored.sort((a, b) => b.score - a.score);
  if (!best || !(stated || best.score > 0)) return { dialect: ONE_COLUMN, isFirm: false };
  const lines = sample.split('\n').filter(Boolean);
  // The comma of 1,234.50 parts nothing.
  const isParted = (line: string) => line.replace(/(?<=\d),(?=\d{3}\b)/g, '').includes(best.dialect.delimiter);
  return {
    dialect: best.dialect,
    isFirm: isParted(lines[0] ?? '') || lines.filter(isParted).length > lines.length / 2,
  };
}

/** How many rows agree on a count of fields, less those whose quotes do not fit. */
function scoreDialect(sample: string, dialect: Dialect): number {
  const { data, errors } = Papa.parse<string[]>(sample, { ...dialect, newline: '\n', skipEmptyLines: true });
  const split = data.filter((row) => row.length > 1);
  const counts = new Map<number, number>();
  for (const { length } of split) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [[width = 0, agreeing = 0] = []] = [...counts].sort((a, b) => b[1] - a[1]);
  const hasHeadingOfOne = data[0]?.length === 1;
  const isOneColumn =
    hasHeadingOfOne &&
    (split.every((row) => parseNumber(row.join(dialect.delimiter).trim())) ||
      (split.length < data.length / 3 && data.at(-1)?.length === 1 && split.length < 3));
  if (split.length === 0 || isOneColumn) return 0;
  // A delimiter that stands in values leaves the true one in nearly every field.
  const others = DELIMITERS.filter((it) => it !== dialect.delimiter[0] && it !== ',');
  const holdsOther = split.filter((row) =>
    others.some((other) => row.filter((it) => it.includes(other)).length > 1),
  ).length;
  return Math.max(0.1, (agreeing + split.length - holdsOther) / 2 - errors.length + Math.min(width, 2) / 100);
}
