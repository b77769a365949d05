import { remark } from '../markdown.js';
import { readAnnotations } from './annotations.js';
import { findDrawnTicks } from './drawn-ticks.js';
import { overlap } from './geometry.js';
import { BREAK_HYPHEN, type Glyph } from './glyphs.js';
import { type PrintedLine, printedLines, type Word } from './lines.js';
import type { PageObjects } from './page-objects.js';
import type { Pdf } from './pdfium.js';
import { describeEdit } from './review.js';
import { readShownGlyphs } from './shown-glyphs.js';
import { joinWords } from './text-line.js';
import { placeTicks } from './ticks.js';

const MOST_PAIRS = 20_000_000;

export interface PageText {
  /** The level and upright text that the page shows. */
  lines: PrintedLine[];
  /** Finished lines that follow the page's own: slanted text, hidden text, comments, links and form fields. */
  annotations: string[];
}

export function readPageText(pdf: Pdf, page: number, { painted, drawing, figures }: PageObjects): PageText {
  const { edits, ticks, overlays, lines: others } = readAnnotations(pdf, page);
  const hiddenGlyphs: Glyph[] = [];
  const shown = readShownGlyphs(pdf, page, painted, overlays, hiddenGlyphs);
  const { lines, slanted } = printedLines(shown, drawing.rules, edits);
  placeTicks(lines, ticks.length > 0 ? ticks : findDrawnTicks(figures, lines));
  const annotations = [...describeHidden(hiddenGlyphs, lines), ...edits.flatMap(describeEdit), ...others];
  if (lines.length === 0) return { lines: slanted, annotations };
  // A watermark crosses sentences and cells, and belongs to none of them.
  return { lines, annotations: [...slanted.map(({ words }) => joinWords(words)), ...annotations] };
}

function describeHidden(glyphs: Glyph[], shown: PrintedLine[]): string[] {
  if (glyphs.length === 0) return [];
  const { lines, slanted } = printedLines(glyphs, [], []);
  // A shadow, or a text that was covered and then drawn again, says nothing that the page does not.
  const shownWords = shown.flatMap(({ words }) => words);
  const isShown = (word: Word) =>
    shownWords.some(
      (it) =>
        Math.abs(it.baseline - word.baseline) < it.fontSize / 2 && overlap(it, word) > 0 && it.text.includes(word.text),
    );
  const canCompare = glyphs.length * shownWords.length < MOST_PAIRS;
  const texts = [...lines, ...slanted]
    .filter(({ words }) => !canCompare || !words.every(isShown))
    .map(({ words }) => joinWords(words).replaceAll(BREAK_HYPHEN, '-'));
  return texts.length > 0 ? [remark('Hidden text', texts.join(' '))] : [];
}
