// Asks PDFium what shows on a page, by drawing a part of it in two ways and comparing the pixels.
import { drawOnBitmap, RENDER, WHITE } from './bitmap.js';
import { type Box, meet } from './geometry.js';
import type { Painted } from './page-objects.js';
import type { Pdf } from './pdfium.js';

const BLACK = 0xff000000;
/** In pixels. It gives a page of ordinary paper about one for each point. */
const LONGER_SIDE = 1000;
/** Of 255. No reader makes out a smaller difference. */
const FAINTEST = 6;
const FEW_TEXTS = 200;

export interface Scene {
  page: number;
  painted: Painted[];
  withAnnotations: boolean;
}

/** One way to draw a page: the paper's colour, and the objects to leave out. */
interface Version {
  colour: number;
  leftOut: Painted[];
}

/** Gives a test of whether any of the texts shows within a part of its own box. Pictures are left out of the drawing. */
export function findInk(pdf: Pdf, scene: Scene, texts: Painted[]): (box: Box) => boolean {
  // A picture may need more time and memory than all the rest, and what is far from the texts makes no difference.
  const isFar = (other: Painted) => texts.length < FEW_TEXTS && !texts.some((text) => meet(text, other));
  const leftOut = scene.painted.filter((other) => other.kind === 'picture' || isFar(other));
  return findDifferences(pdf, scene, texts, [
    { colour: WHITE, leftOut: [...leftOut, ...texts] },
    { colour: WHITE, leftOut },
  ]);
}

/** Gives a test of whether anything under the covers would show within a part of a text's box. */
export function findSeeThrough(pdf: Pdf, scene: Scene, texts: Painted[], covers: Set<Box>): (box: Box) => boolean {
  const leftOut = scene.painted.filter((other) => !covers.has(other));
  return findDifferences(pdf, scene, texts, [
    { colour: WHITE, leftOut },
    { colour: BLACK, leftOut },
  ]);
}

function findDifferences(
  pdf: Pdf,
  { page, withAnnotations }: Scene,
  boxes: Box[],
  versions: [Version, Version],
): (box: Box) => boolean {
  const { engine, results } = pdf;
  const sides = [engine._FPDF_GetPageWidth(page), engine._FPDF_GetPageHeight(page)];
  const [across = 1, down = 1] = sides.map((side) => Math.ceil((side * LONGER_SIDE) / Math.max(...sides)) || 1);
  const toPixel = (x: number, y: number) => {
    engine._FPDF_PageToDevice(page, 0, 0, across, down, 0, x, -y, results, results + 4);
    const [column = 0, row = 0] = pdf.integers;
    return { x: Math.max(0, Math.min(column, across - 1)), y: Math.max(0, Math.min(row, down - 1)) };
  };
  const toPixels = ({ left, right, top, bottom }: Box): Box => {
    const [a, b] = [toPixel(left, top), toPixel(right, bottom)];
    return { left: Math.min(a.x, b.x), right: Math.max(a.x, b.x), top: Math.min(a.y, b.y), bottom: Math.max(a.y, b.y) };
  };
  // PDFium skips whatever is outside the part that it draws.
  const part = toPixels(
    boxes.reduce((a, b) => ({
      left: Math.min(a.left, b.left),
      right: Math.max(a.right, b.right),
      top: Math.min(a.top, b.top),
      bottom: Math.max(a.bottom, b.bottom),
    })),
  );
  const [width, height] = [part.right - part.left + 1, part.bottom - part.top + 1];
  const flags = withAnnotations ? RENDER.annotations : 0;
  const draw = ({ colour, leftOut }: Version) => {
    for (const { handle } of leftOut) engine._FPDFPageObj_SetIsActive(handle, 0);
    const pixels = drawOnBitmap(pdf, { width, height, colour }, (bitmap) =>
      engine._FPDF_RenderPageBitmap(bitmap, page, -part.left, -part.top, across, down, 0, flags),
    );
    for (const { handle } of leftOut) engine._FPDFPageObj_SetIsActive(handle, 1);
    return pixels;
  };
  const [first, second] = [draw(versions[0]), draw(versions[1])];
  /** It bounds the work for texts whose boxes lie over each other. */
  let bytesLeft = 8 * first.length;
  return (box) => {
    const { left, right, top, bottom } = toPixels(box);
    for (let row = top; row <= bottom; row++) {
      const start = ((row - part.top) * width + left - part.left) * 4;
      for (let at = start; at < start + (right - left + 1) * 4; at++) {
        if (bytesLeft-- < 0 || Math.abs((first[at] ?? 0) - (second[at] ?? 0)) > FAINTEST) return true;
      }
    }
    return false;
  };
}
