import { annotationLines } from './annotations.js';
import type { Drawing } from './drawing.js';
import { type PrintedLine, printedLines } from './lines.js';
import type { Pdf } from './pdfium.js';
import { joinWords } from './text-line.js';

export interface PageText {
  /** The level and upright text that the page shows. */
  lines: PrintedLine[];
  /** Finished lines that follow the page's own: slanted text, hidden text, comments, links and form fields. */
  annotations: string[];
}

export function readPageText(pdf: Pdf, page: number, drawing: Drawing): PageText {
  const { lines, slanted } = printedLines(pdf, page, drawing);
  const annotations = annotationLines(pdf, page);
  if (lines.length === 0) return { lines: slanted, annotations };
  // A watermark crosses sentences and cells, and belongs to none of them.
  return { lines, annotations: [...slanted.map(({ words }) => joinWords(words)), ...annotations] };
}
