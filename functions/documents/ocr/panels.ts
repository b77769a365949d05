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

/** The rectangle of one shade that has a point just inside its top edge. */
function growPanel(image: GreyImage, x: number, y: number): Box {
  const { pixels, width } = image;
  const shade = pixels[y * width + x] as number;
  const isOfShade = (brightness = WHITE) => Math.abs(brightness - shade) <= TOLERANCE;
  const findEnd = (step: number) => {
    let end = x;
    for (let at = x; at >= 0 && at < width && Math.abs(at - end) <= EDGE; at += step)
      if (isOfShade(pixels[y * width + at])) end = at;
    return end;
  };
  const panel = { left: findEnd(-1), right: findEnd(1) + 1, top: y - EDGE, bottom: y };
  for (; ; panel.bottom++) {
    const samples = sampleBox(image, { ...panel, top: panel.bottom, bottom: panel.bottom + 1 }, 4);
    if (samples.filter(isOfShade).length <= LEAST_SHARE * samples.length) return panel;
  }
}

function findPanels(image: GreyImage, lineHeight: number): Box[] {
  const { pixels, width, height } = image;
  const panels: Box[] = [];
  for (let y = 2 * EDGE; y < height && panels.length < MOST_PANELS; y++) {
    for (let x = 0; x < width; x += Math.ceil(lineHeight)) {
      const [shade, edge, above] = [0, EDGE, 2 * EDGE].map((up) => pixels[(y - up) * width + x]) as [
        number,
        number,
        number,
      ];
      const isUnderEdge = Math.abs(edge - shade) <= TOLERANCE && Math.abs(above - shade) > TOLERANCE;
      if (shade >= LIGHTEST || !isUnderEdge) continue;
      if (panels.some((it) => meet(it, { left: x, right: x + 1, top: y, bottom: y + 1 }))) continue;
      const panel = growPanel(image, x, y);
      const isLarge =
        panel.right - panel.left >= LEAST.width * lineHeight && panel.bottom - panel.top >= LEAST.height * lineHeight;
      if (isLarge && !panels.some((it) => meet(it, shrink(panel, 2 * EDGE)))) panels.push(panel);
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
