// Finds a table's columns from the gaps that run down it.
import { centre, overlap, type Span, spanAround, width } from '../geometry.js';
import { areAligned, type Line, listParts, middleHeight, type Phrase } from './phrases.js';
import { isRuledBetween, type Rule } from './rules.js';

export interface Column extends Span {
  /** A phrase, or a part of one, from each line that has text here. */
  parts: Map<Line, Phrase>;
}

/** Columns that grow as phrases are added. */
export class Columns {
  /** From left to right. */
  readonly list: Column[] = [];

  under(span: Span): Column[] {
    return this.list.filter((column) => overlap(column, span) > 0);
  }

  /** Whether a phrase would join columns that some line shows to be different ones. */
  isSpanning(phrase: Phrase): boolean {
    const under = this.under(phrase);
    return (
      under.length > 1 && under.some((column, at) => under.slice(at + 1).some((other) => countApart(column, other) > 0))
    );
  }

  add(phrase: Phrase, line: Line): void {
    const under = this.under(phrase);
    const column =
      under.length > 1 ? this.merge(under) : (under[0] ?? { left: phrase.left, right: phrase.right, parts: new Map() });
    column.left = Math.min(column.left, phrase.left);
    column.right = Math.max(column.right, phrase.right);
    if (!column.parts.has(line)) column.parts.set(line, phrase);
    if (under.length === 0) this.list.splice(this.list.findLastIndex(({ left }) => left < column.left) + 1, 0, column);
  }

  /** Gives the first column the width and the text of all. */
  merge(columns: Column[]): Column {
    const [first, ...rest] = columns as [Column, ...Column[]];
    Object.assign(first, spanAround(columns));
    for (const other of rest) {
      for (const [line, part] of other.parts) if (!first.parts.has(line)) first.parts.set(line, part);
      this.list.splice(this.list.indexOf(other), 1);
    }
    return first;
  }
}

/** On how many lines two columns hold different phrases. */
export function countApart(a: Column, b: Column): number {
  let count = 0;
  for (const [line, { order }] of a.parts) if ((b.parts.get(line)?.order ?? order) !== order) count++;
  return count;
}

/** Amounts and then the narrowest text are placed first, so that a heading or a note which spans columns cannot join them. */
export function findColumns(lines: Line[], upright: Rule[]): Columns {
  const columns = new Columns();
  const parts: { part: Phrase; line: Line; rank: number }[] = [];
  for (const line of lines) {
    for (const part of listParts(line))
      parts.push({ part, line, rank: part.kind === 'amount' ? -1 / width(part) : width(part) });
  }
  const spanning: typeof parts = [];
  for (const it of parts.sort((a, b) => a.rank - b.rank)) {
    if (columns.isSpanning(it.part)) spanning.push(it);
    else columns.add(it.part, it.line);
  }
  for (let at = columns.list.length - 1; at > 0; at--) {
    const [a, b] = columns.list.slice(at - 1, at + 1) as [Column, Column];
    const across = spanning.filter(({ part }) => overlap(part, a) > 0 && overlap(part, b) > 0);
    const apart = countApart(a, b);
    const isOutvoted = across.filter(({ line }) => line.phrases.length > 1).length > apart;
    if (isOutvoted || (apart === 0 && (isWideSpace(a, b) || shareRuledCell(a, b, upright)))) columns.merge([a, b]);
  }
  return columns;
}

/** A gap that is only ever within a phrase parts columns if several lines keep to it. */
function isWideSpace(a: Column, b: Column): boolean {
  const shared = [...a.parts.keys()].filter((line) => b.parts.has(line));
  if (shared.length === 0) return false;
  // The heading of an empty column may stand close to that of a column of numbers.
  const isFlushRight = [...a.parts.values()].every(({ right, fontSize }) => a.right - right < 0.2 * fontSize);
  if (b.parts.size === 1 && a.parts.size > 2 && isFlushRight && [...a.parts.values()].some(({ kind }) => kind))
    return false;
  const [first, ...rest] = shared.map((line) => b.parts.get(line) as Phrase);
  const [left, right] = [listLoneValues(a, b), listLoneValues(b, a)];
  // Beside any other column of values, it shows by being drawn as a text of its own.
  if (b.parts.size === 1 && first?.words[0]?.startsText && left.length > 0) return false;
  // A row has money paid in or money paid out, so only their headings may ever stand side by side.
  const startsWithHeading = (value: Phrase) => Math.abs(value.left - (first as Phrase).left) < 0.05 * value.fontSize;
  if (right.length > 0 && (left.length > 0 || right.every(startsWithHeading))) return false;
  return rest.length < 2 || !rest.every((part) => areAligned(part, first as Phrase));
}

/** A column's values on the lines where another column is empty. */
const listLoneValues = (column: Column, other: Column): Phrase[] =>
  [...column.parts].flatMap(([line, part]) => (part.kind && !other.parts.has(line) ? part : []));

/** A heading and its values may be aligned to opposite sides of a cell. */
function shareRuledCell(a: Column, b: Column, upright: Rule[]): boolean {
  if (upright.length === 0) return false;
  const y = middleHeight(b.parts.keys().next().value as Line);
  const isRuled = (start: number, end: number) => isRuledBetween(upright, start, end, y);
  const reach = 2 * (b.parts.values().next().value as Phrase).fontSize;
  return (
    !isRuled(a.right - 1, b.left + 1) && isRuled(a.left - reach, a.left + 1) && isRuled(b.right - 1, b.right + reach)
  );
}

export const middleOfGap = (a: Span, b: Span): number => centre({ left: a.right, right: b.left });
