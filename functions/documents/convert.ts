// The converters' entry points. They keep a processor busy, so call them in a worker thread. Each format's code and
// libraries load on first use.

import { type FileKind, isImageKind, isMailKind, isOfficeKind, isOtherDocumentKind } from '../../common/file-kinds.js';
import type { ShownImage } from './image.js';
import { detectKind } from './kind.js';
import { addFileName, checkFileSize, unreadableKindError, wrongKind } from './refusals.js';

export type { ShownImage };

interface PdfPage {
  /** Starts with the page's mark. */
  text: string;
  image: ShownImage;
  pageCount: number;
}

/** Checks a file's size, tells `convert` its kind, and puts its name into any refusal. */
async function convertAs<T>(bytes: Uint8Array, name: string, convert: (kind?: FileKind) => Promise<T>): Promise<T> {
  checkFileSize(bytes.length, name);
  return convert(detectKind(bytes, name)).catch(addFileName(name));
}

/** A document's text, as Markdown with LF line ends. */
export const documentText = (bytes: Uint8Array, name: string): Promise<string> =>
  convertAs(bytes, name, async (kind) => {
    if (kind === undefined || isImageKind(kind)) throw wrongKind(kind, 'a document');
    if (kind === 'pdf') return (await import('./pdf/pdf.js')).pdfText(bytes);
    if (isOfficeKind(kind)) return (await import('./office/office.js')).officeText(bytes);
    if (isOtherDocumentKind(kind)) return (await import('./other/other.js')).otherDocumentText(bytes, kind);
    if (isMailKind(kind)) return (await import('./mail/mail.js')).mailText(bytes, kind, documentText);
    if (kind === 'zip') return (await import('./archive/archive.js')).archiveText(bytes);
    throw unreadableKindError(kind);
  });

/** A PNG, JPEG, GIF or WebP file, upright and small enough for a model. */
export const imageForModel = (bytes: Uint8Array, name: string): Promise<ShownImage> =>
  convertAs(bytes, name, async (kind) => {
    if (!isImageKind(kind)) throw wrongKind(kind, 'a PNG, JPEG, GIF or WebP image');
    return (await import('./image.js')).fitImage(bytes, kind);
  });

/** One page of a PDF, counted from 1, as text and as an image. */
export const pdfPage = (bytes: Uint8Array, name: string, page: number): Promise<PdfPage> =>
  convertAs(bytes, name, async (kind) => {
    if (kind !== 'pdf') throw wrongKind(kind, 'a PDF, so it cannot be read by page');
    const { pixels, ...rest } = await (await import('./pdf/pdf.js')).readPdfPage(bytes, page);
    return { ...rest, image: await (await import('./image.js')).encodePixels(pixels) };
  });
