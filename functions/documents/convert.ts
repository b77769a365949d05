// The converters' entry points. They keep a processor busy, so call them in a worker thread. Each format's code and
// libraries load on first use.

import { hash } from 'node:crypto';
import { ignoring } from '../../common/errors.js';
import {
  type FileKind,
  type ImageKind,
  isImageKind,
  isMailKind,
  isOfficeKind,
  isOtherDocumentKind,
} from '../../common/file-kinds.js';
import type { MailContents } from './archive/attachments.js';
import type { ShownImage } from './image.js';
import { detectKind } from './kind.js';
import type { GreyImage } from './ocr/grey-image.js';
import { addFileName, checkFileSize, unreadableKindError, wrongKind } from './refusals.js';

export type { ShownImage };

/** The mail reader goes no deeper. */
const DEEPEST_MAIL = 10;

interface Page {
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

/** A document's or an image's text, as Markdown with LF line ends. What OCR must read is a scan's line in it. */
export const documentText = (bytes: Uint8Array, name: string): Promise<string> =>
  convertAs(bytes, name, async (kind) => {
    if (kind === undefined) throw wrongKind(kind, 'a document');
    if (isImageKind(kind)) return (await import('./image-scans.js')).listImageScans(bytes, kind).text;
    if (kind === 'pdf') return (await import('./pdf/pdf.js')).pdfText(bytes);
    if (isOfficeKind(kind)) return (await import('./office/office.js')).officeText(bytes);
    if (isOtherDocumentKind(kind)) return (await import('./other/other.js')).otherDocumentText(bytes, kind);
    if (isMailKind(kind)) return (await import('./mail/mail.js')).mailText(bytes, kind, documentText);
    if (kind === 'zip') return (await import('./archive/archive.js')).archiveText(bytes);
    throw unreadableKindError(kind);
  });

/** An image's first page, upright and small enough for a model, with the text of all its pages. */
export const imageForModel = (bytes: Uint8Array, name: string): Promise<Page> =>
  convertAs(bytes, name, async (kind) => {
    if (!isImageKind(kind)) throw wrongKind(kind, 'a PNG, JPEG, GIF, WebP, TIFF, HEIC or BMP image');
    return readImage(bytes, kind);
  });

/** One page of a PDF or a TIFF, counted from 1, as text and as an image. */
export const readPage = (bytes: Uint8Array, name: string, page: number): Promise<Page> =>
  convertAs(bytes, name, async (kind) => {
    if (isImageKind(kind)) return readImage(bytes, kind, page);
    if (kind !== 'pdf') throw wrongKind(kind, 'a PDF or an image, so it cannot be read by page');
    const { pixels, ...rest } = await (await import('./pdf/pdf.js')).readPdfPage(bytes, page);
    return { ...rest, image: await (await import('./image.js')).encodePixels(pixels) };
  });

async function readImage(bytes: Uint8Array, kind: ImageKind, page?: number): Promise<Page> {
  const scans = (await import('./image-scans.js')).listImageScans(bytes, kind, page);
  return { ...scans, image: (await import('./image.js')).fitImage(bytes, kind, page) };
}

/** The pixels that OCR reads of one page of a PDF or an image. */
export const drawScan = (bytes: Uint8Array, name: string, page: number): Promise<GreyImage> =>
  convertAs(bytes, name, async (kind) =>
    isImageKind(kind)
      ? (await import('./image-scans.js')).drawImageScan(bytes, kind, page)
      : (await import('./pdf/pdf.js')).drawPdfScan(bytes, page),
  );

/** An e-mail's attachments, under names that they can be stored with. */
export const extractAttachments = (bytes: Uint8Array, name: string): Promise<MailContents> =>
  convertAs(bytes, name, async (kind) => {
    if (!isMailKind(kind)) throw wrongKind(kind, 'an e-mail');
    return (await import('./archive/attachments.js')).collectAttachments(bytes, kind);
  });

/** The attachment that has this SHA-256, in an e-mail or in one that is attached to it. */
export async function findAttachment(
  bytes: Uint8Array,
  name: string,
  digest: string,
  depth = DEEPEST_MAIL,
): Promise<Uint8Array | undefined> {
  const kind = detectKind(bytes, name);
  if (!isMailKind(kind) || depth === 0) return undefined;
  for await (const attached of (await import('./mail/mail.js')).listAttachments(bytes, kind)) {
    // A copy, since the thread would hand over the whole of the buffer that it is a part of.
    if (hash('sha256', attached.bytes) === digest) return new Uint8Array(attached.bytes);
    const found = await findAttachment(attached.bytes, attached.name, digest, depth - 1).catch(ignoring());
    if (found) return found;
  }
  return undefined;
}
