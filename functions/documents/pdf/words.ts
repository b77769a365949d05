// Splits a line's glyphs into words. Lengths here are in multiples of the font size.
import { oneLine } from '../markdown.js';
import { joinRuns } from '../runs.js';
import { centre, spanAround, width } from './geometry.js';
import { isMark } from './glyph-lines.js';
import type { Glyph } from './glyphs.js';
import { markLetterSpacing } from './letter-spacing.js';
import type { Word } from './printed-line.js';
import type { Rules } from './rule-index.js';

/** The narrowest gap that parts words: where PDFium's spaces cannot be trusted, between two texts, and within one text. */
const GAP = { whereUnsure: 0.12, betweenTexts: 0.35, inText: 0.5 };
/** The letters of a spaced-out word are closer than this. */
const WIDEST_SPACING = 1;
const ALPHANUMERIC = /^[a-z\d]{2}$/i;
const LETTERS = /^\p{L}+$/u;

/** The words' glyphs, in a new list wherever the text jumps back or moves to another baseline. */
export function splitIntoWords(line: Glyph[], rules: Rules): Glyph[][][] {
  markLetterSpacing(line);
  let word: Glyph[] = [];
  let words = [word];
  const parts = [words];
  let last: Glyph | undefined;
  /** The gap between the letters of the last spaced-out word. */
  let spacing = Number.NaN;
  for (let at = 0; at < line.length; at++) {
    const glyph = line[at] as Glyph;
    if (last && isMark(glyph)) {
      word.push(glyph);
      // A vowel sign may take room of its own.
      if (glyph.right > last.right) last.right = glyph.right;
      continue;
    }
    if (last) {
      const gap = (glyph.left - last.right) / Math.max(last.fontSize, glyph.fontSize);
      // Some programs draw a space under the second half of a ligature.
      if (gap < 0.03 && line[at - 2]?.start === last.start && /[il]/.test(last.text)) glyph.gap = undefined;
      const isInText = !glyph.gap && last.style === glyph.style && gap > 0.08;
      if (isInText && gap < WIDEST_SPACING && LETTERS.test(last.text + glyph.text)) spacing = gap;
      const isSpacedOut = isInText && Math.abs(gap - spacing) < 0.1;
      if (leavesLine(last, glyph, gap)) {
        word = [];
        words = [word];
        parts.push(words);
      } else if (
        (!isSpacedOut && isWordGap(last, glyph, gap)) ||
        isRuledOff(line, at, gap, rules) ||
        startsNote(word, line, at)
      ) {
        word = [];
        words.push(word);
      }
    }
    word.push(glyph);
    last = glyph;
  }
  return parts;
}

function leavesLine(last: Glyph, next: Glyph, gap: number): boolean {
  if (gap < -0.3 && next.left < last.left - 0.3 * last.fontSize && !(last.shift && next.shift)) {
    if (last.style !== next.style || gap < -2) return true;
  }
  const shift = Math.abs(next.baseline - last.baseline) / Math.min(last.fontSize, next.fontSize);
  const isSameSize = Math.abs(next.fontSize - last.fontSize) < 0.1 * last.fontSize;
  return shift > 0.3 && (gap > GAP.whereUnsure || (isSameSize && next.gap !== undefined));
}

function isWordGap(last: Glyph, next: Glyph, gap: number): boolean {
  if (next.gap === 'drawn') return true;
  if (next.gap === 'withinWord') return false;
  if (next.gap === 'unsure' || (next.gap && last.shift !== next.shift && !LETTERS.test(next.text)))
    return gap > GAP.whereUnsure;
  if (next.gap) return true;
  if (last.style === next.style) return gap > GAP.inText;
  // A cell's text may run on under the next cell's.
  const isOverlaid = next.start < last.start + 0.4 * width(last) && ALPHANUMERIC.test(last.text + next.text);
  return gap > GAP.betweenTexts || (isOverlaid && !next.shift);
}

/** The raised number that starts a footnote is no part of its first word. That of an isotope, as in 14C, is. */
const startsNote = (word: Glyph[], line: Glyph[], at: number): boolean =>
  word[0]?.shift === 'raised' &&
  !line[at]?.shift &&
  line[at - 1]?.shift === 'raised' &&
  /^\p{L}{3}/u.test(
    line.slice(at, at + 3).reduce((text, glyph) => text + (glyph.gap === 'drawn' ? ' ' : '') + glyph.text, ''),
  );

/** A word that runs over a cell's border stays whole, even if each of its glyphs is drawn on its own. */
function isRuledOff(line: Glyph[], at: number, gap: number, rules: Rules): boolean {
  const last = line[at - 1] as Glyph;
  const next = line[at] as Glyph;
  const areTwoTexts =
    last.style !== next.style && line[at - 2]?.style === last.style && line[at + 1]?.style === next.style;
  if (gap < 0.04 && !areTwoTexts) return false;
  const [left, right] = [Math.max(centre(last), last.right - 0.5), Math.min(centre(next), next.left + 0.5)];
  return rules.hasUpright(last.baseline - 0.3 * last.fontSize, left, right);
}

export function toWord(glyphs: Glyph[], at: number, line: Glyph[][]): Word {
  const first = glyphs[0] as Glyph;
  const startsText = first.gap !== 'drawn' && first.style !== line[at - 1]?.at(-1)?.style;
  // The middle glyph is not a paragraph's large first letter.
  const middle = glyphs[glyphs.length >> 1] as Glyph;
  const { baseline, fontSize, style } = isMark(middle) ? first : middle;
  const { left, right } = spanAround(glyphs);
  let text = '';
  for (const glyph of glyphs) text += glyph.text;
  if (glyphs.some(({ isStruck, shift }) => isStruck || shift)) text = joinRuns(glyphs);
  return { text: oneLine(text), left, right, baseline, fontSize, isBold: style.isBold, startsText };
}
