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
  /** The name of a text's layer, which may be switched off. */
  layer: string | undefined;
  /** The handle of the mark that gives a text's actual text, or 0. Texts that are replaced together share it. */
  actualText: number;
}

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
/** A rectangle has five, with the one that closes it. */
const MOST_BOX_SEGMENTS = 6;
/** A map or a plot may have millions. */
const MOST_OBJECTS = 50_000;
/** The name `OC`, read as one number. */
const LAYER_MARK = Buffer.from('OC', 'utf16le').readInt32LE();
const NO_MARKS: Pick<Painted, 'layer' | 'actualText'> = { layer: undefined, actualText: 0 };

type Place = (left: number, bottom: number, right: number, top: number) => Box;

/** It is empty for a page that paints too much to go through. */
export function listPainted(pdf: Pdf, page: number): Painted[] {
  const { engine } = pdf;
  const painted: Painted[] = [];
  let order = 0;
  const visit = (handle: number, place: Place, outerLayer: string | undefined) => {
    if (order++ > MOST_OBJECTS) return;
    const type = engine._FPDFPageObj_GetType(handle);
    const marks = type === OBJECT.text || type === OBJECT.form ? readMarks(pdf, handle) : NO_MARKS;
    const layer = marks.layer ?? outerLayer;
    if (type === OBJECT.form) {
      const inner = placeWithin(pdf, handle, place);
      const count = engine._FPDFFormObj_CountObjects(handle);
      for (let at = 0; at < count; at++) visit(engine._FPDFFormObj_GetObject(handle, at), inner, layer);
      return;
    }
    if (type === OBJECT.path && !pdf.integers((at) => engine._FPDFPath_GetDrawMode(handle, at, at + 4))[0]) return;
    const bounds = pdf.floats((at) => engine._FPDFPageObj_GetBounds(handle, at, at + 4, at + 8, at + 12));
    const { left, right, top, bottom } = place(bounds[0] ?? 0, bounds[1] ?? 0, bounds[2] ?? 0, bounds[3] ?? 0);
    const colour = readColour(pdf, handle);
    const isBox =
      type === OBJECT.path && colour[3] === 255 && engine._FPDFPath_CountSegments(handle) <= MOST_BOX_SEGMENTS;
    const kind = type === OBJECT.text ? 'text' : type === OBJECT.image ? 'picture' : isBox ? 'box' : 'artwork';
    painted.push({ kind, handle, order, colour, layer, actualText: marks.actualText, left, right, top, bottom });
  };
  const onPage: Place = (left, bottom, right, top) => ({ left, right, top: -top, bottom: -bottom });
  const count = engine._FPDFPage_CountObjects(page);
  for (let at = 0; at < count; at++) visit(engine._FPDFPage_GetObject(page, at), onPage, undefined);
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

function readMarks(pdf: Pdf, handle: number): typeof NO_MARKS {
  const { engine } = pdf;
  let marks = NO_MARKS;
  const count = engine._FPDFPageObj_CountMarks(handle);
  for (let index = 0; index < count; index++) {
    const mark = engine._FPDFPageObj_GetMark(handle, index);
    if (engine._FPDFPageObjMark_GetParamValueType(mark, pdf.key('ActualText'))) marks = { ...marks, actualText: mark };
    // The name's size in bytes comes first, and then the name if it has room.
    const name = pdf.integers((at) => engine._FPDFPageObjMark_GetName(mark, at + 4, 8, at));
    if (name[0] !== 6 || name[1] !== LAYER_MARK) continue;
    const fillName =
      (...buffer: number[]) =>
      (at: number) =>
        engine._FPDFPageObjMark_GetParamStringValue(mark, pdf.key('Name'), ...buffer, at);
    const hasName = engine._FPDFPageObjMark_GetParamValueType(mark, pdf.key('Name'));
    const layer = hasName ? pdf.string((...buffer) => pdf.integers(fillName(...buffer))[0] ?? 0) : '';
    marks = { ...marks, layer: `${marks.layer ?? ''}/${layer}` };
  }
  return marks;
}
