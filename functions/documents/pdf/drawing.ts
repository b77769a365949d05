// The lines and shapes that a page draws. They rule its tables, strike out its words and tick its boxes.
import { type Box, boxAround, type Point, type Turn, turnLevel, width } from './geometry.js';
import type { Pdf } from './pdfium.js';

export interface Drawing {
  paper: Box;
  /** Level or upright lines, each as a box with no thickness. */
  rules: Box[];
  /** Filled rectangles that are not white. */
  shades: Box[];
}

/** A shape about as small as a letter. */
export interface Figure extends Box {
  /** The handle of the path that it is a part of. */
  path: number;
  /** Whether it is a square or a circle. */
  isFrame: boolean;
  /** Whether it is filled, and not with white or a light grey. */
  isDark: boolean;
}

export type Matrix = [a: number, b: number, c: number, d: number, e: number, f: number];

export interface Path {
  handle: number;
  /** It takes the path's points to their places on the page. */
  matrix: Matrix;
  isStroked: boolean;
  /** Red, green, blue and opacity, if it is filled. */
  fill: number[] | undefined;
}

type PathPoint = Point & { isCurved: boolean };

const SEGMENT = { curve: 1, move: 2 };
/** A filled rectangle that is no thicker than this, in points, is a line. */
const THICKEST_RULE = 3;
const MOST_SLANT = 0.5;
/** In points. */
const FIGURE_SIDE = { least: 2, most: 18 };

export function turnDrawing(drawing: Drawing, turn: Turn): Drawing {
  const turnAll = (boxes: Box[]) => boxes.map((box) => turnLevel(box, turn));
  return turn === 0
    ? drawing
    : { paper: turnLevel(drawing.paper, turn), rules: turnAll(drawing.rules), shades: turnAll(drawing.shades) };
}

export function addPath(pdf: Pdf, path: Path, { rules, shades }: Drawing, figures: Figure[]): void {
  const { isStroked, fill } = path;
  for (const points of readSubpaths(pdf, path)) {
    const box = boxAround(points);
    if (isFigure(box) && (isStroked || fill)) figures.push(toFigure(path, points, box));
    if (isStroked) {
      for (let at = 1; at < points.length; at++) {
        const rule = !points[at]?.isCurved && asRule(boxAround(points.slice(at - 1, at + 1)), MOST_SLANT);
        if (rule) rules.push(rule);
      }
    }
    if (!fill || fill[3] === 0 || points.length > 9 || points.some(({ isCurved }) => isCurved)) continue;
    const rule = asRule(box, THICKEST_RULE);
    if (rule) rules.push(rule);
    else if (Math.min(...fill.slice(0, 3)) < 254 && width(box) > THICKEST_RULE && areCorners(points, box))
      shades.push(box);
  }
}

const isFigure = ({ left, right, top, bottom }: Box): boolean =>
  Math.min(right - left, bottom - top) > FIGURE_SIDE.least && Math.max(right - left, bottom - top) < FIGURE_SIDE.most;

function toFigure({ handle, fill }: Path, points: PathPoint[], box: Box): Figure {
  const { left, right, top, bottom } = box;
  const isAtEdge = ({ x, y }: PathPoint) => Math.min(x - left, right - x, y - top, bottom - y) < 0.15 * width(box);
  const isFrame = Math.abs(width(box) - (bottom - top)) < 1 && points.length > 3 && points.every(isAtEdge);
  return { ...box, path: handle, isFrame, isDark: fill !== undefined && Math.min(...fill.slice(0, 3)) < 220 };
}

const areCorners = (points: PathPoint[], { left, right, top, bottom }: Box): boolean =>
  points.every(({ x, y }) => Math.min(x - left, right - x) < MOST_SLANT && Math.min(y - top, bottom - y) < MOST_SLANT);

function readSubpaths(pdf: Pdf, { handle, matrix }: Path): PathPoint[][] {
  const { engine } = pdf;
  const subpaths: PathPoint[][] = [];
  const count = engine._FPDFPath_CountSegments(handle);
  for (let index = 0; index < count; index++) {
    const segment = engine._FPDFPath_GetPathSegment(handle, index);
    const type = engine._FPDFPathSegment_GetType(segment);
    const { x, y } = readPoint(pdf, segment, matrix);
    if (type === SEGMENT.move) subpaths.push([]);
    subpaths.at(-1)?.push({ x, y, isCurved: type === SEGMENT.curve });
  }
  return subpaths;
}

export function readPoint(pdf: Pdf, segment: number, [a, b, c, d, e, f]: Matrix): Point {
  pdf.engine._FPDFPathSegment_GetPoint(segment, pdf.results, pdf.results + 4);
  const { 0: x = 0, 1: y = 0 } = pdf.floats;
  return { x: a * x + c * y + e, y: b * x + d * y + f };
}

function asRule({ left, right, top, bottom }: Box, thickest: number): Box | undefined {
  const [across, down] = [right - left, bottom - top];
  if (Math.min(across, down) > thickest || Math.max(across, down) < 1.5 * Math.min(across, down) + 0.5)
    return undefined;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return across > down ? { left, right, top: y, bottom: y } : { left: x, right: x, top, bottom };
}
