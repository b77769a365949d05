// Writes recognised words as a PDF's words are written: in reading order, with their paragraphs and tables.
import { Markdown, oneLine } from '../markdown.js';
import type { Drawing } from '../pdf/drawing.js';
import { type Box, centre, height, overlap, width } from '../pdf/geometry.js';
import { Hyphens } from '../pdf/hyphens.js';
import { BREAK_HYPHEN, type Word } from '../pdf/lines.js';
import { layOutPage, linesOf } from '../pdf/page-layout.js';
import { findBodySize, writeParts } from '../pdf/paragraphs.js';
import { measureMedian } from './grey-image.js';
import { isUpright } from './rules.js';
import { measureUsualHeight, type ReadLine, type ReadWord } from './tesseract.js';

/** A picture has no size in points, so its usual text is taken to have this one. */
const BODY_POINTS = 10;
/** The height of a line is estimated from its letters. Within this ratio of the usual one, it is the usual one. */
const SAME_SIZE = 1.35;
/** The room, in multiples of the font size, that a letter has on each side of its ink. */
const BEARING = 0.05;

function findBaseline({ baseline: { x0, y0, x1, y1 } }: ReadLine, word: ReadWord): number {
  return x1 === x0 ? y0 : y0 + ((y1 - y0) * (centre(word) - x0)) / (x1 - x0);
}

/** An underline runs below the baseline, and a strike through the small letters. */
const isStruck = (word: ReadWord, baseline: number, size: number, rules: Box[]): boolean =>
  rules.some((rule) => {
    const y = (rule.top + rule.bottom) / 2;
    const [lift, depth] = [(baseline - y) / size, (y - word.top) / height(word)];
    const isThrough = (lift > 0.15 && lift < 0.45) || (depth > 0.35 && depth < 0.65 && height(word) > size / 2);
    return isThrough && height(rule) < size / 3 && overlap(rule, word) > 0.85 * width(word);
  });

function removeThickness(rule: Box): Box {
  const [x, y] = [centre(rule), (rule.top + rule.bottom) / 2];
  return isUpright(rule) ? { ...rule, left: x, right: x } : { ...rule, top: y, bottom: y };
}

/** The words of each line across the page. Those of one line get one baseline, as they have in a PDF. */
function gatherRows(phrases: Word[][]): Word[][] {
  const middle = (words: Word[]) => words[words.length >> 1] as Word;
  const sorted = phrases.toSorted((a, b) => middle(a).baseline - middle(b).baseline);
  const rows: Word[][][] = [];
  for (const phrase of sorted) {
    const { baseline, fontSize } = middle(phrase);
    const row = rows.at(-1);
    if (row && baseline - middle(row[0] as Word[]).baseline < 0.45 * Math.min(fontSize, BODY_POINTS)) row.push(phrase);
    else rows.push([phrase]);
  }
  return rows.map((row) => {
    const baseline = measureMedian(row.map((phrase) => middle(phrase).baseline));
    return row
      .sort((a, b) => middle(a).left - middle(b).left)
      .flatMap((it) => it.map((word) => ({ ...word, baseline })));
  });
}

/** The Markdown of a level page, without a mark. Its lines and its drawing are placed in pixels. */
export function writePageText(lines: ReadLine[], { paper, rules, shades }: Drawing, strikes: Box[]): string {
  const usual = measureUsualHeight(lines);
  const points = BODY_POINTS / usual;
  const phrases = lines.map((line) => {
    const ratio = line.letterHeight / usual;
    const size = ratio > SAME_SIZE && line.words.some(({ text }) => /\p{L}{3}/u.test(text)) ? line.letterHeight : usual;
    return line.words.map((word, at): Word => {
      const baseline = findBaseline(line, word);
      const isLast = at === line.words.length - 1;
      const text = isLast ? oneLine(word.text).replace(/(?<=\p{Ll})-$/u, BREAK_HYPHEN) : oneLine(word.text);
      return {
        text: isStruck(word, baseline, size, strikes) ? `~~${text}~~` : text,
        left: (word.left - BEARING * size) * points,
        right: (word.right + BEARING * size) * points,
        baseline: baseline * points,
        fontSize: size * points,
        isBold: false,
        startsText: false,
      };
    });
  });
  const toPoints = ({ left, right, top, bottom }: Box): Box => ({
    left: left * points,
    right: right * points,
    top: top * points,
    bottom: bottom * points,
  });
  const drawing = {
    paper: toPoints(paper),
    rules: rules.map(removeThickness).map(toPoints),
    shades: shades.map(toPoints),
  };
  const printed = gatherRows(phrases).map((words) => ({ words, turn: 0 as const, isGuessed: false }));
  const { parts } = layOutPage(printed, drawing);
  const out = new Markdown();
  writeParts(parts, findBodySize(parts), new Hyphens(() => parts.flatMap(linesOf)), out);
  return out.toString();
}
