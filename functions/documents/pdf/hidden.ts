// Finds the texts that a page holds but does not show. Whatever is in doubt counts as shown.
import { type Box, height, intersect, meet, overlap, width } from './geometry.js';
import { findInk, findSeeThrough } from './ink.js';
import type { Painted } from './page-objects.js';
import type { Pdf } from './pdfium.js';

export interface Hidden {
  /** The handles of the texts of which nothing shows. */
  whole: Set<number>;
  /** The boxes that cover parts of other texts. */
  covers: Map<number, Box[]>;
}

const INVISIBLE_MODE = 3;
const PAPER = [255, 255, 255];
/** How many pairs of a text and a shape are compared on one page. */
const MOST_PAIRS = 5_000_000;
/** In points. A filled box that is no thicker than this is a rule. */
const THICKEST_RULE = 3;

/** The layers that have shown a text. Knowing them spares drawing each later page. */
const layersOnByPdf = new WeakMap<Pdf, Set<string>>();

const overlapDown = (a: Box, b: Box): number => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);

export function isInvisibleText(pdf: Pdf, { handle, colour }: Painted): boolean {
  const mode = pdf.engine._FPDFTextObj_GetTextRenderMode(handle);
  return mode === INVISIBLE_MODE || (mode === 0 && colour[3] === 0);
}

/** `overlays` are the boxes of the annotations that may cover text. */
export function findHidden(pdf: Pdf, page: number, painted: Painted[], overlays: Box[]): Hidden {
  // A text has no height if PDFium lacks the shapes of its glyphs. It then draws nothing where other readers do.
  const texts = painted.filter((it) => it.kind === 'text' && height(it) > 0.1 && width(it) > 0.1);
  const shapes = painted.filter(
    (it) => it.kind !== 'text' && (it.kind !== 'box' || Math.min(width(it), height(it)) > THICKEST_RULE),
  );
  const hidden: Hidden = { whole: new Set(), covers: new Map() };
  if (texts.length * (shapes.length + overlays.length) > MOST_PAIRS) return hidden;

  const isInvisible = (text: Painted) => isInvisibleText(pdf, text);
  const hasVisibleText = !texts.every(isInvisible);
  const layersOn = layersOnByPdf.get(pdf) ?? new Set();
  layersOnByPdf.set(pdf, layersOn);
  const suspects = new Map<Painted, Box[]>();
  /** These texts need leave no ink of their own, so only what lies over them can tell that they are hidden. */
  const inkless = new Map<Painted, Box[]>();
  for (const text of texts) {
    const near = shapes.filter((shape) => meet(shape, text));
    const findCovers = (after: number) =>
      [...near.filter(({ kind, order }) => kind === 'box' && order > after), ...overlays].filter((it) =>
        spans(it, text),
      );
    const artwork = near.findLast(({ kind }) => kind !== 'box');
    const leavesNoInk = isInvisible(text);
    // Invisible text lets a search find the words of a scan, or of letters that are drawn as shapes.
    if (!meet(text.frame, text) || (leavesNoInk && hasVisibleText && !artwork)) hidden.whole.add(text.handle);
    else if (leavesNoInk || dependsOnPicture(text, near)) {
      const covers = findCovers(Math.max(text.order, artwork?.order ?? 0));
      if (covers.length > 0) inkless.set(text, covers);
    } else {
      const covers = findCovers(text.order);
      const mayBeOff = text.layer !== undefined && !layersOn.has(text.layer);
      if (covers.length > 0 || mayBeOff || blendsIn(text, near)) suspects.set(text, covers);
    }
  }

  const scene = { page, painted, withAnnotations: overlays.length > 0 };
  const addCovers = (text: Painted, boxes: Box[], showsThrough: (box: Box) => boolean) => {
    const covers = boxes.filter((box) => !showsThrough(findInnerPart(box, text)));
    if (covers.length > 0) hidden.covers.set(text.handle, covers);
  };
  if (inkless.size > 0) {
    const isSeeThrough = findSeeThrough(pdf, scene, [...inkless.keys()], new Set([...inkless.values()].flat()));
    for (const [text, boxes] of inkless) addCovers(text, boxes, isSeeThrough);
  }
  if (suspects.size === 0) return hidden;

  const hasInk = findInk(pdf, scene, [...suspects.keys()]);
  for (const [text, boxes] of suspects) {
    if (!hasInk(text)) hidden.whole.add(text.handle);
    else {
      if (text.layer !== undefined) layersOn.add(text.layer);
      addCovers(text, boxes, hasInk);
    }
  }
  return hidden;
}

/** A scan may be painted over its recognised text, and light text may show only against a picture. */
const dependsOnPicture = (text: Painted, near: Painted[]): boolean =>
  near.some(({ kind, order }) => kind === 'picture' && (order > text.order || Math.min(...text.colour) > 200));

/** Whether a box reaches over most of a text's thickness, somewhere along it. */
const spans = (box: Box, text: Box): boolean =>
  (overlapDown(box, text) > 0.7 * height(text) && overlap(box, text) > THICKEST_RULE) ||
  (overlap(box, text) > 0.7 * width(text) && height(text) > 2 * width(text) && overlapDown(box, text) > THICKEST_RULE);

/** Whether a text has the colour of what lies under it. */
function blendsIn(text: Painted, near: Painted[]): boolean {
  const under = near.findLast((shape) => shape.order < text.order && (shape.kind !== 'box' || spans(shape, text)));
  if (under && under.kind !== 'box') return false;
  return PAPER.every((white, at) => Math.abs((under?.colour[at] ?? white) - (text.colour[at] ?? 0)) < 6);
}

/** What a box shares with a text, without the box's edge, where a pixel is only partly covered. */
const findInnerPart = ({ left, right, top, bottom }: Box, text: Box): Box =>
  intersect({ left: left + 1.5, right: right - 1.5, top: top + 1.5, bottom: bottom - 1.5 }, text);
