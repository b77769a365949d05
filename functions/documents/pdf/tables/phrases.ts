// The pieces that tables are made of: words that stand together, and the lines that those form across the page.
import { centre, groupRuns, overlap, type Span, spanAround, width } from '../geometry.js';
import type { Word } from '../lines.js';
import { isRightToLeft } from '../right-to-left.js';
import { joinWords, pickTypicalWord } from '../text-line.js';
import { isRuledBetween, type Rule } from './rules.js';
import { detectValue, type ValueKind } from './values.js';

/** Words on one line with no more than ordinary spaces between them. */
export interface Phrase extends Span {
  words: Word[];
  text: string;
  kind?: ValueKind;
  baseline: number;
  fontSize: number;
  isBold: boolean;
  /** Its place in the order in which the page is drawn. */
  order: number;
  /** Its pieces, if it has a gap that is wider than a space or parts two values. In a tight table they are cells. */
  parts?: Phrase[];
}

/** The phrases that stand at one height, from left to right, whenever each was drawn. */
export interface Line {
  phrases: Phrase[];
  baseline: number;
  fontSize: number;
}

/** These gaps are in multiples of the font size. */
const GAP = { word: 0.36, betweenNumbers: 0.45, fixedWidthWord: 0.7, phrase: 0.9, justified: 2.5 };
const LEADER = /^(?:[.·…]+|[-=]{5,})$/;
const TWO_IDEOGRAPHS = /^\p{sc=Han}{2}$/u;
const LIST_MARK = /^(?:[•◦▪●‣■*–-]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\[\d+\])$/;

const gapBetween = (a: Word, b: Word): number => -overlap(a, b) / Math.max(a.fontSize, b.fontSize);
const isFixedWidth = (word: Word): boolean => Math.abs(width(word) / word.text.length / word.fontSize - 0.6) < 0.005;

export const middleHeight = ({ baseline, fontSize }: Pick<Word, 'baseline' | 'fontSize'>): number =>
  baseline - 0.3 * fontSize;

/** The distance between two lines' baselines, in multiples of the font size. */
export const dropBetween = (a: Line, b: Line): number =>
  Math.abs(b.baseline - a.baseline) / Math.min(a.fontSize, b.fontSize);

export const hasAmounts = ({ phrases }: { phrases: Phrase[] }): boolean =>
  phrases.some(({ kind }) => kind === 'amount');

export function toPhrase(words: Word[], order: number): Phrase {
  const { baseline, fontSize, isBold } = pickTypicalWord(words);
  const { left, right } = spanAround(words);
  const text = joinWords(words);
  return { words, text, kind: detectValue(text), left, right, baseline, fontSize, isBold, order, parts: undefined };
}

/** The dots that lead the eye along a row are as good as a gap. */
export const withoutLeaders = (words: Word[]): Word[] =>
  groupRuns(words, (a, b) => LEADER.test(a.text) && LEADER.test(b.text) && gapBetween(a, b) < GAP.phrase)
    .filter((run) => !LEADER.test((run[0] as Word).text) || joinWords(run).replaceAll(' ', '').length < 5)
    .flat();

/** The usual gap between a page's words. */
function measureSpace(lines: Word[][]): number {
  const gaps = lines.map(([a, b]) => (a && b ? gapBetween(a, b) : 0)).filter((gap) => gap > 0.2 && gap < GAP.word);
  return gaps.length < 3 ? GAP.word : Math.max(0.27, gaps.sort((a, b) => a - b)[gaps.length >> 1] as number);
}

/** `lines` are the words of each printed line, in the order in which they are drawn. */
export function findPhrases(lines: Word[][], upright: Rule[]): Phrase[] {
  const phrases: Phrase[] = [];
  const widestSpace = Math.min(GAP.word, 1.15 * measureSpace(lines));
  for (const line of lines) {
    const words = line.some(({ text }) => LEADER.test(text)) ? withoutLeaders(line) : line;
    let start = 0;
    for (let at = 1; at <= words.length; at++) {
      if (at < words.length && !startsPhrase(words, at, upright)) continue;
      const phrase = toPhrase(words.slice(start, at), phrases.length);
      if (at - start > 1) phrase.parts = findParts(phrase, widestSpace);
      phrases.push(phrase);
      start = at;
    }
  }
  return phrases;
}

function startsPhrase(words: Word[], at: number, upright: Rule[]): boolean {
  const [last, word] = [words[at - 1] as Word, words[at] as Word];
  if (upright.length > 0) {
    const [start, end] = [Math.min(last.right, word.right) - 1, Math.max(last.left, word.left) + 1];
    if (isRuledBetween(upright, start, end, middleHeight(word))) return true;
  }
  const gap = gapBetween(last, word);
  if (gap < GAP.betweenNumbers) return false;
  // Chinese and Japanese space out a short label with whole squares, as in 合　計.
  if (gap < GAP.justified && Math.abs(gap - Math.round(gap)) < 0.03 && TWO_IDEOGRAPHS.test(last.text + word.text))
    return false;
  // Accounts set the currency sign at the left of its cell, and a closing sign just outside it.
  if (
    (/^\p{Sc}$/u.test(last.text) && !isAfterAmount(words, at - 1) && detectValue(word.text)) ||
    (/^[)%]+$/.test(word.text) && gap < GAP.phrase)
  )
    return false;
  if (at === 1 && LIST_MARK.test(last.text) && gap < GAP.justified && !detectValue(word.text) && !/\d/.test(last.text))
    return false;
  if (gap < GAP.phrase) return /\d[%)]?$/.test(last.text) && /^[-(\p{Sc}]?\d/u.test(word.text) && !isSpaced(last, word);
  return gap > GAP.justified || !isJustified(words, at);
}

