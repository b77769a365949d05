// PDFium drops a text that has no ink: a space on its own, or one character of a font that the file does not hold.
import { centre, turnLevel, width } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Painted } from './page-objects.js';
import type { Pdf } from './pdfium.js';

/** In multiples of the font size. A space that takes less room only keeps two letters from joining. */
const NARROWEST = 0.1;

const STROKED = 1;

const hasNoInk = (it: Painted): boolean => it.kind === 'text' && width(it) < 0.01;

/** A stroke gives such a character a width, so that it is kept. The page's text must not be loaded yet. */
export function keepShapeless({ engine }: Pdf, painted: Painted[]): void {
  for (const { handle } of painted.filter(hasNoInk)) {
    if (engine._FPDFFont_GetIsEmbedded(engine._FPDFTextObj_GetFont(handle))) continue;
    engine._FPDFTextObj_SetTextRenderMode(handle, STROKED);
    // Only a move makes PDFium measure a text again.
    engine._FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0);
  }
}

/** A browser draws many spaces on their own, and the gap does not always tell that one was there. */
export function restoreSpaces(glyphs: Iterable<Glyph>, painted: Painted[]): Iterable<Glyph> {
  /** By the handle of the text that follows each. */
  const spaces = new Map<number, Painted>();
  painted.forEach(({ handle }, at) => {
    const before = painted[at - 1];
    if (before && hasNoInk(before) && before.bottom - before.top < 0.01) spaces.set(handle, before);
  });
  return spaces.size === 0 ? glyphs : insertSpaces(glyphs, spaces);
}

function* insertSpaces(glyphs: Iterable<Glyph>, spaces: Map<number, Painted>): Generator<Glyph> {
  let last: Glyph | undefined;
  for (const glyph of glyphs) {
    const { style, fontSize, start, baseline } = glyph;
    const space = style === last?.style || glyph.gap === 'drawn' ? undefined : spaces.get(style.handle);
    if (space) {
      const { left, top } = turnLevel(space, style.turn);
      const room = (start - left) / fontSize;
      const isUnderLast = last !== undefined && last.start < left + 0.1 && left < centre(last) && last.start < start;
      if (room > NARROWEST && room < 1 && !isUnderLast && Math.abs(top - baseline) < fontSize / 2) {
        yield { ...glyph, text: ' ', start: left, left, right: Math.min(start, left + fontSize / 4), gap: undefined };
        glyph.gap = 'drawn';
      }
    }
    last = glyph;
    yield glyph;
  }
}
