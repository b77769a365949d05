// Reads the writing in one image. It keeps a processor busy for seconds, so call it in a worker thread.
import { withinEngineMemory } from '../wasm.js';
import { restoreDecimalPoints } from './figures.js';
import { DARK_INK, type GreyImage, getWholeBox, levelImage } from './grey-image.js';
import type { LanguageData } from './languages.js';
import { addLeftovers } from './leftovers.js';
import { evenOutLighting } from './lighting.js';
import { dropNoise, dropStrays } from './noise.js';
import { findOrientation } from './orientation.js';
import { writePageText } from './page-text.js';
import { whitenPanels } from './panels.js';
import { eraseRules, findRules, isUpright, ruleThroughPanels } from './rules.js';
import { Tesseract } from './tesseract.js';

/** In pixels. A page is scaled so that its lines are about this high, at which Tesseract reads them best. */
const LINE_HEIGHT = 36;
const MOST_ENLARGEMENT = 3;

/** The engine is kept for the next page, which it then reads much faster. */
let running: { codes: string; engine: Tesseract } | undefined;

/** The image's text as Markdown, which is empty if it has no writing. The image is changed. */
export async function recognize(image: GreyImage, languages: LanguageData[]): Promise<string> {
  const codes = languages.map(({ code }) => code).join();
  if (running?.codes !== codes) running = { codes, engine: await Tesseract.start(languages) };
  const { engine } = running;
  return withinEngineMemory('ocr', image.pixels, () => {
    try {
      return readPage(engine, image);
    } finally {
      engine.clear();
    }
  });
}

function readPage(engine: Tesseract, image: GreyImage): string {
  evenOutLighting(image);
  const orientation = findOrientation(engine, image);
  if (!orientation) return '';
  const wantedScale = Math.min(Math.max(1, LINE_HEIGHT / orientation.lineHeight), MOST_ENLARGEMENT);
  const level = levelImage(image, orientation, wantedScale);
  const size = orientation.lineHeight * level.scale;
  const shades = whitenPanels(level, size);
  const rules = findRules(level, size);
  // Small bold letters may blur into a rule, but not into a dark one.
  const strikes = findRules(level, size, DARK_INK).filter((rule) => !isUpright(rule));
  eraseRules(level, rules, size);
  const found = dropNoise(engine.readLines(level, 'scattered'));
  if (found.length === 0) return '';
  const lines = restoreDecimalPoints(level, dropStrays(addLeftovers(engine, level, found)));
  return writePageText(
    lines,
    { paper: getWholeBox(level), rules: ruleThroughPanels(rules, shades, size), shades },
    strikes,
  );
}
