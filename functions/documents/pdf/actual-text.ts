// A PDF may give the actual text of some glyphs, as a browser does for a ligature or an Indian syllable. PDFium then
// gives that text's characters, but puts them all where the first glyph starts, and guesses their widths.
import type { Box } from './geometry.js';
import type { Painted } from './page-objects.js';

/** Where the glyphs stand whose text is replaced. */
export interface Replaced extends Box {
  /** They are drawn in several texts, of which PDFium measures only the first. */
  hasParts: boolean;
}

/** By the handle of each text. */
export function findReplaced(painted: Painted[]): Map<number, Replaced> {
  const byMark = new Map<number, Replaced>();
  const byText = new Map<number, Replaced>();
  for (const { handle, actualText, left, right, top, bottom } of painted) {
    if (!actualText || left === right) continue;
    const box = byMark.get(actualText) ?? { left, right, top, bottom, hasParts: false };
    // The rest of a hyphenated word, on the next line, is left out.
    const size = Math.max(bottom - top, box.bottom - box.top);
    const isNear = left < box.right + size && right > box.left - size && top < box.bottom && bottom > box.top;
    if (byMark.has(actualText) && isNear) {
      [box.left, box.right] = [Math.min(box.left, left), Math.max(box.right, right)];
      [box.top, box.bottom] = [Math.min(box.top, top), Math.max(box.bottom, bottom)];
      box.hasParts = true;
    }
    byMark.set(actualText, box);
    byText.set(handle, box);
  }
  return byText;
}
