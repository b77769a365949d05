// Tells the pages that OCR must read, and those whose text is missing or in doubt.
import { type Box, height, intersect, meet, width } from './geometry.js';
import { isInvisibleText } from './hidden.js';
import type { PrintedLine } from './lines.js';
import type { PageObjects, Painted } from './page-objects.js';
import type { Pdf } from './pdfium.js';

export type PageNote = 'scan' | 'noText' | 'guessed';

/**
 * A page is a scan if pictures cover more than this share of it, and it has no more text than this. The first is a
 * scan with a stamp or with filled-in fields, and the second a receipt that was pasted in under a caption.
 */
const SCANS = [
  { share: 0.5, characters: 1000 },
  { share: 0.15, characters: 200 },
];

/** Fewer unseen characters than this may be a program's label, and not the words of the page. */
const LEAST_RECOGNIZED = 80;

export function chooseNote(pdf: Pdf, page: number, objects: PageObjects, lines: PrintedLine[]): PageNote | undefined {
  const { painted } = objects;
  if (lines.length === 0) {
    // Letters may be drawn as shapes or as strokes, and neither strokes nor a great many shapes are listed.
    const isDrawnOn = painted.length === 0 && pdf.engine._FPDFPage_CountObjects(page) > 0;
    return isDrawnOn || painted.some(({ kind }) => kind === 'picture' || kind === 'artwork') ? 'scan' : 'noText';
  }
  if (isScan(pdf, objects, lines)) return 'scan';
  return lines.filter(({ isGuessed }) => isGuessed).length > lines.length / 2 ? 'guessed' : undefined;
}

function isScan(pdf: Pdf, { painted, drawing: { paper } }: PageObjects, lines: PrintedLine[]): boolean {
  // A scanner may store a page as several strips.
  const pictures = painted.filter((it) => it.kind === 'picture' && meet(it, paper));
  if (pictures.length === 0) return false;
  const covered = pictures.map((it) => intersect(it, paper)).reduce((sum, it) => sum + width(it) * height(it), 0);
  const characters = lines.flatMap(({ words }) => words).reduce((sum, { text }) => sum + text.length, 0);
  if (!SCANS.some((it) => covered > it.share * width(paper) * height(paper) && characters <= it.characters))
    return false;
  // A scanner that has recognised the page itself leaves its text unseen, over the picture or under it.
  const isUnseen = (text: Painted) =>
    pictures.some(
      (it) => meet(it, text) && (isInvisibleText(pdf, text) || (it.order > text.order && isInside(text, it))),
    );
  const texts = painted.filter(({ kind }) => kind === 'text');
  return characters < LEAST_RECOGNIZED || texts.filter(isUnseen).length < texts.length / 2;
}

const isInside = (inner: Box, outer: Box): boolean =>
  inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
