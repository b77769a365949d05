import {
  AlphaAction,
  FilterType,
  type IMagickImage,
  ImageMagick,
  initializeImageMagick,
  MagickColors,
  MagickError,
  MagickFormat,
  MagickGeometry,
  MagickImage,
  MagickImageInfo,
  MagickReadSettings,
  Orientation,
  ResourceLimits,
} from '@imagemagick/magick-wasm';
import type { ImageKind, WebImageKind } from '../../common/file-kinds.js';
import { formatBytes } from '../../common/limits.js';
import { DOCUMENT_LIMITS } from './limits.js';
import { damaged, tooLarge } from './refusals.js';
import { compileWasm, withinEngineMemory } from './wasm.js';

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

const { imageSide, imageBytes, imageFileBytes, imagePixels, jpegPixels } = DOCUMENT_LIMITS;
const FORMATS = { png: MagickFormat.Png, jpeg: MagickFormat.Jpeg, gif: MagickFormat.Gif, webp: MagickFormat.WebP };
/** Tried in turn until the result fits. Even pure noise fits at the last. */
const JPEG_QUALITIES = [85, 60, 35, 15];

await initializeImageMagick(await compileWasm('image'));
// Pixels that do not fit in the engine would go to its "disk", which is more memory.
ResourceLimits.disk = 0n;

/** A small, still, upright image comes back as it is. It is decoded all the same, so no model is sent a broken one. */
export function fitImage(bytes: Uint8Array, kind: ImageKind): ShownImage {
  if (bytes.length > imageFileBytes) {
    throw tooLarge(`is larger than ${formatBytes(imageFileBytes)}, the limit for an image. Scale it down`);
  }
  return withinEngineMemory('image', bytes, () => decodeAndFit(bytes, kind));
}

function decodeAndFit(bytes: Uint8Array, kind: ImageKind): ShownImage {
  const format = `a ${kind.toUpperCase()} image`;
  const image = MagickImage.create();
  const warnings: string[] = [];
  try {
    // With the format named, none of ImageMagick's other decoders ever sees the bytes.
    const settings = new MagickReadSettings({ format: FORMATS[kind], frameIndex: 0, frameCount: 1 });
    const { width, height } = MagickImageInfo.create(bytes, settings);
    const mostPixels = kind === 'jpeg' ? jpegPixels : imagePixels;
    if (width * height > mostPixels) {
      throw tooLarge(
        `has ${width} by ${height} pixels, more than the limit of ${mostPixels / 1e6} million. Scale it down`,
      );
    }
    const scale = Math.min(1, imageSide / Math.max(width, height));
    const scaled = (side: number) => Math.max(1, Math.round(side * scale));
    if (scale < 1) settings.setDefine(MagickFormat.Jpeg, 'size', `${scaled(width)}x${scaled(height)}`);
    // A JPEG that was cut short only gives a warning.
    image.onWarning = ({ error }) => warnings.push(error.message);
    image.read(bytes, settings);
    if (warnings.some((it) => /premature end/i.test(it))) throw damaged(format);
    const fits = scale === 1 && bytes.length <= imageBytes && image.orientation <= Orientation.TopLeft;
    if (fits && !isAnimated(bytes, kind)) return { mediaType: `image/${kind}`, bytes, width, height };
    if (scale < 1) image.resize(new MagickGeometry(`${scaled(width)}x${scaled(height)}!`), FilterType.Triangle);
    image.autoOrient();
    return encode(image, kind !== 'jpeg');
  } catch (error) {
    throw error instanceof MagickError ? damaged(format, error) : error;
  } finally {
    image.dispose();
  }
}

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
