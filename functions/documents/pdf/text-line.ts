import { groupRuns, overlap, type Span, spanAround } from './geometry.js';
import type { Word } from './lines.js';
import { isRightToLeft } from './right-to-left.js';

/** What is kept of a line outside a table, to tell headings and wrapped sentences once every page is read. */
export interface TextLine extends Span {
  text: string;
  baseline: number;
  fontSize: number;
  /** How many pieces it has, between gaps as wide as those that part columns. */
  pieces: number;
}

/** In multiples of the font size. */
const COLUMN_GAP = 1.2;

/** Each struck word has marks of its own, of which a struck phrase keeps only the outer ones. */
export const joinStruck = (text: string): string => text.replaceAll('~~ ~~', ' ');

export const joinWords = (words: Word[]): string =>
  words.length === 1 ? (words[0] as Word).text : joinStruck(words.map(({ text }) => text).join(' '));

/** The word of the middle size among three, so that a large initial or a footnote's number does not count. */
export function pickTypicalWord(words: Word[]): Word {
  const [first, middle, last] = [words[0] as Word, words[words.length >> 1] as Word, words.at(-1) as Word];
  if (middle.fontSize === first.fontSize || middle.fontSize === last.fontSize) return middle;
  return [first, middle, last].sort((a, b) => a.fontSize - b.fontSize)[1] as Word;
}

export function toTextLine(words: Word[]): TextLine {
  const { baseline, fontSize } = pickTypicalWord(words);
  const pieces = groupRuns(
    words.some(isRightToLeft) ? words.toSorted((a, b) => a.left - b.left) : words,
    (a, b) => -overlap(a, b) <= COLUMN_GAP * fontSize,
  ).length;
  return { text: joinWords(words), ...spanAround(words), baseline, fontSize, pieces };
}