function isAfterAmount(words: Word[], at: number): boolean {
  const [last, sign] = [words[at - 1], words[at] as Word];
  return last !== undefined && /\d$/.test(last.text) && isSpaced(last, sign);
}

/** Whether only one ordinary space parts two words. */
function isSpaced(a: Word, b: Word, widestSpace = GAP.word): boolean {
  const gap = gapBetween(a, b);
  return gap < widestSpace || (gap < GAP.fixedWidthWord && isFixedWidth(a) && isFixedWidth(b));
}

/** A justified line widens all its spaces alike, which the unequal words of a table's row would not. */
function isJustified(words: Word[], at: number): boolean {
  const gap = measureWordGap(words, at);
  const alike = [-2, -1, 1, 2].filter((step) => Math.abs(measureWordGap(words, at + step) - gap) < 0.03);
  return alike.length >= 2 && words.slice(Math.max(0, at - 1), at + 2).some(({ text }) => /^\p{Ll}/u.test(text));
}

/** The gap before a word, unless only numbers stand around it. */
function measureWordGap(words: Word[], at: number): number {
  const [a, b] = [words[at - 1], words[at]];
  return a && b && /\p{L}{2}/u.test(a.text + b.text) ? gapBetween(a, b) : Number.NaN;
}

function findParts({ words, order }: Phrase, widestSpace: number): Phrase[] | undefined {
  const isSignOfNext = (word: Word) => /^\p{Sc}$/u.test(word.text) && !isAfterAmount(words, words.indexOf(word));
  const runs = groupRuns(words, (a, b) => !mayBeTwoCells(a, b, widestSpace) || isSignOfNext(a));
  return runs.length > 1 ? runs.map((run) => toPhrase(run, order)) : undefined;
}

function mayBeTwoCells(a: Word, b: Word, widestSpace: number): boolean {
  if (isSpaced(a, b, widestSpace) && !endsValue(a, b)) return false;
  const isDash = /^[-–]$/.test(b.text) && gapBetween(a, b) < GAP.betweenNumbers;
  return !isDash && !LIST_MARK.test(a.text);
}

/** A value's cell ends before another value, and before a text of its own, which a spreadsheet prints hard against it. */
function endsValue(a: Word, b: Word): boolean {
  if (!/[\d)%]$/.test(a.text)) return false;
  if (b.startsText && /^\p{L}/u.test(b.text)) return detectValue(a.text) !== undefined;
  return Boolean(
    /\d/.test(b.text) && detectValue(a.text) && detectValue(b.text) && !detectValue(`${a.text} ${b.text}`),
  );
}

export const splitTight = (phrase: Phrase): Phrase[] => phrase.parts ?? [phrase];

export const listParts = ({ phrases }: Line): Phrase[] =>
  phrases.some(({ parts }) => parts) ? phrases.flatMap(splitTight) : phrases;

/** Phrases of one line as one. */
export function mergePhrases(phrases: Phrase[]): Phrase {
  if (phrases.length === 1) return phrases[0] as Phrase;
  const sorted = phrases.toSorted((a, b) => a.left - b.left);
  if (phrases.some(isRightToLeft)) sorted.reverse();
  const words = sorted.flatMap((it) => it.words);
  return toPhrase(words, (sorted[0] as Phrase).order);
}

export const byOrder = (a: Phrase, b: Phrase): number => a.order - b.order;

/** How often the page turns from drawing phrases of one list to those of the other, the start included. */
export function countTurns(some: Phrase[], others: Phrase[]): number {
  const [first, second] = [some.toSorted(byOrder), others.toSorted(byOrder)];
  let [turns, wasFirst] = [0, undefined as boolean | undefined];
  for (let a = 0, b = 0; a + b < first.length + second.length; ) {
    const isFirst = (first[a]?.order ?? Infinity) <= (second[b]?.order ?? Infinity);
    if (isFirst) a++;
    else b++;
    if (isFirst !== wasFirst) turns++;
    wasFirst = isFirst;
  }
  return turns;
}

export function groupLines(phrases: Phrase[]): Line[] {
  const lines: Line[] = [];
  for (const phrase of phrases.toSorted((a, b) => a.baseline - b.baseline)) {
    const { baseline, fontSize } = phrase;
    const line = lines.at(-1);
    if (line && baseline - line.baseline < 0.35 * Math.min(fontSize, line.fontSize)) line.phrases.push(phrase);
    else lines.push({ phrases: [phrase], baseline, fontSize });
  }
  for (const line of lines) line.phrases.sort((a, b) => a.left - b.left);
  return lines;
}

/** Whether one phrase stands over another as the cells of a column do: flush left, flush right or centred. */
export function areAligned(a: Phrase, b: Span & { kind?: ValueKind }): boolean {
  const offset = Math.min(Math.abs(a.left - b.left), Math.abs(a.right - b.right), Math.abs(centre(a) - centre(b)));
  // Numbers may line up on their decimal points.
  return offset < 0.2 * a.fontSize || (a.kind !== undefined && b.kind !== undefined && overlap(a, b) > 0);
}
