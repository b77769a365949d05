// Gathers glyphs into lines by where they stand. PDFium's own line ends also come at superscripts and vowel signs, and
// are missing where it takes a sparse table's rows for vertical text. Lengths here are in multiples of the font size.
import { overlap, type Turn, width } from './geometry.js';
import { BREAK_HYPHEN, type Glyph } from './glyphs.js';
import { isRightToLeft } from './right-to-left.js';

/** No raised or lowered text is further than this from the baseline. */
const MOST_SHIFT = 0.75;
/** From the baseline of a fraction's numerator to that of its denominator, within a line of text. */
const FRACTION_HEIGHT = 1.2;
/** In glyphs. */
const LONGEST_LINE = 200;
/** A line is cut at the next gap after so many, so that no page holds all of its glyphs in memory at once. */
const MOST_GLYPHS = 10_000;
const MARK = /^\p{M}/u;
const SQUARE = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\ufe10-\ufe4f\uff01-\uff60]/u;

export const isMark = ({ text }: Glyph): boolean => text.charCodeAt(0) >= 0x300 && MARK.test(text);

/**
 * Each line is drawn in one go along one baseline, give or take what is raised and lowered. None starts with a space.
 * Slanted glyphs are in none of them, and are added to `slanted`.
 */
export const gatherLines = (glyphs: Iterable<Glyph>, slanted: Glyph[]): Iterable<Glyph[]> =>
  joinVertical(splitAtBaselines(glyphs, slanted));

function* splitAtBaselines(glyphs: Iterable<Glyph>, slanted: Glyph[]): Generator<Glyph[]> {
  let line: Glyph[] = [];
  /** The line's last glyph that is neither a space nor a mark. */
  let last: Glyph | undefined;
  for (const glyph of glyphs) {
    if (glyph.style.slant !== undefined) {
      slanted.push(glyph);
      continue;
    }
    if (glyph.text === ' ' || (last && isMark(glyph) && Math.abs(glyph.baseline - last.baseline) < last.fontSize)) {
      if (last) line.push(glyph);
      continue;
    }
    if (last?.text === BREAK_HYPHEN && !continuesWord(line, last, glyph)) last.text = '-';
    if (last && (startsLine(line, last, glyph) || line.length > (glyph.gap ? 1 : 2) * MOST_GLYPHS)) {
      yield line;
      line = [];
    }
    line.push(glyph);
    last = glyph;
  }
  if (last) yield line;
}

function startsLine(line: Glyph[], last: Glyph, next: Glyph): boolean {
  if (last.text === BREAK_HYPHEN || last.style.turn !== next.style.turn) return true;
  const shift = Math.abs(next.baseline - last.baseline) / Math.max(last.fontSize, next.fontSize);
  if (shift < 0.3) return false;
  // Only vertical writing leaves the baseline within one text.
  if (last.style === next.style) return true;
  if (next.followsLineEnd && shift > 0.55 && /^\p{L}+$/u.test(last.text + next.text)) return true;
  // A root sign or a large bracket hangs from a baseline of its own.
  const gap = -overlap(last, next) / last.fontSize;
  if (shift < 1 && gap > -0.15 && gap < 0.5 && last.style.font !== next.style.font) return false;
  if (next.followsLineEnd) return shift > (last.fontSize === next.fontSize ? 0.55 : MOST_SHIFT);
  // The letters of an Arabic word may climb.
  if (!next.gap && (isRightToLeft(last) || isRightToLeft(next))) return false;
  return shift > (isFraction(line, last, next) ? FRACTION_HEIGHT : MOST_SHIFT);
}

/** A fraction stands above and below the text before it. The cells of a column that stand as close have no such text. */
function isFraction(line: Glyph[], numerator: Glyph, denominator: Glyph): boolean {
  const isBetween = ({ baseline }: Glyph) => baseline > numerator.baseline + 1 && baseline < denominator.baseline - 1;
  return line.slice(-LONGEST_LINE).some(isBetween);
}

/** Whether the text after a line's last hyphen is the next line of the same column, or the top of the next column. */
function continuesWord(line: Glyph[], hyphen: Glyph, next: Glyph): boolean {
  const { fontSize } = hyphen;
  let left = hyphen.left;
  for (const glyph of line.slice(-LONGEST_LINE).reverse()) {
    if (glyph.text === ' ') continue;
    if (left - glyph.right > 2 * fontSize) break;
    left = Math.min(left, glyph.left);
  }
  const drop = (next.baseline - hyphen.baseline) / fontSize;
  if (drop < -3) return hyphen.right - left > 10 * fontSize;
  const isLowerCase = /\p{Ll}/u.test(next.text);
  return drop > 0.5 && drop < 3 && next.left < hyphen.right && (isLowerCase || next.left > left - 4 * fontSize);
}

/** Chinese and Japanese may be written downwards with upright glyphs, each of which has come as a line of its own. */
function* joinVertical(lines: Iterable<Glyph[]>): Generator<Glyph[]> {
  let column: Glyph[] = [];
  for (const line of lines) {
    const [last, next] = [column.at(-1), line.every(({ text }, at) => at === 0 || text === ' ') ? line[0] : undefined];
    if (last && !(next && standsBelow(last, next))) {
      yield turnDownwards(column);
      column = [];
    }
    if (next) column.push(next);
    else yield line;
  }
  if (column.length > 0) yield turnDownwards(column);
}

function standsBelow(last: Glyph, next: Glyph): boolean {
  const drop = (next.baseline - last.baseline) / last.fontSize;
  if (last.style === next.style) return drop > 0;
  // The rows of a table, and the lines of a narrow cell, are further apart.
  const isClose = drop > 0.3 && drop < 1.12 && Math.abs(next.start - last.start) < 0.7 * last.fontSize;
  return isClose && last.style.turn === next.style.turn && (SQUARE.test(last.text) || SQUARE.test(next.text));
}

function turnDownwards(column: Glyph[]): Glyph[] {
  const [first, second] = column;
  if (!first || !second) return column;
  const style = { ...first.style, turn: ((first.style.turn + 3) % 4) as Turn };
  const baseline = 0.38 * first.fontSize - first.left - width(first) / 2;
  const findTop = (glyph: Glyph) => glyph.baseline - 0.88 * glyph.fontSize;
  return column.map((glyph, at) => {
    const [left, below] = [findTop(glyph), column[at + 1]];
    const right = below && findTop(below) - left < 2 * glyph.fontSize ? findTop(below) : left + glyph.fontSize;
    return { ...glyph, left, right, start: left, baseline, style, gap: undefined };
  });
}
