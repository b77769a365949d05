// The straight lines and shaded boxes that a page draws. They rule its tables and strike out its words.
import { type Box, type Turn, turnLevel, width } from './geometry.js';
import type { Pdf } from './pdfium.js';

export interface Drawing {
  /** Level or upright lines, each as a box with no thickness. */
  rules: Box[];
  /** Filled rectangles that are not white. */
  shades: Box[];
}

type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];
type Point = { x: number; y: number; isCurved: boolean };

const OBJECT = { path: 2, form: 5 };
const SEGMENT = { curve: 1, move: 2 };
/** A filled rectangle that is no thicker than this, in points, is a line. */
const THICKEST_RULE = 3;
const MOST_SLANT = 0.5;
/** A map or a plot may have millions of segments. A page of small ruled cells has a tenth of this. */
const MOST_SEGMENTS = 100_000;
/** A PDF's y grows upwards. */
const FLIPPED: Matrix = [1, 0, 0, -1, 0, 0];

export function turnDrawing(drawing: Drawing, turn: Turn): Drawing {
  const turnAll = (boxes: Box[]) => boxes.map((box) => turnLevel(box, turn));
  return turn === 0 ? drawing : { rules: turnAll(drawing.rules), shades: turnAll(drawing.shades) };
}

export function readDrawing(pdf: Pdf, page: number): Drawing {
  const { engine } = pdf;
  const drawing: Drawing = { rules: [], shades: [] };
  let segmentsLeft = MOST_SEGMENTS;
  const visit = (object: number, outer: Matrix) => {
    const type = engine._FPDFPageObj_GetType(object);
    if (type === OBJECT.path) segmentsLeft -= engine._FPDFPath_CountSegments(object);
    if ((type !== OBJECT.path && type !== OBJECT.form) || segmentsLeft < 0) return;
    const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = pdf.floats((at) => engine._FPDFPageObj_GetMatrix(object, at));
    const matrix = multiply([a, b, c, d, e, f], outer);
    if (type === OBJECT.path) return addPath(pdf, object, matrix, drawing);
    const count = engine._FPDFFormObj_CountObjects(object);
    for (let index = 0; index < count; index++) visit(engine._FPDFFormObj_GetObject(object, index), matrix);
  };
  const count = engine._FPDFPage_CountObjects(page);
  for (let index = 0; index < count; index++) visit(engine._FPDFPage_GetObject(page, index), FLIPPED);
  return drawing;
}

const multiply = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + b * i,
  a * h + b * j,
  c * g + d * i,
  c * h + d * j,
  e * g + f * i + k,
  e * h + f * j + l,
];

function addPath(pdf: Pdf, path: number, matrix: Matrix, { rules, shades }: Drawing): void {
  const { engine } = pdf;
  const [isFilled, isStroked] = pdf.integers((at) => engine._FPDFPath_GetDrawMode(path, at, at + 4));
  const [red = 0, green = 0, blue = 0, alpha = 255] = pdf.integers((at) =>
    engine._FPDFPageObj_GetFillColor(path, at, at + 4, at + 8, at + 12),
  );
  for (const points of readSubpaths(pdf, path, matrix)) {
    if (isStroked) {
      for (let at = 1; at < points.length; at++) {
        const rule = !points[at]?.isCurved && asRule(boxAround(points.slice(at - 1, at + 1)), MOST_SLANT);
        if (rule) rules.push(rule);
      }
    }
    if (!isFilled || alpha === 0 || points.length > 9 || points.some(({ isCurved }) => isCurved)) continue;
    const box = boxAround(points);
    const rule = asRule(box, THICKEST_RULE);
    const isCorner = ({ x, y }: Point) =>
      Math.min(x - box.left, box.right - x) < MOST_SLANT && Math.min(y - box.top, box.bottom - y) < MOST_SLANT;
    if (rule) rules.push(rule);
    else if (Math.min(red, green, blue) < 254 && width(box) > THICKEST_RULE && points.every(isCorner)) shades.push(box);
  }
}

function readSubpaths(pdf: Pdf, path: number, [a, b, c, d, e, f]: Matrix): Point[][] {
  const { engine } = pdf;
  const subpaths: Point[][] = [];
  const count = engine._FPDFPath_CountSegments(path);
  for (let index = 0; index < count; index++) {
    const segment = engine._FPDFPath_GetPathSegment(path, index);
    const type = engine._FPDFPathSegment_GetType(segment);
    const [x = 0, y = 0] = pdf.floats((at) => engine._FPDFPathSegment_GetPoint(segment, at, at + 4));
    if (type === SEGMENT.move) subpaths.push([]);
    subpaths.at(-1)?.push({ x: a * x + c * y + e, y: b * x + d * y + f, isCurved: type === SEGMENT.curve });
  }
  return subpaths;
}

function boxAround(points: Point[]): Box {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

function asRule({ left, right, top, bottom }: Box, thickest: number): Box | undefined {
  const [across, down] = [right - left, bottom - top];
  if (Math.min(across, down) > thickest || Math.max(across, down) < 1.5 * Math.min(across, down) + 0.5)
    return undefined;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return across > down ? { left, right, top: y, bottom: y } : { left: x, right: x, top, bottom };
}
