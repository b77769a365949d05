// PDFium drops a text that is only a space, and a browser draws many. The gap does not always tell that one was there.
import { centre, turnLevel, width } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Painted } from './page-objects.js';

/** In multiples of the font size. A space that takes less room only keeps two letters from joining. */
const NARROWEST = 0.1;

export function restoreSpaces(glyphs: Iterable<Glyph>, painted: Painted[]): Iterable<Glyph> {
  /** By the handle of the text that follows each. */
  const spaces = new Map<number, Painted>();
  painted.forEach(({ handle }, at) => {
    const before = painted[at - 1];
    if (before?.kind === 'text' && width(before) < 0.01 && before.bottom - before.top < 0.01)
      spaces.set(handle, before);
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
