// The pixels that OCR works on, and how to turn and cut them.
import { DOCUMENT_LIMITS } from '../limits.js';
import type { Box } from '../pdf/geometry.js';

/** One byte for each pixel, row by row. 0 is black. */
export interface GreyImage {
  pixels: Uint8Array;
  width: number;
  height: number;
}

export const WHITE = 255;
/** Under even lighting, anything darker is ink. A thin line that was scanned is far from black. */
export const INK = 190;
/** The blur between two letters is lighter than this. */
export const DARK_INK = 150;

/** Tesseract holds places in 16 bits. */
const LONGEST_SIDE = 32_000;

/** A size in pixels, multiplied by `wantedScale` as far as the limits of OCR allow. */
export function fitForOcr(
  width: number,
  height: number,
  wantedScale = 1,
  mostPixels: number = DOCUMENT_LIMITS.scanPixels,
) {
  const scale = Math.min(wantedScale, Math.sqrt(mostPixels / (width * height)), LONGEST_SIDE / Math.max(width, height));
  return { width: Math.round(width * scale) || 1, height: Math.round(height * scale) || 1, scale };
}

export const measureMedian = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

/** The brightness of some pixels that are spread evenly over a box, in order from dark to light. */
export function sampleBox({ pixels, width, height }: GreyImage, box: Box, step: number): Uint8Array {
  const samples: number[] = [];
  for (let y = box.top; y < Math.min(height, box.bottom); y += step)
    for (let x = box.left; x < Math.min(width, box.right); x += step) samples.push(pixels[y * width + x] as number);
  return Uint8Array.from(samples).sort();
}

export const pickQuantile = (sorted: Uint8Array, share: number): number =>
  sorted[Math.floor(sorted.length * share)] ?? 0;

/** Positive if the writing among these samples is lighter than its ground, and negative if it is darker. */
export const measureLightness = (sorted: Uint8Array): number =>
  pickQuantile(sorted, 0.99) + pickQuantile(sorted, 0.01) - 2 * pickQuantile(sorted, 0.5);

/** Gives each pixel of a box another brightness, in place. */
export function repaint({ pixels, width, height }: GreyImage, box: Box, change: (brightness: number) => number): void {
  const table = Uint8ClampedArray.from({ length: WHITE + 1 }, (_, brightness) => change(brightness));
  const [left, right] = [Math.max(0, box.left), Math.min(width, box.right)];
  for (let y = Math.max(0, box.top); y < Math.min(height, box.bottom); y++)
    for (let at = y * width + left; at < y * width + right; at++) pixels[at] = table[pixels[at] as number] as number;
}

export const getWholeBox = ({ width, height }: GreyImage): Box => ({ left: 0, top: 0, right: width, bottom: height });

/** The boxes around the dark ink within a box, from left to right. Ink that is closer than `gap` has one box. */
export function findInkGroups({ pixels, width }: GreyImage, { left, right, top, bottom }: Box, gap: number): Box[] {
  const groups: Box[] = [];
  for (let x = Math.max(0, left); x < Math.min(width, right); x++) {
    for (let y = top; y < bottom; y++) {
      if ((pixels[y * width + x] ?? WHITE) >= DARK_INK) continue;
      const last = groups.at(-1);
      if (!last || x - last.right >= gap) groups.push({ left: x, right: x + 1, top: y, bottom: y + 1 });
      else [last.right, last.top, last.bottom] = [x + 1, Math.min(last.top, y), Math.max(last.bottom, y + 1)];
    }
  }
  return groups;
}

/** A box of the image with a white margin around it. */
export function cutOut(image: GreyImage, { left, right, top, bottom }: Box, margin: number): GreyImage {
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  const pixels = new Uint8Array(width * height).fill(WHITE);
  for (let y = top; y < bottom; y++)
    pixels.set(
      image.pixels.subarray(y * image.width + left, y * image.width + right),
      (y - top + margin) * width + margin,
    );
  return { pixels, width, height };
}

/** How the lines of a page run in an image. Both are in radians. */
export interface Slant {
  /** The direction, clockwise, of a line through the middle. */
  angle: number;
  /** How much that changes over the length of the longer side. Lines fan out in a photo that is taken from one side. */
  fan: number;
}

/** The whole image with its lines made level. It is enlarged by `wantedScale`, as far as `mostPixels` allows. */
export function levelImage(image: GreyImage, { angle, fan }: Slant, wantedScale: number, mostPixels?: number) {
  const { pixels: source, width: stride, height: rows } = image;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const across = stride * Math.abs(cos) + rows * Math.abs(sin);
  const down = stride * Math.abs(sin) + rows * Math.abs(cos);
  const { width, height, scale } = fitForOcr(across, down, wantedScale, mostPixels);
  const pixels = new Uint8Array(width * height).fill(WHITE);
  for (let row = 0; row < height; row++) {
    const [u, v] = [(1 - width) / 2 / scale, (row + (1 - height) / 2) / scale];
    const slope = (v * fan) / Math.max(stride, rows);
    const [stepX, stepY] = [(cos - slope * sin) / scale, (sin + slope * cos) / scale];
    let x = (stride - 1) / 2 + u * cos - (v + slope * u) * sin;
    let y = (rows - 1) / 2 + u * sin + (v + slope * u) * cos;
    for (let index = row * width; index < (row + 1) * width; index++, x += stepX, y += stepY) {
      if (x < 0 || y < 0 || x >= stride - 1 || y >= rows - 1) continue;
      const at = (y | 0) * stride + (x | 0);
      const share = x - (x | 0);
      const upper = (source[at] as number) * (1 - share) + (source[at + 1] as number) * share;
      const lower = (source[at + stride] as number) * (1 - share) + (source[at + stride + 1] as number) * share;
      pixels[index] = upper + (lower - upper) * (y - (y | 0)) + 0.5;
    }
  }
  return { pixels, width, height, scale };
}
