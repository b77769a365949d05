import { ImageMagick, MagickFormat, MagickReadSettings } from '@imagemagick/magick-wasm';
// Starts ImageMagick.
import '../../functions/documents/image.js';
import type { ImageKind } from '../../common/file-kinds.js';

type Rgba = [red: number, green: number, blue: number, alpha: number];

export const RED: Rgba = [255, 0, 0, 255];
export const BLUE: Rgba = [0, 0, 255, 255];

/** By default its left half is red and its right half is blue. */
export function makeImage(
  kind: ImageKind,
  width: number,
  height: number,
  colourAt = (x: number, _y: number): Rgba => (x < width / 2 ? RED : BLUE),
): Buffer {
  const pixels = new Uint8Array(width * height * 4);
  for (let at = 0; at < width * height; at++) pixels.set(colourAt(at % width, Math.floor(at / width)), at * 4);
  const settings = new MagickReadSettings({ format: MagickFormat.Rgba, width, height, depth: 8 });
  return ImageMagick.read(pixels, settings, (image) =>
    image.write(kind.toUpperCase() as MagickFormat, (data) => Buffer.from(data)),
  );
}

/** Adds the EXIF tag with which a phone says how it was held. 6 means "turn a quarter clockwise". */
export function withOrientation(jpeg: Buffer, orientation: number): Buffer {
  const exif = `ffe1 0022 457869660000 4d4d002a 00000008 0001 0112 0003 00000001 000${orientation}0000 00000000`;
  return Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif.replaceAll(' ', ''), 'hex'), jpeg.subarray(2)]);
}

/** An image's real format and size, and the colour at a point given in fractions of its sides, rounded to 0 or 255. */
export function inspectImage(bytes: Uint8Array, x = 0, y = 0) {
  return ImageMagick.read(bytes, (image) => {
    const { width, height, format } = image;
    const rgba = image.getPixels((pixels) =>
      pixels.toByteArray(Math.floor(x * width), Math.floor(y * height), 1, 1, 'RGBA'),
    );
    const colour = [...(rgba ?? [])].map((value) => (value < 128 ? 0 : 255));
    return { mediaType: `image/${format.toLowerCase()}`, width, height, colour };
  });
}
