/*
 * One rule scores every side, from the rows of the Markdown tables in its text. Spaces and emphasis do not count.
 *
 * - A row of the text belongs to the true row whose words it has. If a true row was split, its own row is the part
 *   that has most of it.
 * - A column's heading is the last one above it. That may be spread over several rows, or be a part that fits only one
 *   heading. It need not be in Markdown's heading row, and data in that row is still data. Two fused headings name
 *   no column.
 * - So a table that goes on without headings keeps those of the table before, counted from the left, as a reader would
 *   count. No side has to join pages or repeat headings, but one that drops an empty column shifts what follows it.
 *
 * A value is a cell that is not empty, below the headings. It is
 * - right, if it is a whole cell, alone, in its own row and under its own heading;
 * - under a wrong heading, if it stands under that of another column, alone or fused with that column's value;
 * - in a wrong row, if its row lacks it and another true row has it, or if a word of it went to the row above or below;
 * - unplaced otherwise: lost, cut in pieces, under no heading, or in plain text. That is neither right nor wrong.
 */
import { dropSpaces, type ReadRow, readRows, splitWords } from './read-rows.js';

export interface Verdict {
  row: number;
  heading: string;
  value: string;
  outcome: 'right' | 'wrong heading' | 'wrong row' | 'unplaced';
}

interface TrueTable {
  columns: { heading: string }[];
  rows: string[][];
}

const hasPhrase = (text: string, phrase: string) => ` ${text} `.includes(` ${phrase} `);
const countWord = (texts: string[], word: string) => texts.flatMap(splitWords).filter((it) => it === word).length;

export function scoreText(text: string, tables: TrueTable[]): Verdict[] {
  const truth = tables.flatMap(({ columns, rows }) =>
    rows.map((values) => ({ values, headings: columns.map(({ heading }) => heading) })),
  );
  const read = readRows(
    text,
    truth.map(({ values }) => values),
    [...new Set(truth.flatMap(({ headings }) => headings))],
  );
  const rows = truth.map((row, index) => {
    const parts = read.filter((part) => part.index === index).sort((a, b) => b.weight - a.weight);
    const own: ReadRow['cells'] = parts[0]?.cells ?? [];
    return { ...row, own, texts: own.map((cell) => cell.text), cells: parts.flatMap((part) => part.cells) };
  });
  type Row = (typeof rows)[number];
  const countExtra = (row: Row | undefined, word: string) =>
    row ? countWord(row.texts, word) - countWord(row.values, word) : 0;

  function judge(row: Row, index: number, heading: string, value: string): Verdict['outcome'] {
    if (row.own.some((cell) => cell.heading === heading && dropSpaces(cell.text) === dropSpaces(value))) return 'right';
    const places = row.cells.filter((cell) => hasPhrase(cell.text, value)).map((cell) => cell.heading);
    const isWrong = (place?: string) => place && !hasPhrase(row.values[row.headings.indexOf(place)] ?? '', value);
    if (!places.includes(heading) && places.some(isWrong)) return 'wrong heading';
    const lacking = splitWords(value).filter((word) => countExtra(row, word) < 0);
    const hasStrayed = (word: string) => countExtra(rows[index - 1], word) > 0 || countExtra(rows[index + 1], word) > 0;
    const hasTaken = ({ texts, values }: Row) => texts.includes(value) && !hasPhrase(values.join(' '), value);
    return lacking.some(hasStrayed) || (lacking.length > 0 && rows.some(hasTaken)) ? 'wrong row' : 'unplaced';
  }

  return rows.flatMap((row, index) =>
    row.headings.flatMap((heading, column) => {
      const value = row.values[column];
      return value ? { row: index + 1, heading, value, outcome: judge(row, index, heading, value) } : [];
    }),
  );
}
