// Reads a table whose columns are parted by spaces, as programs print one. A list of names or dates has spaces too, so
// the columns must show in every line.
import { classify, isFigure, Kind } from '../values/kinds.js';
import { LINE_END } from './dialect.js';

const FIELD = /"((?:[^"]|"")*)"(?= |$)|[^ ]+/g;
/** A comment, or a ruled line. */
const ASIDE = /^\s*(?:#|[-=][-= ]*$|$)/;
const PADDING = /\S {2,}\S/;
/** A longer line is prose. */
const LONGEST_LINE = 2000;
const JUDGED_LINES = 200;

type Split = (line: string) => string[];

/** Gives a function that splits a line into its fields, or nothing if the lines are no such table. */
export function findSpacing(text: string): Split | undefined {
  const listLines = (most?: number) => text.split(LINE_END, most).filter((line) => !ASIDE.test(line));
  const judged = listLines(JUDGED_LINES);
  if (judged.length < 2 || judged.slice(1).every((line) => isFigure(classify(line.trim())))) return undefined;
  const aligned = findAligned(judged) && findAligned(listLines());
  const split = haveEqualFields(judged) ? splitAtSpaces : aligned;
  return split && ((line) => (/^\s*#/.test(line) ? [line] : split(line).map((it) => it.trim())));
}

const splitAtSpaces: Split = (line) =>
  [...line.matchAll(FIELD)].map(([whole, quoted]) => quoted?.replaceAll('""', '"') ?? whole);

function haveEqualFields(lines: string[]): boolean {
  const [first = [], ...rows] = lines.map(splitAtSpaces);
  const width = rows[0]?.length ?? 0;
  const isQuoted = lines[0]?.includes('" "') === true;
  if (width < 2 || rows.some(({ length }) => length !== width) || (first.length !== width && !isQuoted)) return false;
  const numbers = rows[0]?.filter((_, at) => rows.every((row) => classify(row[at] ?? '') !== Kind.text)).length ?? 0;
  return isQuoted || numbers > 1;
}

/** Columns that are padded to fixed widths. Each begins after a place that is blank in every line, and has a heading. */
function findAligned(lines: string[]): Split | undefined {
  if (lines.some(({ length }) => length > LONGEST_LINE) || !lines.some((line) => PADDING.test(line))) return undefined;
  const isUsed = new Uint8Array(LONGEST_LINE);
  for (const line of lines) for (let at = 0; at < line.length; at++) if (line[at] !== ' ') isUsed[at] = 1;
  const runs = [...isUsed.join('').matchAll(/1+/g)].map(({ index, 0: run }) => ({ index, end: index + run.length }));
  const starts = runs.filter(({ index, end }) => lines[0]?.slice(index, end).trim()).map(({ index }) => index);
  const split: Split = (line) => starts.map((start, at) => line.slice(at === 0 ? 0 : start, starts[at + 1]));
  const isWhole = (line: string) => !split(line).some((field) => PADDING.test(field));
  return starts.length > 1 && lines.slice(0, JUDGED_LINES).every(isWhole) ? split : undefined;
}
