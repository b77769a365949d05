// Puts a line's text into columns that are known.
import { groupRuns, overlap, type Span } from '../geometry.js';
import { areAligned, type Line, mergePhrases, type Phrase, splitTight, toPhrase } from './phrases.js';

/** A line with its text in each column. */
export interface CellLine extends Line {
  cells: (Phrase | undefined)[];
}

export const listColumn = (lines: CellLine[], at: number): Phrase[] =>
  lines.map(({ cells }) => cells[at]).filter((cell) => cell !== undefined);

/** `parts` are the line's text in pieces, and `locate` gives the column of each. */
export function fillCells(
  line: Line,
  parts: Phrase[],
  columnCount: number,
  locate: (part: Phrase) => number,
): CellLine {
  const cells: CellLine['cells'] = new Array(columnCount).fill(undefined);
  for (const part of parts) {
    const at = locate(part);
    const before = cells[at];
    cells[at] = before ? mergePhrases([before, part]) : part;
  }
  return { phrases: line.phrases, baseline: line.baseline, fontSize: line.fontSize, cells };
}

export function placeInColumns(line: Line, columns: Span[]): CellLine {
  const isClear = !line.phrases.some((phrase) => spansColumns(phrase, columns));
  const parts = isClear ? line.phrases : line.phrases.flatMap((phrase) => splitAtColumns(phrase, line, columns));
  return fillCells(line, parts, columns.length, (part) => locate(part, columns));
}

function spansColumns(span: Span, columns: Span[]): boolean {
  const second = columns[columns.findIndex(({ right }) => right > span.left) + 1];
  return second !== undefined && second !== columns[0] && second.left < span.right;
}

/** Text that spans columns goes into the first of them. A value goes into the one that holds most of it, or is nearest. */
function locate(part: Phrase, columns: Span[]): number {
  let best = 0;
  for (let at = 0; at < columns.length; at++) {
    const shared = overlap(columns[at] as Span, part);
    if (shared > 0 && !part.kind) return at;
    if (shared > overlap(columns[best] as Span, part)) best = at;
  }
  return best;
}

/** A phrase in as many pieces as it has cells. A sentence that runs across the columns stays whole. */
function splitAtColumns(phrase: Phrase, line: Line, columns: Span[]): Phrase[] {
  const spans = (part: Span) => spansColumns(part, columns);
  if (!spans(phrase)) return [phrase];
  // Headings that fill their columns have only a space between them.
  const splitAtWords = (part: Phrase) => {
    const words = part.words.map((word) => toPhrase([word], part.order));
    const pieces = groupRuns(words, (a, b) => locate(a, columns) === locate(b, columns)).map(mergePhrases);
    const isFullLine = line.phrases.length > 0.6 * columns.length;
    const keepsToColumn = (piece: Phrase) =>
      !spans(piece) && (isFullLine || areAligned(piece, columns[locate(piece, columns)] as Span));
    return pieces.every(keepsToColumn) ? pieces : part;
  };
  const parts = splitTight(phrase).flatMap((part) =>
    spans(part) && line.phrases.length > 1 ? splitAtWords(part) : part,
  );
  return parts.some(spans) && !parts.some(({ kind }) => kind === 'amount') ? [phrase] : parts;
}
