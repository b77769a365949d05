import { isImageKind } from '../../../common/file-kinds.js';
import { fitImage, type ShownImage } from '../image.js';
import { measurePages } from '../image-decoder.js';
import { detectKind } from '../kind.js';
import { addFileName, wrongKind } from '../refusals.js';

/** An image's first page in a format that every Word opens, upright, and with about 240 pixels to an inch of a page. */
export function prepareImage(bytes: Uint8Array, name: string): { image: ShownImage; pageCount: number } {
  try {
    const kind = detectKind(bytes, name);
    if (!isImageKind(kind)) throw wrongKind(kind, 'a PNG, JPEG, GIF, WebP, TIFF, HEIC or BMP image');
    return { image: fitImage(bytes, kind, 1, kind === 'webp'), pageCount: measurePages(bytes, kind).length };
  } catch (error) {
    return addFileName(name)(error);
  }
}
