// The strokes that someone drew on a page with a reader's pen or line tool, and the words that they cross out.
import { UNSPACED_SCRIPTS } from '../scripts.js';
import { type Box, boxAround, centre, groupRuns, height, type Point, toPoints, width } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Pdf } from './pdfium.js';

/** A hand wavers. A ring, a tick or a letter is much longer than the way between its ends. */
const MOST_DETOUR = 1.2;
const MOST_POINTS = 10_000;
const POINT_BYTES = 8;
/** How far above the baseline a stroke's middle may be, in multiples of the font size. An underline is lower. */
const [LOWEST, HIGHEST] = [0.14, 0.55];
/** In a script that has no spaces, each character counts as a word. */
const WITHIN_WORD = new RegExp(`^(?![${UNSPACED_SCRIPTS}])[\\p{L}\\p{M}\\p{N}.,'’]`, 'u');

/** Gives the box of each line or scribble, of the annotation's first `most` strokes. */
export function readCrossingStrokes(pdf: Pdf, annotation: number, most: number): Box[] {
  if (isHighlighter(pdf, annotation)) return [];
  return readStrokes(pdf, annotation, most).filter(mayCrossOut).map(boxAround);
}

function isHighlighter(pdf: Pdf, annotation: number): boolean {
  const { engine, results } = pdf;
  if (engine._FPDFAnnot_GetNumberValue(annotation, pdf.key('CA'), results)) {
    const [opacity = 1] = pdf.floats;
    if (opacity < 1) return opacity < 0.75;
  }
  const appearance = engine._FPDFAnnot_GetObject(annotation, 0);
  return appearance !== 0 && engine._FPDFPageObj_HasTransparency(appearance) !== 0;
}

function readStrokes(pdf: Pdf, annotation: number, most: number): Point[][] {
  const { engine, results } = pdf;
  if (engine._FPDFAnnot_GetLine(annotation, results, results + POINT_BYTES)) {
    return most > 0 ? [toPoints(pdf.floats.subarray(0, 4))] : [];
  }
  return Array.from({ length: Math.min(engine._FPDFAnnot_GetInkListCount(annotation), most) }, (_, index) => {
    const count = engine._FPDFAnnot_GetInkListPath(annotation, index, 0, 0);
    if (count === 0 || count > MOST_POINTS) return [];
    const address = pdf.copyIn(new Uint8Array(count * POINT_BYTES));
    engine._FPDFAnnot_GetInkListPath(annotation, index, address, count);
    const points = toPoints(new Float32Array(engine.HEAPU8.buffer, address, 2 * count));
    engine.wasmExports.free(address);
    return points;
  });
}

function mayCrossOut(points: Point[]): boolean {
  const steps = points.slice(1).map((to, at) => boxAround([points[at] as Point, to]));
  if (steps.length === 0) return false;
  const diagonal = (box: Box) => Math.hypot(width(box), height(box));
  const length = steps.reduce((sum, step) => sum + diagonal(step), 0);
  if (length < MOST_DETOUR * diagonal(boxAround([points[0], points.at(-1)] as Point[]))) return true;
  // A scribble is longer than the way around it. So is a ring that is drawn twice, but that keeps out of its middle.
  const box = boxAround(points);
  const isInMiddle = (step: Box) =>
    Math.abs(centre(step) - centre(box)) <= width(box) / 4 && Math.abs(middle(step) - middle(box)) <= height(box) / 4;
  return length > 2 * (width(box) + height(box)) && steps.some(isInMiddle);
}

const middle = ({ top, bottom }: Box): number => (top + bottom) / 2;

/** A hand starts and stops a little early or late, so a word is crossed out whole if most of it is. */
export function findCrossedOut(line: Glyph[], { left, right, top, bottom }: Box): Glyph[] {
  const isCrossed = (glyph: Glyph) => {
    const rise = (glyph.baseline - (top + bottom) / 2) / glyph.fontSize;
    const isLevel = bottom - top < Math.min(1.2 * glyph.fontSize, right - left);
    return isLevel && rise > LOWEST && rise < HIGHEST && left < centre(glyph) && centre(glyph) < right;
  };
  if (!line.some(isCrossed)) return [];
  const words = groupRuns(
    line,
    (a, b) => (!b.gap || b.gap === 'withinWord') && WITHIN_WORD.test(a.text) && WITHIN_WORD.test(b.text),
  );
  const crossed = words.map((word) => word.filter(isCrossed).length > word.length / 2);
  const isPrinted = (word: Glyph[], at: number) => crossed[at] && word[0]?.text !== ' ';
  const first = words.findIndex(isPrinted);
  return first < 0 ? [] : words.slice(first, words.findLastIndex(isPrinted) + 1).flat();
}
