// The straight strokes that someone drew on a page with a reader's pen or line tool, and the words that they cross out.
import { type Box, boxAround, centre, groupRuns, type Point, toPoints } from './geometry.js';
import type { Glyph } from './glyphs.js';
import type { Pdf } from './pdfium.js';

/** A hand wavers. A ring, a tick or a letter is much longer than the way between its ends. */
const MOST_DETOUR = 1.2;
const MOST_POINTS = 10_000;
const POINT_BYTES = 8;
/** How far above the baseline a stroke's middle may be, in multiples of the font size. An underline is lower. */
const [LOWEST, HIGHEST] = [0.14, 0.55];
/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WITHIN_WORD = /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}.,'’]/u;

/** Gives the box of each straight stroke, of the annotation's first `most` strokes. */
export function readStraightStrokes(pdf: Pdf, annotation: number, most: number): Box[] {
  if (isHighlighter(pdf, annotation)) return [];
  return readStrokes(pdf, annotation, most).filter(isStraight).map(boxAround);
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

function isStraight(points: Point[]): boolean {
  const distance = (from: number, to: number) => {
    const [a, b] = [points.at(from), points.at(to)] as [Point, Point];
    return Math.hypot(a.x - b.x, a.y - b.y);
  };
  const length = points.slice(1).reduce((sum, _, at) => sum + distance(at, at + 1), 0);
  return length > 0 && length < MOST_DETOUR * distance(0, -1);
}

/** A hand starts and stops a little early or late, so a word is crossed out whole if most of it is. */
export function findCrossedOut(line: Glyph[], { left, right, top, bottom }: Box): Glyph[] {
  const isCrossed = (glyph: Glyph) => {
    const rise = (glyph.baseline - (top + bottom) / 2) / glyph.fontSize;
    const isLevel = bottom - top < Math.min(1.2 * glyph.fontSize, right - left);
    return isLevel && rise > LOWEST && rise < HIGHEST && left < centre(glyph) && centre(glyph) < right;
  };
  if (!line.some(isCrossed)) return [];
  const words = groupRuns(line, (a, b) => !b.gap && WITHIN_WORD.test(a.text) && WITHIN_WORD.test(b.text));
  const crossed = words.map((word) => word.filter(isCrossed).length > word.length / 2);
  const isPrinted = (word: Glyph[], at: number) => crossed[at] && word[0]?.text !== ' ';
  const first = words.findIndex(isPrinted);
  return first < 0 ? [] : words.slice(first, words.findLastIndex(isPrinted) + 1).flat();
}
