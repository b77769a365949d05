// Finds a line's raised and lowered glyphs. Lengths here are in multiples of the font size.
import { groupRuns, overlap } from './geometry.js';
import { isMark } from './glyph-lines.js';
import type { Glyph } from './glyphs.js';

/** A list of references, such as `12,14–17,21`, is about the longest text that is raised. */
const MOST_GLYPHS = 24;

/** Marks them, and gives them the baseline and the size of the text that they belong to. */
export function markShifts(line: Glyph[]): void {
  const [first] = line as [Glyph];
  if (line.every(({ baseline }) => baseline === first.baseline)) return;
  const levels = groupRuns(
    line.filter((glyph) => glyph.text !== ' ' && !isMark(glyph)),
    (a, b) =>
      Math.abs(a.baseline - b.baseline) < 0.08 * a.fontSize && Math.abs(a.fontSize - b.fontSize) < 0.1 * a.fontSize,
  );
  for (const [at, level] of levels.entries()) {
    if (level.length > MOST_GLYPHS) continue;
    const [before, after] = [levels[at - 1], levels[at + 1]];
    const [head, tail] = [level[0], level.at(-1)] as [Glyph, Glyph];
    const [previous, next] = [before?.at(-1), after?.[0]];
    if (previous && !isInitial(before as Glyph[], head) && shiftTo(previous, head, level, true)) continue;
    if (next) shiftTo(next, tail, level, false);
  }
}

/** A paragraph's large first letter stands lower than the rest of its word. */
const isInitial = ([letter, more]: Glyph[], next: Glyph): boolean =>
  letter !== undefined && !more && letter.fontSize > 1.8 * next.fontSize && /^\p{L}+$/u.test(letter.text + next.text);

/** `edge` is the level's glyph that is nearest to `host`. */
function shiftTo(host: Glyph, edge: Glyph, level: Glyph[], followsHost: boolean): boolean {
  const { baseline, fontSize } = host;
  const rise = (baseline - edge.baseline) / fontSize;
  const gap = -overlap(host, edge) / fontSize;
  const isSmaller = edge.fontSize < 0.9 * fontSize;
  // Text of the same size counts only where it touches what it follows, as a neighbouring cell does not.
  const isRisen = followsHost && edge.fontSize < 1.1 * fontSize && gap < 0.12 && gap > -0.3 && Math.abs(rise) > 0.2;
  const isShifted = isSmaller ? gap < 0.6 && (rise > 0.15 || rise < -0.08) : isRisen;
  if (!isShifted || Math.abs(rise) > 0.75) return false;
  for (const glyph of level) Object.assign(glyph, { shift: rise > 0 ? 'raised' : 'lowered', baseline, fontSize });
  return true;
}
