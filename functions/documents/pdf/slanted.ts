// Text that is neither level nor upright: a watermark, a stamp, a chart's labels or words along a curve.
import { groupRuns } from './geometry.js';
import { BREAK_HYPHEN, type Glyph } from './glyphs.js';

/** How far the pen moves from one glyph to the next, along the text and across it, in multiples of the font size. */
function measureStep(last: Glyph, next: Glyph): { along: number; across: number } {
  const [x, y] = [(next.start - last.start) / last.fontSize, (last.baseline - next.baseline) / last.fontSize];
  const [cos, sin] = [Math.cos(last.style.slant ?? 0), Math.sin(last.style.slant ?? 0)];
  return { along: Math.abs(x * cos + y * sin), across: Math.abs(y * cos - x * sin) };
}

/** The glyphs of each word of each line. */
export function gatherSlanted(glyphs: Glyph[]): Glyph[][][] {
  for (const glyph of glyphs) if (glyph.text === BREAK_HYPHEN) glyph.text = '-';
  const lines = groupRuns(
    glyphs.filter(({ text }) => text !== ' '),
    (last, next) => {
      const { along, across } = measureStep(last, next);
      return last.style === next.style || (along < 3 && across < 0.6);
    },
  );
  return lines.map((line) =>
    groupRuns(line, (last, next) => !next.gap || (next.gap === 'unsure' && measureStep(last, next).along < 1.1)),
  );
}
