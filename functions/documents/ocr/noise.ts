// Tesseract reads letters into anything: specks, rules, signatures, leaves. These tell that from writing.
import type { ReadLine, ReadWord } from './tesseract.js';

const SURE = 80;
/** A line with no word above this is noise. */
const PLAUSIBLE = 55;
/** No picture gives so many characters of sure words. */
const BEYOND_CHANCE = 24;
const SCRAP = { letters: 4, confidence: 88 };
/** What a rule, a speck or the paper's edge is read as. */
const STRAY_MARKS = /^[|_~`'‘’"“”.,:;!¦\\[\]{}]+$/;
/** Two Chinese, Japanese or Korean characters say as much as three letters. */
const WORD = /[\p{L}\p{M}\d]{3}|\d[.,:/]\d\d|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]{2}/u;

const isSureWord = ({ text, confidence }: ReadWord): boolean => confidence >= SURE && WORD.test(text);

/** A code or a name may be read rightly with little confidence, since it is in no dictionary. */
function isWriting({ words }: ReadLine): boolean {
  return words.some(({ text, confidence }) =>
    /\d/.test(text)
      ? confidence >= PLAUSIBLE || /\d.*\d.*\d/.test(text)
      : /\p{L}/u.test(text) && confidence >= (WORD.test(text) ? PLAUSIBLE : SURE),
  );
}

const countCharacters = (words: ReadWord[]): number => words.reduce((sum, { text }) => sum + text.length, 0);

export const countSureCharacters = (lines: ReadLine[]): number =>
  countCharacters(lines.flatMap(({ words }) => words.filter(isSureWord)));

/** The lines that are writing. A picture may give a sure word by chance, but only among many that are not. */
export function dropNoise(lines: ReadLine[]): ReadLine[] {
  const all = countCharacters(lines.flatMap(({ words }) => words));
  const sure = countSureCharacters(lines);
  if (sure === 0 || sure < Math.min(BEYOND_CHANCE, all / 3)) return [];
  return lines
    .map((line) => ({ ...line, words: line.words.filter(({ text }) => text && !STRAY_MARKS.test(text)) }))
    .filter(isWriting);
}

/** Drops the scraps that are read into a logo or the table around a page: a few doubtful letters, on no line of text. */
export function dropStrays(lines: ReadLine[]): ReadLine[] {
  const isScrap = ({ words }: ReadLine) =>
    words.every(({ text, confidence }) => text.length <= SCRAP.letters && confidence < SCRAP.confidence);
  const solid = lines.filter((line) => !isScrap(line));
  const isInRow = ({ baseline }: ReadLine) =>
    solid.some((it) => Math.abs(it.baseline.y0 - baseline.y0) < it.letterHeight / 2);
  return lines.filter((line) => !isScrap(line) || isInRow(line));
}
