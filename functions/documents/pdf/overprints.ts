// Text may be drawn over other text: to look bold, to cast a shadow, or in pieces that a print driver cut it into.
import { groupRuns, width } from './geometry.js';
import { isMark } from './glyph-lines.js';
import type { Glyph } from './glyphs.js';
import type { PrintedLine, Word } from './printed-line.js';

/** In multiples of the font size. A copy is no further than this from what it repeats. */
const MOST_OFFSET = 0.15;

/** A left-to-right line without its spaces and its repeated glyphs, and with pieces that fit together in their order. */
export function untangle(line: Glyph[]): Glyph[] {
  const glyphs = line.filter(({ text }) => text !== ' ');
  const goesOn = (last: Glyph, next: Glyph) => last.style === next.style || next.start > last.start + 0.3 * width(last);
  if (glyphs.every((glyph, at) => at === 0 || goesOn(glyphs[at - 1] as Glyph, glyph)) || glyphs.some(isMark))
    return glyphs;
  return groupRuns(glyphs, (a, b) => Math.abs(a.baseline - b.baseline) < MOST_OFFSET * a.fontSize).flatMap(sortPieces);
}

function sortPieces(glyphs: Glyph[]): Glyph[] {
  const sorted: Glyph[] = [];
  for (const glyph of glyphs.toSorted((a, b) => a.start - b.start)) {
    const last = sorted.at(-1);
    // The letters of a ligature stand in one place.
    if (!last || last.style === glyph.style || glyph.start - last.start > 0.4 * width(last)) sorted.push(glyph);
    else if (last.text !== glyph.text) return glyphs;
  }
  if (sorted.length === glyphs.length && sorted.every((glyph, at) => glyph === glyphs[at])) return glyphs;
  const before = new Map(glyphs.map((glyph, at) => [glyph, glyphs[at - 1]]));
  return sorted.map((glyph, at) => {
    const last = sorted[at - 1];
    const isKnown = before.get(glyph) === last && (glyph.gap === 'drawn' || (glyph.gap && glyph.style === last?.style));
    return isKnown ? glyph : { ...glyph, gap: 'unsure' };
  });
}

/** PDFium drops only a copy that is drawn soon after what it repeats. */
export function dropRepeats(lines: PrintedLine[]): PrintedLine[] {
  const seen = new Map<number, Word>();
  return lines.filter((line) => {
    const firstNew = line.words.findIndex((word) => !isRepeat(word, seen));
    if (firstNew > 0) line.words = line.words.slice(firstNew);
    for (const word of line.words) seen.set(numberSquare(word.left, word.baseline), word);
    return firstNew >= 0;
  });
}

/** The number of the square of two points that a place is in. */
const numberSquare = (x: number, y: number): number =>
  (Math.round(x / 2) & 0x7fff) | ((Math.round(y / 2) & 0x7fff) << 15);

/** `seen` has the earlier words by their squares. */
function isRepeat({ text, left, right, baseline, fontSize }: Word, seen: Map<number, Word>): boolean {
  for (let near = 0; near < 9; near++) {
    const twin = seen.get(numberSquare(left + 2 * (near % 3) - 2, baseline + 2 * Math.floor(near / 3) - 2));
    if (twin?.text !== text || Math.abs(twin.baseline - baseline) > MOST_OFFSET * fontSize) continue;
    if (Math.abs(twin.left - left) < Math.min(MOST_OFFSET * fontSize, 0.3 * (right - left))) return true;
  }
  return false;
}
