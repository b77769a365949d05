// PDFium drops a text that is only a space, and a browser draws many. The gap does not always tell that one was there.
import { centre, turnLevel } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Painted } from './page-objects.js';

/** In multiples of the font size. A space that takes less room only keeps two letters from joining. */
const NARROWEST = 0.1;

export function* restoreSpaces(glyphs: Iterable<Glyph>, painted: Painted[]): Generator<Glyph> {
  /** By the handle of the text that follows each. */
  const spaces = new Map<number, Painted>();
  for (const [at, text] of painted.entries()) {
    const before = painted[at - 1];
    if (before?.kind === 'text' && before.right - before.left < 0.01 && before.bottom - before.top < 0.01)
      spaces.set(text.handle, before);
  }
  let last: Glyph | undefined;
  for (const glyph of glyphs) {
    const { style, fontSize, start, baseline } = glyph;
    const space = spaces.get(style.handle);
    if (space) {
      spaces.delete(style.handle);
      const { left, top } = turnLevel(space, style.turn);
      const room = (start - left) / fontSize;
      const isUnderLast = last !== undefined && last.start < left + 0.1 && left < centre(last);
      if (
        room > NARROWEST &&
        room < 1 &&
        !isUnderLast &&
        Math.abs(top - baseline) < fontSize / 2 &&
        glyph.gap !== 'drawn'
      ) {
        yield { ...glyph, text: ' ', start: left, left, right: Math.min(start, left + fontSize / 4), gap: undefined };
        glyph.gap = 'drawn';
      }
    }
    last = glyph;
    yield glyph;
  }
}
