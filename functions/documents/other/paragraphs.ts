// Turns the library's paragraphs back into pieces of text, and sorts those by what they are for.
import { oneLine } from '../markdown.js';
import type { Comment } from '../office/docx-context.js';
import { isShown, joinShown } from '../office/docx-pieces.js';
import { writeBullet, writeNumeral } from '../office/numerals.js';
import type { Inline, List } from './anydoc.js';
import type { Aside, Cue, Cues } from './cues.js';

export interface Paragraph {
  pieces: Cue[];
  /** Links' addresses and pictures' descriptions. */
  lines: string[];
  comments: Comment[];
  /** A list item's number or bullet, if the library's is not to be used. It may be empty. */
  marker?: { text: string; level: number };
}

export const hasWords = ({ text }: Cue): boolean => text.trim() !== '';

/** The library's own inline content is the text of codes, and equations as LaTeX. */
export const listPieces = (content: Inline[], cues: Cues): Cue[] =>
  content.flatMap(({ kind, text = '' }) => cues.decode(kind === 'lineBreak' ? '\n' : text));

export function sortPieces(all: Cue[]): Paragraph {
  const paragraph: Paragraph = { pieces: [], lines: [], comments: [] };
  const asides = new Map<Aside, Cue[]>();
  const marker: Cue[] = [];
  for (const piece of all) {
    const { aside, role, text } = piece;
    if (aside) {
      if (!asides.has(aside)) asides.set(aside, []);
      asides.get(aside)?.push(role === 'line' ? { ...piece, text: ` ${text} ` } : piece);
    } else if (!role) paragraph.pieces.push(piece);
    else if (isShown(piece) && role === 'marker') marker.push(piece);
    else if (isShown(piece)) paragraph.lines.push(text);
  }
  for (const [aside, pieces] of asides) paragraph.comments.push({ ...aside, text: joinShown(pieces) });
  const sign = oneLine(marker.map(({ text }) => text).join(''));
  // Word's second level of bullets is the letter o.
  const isWritten = /^(- .*)?$|[\p{L}\p{N}]/u.test(sign) && sign !== 'o';
  if (marker[0]) paragraph.marker = { text: isWritten ? sign : writeBullet(sign), level: marker[0].level ?? 0 };
  return paragraph;
}

export function writeMarker({ marker, start, items }: List, index: number): string {
  if (marker === 'bullet') return '-';
  return items[index]?.markerLabel ?? `${writeNumeral(start + index, marker.replace('Alpha', 'Letter'))}.`;
}
