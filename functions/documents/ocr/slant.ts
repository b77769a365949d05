// Finds the direction of a page's lines. Seen along that direction, its ink falls into the sharpest stripes.
import { type GreyImage, INK, type Slant } from './grey-image.js';

const DEGREE = Math.PI / 180;
/** In degrees: the most that lines may be skewed, and the most that the first and the last may differ in a photo. */
const MOST = { skew: 30, fan: 26 };
const POINTS = { coarse: 4000, fine: 16_000 };
/** The longer side is divided into this many strips, for a coarse search. A fine one has twice as many. */
const STRIPS = 400;
/** Stripes are measured against the average of this many strips on each side, so that the page's outline does not count. */
const BLUR = 5;
/** A page is taken to lie flat, unless a fan makes its stripes this much sharper. */
const FAN_GAIN = 1.1;

/** Some points on the edges of the ink, as x and y from the image's middle, in units of its longer side. */
function sampleEdges({ pixels, width, height }: GreyImage, count: number): Float32Array {
  const side = Math.max(width, height);
  let points: number[] = [];
  let [seen, every] = [0, 1];
  for (let at = 2 * width + 2; at < pixels.length; at++) {
    if ((pixels[at] as number) >= INK || (pixels[at - 2 * width - 2] as number) < INK || seen++ % every > 0) continue;
    points.push(((at % width) - width / 2) / side, (Math.floor(at / width) - height / 2) / side);
    if (points.length < 4 * count) continue;
    points = thinOut(points, 2);
    every *= 2;
  }
  return Float32Array.from(points);
}

const thinOut = (points: ArrayLike<number>, factor: number): number[] =>
  Array.from(points).filter((_, at) => (at >> 1) % factor === 0);

function measureSharpness(points: Float32Array, { angle, fan }: Slant, strips: number): number {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const counts = new Int32Array(2 * strips);
  for (let at = 0; at < points.length; at += 2) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    (counts[((1 + (y * cos - x * sin) / (1 + fan * (x * cos + y * sin))) * strips) | 0] as number)++;
  }
  let [sharpness, around] = [0, 0];
  for (let at = 0; at < counts.length; at++) {
    around += (counts[at] as number) - (at > 2 * BLUR ? (counts[at - 2 * BLUR - 1] as number) : 0);
    if (at >= BLUR) sharpness += Math.abs((counts[at - BLUR] as number) - around / (2 * BLUR + 1));
  }
  return sharpness;
}

/** The best of a grid of slants around one. Reaches and steps are in degrees, and the fan's step is twice the angle's. */
function searchAround(points: Float32Array, from: Slant, reach: typeof MOST, step: number, strips: number) {
  let best = { ...from, sharpness: measureSharpness(points, from, strips) };
  for (let skew = -reach.skew; skew <= reach.skew; skew += step) {
    for (let fan = -reach.fan; fan <= reach.fan; fan += 2 * step) {
      const slant = { angle: from.angle + skew * DEGREE, fan: from.fan + fan * DEGREE };
      const sharpness = measureSharpness(points, slant, strips);
      if (sharpness > best.sharpness) best = { ...slant, sharpness };
    }
  }
  return best;
}

/** The slant that the lines have if they run across the image, and if they run down it. The likelier comes first. */
export function* findSlants(image: GreyImage): Generator<Slant> {
  const fine = sampleEdges(image, POINTS.fine);
  if (fine.length === 0) return;
  const coarse = Float32Array.from(thinOut(fine, Math.ceil(fine.length / 2 / POINTS.coarse)));
  const strips = Math.min(STRIPS, Math.ceil(Math.max(image.width, image.height) / 3));
  const flats = [0, 90 * DEGREE].map((angle) =>
    searchAround(coarse, { angle, fan: 0 }, { ...MOST, fan: 0 }, 0.5, strips),
  );
  for (const rough of flats.sort((a, b) => b.sharpness - a.sharpness)) {
    const flat = searchAround(fine, rough, { skew: 0.5, fan: 0 }, 1 / 32, 2 * strips);
    const roughFan = searchAround(coarse, rough, { ...MOST, skew: MOST.fan / 2 }, 0.5, strips);
    const fanned = searchAround(fine, roughFan, { skew: 0.75, fan: 1.5 }, 1 / 8, 2 * strips);
    yield fanned.sharpness > FAN_GAIN * flat.sharpness ? fanned : flat;
  }
}
