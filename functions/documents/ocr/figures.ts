// Tesseract sometimes passes over a decimal point, and then reads 33.41 as 3341. Digits are tall and stand apart, so the
// ink itself shows where a small mark lies between two of them.
import { type Box, height } from '../pdf/geometry.js';
import { findInkGroups, type GreyImage } from './grey-image.js';
import type { ReadLine, ReadWord } from './tesseract.js';

/** A figure that ends in three digits or more, and so has no decimals as it was read. */
const WHOLE_NUMBER = /^(\D{0,2}(?:\d{1,3}[.,](?=\d{5}\D*$))?\d{3,})(\D?)$/;
/** In shares of a digit's height: the least that another digit has, and how near the baseline a point's top lies. */
const SHARE = { digit: 0.8, point: 0.4 };

/** How many digits follow a decimal point that the ink shows, if that is one or two. */
function countDecimals(image: GreyImage, word: ReadWord, trailing: number): number {
  const all = findInkGroups(image, { ...word, left: word.left - 2, right: word.right + 2 }, 1);
  const marks = all.slice(0, all.length - trailing).reverse();
  const [last] = marks;
  // Each character has a mark of its own, and the point has one more.
  if (!last || all.length !== word.text.length + 1) return 0;
  const isDigit = (mark?: Box) => mark !== undefined && height(mark) >= SHARE.digit * height(last);
  const decimals = marks.findIndex((mark) => !isDigit(mark));
  const point = marks[decimals];
  const isLow = point !== undefined && point.top > last.bottom - SHARE.point * height(last);
  return isLow && decimals <= 2 && isDigit(marks[decimals + 1]) ? decimals : 0;
}

/** The lines with the decimal points that were passed over, each written as the page's other figures have it. */
export function restoreDecimalPoints(image: GreyImage, lines: ReadLine[]): ReadLine[] {
  const seen = lines.flatMap(({ words }) => words.flatMap(({ text }) => /\d([.,])\d\d?\D?$/.exec(text)?.[1] ?? []));
  const point = seen.filter((it) => it === ',').length > seen.length / 2 ? ',' : '.';
  const restore = (word: ReadWord): ReadWord => {
    const [, figure, after = ''] = WHOLE_NUMBER.exec(word.text) ?? [];
    const decimals = figure ? countDecimals(image, word, after.length) : 0;
    return figure && decimals
      ? { ...word, text: figure.slice(0, -decimals) + point + figure.slice(-decimals) + after }
      : word;
  };
  return lines.map((line) => ({ ...line, words: line.words.map(restore) }));
}
