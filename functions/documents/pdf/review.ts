// The edits that a reviewer proposes in a PDF reader: words that are struck out, and words to insert at a caret.
import { comment, oneLine, remarkOnChange } from '../markdown.js';
import { type Box, centre, turnLevel } from './geometry.js';
import { BREAK_HYPHEN, type Glyph } from './glyphs.js';
import { findCrossedOut } from './pen-strokes.js';
import { inReadingOrder, isRightToLeft } from './right-to-left.js';

export interface Edit {
  /** A `stroke` was drawn with a pen or a line tool. It is a deletion if it crosses words out. */
  kind: 'deletion' | 'insertion' | 'stroke';
  boxes: Box[];
  /** What an insertion inserts, or a deletion's comment. */
  text: string;
  author: string;
  /** The page's words that it strikes out, or those that come before the caret. `applyEdits` fills this in. */
  found: string;
}

const WORDS_BEFORE = 3;
const MOST_CHARACTERS_BEFORE = 40;

/** Strikes out the glyphs of a line that the edits delete. */
export function applyEdits(line: Glyph[], edits: Edit[]): void {
  const { baseline, fontSize, style } = line[line.length >> 1] as Glyph;
  for (const edit of edits) {
    for (const box of edit.boxes) {
      const place = turnLevel(box, style.turn);
      if (place.top > baseline + fontSize || place.bottom < baseline - 2 * fontSize) continue;
      if (edit.kind === 'insertion') edit.found = findWordsBefore(line, place, fontSize) ?? edit.found;
      else {
        const struck = (edit.kind === 'stroke' ? findCrossedOut : findMarked)(line, place);
        for (const glyph of struck) glyph.isStruck = true;
        edit.found += ` ${spell(struck)}`;
      }
    }
  }
}

/** `rise` is how far above their baseline the box's middle is expected, in multiples of the font size. */
const findLevel = (line: Glyph[], { top, bottom }: Box, rise: number): Glyph[] =>
  line.filter((it) => Math.abs(it.baseline - rise * it.fontSize - (top + bottom) / 2) < 0.5 * it.fontSize);

/** A strike's box is around the letters. */
const findMarked = (line: Glyph[], box: Box): Glyph[] =>
  findLevel(line, box, 0.3).filter((glyph) => box.left < centre(glyph) && centre(glyph) < box.right);

/** A caret stands on the baseline. */
function findWordsBefore(line: Glyph[], caret: Box, fontSize: number): string | undefined {
  const level = findLevel(line, caret, 0.1);
  if (level.some(isRightToLeft)) return undefined;
  const before = level.filter((glyph) => centre(glyph) < centre(caret));
  if (caret.left - (before.at(-1)?.right ?? Number.NEGATIVE_INFINITY) > fontSize) return undefined;
  return spell(before.slice(-MOST_CHARACTERS_BEFORE)).split(' ').slice(-WORDS_BEFORE).join(' ');
}

function spell(glyphs: Glyph[]): string {
  const pieces = glyphs.some(isRightToLeft)
    ? inReadingOrder(glyphs, glyphs[0]?.fontSize ?? 0).map(({ text }) => text)
    : glyphs.map(({ text, gap }) => (gap === 'inferred' ? ` ${text}` : text));
  return oneLine(pieces.join('').replaceAll(BREAK_HYPHEN, '-'));
}

export function describeEdit(edit: Edit): string[] {
  const [text, found] = [oneLine(edit.text), oneLine(edit.found)];
  if (edit.kind === 'insertion') {
    return text ? [remarkOnChange(`inserts "${text}"${found && ` after "${found}"`}`, edit.author)] : [];
  }
  // Some readers copy the struck words into the comment.
  const lines = [
    found && remarkOnChange(`deletes "${found}"`, edit.author),
    text !== found && comment(text, edit.author),
  ];
  return lines.filter((line): line is string => Boolean(line));
}
