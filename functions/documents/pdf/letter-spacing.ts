// PDFium infers a space between the letters of a spaced-out word, if each is placed on its own, as a browser does.
// Lengths here are in multiples of the font size.
import type { Glyph } from './glyphs.js';

/** Glyphs that are closer than the first touch, and those further apart than the second are words or cells. */
const [NARROWEST, WIDEST] = [0.06, 0.6];
const FEWEST_GLYPHS = 5;

/** Marks the gaps that stand within a word. The line has no glyphs for its spaces. */
export function markLetterSpacing(line: Glyph[]): void {
  let start = 0;
  for (let at = 1; at <= line.length; at++) {
    if (at < line.length && measureGap(line, at) >= NARROWEST) continue;
    // A glyph that touches its other neighbour belongs to an ordinary word.
    if (at - start >= FEWEST_GLYPHS) markStretch(line.slice(start + Number(start > 0), at - Number(at < line.length)));
    start = at;
  }
}

function measureGap(line: Glyph[], at: number): number {
  const { left, fontSize } = line[at] as Glyph;
  return (left - (line[at - 1] as Glyph).right) / fontSize;
}

function markStretch(glyphs: Glyph[]): void {
  const letters = glyphs.filter(({ text }) => /^\p{L}/u.test(text));
  const isAlphabet = letters.every(({ text }, at) => text > (letters[at - 1]?.text ?? ''));
  const isFormula = glyphs.some(({ text }) => /\p{Sm}/u.test(text));
  if (letters.length < Math.max(FEWEST_GLYPHS, 0.6 * glyphs.length) || isAlphabet || isFormula) return;
  const gaps = glyphs.slice(1).map((_, at) => measureGap(glyphs, at + 1));
  const spacing = gaps.toSorted((a, b) => a - b)[(gaps.length - 1) >> 1] as number;
  if (spacing > WIDEST) return;
  for (const [at, gap] of gaps.entries()) {
    const glyph = glyphs[at + 1] as Glyph;
    if (glyph.gap !== 'drawn' && gap < spacing + 0.12) glyph.gap = 'withinWord';
  }
}
