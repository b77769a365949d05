// Goes once through what a page paints, for its rules and for whatever decides whether a text shows.
import { clipFrame } from './clips.js';
import { addPath, type Drawing, type Figure, type Matrix } from './drawing.js';
import type { Box } from './geometry.js';
import type { Pdf } from './pdfium.js';

export interface Painted extends Box {
  /** A `box` is filled with one solid colour. `artwork` is a picture, a shading or a filled shape of any other kind. */
  kind: 'text' | 'box' | 'picture' | 'artwork';
  handle: number;
  /** Its place in the order of painting. */
  order: number;
  /** Red, green, blue and opacity, each up to 255. */
  colour: number[];
  /** The name of a text's layer, which may be switched off. */
  layer: string | undefined;
  /** The part of the page to which a text is limited: the paper, less what is clipped away. */
  frame: Box;
  /** The handle of the mark that gives a text's actual text, or 0. Texts that are replaced together share it. */
  actualText: number;
}

export interface PageObjects {
  /** In the order of painting. It is empty for a page that paints too much to go through. */
  painted: Painted[];
  drawing: Drawing;
  figures: Figure[];
}

/** What has been found so far, and how many objects and segments of paths that took. */
interface Walk extends PageObjects {
  objects: number;
  segments: number;
}

/** What an object takes from the form that it is drawn in, or from the page. */
interface Outer extends Pick<Painted, 'layer' | 'frame'> {
  /** An object has its place within its form, which this takes to the page. */
  matrix: Matrix;
}

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
/** A rectangle has five, with the one that closes it. */
const MOST_BOX_SEGMENTS = 6;
/** A map or a plot may have millions. A page of small ruled cells has a tenth of this. */
const MOST = { objects: 50_000, segments: 100_000 };
/** A PDF's y grows upwards. */
const FLIPPED: Matrix = [1, 0, 0, -1, 0, 0];
/** The name `OC`, read as one number. */
const LAYER_MARK = Buffer.from('OC', 'utf16le').readInt32LE();
const NO_MARKS: Pick<Painted, 'layer' | 'actualText'> = { layer: undefined, actualText: 0 };

export function readPageObjects(pdf: Pdf, page: number): PageObjects {
  const walk: Walk = {
    painted: [],
    drawing: { paper: pdf.readPaper(page), rules: [], shades: [] },
    figures: [],
    objects: 0,
    segments: 0,
  };
  const count = pdf.engine._FPDFPage_CountObjects(page);
  const outer = { matrix: FLIPPED, layer: undefined, frame: walk.drawing.paper };
  for (let at = 0; at < count; at++) visit(pdf, pdf.engine._FPDFPage_GetObject(page, at), outer, walk);
  return { painted: walk.objects > MOST.objects ? [] : walk.painted, drawing: walk.drawing, figures: walk.figures };
}

function visit(pdf: Pdf, handle: number, outer: Outer, walk: Walk): void {
  const { engine, results } = pdf;
  const order = ++walk.objects;
  if (order > MOST.objects && walk.segments > MOST.segments) return;
  const type = engine._FPDFPageObj_GetType(handle);
  const holdsText = type === OBJECT.text || type === OBJECT.form;
  const marks = holdsText ? readMarks(pdf, handle) : NO_MARKS;
  const layer = marks.layer ?? outer.layer;
  const frame = holdsText ? clipFrame(pdf, handle, outer.matrix, outer.frame) : outer.frame;
  if (type === OBJECT.form) {
    const form = { matrix: placeWithin(pdf.readMatrix(handle), outer.matrix), layer, frame };
    const count = engine._FPDFFormObj_CountObjects(handle);
    for (let at = 0; at < count; at++) visit(pdf, engine._FPDFFormObj_GetObject(handle, at), form, walk);
    return;
  }
  const colour = readColour(pdf, handle);
  let kind: Painted['kind'] = type === OBJECT.text ? 'text' : type === OBJECT.image ? 'picture' : 'artwork';
  if (type === OBJECT.path) {
    const segments = engine._FPDFPath_CountSegments(handle);
    engine._FPDFPath_GetDrawMode(handle, results, results + 4);
    const [fill, isStroked] = [pdf.integers[0] ? colour : undefined, Boolean(pdf.integers[1])];
    walk.segments += segments;
    if (walk.segments <= MOST.segments)
      addPath(
        pdf,
        { handle, matrix: placeWithin(pdf.readMatrix(handle), outer.matrix), isStroked, fill },
        walk.drawing,
        walk.figures,
      );
    if (!fill) return;
    if (fill[3] === 255 && segments <= MOST_BOX_SEGMENTS) kind = 'box';
  }
  if (order > MOST.objects) return;
  const { left, right, top, bottom } = placeBounds(pdf.readBounds(handle), outer.matrix);
  const { actualText } = marks;
  walk.painted.push({ kind, handle, order, colour, layer, frame, actualText, left, right, top, bottom });
}

function placeWithin(inner: Float32Array, [g, h, i, j, k, l]: Matrix): Matrix {
  const { 0: a = 1, 1: b = 0, 2: c = 0, 3: d = 1, 4: e = 0, 5: f = 0 } = inner;
  return [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l];
}

function placeBounds(bounds: Float32Array, [a, b, c, d, e, f]: Matrix): Box {
  const { 0: left = 0, 1: bottom = 0, 2: right = 0, 3: top = 0 } = bounds;
  return {
    left: Math.min(a * left, a * right) + Math.min(c * bottom, c * top) + e,
    right: Math.max(a * left, a * right) + Math.max(c * bottom, c * top) + e,
    top: Math.min(b * left, b * right) + Math.min(d * bottom, d * top) + f,
    bottom: Math.max(b * left, b * right) + Math.max(d * bottom, d * top) + f,
  };
}

function readColour(pdf: Pdf, handle: number): number[] {
  const at = pdf.results;
  if (!pdf.engine._FPDFPageObj_GetFillColor(handle, at, at + 4, at + 8, at + 12)) return [0, 0, 0, 255];
  const parts = pdf.integers;
  return [parts[0] ?? 0, parts[1] ?? 0, parts[2] ?? 0, parts[3] ?? 255];
}

function readMarks(pdf: Pdf, handle: number): typeof NO_MARKS {
  const { engine, results } = pdf;
  let marks = NO_MARKS;
  const count = engine._FPDFPageObj_CountMarks(handle);
  for (let index = 0; index < count; index++) {
    const mark = engine._FPDFPageObj_GetMark(handle, index);
    if (engine._FPDFPageObjMark_GetParamValueType(mark, pdf.key('ActualText'))) marks = { ...marks, actualText: mark };
    // The name's size in bytes comes first, and then the name if it has room.
    engine._FPDFPageObjMark_GetName(mark, results + 4, 8, results);
    if (pdf.integers[0] !== 6 || pdf.integers[1] !== LAYER_MARK) continue;
    const fillName = (...buffer: number[]) => {
      engine._FPDFPageObjMark_GetParamStringValue(mark, pdf.key('Name'), ...buffer, results);
      return pdf.integers[0] ?? 0;
    };
    const layer = engine._FPDFPageObjMark_GetParamValueType(mark, pdf.key('Name')) ? pdf.string(fillName) : '';
    marks = { ...marks, layer: `${marks.layer ?? ''}/${layer}` };
  }
  return marks;
}
