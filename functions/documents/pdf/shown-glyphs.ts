// Parts the glyphs that a page shows from those that it hides.
import { findReplaced } from './actual-text.js';
import { keepShapeless, restoreSpaces } from './dropped-texts.js';
import { type Box, spanAround, turnLevel, width } from './geometry.js';
import { type Glyph, readGlyphs } from './glyphs.js';
import { findHidden, type Hidden } from './hidden.js';
import type { Painted } from './page-objects.js';
import type { Pdf } from './pdfium.js';

/** In points, and off any page. */
const FAR = 20_000;
/** Chinese, Japanese and Korean characters start here, and each may be a word. */
const FIRST_UNSPACED = '\u2e80';

/** Gives the glyphs that show, and adds the others to `hiddenGlyphs`. */
export function readShownGlyphs(
  pdf: Pdf,
  page: number,
  painted: Painted[],
  overlays: Box[],
  hiddenGlyphs: Glyph[],
): Iterable<Glyph> {
  const hidden = findHidden(pdf, page, painted, overlays);
  keepShapeless(pdf, painted);
  const glyphs = restoreSpaces(readGlyphs(pdf, page, findReplaced(painted)), painted);
  return hidden.whole.size + hidden.covers.size === 0 ? glyphs : takeOutHidden(pdf, glyphs, hidden, hiddenGlyphs);
}

/** The page's text must not be loaded yet, as it is not before the first of `glyphs` is asked for. */
function* takeOutHidden(
  pdf: Pdf,
  glyphs: Iterable<Glyph>,
  { whole, covers }: Hidden,
  hiddenGlyphs: Glyph[],
): Generator<Glyph> {
  // PDFium drops a glyph that stands exactly on an equal one, as the 1 and the 0 of a 150 that is written over a
  // covered 100. So hidden text is moved aside while it is read: far if all of it is hidden, and else a little.
  const moves = [...whole].map((handle) => ({ handle, by: FAR }));
  for (const handle of covers.keys()) {
    const [, bottom = 0, , top = 0] = pdf.readBounds(handle);
    const [, isUpright] = pdf.readMatrix(handle);
    if (!isUpright) moves.push({ handle, by: (top - bottom) / 7.5 });
  }
  for (const { handle, by } of moves) pdf.engine._FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, by);

  /** A word of a text that is partly covered. It is hidden only if all of it is. */
  let word: Glyph[] = [];
  for (const glyph of glyphs) {
    const first = word[0];
    if (first && (glyph.style !== first.style || glyph.gap || glyph.text === ' ' || glyph.text >= FIRST_UNSPACED)) {
      yield* sortWord(word, covers.get(first.style.handle), hiddenGlyphs);
      word = [];
    }
    if (whole.has(glyph.style.handle)) hiddenGlyphs.push(moveBack(glyph));
    else if (glyph.text !== ' ' && covers.has(glyph.style.handle)) word.push(glyph);
    else yield glyph;
  }
  if (word[0]) yield* sortWord(word, covers.get(word[0].style.handle), hiddenGlyphs);
  for (const { handle, by } of moves) pdf.engine._FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, -by);
}

/** It is exact unless the text is in a form that is scaled or turned. */
function moveBack(glyph: Glyph): Glyph {
  const { left, top } = turnLevel({ left: 0, right: 0, top: FAR, bottom: FAR }, glyph.style.turn);
  glyph.left += left;
  glyph.right += left;
  glyph.start += left;
  glyph.baseline += top;
  return glyph;
}

/** Gives back what shows of a word. The full stop or the comma after a covered word often does. */
function sortWord(word: Glyph[], covers: Box[] = [], hiddenGlyphs: Glyph[]): Glyph[] {
  const end = word.findLastIndex(({ text }) => !/^[.,;:!?)]$/.test(text)) + 1;
  const isCovered = (glyphs: Glyph[]) => {
    const [{ baseline, fontSize, style }] = word as [Glyph];
    const { left, right } = spanAround(glyphs);
    const [margin, y] = [Math.min(0.2 * fontSize, width({ left, right }) / 3), baseline - 0.3 * fontSize];
    return covers
      .map((cover) => turnLevel(cover, style.turn))
      .some((it) => it.left < left + margin && it.right > right - margin && it.top < y && it.bottom > y);
  };
  const count = isCovered(word) ? word.length : end > 0 && isCovered(word.slice(0, end)) ? end : 0;
  for (const glyph of word.slice(0, count)) hiddenGlyphs.push(glyph);
  return word.slice(count);
}
