// TeX and some other programs draw an accent as a glyph of its own, over or under its letter.
import { centre } from './geometry.js';
import type { Glyph } from './glyphs.js';

const COMBINING = new Map(
  Object.entries({
    '`': '\u0300',
    '´': '\u0301',
    ˆ: '\u0302',
    '˜': '\u0303',
    '¯': '\u0304',
    '˘': '\u0306',
    '˙': '\u0307',
    '¨': '\u0308',
    '˚': '\u030a',
    '˝': '\u030b',
    ˇ: '\u030c',
    '¸': '\u0327',
    '˛': '\u0328',
  }),
);

const isAccent = ({ text }: Glyph): boolean => (text === '`' || text.charCodeAt(0) > 0x7f) && COMBINING.has(text);

/** The line with each such accent joined to its letter, so that `f¨ur` reads `für`. */
export function joinAccents(line: Glyph[]): Glyph[] {
  if (!line.some(isAccent)) return line;
  return line.filter((accent, at) => {
    if (!isAccent(accent)) return true;
    const isBelow = (glyph?: Glyph) =>
      glyph &&
      !isAccent(glyph) &&
      /^\p{L}/u.test(glyph.text) &&
      glyph.left < centre(accent) &&
      centre(accent) < glyph.right;
    const letter = [line[at + 1], line[at - 1]].find(isBelow);
    if (!letter) return true;
    letter.text = letter.text.replace('ı', 'i') + COMBINING.get(accent.text);
    if (letter === line[at + 1]) letter.gap = accent.gap;
    // PDFium takes the way from the accent to the next letter for a space.
    else if (line[at + 1]?.gap === 'inferred') (line[at + 1] as Glyph).gap = 'unsure';
    return false;
  });
}
