// Tesseract takes a figure that stands alone, such as a quantity of 2, for a speck or for a letter. Its cell would then
// read as empty or as nonsense. So whatever ink on a line of text is not accounted for is read by itself.
import { type Box, groupRuns, height, meet, width } from '../pdf/geometry.js';
import { cutOut, findInkGroups, type GreyImage } from './grey-image.js';
import { measureUsualHeight, type ReadLine, type ReadWord, type Tesseract } from './tesseract.js';

/**
 * In multiples of a line's height: how far to look `above` and `below` the baseline, the `least` height of a figure,
 * the `gap` that parts two cells, and the ink `beyond` a figure that may be a character.
 */
const REACH = { above: 0.95, below: 0.33, least: 0.45, gap: 0.6, beyond: 0.25 };
const CONFIDENCE = { least: 60, sure: 90 };
/** Once so many have given nothing, the ink is a picture's. */
const MOST_IN_VAIN = 100;

/** The groups of ink that lie wholly within a strip across the page, around a baseline. */
function findInk(image: GreyImage, baseline: number, size: number): Box[] {
  const [top, bottom] = [Math.round(baseline - REACH.above * size), Math.round(baseline + REACH.below * size)];
  return findInkGroups(image, { left: 0, right: image.width, top, bottom }, REACH.gap * size).filter(
    (box) => box.top > top && box.bottom < bottom && height(box) >= REACH.least * size,
  );
}

const isOneCharacter = (ink: Box): boolean => width(ink) < 0.9 * height(ink);

/** Whether the one word that was read in some ink may be a misread digit, or may lack a minus sign or a decimal place. */
function isInDoubt(ink: Box, word: ReadWord, size: number): boolean {
  if (isOneCharacter(ink)) return !/^\d$/.test(word.text) && word.confidence < CONFIDENCE.sure;
  return /\d/.test(word.text) && Math.max(word.left - ink.left, ink.right - word.right) > REACH.beyond * size;
}

/** The image three times, side by side. */
function triple({ pixels, width, height }: GreyImage, margin: number): GreyImage {
  const step = width - Math.round(1.6 * margin);
  const wide = { pixels: new Uint8Array((width + 2 * step) * height), width: width + 2 * step, height };
  for (let y = 0; y < height; y++) {
    const row = pixels.subarray(y * width, (y + 1) * width);
    wide.pixels.set(row, y * wide.width);
    for (const copy of [1, 2]) wide.pixels.set(row.subarray(margin), y * wide.width + copy * step + margin);
  }
  return wide;
}

function readInk(engine: Tesseract, image: GreyImage, ink: Box, size: number): ReadWord | undefined {
  const margin = Math.ceil(size / 3);
  const read = (cut: GreyImage) => {
    const words = engine.readLines(cut, 'oneLine').flatMap((line) => line.words);
    return {
      ...ink,
      text: words.map(({ text }) => text).join(' '),
      confidence: Math.min(...words.map((it) => it.confidence)),
    };
  };
  const cut = cutOut(image, ink, margin);
  const once = read(cut);
  const isTrusted = /[\p{L}\d]/u.test(once.text) && once.confidence >= CONFIDENCE.least;
  if (isOneCharacter(ink) && !(isTrusted && /^\d$/.test(once.text))) {
    // Tesseract has learnt from lines of text, and so reads 444 better than 4.
    const thrice = read(triple(cut, margin));
    if (/^(\d) ?\1 ?\1$/.test(thrice.text))
      return { ...once, text: thrice.text.slice(-1), confidence: CONFIDENCE.least };
  }
  return isTrusted ? once : undefined;
}

/** The lines, with what they lack. The image is level, and has no rules. */
export function addLeftovers(engine: Tesseract, image: GreyImage, read: ReadLine[]): ReadLine[] {
  const size = measureUsualHeight(read);
  const baselines = read.map(({ baseline }) => (baseline.y0 + baseline.y1) / 2).sort((a, b) => a - b);
  const tried: Box[] = [];
  let [lines, added] = [read, 0];
  for (const [y = 0] of groupRuns(baselines, (a, b) => b - a < size / 8)) {
    for (const ink of findInk(image, y, size)) {
      const met = lines.filter(({ words }) => words.some((word) => meet(word, ink)));
      const [known, other] = met.flatMap(({ words }) => words);
      if (other || (known && !isInDoubt(ink, known, size)) || tried.some((it) => meet(it, ink))) continue;
      if (tried.push(ink) - added > MOST_IN_VAIN) return lines;
      const word = readInk(engine, image, ink, size);
      if (!word || (known && !isOneCharacter(ink) && !word.text.includes(known.text))) continue;
      added++;
      const baseline = { x0: ink.left, y0: y, x1: ink.right, y1: y };
      lines = [...lines.filter((it) => it !== met[0]), { baseline, letterHeight: size, words: [word] }];
    }
  }
  return lines;
}
