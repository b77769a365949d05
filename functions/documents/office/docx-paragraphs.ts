// Reads Word paragraphs in order. One whose end is deleted runs on into the next, and so does a large first letter.
import type { Attachments, Context } from './docx-context.js';
import { placeCells } from './docx-grid.js';
import type { Outline } from './docx-outline.js';
import { applyChanges, isDeleted, isInserted, isShown, joinShown, type Piece, type Status } from './docx-pieces.js';
import { readPieces } from './docx-runs.js';
import { repeatText } from './merged-cells.js';
import { attribute, child, descendants, type XmlElement } from './xml.js';

export interface Paragraph {
  pieces: Piece[];
  /** A paragraph that is deleted has none, and takes no number. */
  outline?: Outline;
}

/** Between a cell's paragraphs. Like a line break it keeps figures apart, but it does not end a struck phrase. */
const GAP: Piece = { text: '\t' };
const hasWords = ({ text }: Piece): boolean => text.trim() !== '';

export class ParagraphReader {
  private carried: Piece[] = [];

  constructor(private readonly context: Context) {}

  /** Gives `undefined` for a paragraph that runs on. */
  read(element: XmlElement, status: Status, attached: Attachments): Paragraph | undefined {
    const pieces = readPieces(element, status, this.context, attached);
    const end = applyChanges(status, child(element, 'pPr', 'rPr'));
    const runsOn = isDeleted(end) && (this.carried.length > 0 || pieces.some((it) => !isDeleted(it) && hasWords(it)));
    const isDropCap = (attribute(child(element, 'pPr', 'framePr'), 'dropCap') ?? 'none') !== 'none';
    if (runsOn || isDropCap) {
      for (const piece of pieces) this.carried.push(piece);
      if (runsOn) this.carried.push({ text: ' ', ...end });
      return undefined;
    }
    // Word shows no number on a paragraph that is only a section's end.
    const isBreak = child(element, 'pPr', 'sectPr') && descendants(element, 'r').length === 0;
    const outline = isDeleted(end) || isBreak ? undefined : this.context.readOutline(element);
    return { pieces: this.carried.length > 0 ? [...this.takeCarried(), ...pieces] : pieces, outline };
  }

  /** The text that has no paragraph left to run into. */
  takeCarried(): Piece[] {
    return this.carried.splice(0);
  }
}

/** Everything inside a cell or a comment as one line. A table inside it reads `a / b; c / d`. */
export function readFlat(container: XmlElement, status: Status, context: Context, attached: Attachments): Piece[] {
  const reader = new ParagraphReader(context);
  const all: Piece[] = [];
  const add = (pieces: Piece[]) => {
    for (const piece of pieces) all.push(piece);
    if (pieces.length > 0) all.push(GAP);
  };
  for (const it of descendants(container, 'p', 'tbl')) {
    if (it.name === 'tbl') {
      add(reader.takeCarried());
      add(readInnerTable(it, status, context, attached));
      continue;
    }
    const { pieces = [], outline } = reader.read(it, status, attached) ?? {};
    if (outline?.marker) all.push(...makeMarker(outline.marker, pieces.filter(hasWords), status));
    add(pieces);
  }
  add(reader.takeCarried());
  return all;
}

/** A number comes and goes with its item's words. It also shows without any, as in a column of row numbers. */
function makeMarker(marker: string, worded: Piece[], status: Status): Piece[] {
  if (worded.length > 0 ? !worded.some(isShown) : marker === '-') return [];
  const insertedBy = worded.every(isInserted) ? worded[0]?.insertedBy : undefined;
  return [{ text: `${marker} `, insertedBy, ...status }];
}

function readInnerTable(table: XmlElement, outer: Status, context: Context, attached: Attachments): Piece[] {
  const above = new Map<number, Piece[]>();
  let isFirst = true;
  return descendants(table, 'tr').flatMap((row) => {
    const status = applyChanges(outer, child(row, 'trPr'));
    const cells = placeCells(row, []).map(({ element, start, merge }) => {
      const own = readFlat(element, applyChanges(status, child(element, 'tcPr')), context, attached).slice(0, -1);
      if (merge === 'starts') above.set(start, [{ text: repeatText(joinShown(own)) }]);
      else if (!merge) above.delete(start);
      return merge === 'continues' && own.length === 0
        ? (above.get(start) ?? []).map((it) => ({ ...it, ...status }))
        : own;
    });
    const worded = cells.flat().filter(hasWords);
    if (worded.length === 0) return [];
    const isHidden = worded.every((it) => it.isHidden);
    const makeSeparator = (text: string): Piece => ({ text, ...status, isHidden });
    const pieces = cells.flatMap((cell, at) => (at > 0 ? [makeSeparator(' / '), ...cell] : cell));
    if (!isFirst) pieces.unshift(makeSeparator('; '));
    isFirst = false;
    return pieces;
  });
}
