// Finds which way up a page is, by reading a few of its likeliest lines each way. The same tells a page from a picture
// with no writing, which would take long to read and give only noise.
import { DOCUMENT_LIMITS } from '../limits.js';
import { type Box, height, width } from '../pdf/geometry.js';
import { cutOut, type GreyImage, levelImage, measureMedian, type Slant } from './grey-image.js';
import { countSureCharacters } from './noise.js';
import { findSlants } from './slant.js';
import type { Tesseract } from './tesseract.js';

export interface Orientation extends Slant {
  /** In the image's pixels. */
  lineHeight: number;
}

const SAMPLED_LINES = 8;
/** In multiples of its height: the most that is read of a sample, and the least that a line is long. */
const LENGTH = { read: 14, least: 1.5 };
/** So many characters in sure words settle the matter. Text that is upside down gives a few by chance. */
const ENOUGH = 24;
/** With fewer, there is no writing. */
const FEWEST = 4;
const LOWEST_LINE = 6;

/** Lines are found as well in this many pixels as in more, and sooner. */
const SURVEY_PIXELS = DOCUMENT_LIMITS.scanPixels / 2;

const measureLength = (line: Box): number => width(line) / height(line);

/** It gives nothing for an image with no writing. */
export function findOrientation(engine: Tesseract, page: GreyImage): Orientation | undefined {
  let best: (Orientation & { score: number }) | undefined;
  for (const { angle, fan } of findSlants(page)) {
    const image = levelImage(page, { angle, fan }, 1, SURVEY_PIXELS);
    const lines = engine
      .findLines(image)
      .filter((line) => height(line) >= LOWEST_LINE && measureLength(line) >= LENGTH.least)
      .sort((a, b) => measureLength(b) - measureLength(a));
    let [upright, upsideDown] = [0, 0];
    for (const line of lines.slice(0, SAMPLED_LINES)) {
      const start = { ...line, right: Math.min(line.right, line.left + LENGTH.read * height(line)) };
      const sample = cutOut(image, start, Math.ceil(height(line) / 3));
      upright += countSureCharacters(engine.readLines(sample, 'oneLine'));
      upsideDown += countSureCharacters(engine.readLines({ ...sample, pixels: sample.pixels.toReversed() }, 'oneLine'));
      if (Math.abs(upright - upsideDown) >= ENOUGH) break;
    }
    const score = Math.max(upright, upsideDown);
    const longest = lines.slice(0, Math.max(SAMPLED_LINES, lines.length / 2));
    const slant = upsideDown > upright ? { angle: angle + Math.PI, fan: -fan } : { angle, fan };
    if (score >= FEWEST && score > (best?.score ?? 0))
      best = { ...slant, lineHeight: measureMedian(longest.map(height)) / image.scale, score };
    if (score >= ENOUGH) break;
  }
  return best;
}
