// Makes an image fit for a model.
import {
  AlphaAction,
  type IMagickImage,
  ImageMagick,
  MagickColors,
  MagickFormat,
  MagickReadSettings,
  Orientation,
} from '@imagemagick/magick-wasm';
import { type ImageKind, isWebImageKind, type WebImageKind } from '../../common/file-kinds.js';
import { decodeImage, FORMATS } from './image-decoder.js';
import { DOCUMENT_LIMITS } from './limits.js';
import { tooLarge } from './refusals.js';

export interface ShownImage {
  mediaType: `image/${WebImageKind}`;
  bytes: Uint8Array;
  width: number;
  height: number;
}

export interface Pixels {
  rgba: Uint8Array;
  width: number;
  height: number;
}

const { imageSide, imageBytes } = DOCUMENT_LIMITS;
/** Tried in turn until the result fits. Even pure noise fits at the last. */
const JPEG_QUALITIES = [85, 60, 35, 15];

function fitSides(width: number, height: number) {
  const scale = Math.min(1, imageSide / Math.max(width, height));
  return { width: Math.round(width * scale) || 1, height: Math.round(height * scale) || 1 };
}

/** A small, still, upright image comes back as it is. It is decoded all the same, so no model is sent a broken one. */
export const fitImage = (bytes: Uint8Array, kind: ImageKind, page = 1, mustConvert = false): ShownImage =>
  decodeImage(bytes, kind, { page, fit: fitSides }, (image, isResized) => {
    const fits = !isResized && bytes.length <= imageBytes && image.orientation <= Orientation.TopLeft;
    if (fits && !mustConvert && isWebImageKind(kind) && !isAnimated(bytes, kind))
      return { mediaType: `image/${kind}`, bytes, width: image.width, height: image.height };
    image.autoOrient();
    return encode(image, kind !== 'jpeg' && kind !== 'heic');
  });

/** Some models refuse an animation, so only its first frame is shown. */
function isAnimated(bytes: Uint8Array, kind: ImageKind): boolean {
  if (kind !== 'gif' && kind !== 'webp') return false;
  const settings = new MagickReadSettings({ format: FORMATS[kind], frameIndex: 0, frameCount: 2 });
  return ImageMagick.readCollection(bytes, settings, (frames) => frames.length > 1);
}

export function encodePixels({ rgba, width, height }: Pixels): ShownImage {
  const settings = new MagickReadSettings({ format: MagickFormat.Rgba, width, height, depth: 8 });
  return ImageMagick.read(rgba, settings, (image) => encode(image, true));
}

/** PNG keeps small print sharp, so it is the first choice for all but photos. */
function encode(image: IMagickImage, preferPng: boolean): ShownImage {
  image.strip();
  const written = (kind: 'png' | 'jpeg', quality: number): ShownImage => {
    image.quality = quality;
    const bytes = image.write(FORMATS[kind], (data) => data.slice());
    return { mediaType: `image/${kind}`, bytes, width: image.width, height: image.height };
  };
  // For PNG, the tens are zlib's level and the units are the filter.
  let result = preferPng ? written('png', 31) : undefined;
  image.backgroundColor = MagickColors.White;
  for (const quality of JPEG_QUALITIES) {
    if (result && result.bytes.length <= imageBytes) break;
    image.alpha(AlphaAction.Remove);
    result = written('jpeg', quality);
  }
  if (result && result.bytes.length <= imageBytes) return result;
  throw tooLarge('is an image that cannot be made small enough for a model. Scale it down');
}
