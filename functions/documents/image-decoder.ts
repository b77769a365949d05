// Opens images with ImageMagick, within the limits.
import {
  FilterType,
  type IMagickImage,
  initializeImageMagick,
  MagickError,
  MagickFormat,
  MagickGeometry,
  MagickImage,
  MagickImageCollection,
  MagickReadSettings,
  ResourceLimits,
} from '@imagemagick/magick-wasm';
import type { ImageKind } from '../../common/file-kinds.js';
import { formatBytes } from '../../common/limits.js';
import { DOCUMENT_LIMITS } from './limits.js';
import { damaged, tooLarge } from './refusals.js';
import { compileWasm, withinEngineMemory } from './wasm.js';

export interface Size {
  width: number;
  height: number;
}

/** With the format named, none of ImageMagick's other decoders ever sees the bytes. */
export const FORMATS = {
  png: MagickFormat.Png,
  jpeg: MagickFormat.Jpeg,
  gif: MagickFormat.Gif,
  webp: MagickFormat.WebP,
  tiff: MagickFormat.Tiff,
  heic: MagickFormat.Heic,
  bmp: MagickFormat.Bmp,
};

const { imageFileBytes, imagePixels, jpegPixels, imagePages } = DOCUMENT_LIMITS;

await initializeImageMagick(await compileWasm('image'));
// Pixels that do not fit in the engine would go to its "disk", which is more memory.
ResourceLimits.disk = 0n;

const damagedImage = (kind: ImageKind, cause?: unknown) => damaged(`a ${kind.toUpperCase()} image`, cause);

function withinLimits<T>(bytes: Uint8Array, kind: ImageKind, work: () => T): T {
  // A TIFF is large because of its many pages, and only one is decoded at a time.
  if (kind !== 'tiff' && bytes.length > imageFileBytes) {
    throw tooLarge(`is larger than ${formatBytes(imageFileBytes)}, the limit for an image. Scale it down`);
  }
  return withinEngineMemory('image', bytes, () => {
    try {
      return work();
    } catch (error) {
      throw error instanceof MagickError ? damagedImage(kind, error) : error;
    }
  });
}

/** The size and the density of the first pages, from their headers. ImageMagick cannot give those of a later page alone. */
function readHeaders(bytes: Uint8Array, kind: ImageKind, frameCount: number) {
  const pages = MagickImageCollection.create();
  try {
    pages.ping(bytes, new MagickReadSettings({ format: FORMATS[kind], frameIndex: 0, frameCount }));
    return Array.from(pages, ({ width, height, density }) => ({ width, height, density }));
  } finally {
    pages.dispose();
  }
}

/** The size of each page. Only a TIFF has more than one. */
export const measurePages = (bytes: Uint8Array, kind: ImageKind): Size[] =>
  withinLimits(bytes, kind, () => {
    const pages = readHeaders(bytes, kind, kind === 'tiff' ? imagePages + 1 : 1);
    if (pages.length > imagePages) throw tooLarge(`has more than ${imagePages} pages, the limit for a TIFF. Split it`);
    if (pages.length === 0) throw damagedImage(kind);
    return pages;
  });

interface Wanted {
  /** Counted from 1. */
  page: number;
  /** The size to give a page that has this one. */
  fit(width: number, height: number): Size;
}

/** Decodes one page and scales it. The image lasts only until `use` returns. */
export const decodeImage = <T>(
  bytes: Uint8Array,
  kind: ImageKind,
  { page, fit }: Wanted,
  use: (image: IMagickImage, isResized: boolean) => T,
): T =>
  withinLimits(bytes, kind, () => {
    const settings = new MagickReadSettings({ format: FORMATS[kind], frameIndex: page - 1, frameCount: 1 });
    const header = readHeaders(bytes, kind, page)[page - 1];
    if (!header) throw damagedImage(kind);
    const { width, height, density } = header;
    const mostPixels = kind === 'jpeg' ? jpegPixels : imagePixels;
    if (width * height > mostPixels) {
      throw tooLarge(
        `has ${width} by ${height} pixels, more than the limit of ${mostPixels / 1e6} million. Scale it down`,
      );
    }
    // A fax has about half as many rows to the inch as columns.
    const stretch = kind === 'tiff' && density.x > 0 && density.y > 0 ? density.x / density.y : 1;
    const size = fit(width, stretch > 0.4 && stretch < 2.5 ? height * stretch : height);
    const isResized = size.width !== width || size.height !== height;
    if (isResized) settings.setDefine(MagickFormat.Jpeg, 'size', `${size.width}x${size.height}`);
    const image = MagickImage.create();
    try {
      // A JPEG that was cut short only gives a warning.
      let isCutShort = false;
      image.onWarning = ({ error }) => (isCutShort ||= /premature end/i.test(error.message));
      image.read(bytes, settings);
      if (isCutShort) throw damagedImage(kind);
      if (isResized) image.resize(new MagickGeometry(`${size.width}x${size.height}!`), FilterType.Triangle);
      return use(image, isResized);
    } finally {
      image.dispose();
    }
  });
