// PDFium turns right-to-left words around, but misorders the letters of a ligature and the words of a mixed line.
// So the order is worked out again here, from where the characters stand.
import { groupRuns, spanAround } from './geometry.js';
import type { Glyph } from './glyphs.js';

const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const MARKS = /^\p{M}+$/u;
const LEFT_TO_RIGHT = /[\p{L}\p{M}\p{N}]/u;
/** PDFium spells these out in the right order when a font gives them as one character. No ligature is their reverse. */
const SPELLED_RIGHT = /^(ل[اأإآ]|الله)$/;
/** In multiples of the font size. */
const WORD_GAP = 0.15;
const BRACKETS = ['()', '[]', '{}', '«»'];

/** `R` runs right to left, `L` left to right and `N` is a number. `-` takes its direction from its neighbours. */
function detectDirection(text: string): string {
  if (RIGHT_TO_LEFT.test(text)) return 'R';
  return /^\p{N}+%?$/u.test(text) ? 'N' : LEFT_TO_RIGHT.test(text) ? 'L' : '-';
}

export const isRightToLeft = ({ text }: { text: string }): boolean =>
  text.charCodeAt(0) >= 0x590 && RIGHT_TO_LEFT.test(text);

const merged = (run: Glyph[]): Glyph => ({
  ...(run[0] as Glyph),
  text: run.map(({ text }) => text).join(''),
  ...spanAround(run),
});

/** A line's words, punctuation and spaces in the order in which they are read. */
export function inReadingOrder(line: Glyph[], fontSize: number): Glyph[] {
  const sameDirection = (a: Glyph, b: Glyph) =>
    detectDirection(a.text) === detectDirection(b.text) && detectDirection(a.text) !== '-';
  const inOneWord = (a: Glyph, b: Glyph) =>
    (sameDirection(a, b) || (b.text === '%' && detectDirection(a.text) === 'N')) &&
    b.right > a.left &&
    b.left - a.right <= WORD_GAP * fontSize &&
    (detectDirection(a.text) !== 'N' || (a.shift === b.shift && a.isStruck === b.isStruck));
  const inOneGlyph = (a: Glyph, b: Glyph) =>
    sameDirection(a, b) && a.left < a.right && a.left === b.left && a.right === b.right;
  // The spaces that pad a line may be drawn where a word stands.
  const end = line.findLastIndex(({ text }) => text !== ' ');
  const characters = line.filter(({ text, gap }, at) => text !== ' ' || (at < end && !gap));
  // A left-to-right word is in order already, and moves as one glyph.
  const glyphs = groupRuns(
    characters,
    (a, b) => inOneGlyph(a, b) || (detectDirection(a.text) === 'L' && inOneWord(a, b)),
  ).map((run) => {
    const glyph = merged(run);
    return detectDirection(glyph.text) === 'R' && !SPELLED_RIGHT.test(glyph.text) ? merged(run.toReversed()) : glyph;
  });
  const bases = glyphs
    .filter(({ text, left, right }) => (text.trim() || (text && left < right)) && !MARKS.test(text))
    .sort((a, b) => a.left + a.right - b.left - b.right);
  // A vowel sign is drawn on its own, near the left edge of its letter.
  for (const mark of glyphs.filter(({ text }) => MARKS.test(text))) {
    const distance = ({ text, left }: Glyph) => (text.trim() ? Math.abs(left - mark.left) : Number.POSITIVE_INFINITY);
    const base = bases.reduce((best, it) => (distance(it) < distance(best) ? it : best), bases[0] ?? mark);
    base.text += mark.text;
  }

  const afterSpace = new Set(bases.filter((_, at) => bases[at - 1]?.text === ' ').map(({ left }) => left));
  const words = groupRuns(bases, inOneWord)
    .filter(([first]) => first?.text.trim())
    .map((run) => merged(detectDirection(run[0]?.text ?? '') === 'R' ? run.reverse() : run));
  const pieces = words.flatMap((word, at) => {
    const end = words[at - 1]?.right ?? word.left;
    const gap = (word.left - end) / fontSize;
    const pair = detectDirection(words[at - 1]?.text ?? '') + detectDirection(word.text);
    const areWords = /^[RL]{2}$/.test(pair) || (/^(RN|NR)$/.test(pair) && afterSpace.has(word.left));
    return areWords || gap > WORD_GAP ? [{ ...word, text: ' ', left: end, right: word.left }, word] : [word];
  });

  const letters = (direction: string) =>
    words.reduce((sum, { text }) => sum + (detectDirection(text) === direction ? text.length : 0), 0);
  const directions = () => pieces.map(({ text }) => (text.trim() ? detectDirection(text) : text)).join('');
  const reverse = (stretches: RegExp) => {
    for (const { 0: stretch, index } of directions().matchAll(stretches)) {
      const turned = pieces.slice(index, index + stretch.length).reverse();
      for (const [at, piece] of turned.entries()) pieces[index + at] = piece;
    }
  };
  // What runs left to right is turned first, so that turning what surrounds it restores it.
  if (letters('R') >= letters('L')) {
    reverse(/N{0,9}L(?:[- N]*L)*(?:[- ]?N)*|N(?:-?N)*/g);
    return pieces.reverse().map(facingItsWord);
  }
  reverse(/(?<=R[- N]{0,20})N(?:-N)+(?=[- N]{0,20}R)/g);
  reverse(/R(?:[- N]*R)*/g);
  return pieces.map(facingItsWord);
}

/** Some programs store a mirrored bracket by its meaning and some by its shape. The side with the space decides. */
function facingItsWord(piece: Glyph, at: number, pieces: Glyph[]): Glyph {
  const pair = BRACKETS.find((it) => it[0] === piece.text || it[1] === piece.text);
  if (!pair) return piece;
  const [wordBefore, wordAfter] = [at - 1, at + 1].map((side) => detectDirection(pieces[side]?.text ?? '') !== '-');
  return wordBefore === wordAfter ? piece : { ...piece, text: pair.charAt(wordAfter ? 0 : 1) };
}
