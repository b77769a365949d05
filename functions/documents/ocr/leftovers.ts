// Tesseract takes a figure that stands alone, such as a quantity of 2, for a speck. Its cell would then read as empty.
// So whatever ink is left on a line of text, between and beside its words, is read by itself.
import { type Box, groupRuns, height, meet } from '../pdf/geometry.js';
import { cutOut, type GreyImage } from './grey-image.js';
import { measureUsualHeight, type ReadLine, type Tesseract } from './tesseract.js';

const DARK = 150;
/**
 * In multiples of a line's height: how far to look `above` and `below` the baseline, the `least` height of a figure,
 * the `gap` that parts two cells, and the ink `beyond` a figure that may be a character.
 */
const REACH = { above: 1, below: 0.35, least: 0.45, gap: 0.6, beyond: 0.25 };
const LEAST_CONFIDENCE = 60;
/** Past this many, the ink is a picture's. */
const MOST_READ = 150;

/** The groups of ink that lie wholly within a strip across the page. */
function findInk({ pixels, width: stride }: GreyImage, top: number, bottom: number, size: number): Box[] {
  const columns: Box[] = [];
  for (let x = 0; x < stride; x++) {
    let [first, last] = [-1, -1];
    for (let y = top; y < bottom; y++) {
      if ((pixels[y * stride + x] ?? DARK) >= DARK) continue;
      if (first < 0) first = y;
      last = y;
    }
    if (first >= 0) columns.push({ left: x, right: x + 1, top: first, bottom: last + 1 });
  }
  return groupRuns(columns, (a, b) => b.left - a.right < REACH.gap * size)
    .map((run) => ({
      left: (run[0] as Box).left,
      right: (run.at(-1) as Box).right,
      top: Math.min(...run.map((it) => it.top)),
      bottom: Math.max(...run.map((it) => it.bottom)),
    }))
    .filter((box) => box.top > top && box.bottom < bottom && height(box) >= REACH.least * size);
}

/** Whether ink reaches beyond the one figure that was read in it, as a minus sign or a decimal place does. */
function outreaches(ink: Box, [line, other]: ReadLine[], size: number): boolean {
  const [word, next] = line?.words ?? [];
  if (!word || next || other || !/\d/.test(word.text)) return false;
  return Math.max(word.left - ink.left, ink.right - word.right) > REACH.beyond * size;
}

/** The lines, with what they lack. The image is level, and has no rules. */
export function addLeftovers(engine: Tesseract, image: GreyImage, read: ReadLine[]): ReadLine[] {
  const size = measureUsualHeight(read);
  const baselines = read.map(({ baseline }) => (baseline.y0 + baseline.y1) / 2).sort((a, b) => a - b);
  const tried: Box[] = [];
  let lines = read;
  for (const [y = 0] of groupRuns(baselines, (a, b) => b - a < size / 8)) {
    for (const box of findInk(image, Math.round(y - REACH.above * size), Math.round(y + REACH.below * size), size)) {
      const known = lines.filter(({ words }) => words.some((word) => meet(word, box)));
      if ((known.length > 0 && !outreaches(box, known, size)) || tried.some((it) => meet(it, box))) continue;
      if (tried.push(box) > MOST_READ) return lines;
      const words = engine.readLines(cutOut(image, box, Math.ceil(size / 3)), 'oneLine').flatMap((line) => line.words);
      const text = words.map((word) => word.text).join(' ');
      const confidence = Math.min(...words.map((word) => word.confidence));
      if (!/[\p{L}\d]/u.test(text) || confidence < LEAST_CONFIDENCE || !text.includes(known[0]?.words[0]?.text ?? ''))
        continue;
      const baseline = { x0: box.left, y0: y, x1: box.right, y1: y };
      lines = [
        ...lines.filter((it) => it !== known[0]),
        { baseline, letterHeight: size, words: [{ ...box, text, confidence }] },
      ];
    }
  }
  return lines;
}
