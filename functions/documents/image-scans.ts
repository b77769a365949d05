// An image as something for OCR to read.
import { hash } from 'node:crypto';
import { AlphaAction, MagickColors, MagickFormat } from '@imagemagick/magick-wasm';
import type { ImageKind } from '../../common/file-kinds.js';
import { decodeImage, measurePages, type Size } from './image-decoder.js';
import { Markdown } from './markdown.js';
import { writeScanLine } from './marks.js';
import { fitForOcr, type GreyImage } from './ocr/grey-image.js';
import { checkPageNumber } from './page-numbers.js';

/** An icon has no room for words. */
const isIcon = ({ width, height }: Size): boolean => Math.max(width, height) <= 128 || Math.min(width, height) < 16;

/** The text of an image's pages, or of one: a mark and a scan's line for each that could hold words. */
export function listImageScans(bytes: Uint8Array, kind: ImageKind, only?: number): { text: string; pageCount: number } {
  const sizes = measurePages(bytes, kind);
  if (only !== undefined) checkPageNumber(only, sizes.length);
  const file = hash('sha256', bytes);
  const out = new Markdown();
  for (const [at, size] of sizes.entries()) {
    const page = at + 1;
    if (isIcon(size) || (only ?? page) !== page) continue;
    out.mark(`page ${page}`);
    out.note(writeScanLine({ file, page }));
  }
  return { text: out.toString(), pageCount: sizes.length };
}

export const drawImageScan = (bytes: Uint8Array, kind: ImageKind, page: number): GreyImage =>
  decodeImage(bytes, kind, { page, fit: fitForOcr }, (image) => {
    image.autoOrient();
    image.backgroundColor = MagickColors.White;
    image.alpha(AlphaAction.Remove);
    image.grayscale();
    image.depth = 8;
    return { pixels: image.write(MagickFormat.Gray, (data) => data.slice()), width: image.width, height: image.height };
  });
