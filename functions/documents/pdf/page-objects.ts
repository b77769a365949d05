// What a page paints, in its order, as far as it decides whether a text shows.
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
  /** It is a text in a layer, which may be switched off. */
  isInLayer: boolean;
}

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
/** A rectangle has five, with the one that closes it. */
const MOST_BOX_SEGMENTS = 6;
/** A map or a plot may have millions. */
const MOST_OBJECTS = 50_000;
const LAYER_MARK = 'OC';

type Place = (left: number, bottom: number, right: number, top: number) => Box;

/** It is empty for a page that paints too much to go through. */
export function listPainted(pdf: Pdf, page: number): Painted[] {
  const { engine } = pdf;
  const painted: Painted[] = [];
  let order = 0;
  const visit = (handle: number, place: Place, isInOuterLayer: boolean) => {
    if (order++ > MOST_OBJECTS) return;
    const type = engine._FPDFPageObj_GetType(handle);
    const isInLayer = isInOuterLayer || ((type === OBJECT.text || type === OBJECT.form) && hasLayerMark(pdf, handle));
    if (type === OBJECT.form) {
      const inner = placeWithin(pdf, handle, place);
      const count = engine._FPDFFormObj_CountObjects(handle);
      for (let at = 0; at < count; at++) visit(engine._FPDFFormObj_GetObject(handle, at), inner, isInLayer);
      return;
    }
    if (type === OBJECT.path && !pdf.integers((at) => engine._FPDFPath_GetDrawMode(handle, at, at + 4))[0]) return;
    const bounds = pdf.floats((at) => engine._FPDFPageObj_GetBounds(handle, at, at + 4, at + 8, at + 12));
    const { left, right, top, bottom } = place(bounds[0] ?? 0, bounds[1] ?? 0, bounds[2] ?? 0, bounds[3] ?? 0);
    const colour = readColour(pdf, handle);
    const isBox =
      type === OBJECT.path && colour[3] === 255 && engine._FPDFPath_CountSegments(handle) <= MOST_BOX_SEGMENTS;
    const kind = type === OBJECT.text ? 'text' : type === OBJECT.image ? 'picture' : isBox ? 'box' : 'artwork';
    painted.push({ kind, handle, order, colour, isInLayer, left, right, top, bottom });
  };
  const onPage: Place = (left, bottom, right, top) => ({ left, right, top: -top, bottom: -bottom });
  const count = engine._FPDFPage_CountObjects(page);
  for (let at = 0; at < count; at++) visit(engine._FPDFPage_GetObject(page, at), onPage, false);
  return order > MOST_OBJECTS ? [] : painted;
}

/** The objects of a form have their places within it. */
function placeWithin(pdf: Pdf, form: number, outer: Place): Place {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = pdf.floats((at) => pdf.engine._FPDFPageObj_GetMatrix(form, at));
  return (left, bottom, right, top) =>
    outer(
      Math.min(a * left, a * right) + Math.min(c * bottom, c * top) + e,
      Math.min(b * left, b * right) + Math.min(d * bottom, d * top) + f,
      Math.max(a * left, a * right) + Math.max(c * bottom, c * top) + e,
      Math.max(b * left, b * right) + Math.max(d * bottom, d * top) + f,
    );
}

function readColour(pdf: Pdf, handle: number): number[] {
  let isKnown = 0;
  const parts = pdf.integers((at) => {
    isKnown = pdf.engine._FPDFPageObj_GetFillColor(handle, at, at + 4, at + 8, at + 12);
  });
  return isKnown ? [parts[0] ?? 0, parts[1] ?? 0, parts[2] ?? 0, parts[3] ?? 255] : [0, 0, 0, 255];
}

function hasLayerMark(pdf: Pdf, handle: number): boolean {
  const { engine } = pdf;
  for (let index = engine._FPDFPageObj_CountMarks(handle) - 1; index >= 0; index--) {
    const mark = engine._FPDFPageObj_GetMark(handle, index);
    // The name's size in bytes comes first, and then the name if it has room.
    const [size, name] = pdf.integers((at) => engine._FPDFPageObjMark_GetName(mark, at + 4, 8, at));
    if (size === 6 && name === LAYER_MARK.charCodeAt(0) + (LAYER_MARK.charCodeAt(1) << 16)) return true;
  }
  return false;
}
