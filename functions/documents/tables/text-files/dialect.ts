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
const SAMPLE_CHARACTERS = 64 * 1024;

/** Every line of the text must end in LF. A file of one column gets a delimiter that it does not hold. */
export function findDialect(text: string, stated?: string): Dialect {
  const sample = text.slice(0, text.indexOf('\n', SAMPLE_CHARACTERS) + 1 || undefined);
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
  return best && (stated || best.score > 0) ? best.dialect : { delimiter: '\x1f', quoteChar: '"', escapeChar: '"' };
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
