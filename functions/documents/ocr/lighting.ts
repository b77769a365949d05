// Turns a photo's or a scan's page into dark writing on white. Under a shadow, paper may be darker than ink elsewhere.
import { type GreyImage, measureLightness, pickQuantile, repaint, sampleBox, WHITE } from './grey-image.js';

/** The longer side is divided into this many tiles, in each of which the paper's brightness is measured. */
const TILES = 40;
/** A tile darker than this share of the brightest is a picture or a table top, and is not brightened any further. */
const DARKEST_PAPER = 0.3;
/** A tile has writing if its ink differs this much from its ground. */
const LEAST_CONTRAST = 50;
/** No writing is lighter than a ground of this brightness. */
const LIGHT_GROUND = WHITE - LEAST_CONTRAST;
/** In a tile of paper, this share of the pixels lies within this part of its brightness. */
const GROUND = { share: 0.4, range: 0.11, leastRange: 12 };

/** Each tile's value becomes what `pick` makes of its own and its neighbours'. */
const spread = (values: number[], columns: number, pick: (...values: number[]) => number): number[] =>
  values.map((own, at) => {
    const sideways = [-1, 0, 1].filter((step) => (at % columns) + step >= 0 && (at % columns) + step < columns);
    return pick(...sideways.flatMap((step) => [-columns, 0, columns].map((down) => values[at + step + down] ?? own)));
  });

/** Of the tiles that are marked with 1, those stay that lie in an area of at least three by three. */
const dropSpots = (marks: number[], columns: number): number[] =>
  spread(spread(marks, columns, Math.min), columns, Math.max);

/** Changes the image in place. */
export function evenOutLighting(image: GreyImage): void {
  const side = Math.max(48, Math.ceil(Math.max(image.width, image.height) / TILES));
  const columns = Math.ceil(image.width / side);
  const locateTile = (at: number) => {
    const [left, top] = [(at % columns) * side, Math.floor(at / columns) * side];
    return { left, top, right: left + side, bottom: top + side };
  };
  const sampleTiles = () =>
    Array.from({ length: columns * Math.ceil(image.height / side) }, (_, at) =>
      sampleBox(image, locateTile(at), Math.ceil(side / 16)),
    );
  let tiles = sampleTiles();
  const lightness = tiles.map(measureLightness).filter((it) => Math.abs(it) > LEAST_CONTRAST);
  if (lightness.filter((it) => it > 0).length > 0.6 * lightness.length) {
    // A wide light area, such as the pane beside a screenshot's dark menu, has dark writing already.
    const light = tiles.map((samples) => Number(pickQuantile(samples, 0.5) > LIGHT_GROUND));
    for (const [at, isLight] of dropSpots(light, columns).entries())
      if (!isLight) repaint(image, locateTile(at), (brightness) => WHITE - brightness);
    tiles = sampleTiles();
  }
  const measured = tiles.map((samples) => pickQuantile(samples, 0.75));
  // This closes a table's dark heading and other narrow bands, and leaves a shadow's edge where it is.
  const papers = spread(spread(measured, columns, Math.max), columns, Math.min);
  const darkest = Math.max(1, DARKEST_PAPER * Math.max(...papers));
  brighten(
    image,
    papers.map((paper) => WHITE / Math.max(paper, darkest)),
    side,
  );
  // Tesseract would take a minute over a lawn or a carpet. A tile by itself may be a large letter's, and is left alone.
  const textured = tiles.map((samples) => Number(!hasPlainGround(samples)));
  for (const [at, isTextured] of dropSpots(textured, columns).entries())
    if (isTextured) repaint(image, locateTile(at), () => WHITE);
}

/** Whether many of a tile's pixels have one shade, as those of the paper between its letters have. */
function hasPlainGround(samples: Uint8Array): boolean {
  const count = Math.floor(GROUND.share * samples.length);
  const range = Math.max(GROUND.leastRange, GROUND.range * pickQuantile(samples, 0.9));
  return samples.some((brightness, at) => (samples[at + count] ?? Number.POSITIVE_INFINITY) - brightness <= range);
}

/** Multiplies each tile by its gain. */
function brighten({ pixels, width, height }: GreyImage, gains: number[], side: number): void {
  const [columns, rows] = [Math.ceil(width / side), Math.ceil(height / side)];
  /** Between the middles of two tiles, the gain goes evenly from one's to the other's. */
  const blend = (place: number, count: number, read: (tile: number) => number) => {
    const at = Math.min(count - 1, Math.max(0, place / side - 0.5));
    return read(Math.floor(at)) * (1 - (at % 1)) + read(Math.ceil(at)) * (at % 1);
  };
  const acrossRows = Array.from({ length: rows }, (_, row) =>
    Float32Array.from({ length: width }, (_, x) => blend(x, columns, (it) => gains[row * columns + it] as number)),
  );
  const clamped = new Uint8ClampedArray(pixels.buffer, pixels.byteOffset, pixels.length);
  for (let y = 0; y < height; y++) {
    const at = Math.min(rows - 1, Math.max(0, y / side - 0.5));
    const [above, below] = [acrossRows[Math.floor(at)], acrossRows[Math.ceil(at)]] as [Float32Array, Float32Array];
    const share = at % 1;
    for (let x = 0, index = y * width; x < width; x++, index++)
      clamped[index] = (pixels[index] as number) * ((above[x] as number) * (1 - share) + (below[x] as number) * share);
  }
}
