// A table's heading is often white on a dark band, and its rows may be shaded. Tesseract misses much of such text.
import { type Box, meet } from '../pdf/geometry.js';
import { type GreyImage, measureLightness, pickQuantile, repaint, sampleBox, WHITE } from './grey-image.js';

/** A lighter shade does no harm. */
const LIGHTEST = 215;
/** How far the pixels of one shade may differ. */
const TOLERANCE = 24;
/** In multiples of a line's height. */
const LEAST = { width: 3.5, height: 0.9 };
/** A row of pixels through a panel's writing still has this share of its shade. */
const LEAST_SHARE = 0.4;
/** The rows at a panel's edge are blurred. */
const EDGE = 3;
const MOST_PANELS = 500;

const isOfShade = (shade: number, brightness = WHITE): boolean => Math.abs(brightness - shade) <= TOLERANCE;

/** How far a shade goes on from a point, in steps to the left or to the right. */
function findEnd({ pixels, width }: GreyImage, shade: number, x: number, y: number, step: number): number {
  let end = x;
  for (let at = x; at >= 0 && at < width && Math.abs(at - end) <= EDGE; at += step)
    if (isOfShade(shade, pixels[y * width + at])) end = at;
  return end;
}

/** The rectangle of one shade that has a point just inside its top edge, if it is large enough for writing. */
function growPanel(image: GreyImage, shade: number, x: number, y: number, lineHeight: number): Box | undefined {
  const [left, right] = [findEnd(image, shade, x, y, -1), findEnd(image, shade, x, y, 1) + 1];
  if (right - left < LEAST.width * lineHeight) return undefined;
  for (let bottom = y; ; bottom++) {
    const samples = sampleBox(image, { left, right, top: bottom, bottom: bottom + 1 }, 4);
    if (samples.filter((it) => isOfShade(shade, it)).length > LEAST_SHARE * samples.length) continue;
    return bottom - y + EDGE >= LEAST.height * lineHeight ? { left, right, top: y - EDGE, bottom } : undefined;
  }
}

/** Whether a rectangle is a mere piece of a wider area, as one is that begins under a word in a dark window. */
function isPiece(image: GreyImage, shade: number, { left, right, top, bottom }: Box, lineHeight: number): boolean {
  const y = (top + bottom) >> 1;
  const beyond = Math.max(left - findEnd(image, shade, left, y, -1), findEnd(image, shade, right - 1, y, 1) - right);
  return beyond > lineHeight && bottom - top > LEAST.width * lineHeight;
}

function findPanels(image: GreyImage, lineHeight: number): Box[] {
  const { pixels, width, height } = image;
  const panels: Box[] = [];
  // No second panel begins within one that was turned down, or each word on a dark ground would be tried.
  const tried: Box[] = [];
  for (let y = 2 * EDGE; y < height && tried.length < MOST_PANELS; y++) {
    for (let x = 0; x < width; x += Math.ceil(lineHeight)) {
      const shade = pixels[y * width + x] as number;
      const isAlike = (up: number) => isOfShade(shade, pixels[(y - up) * width + x]);
      if (shade >= LIGHTEST || !isAlike(EDGE) || isAlike(2 * EDGE)) continue;
      if (tried.some((it) => meet(it, { left: x, right: x + 1, top: y, bottom: y + 1 }))) continue;
      const panel = growPanel(image, shade, x, y, lineHeight);
      if (!panel) continue;
      tried.push(panel);
      const overlaps = panels.some((it) => meet(it, shrink(panel, 2 * EDGE)));
      if (!overlaps && !isPiece(image, shade, panel, lineHeight)) panels.push(panel);
    }
  }
  return panels;
}

const shrink = ({ left, right, top, bottom }: Box, by: number): Box => ({
  left: left + by,
  right: right - by,
  top: top + by,
  bottom: bottom - by,
});

/** Makes each shaded rectangle of a level page white, with dark writing, and gives their places. */
export function whitenPanels(image: GreyImage, lineHeight: number): Box[] {
  const panels = findPanels(image, lineHeight);
  for (const panel of panels) {
    const inner = shrink(panel, EDGE);
    const samples = sampleBox(image, inner, 2);
    const shade = pickQuantile(samples, 0.5);
    const ink = measureLightness(samples) > 0 ? WHITE : 0;
    const contrast = Math.max(Math.abs(ink - shade), 3 * TOLERANCE) * (ink ? 1 : -1);
    repaint(image, inner, (brightness) => WHITE * (1 - (brightness - shade) / contrast));
    const outer = shrink(panel, -EDGE);
    const edges = [{ bottom: inner.top }, { top: inner.bottom }, { right: inner.left }, { left: inner.right }];
    for (const edge of edges) repaint(image, { ...outer, ...edge }, () => WHITE);
  }
  return panels;
}
