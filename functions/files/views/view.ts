import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { type FileKind, isImageKind, kindByName } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Conversion, ViewName } from '../../documents/conversion.js';
import type { ShownImage } from '../../documents/convert.js';
import { listScannedPages } from '../../documents/marks.js';
import { checkSize } from '../../storage/object-store.js';
import { type Decoding, decodeFile } from '../decode-file.js';
import { readAnySpelling } from '../reads.js';
import { type Extent, fillScans } from '../scans/fill-scans.js';
import { type ScannedFile, toScannedFile } from '../scans/scanned-file.js';
import { type Scope, topLayer } from '../scope.js';
import { viewArchive } from './archive.js';
import { loadFile } from './load.js';

export interface ViewOptions extends CallOptions, Decoding {
  /** One page of a PDF or a TIFF, counted from 1, as text and as an image. */
  page?: number;
  /** An old version, in place of the present file. It throws `not_found` if that is gone. */
  versionId?: string;
  /** `false` gives only an image's text, and refuses one that has none. */
  images?: boolean;
  /** How much of the text is wanted, if not all. OCR reads no page beyond that, and none at all for `{}`. */
  extent?: Extent;
}

/** Where an image came from. It is enough to ask for the image again, and to tell whether the file has changed. */
export interface ImageSource {
  path: string;
  etag: string;
  /** Is set if the image was asked for as an old version. */
  versionId?: string;
  page?: number;
}

export interface FileView {
  /** A text file's text, or a document's. An image's ends with a sentence on the image. */
  text: string;
  image?: ShownImage & { source: ImageSource };
  /** With `page`. */
  pageCount?: number;
  /** Is set if OCR has yet to read some pages. The text is final only before `at`, where the first of them stands. */
  unread?: { pages: number; at: number; isLimitReached: boolean };
  /** The pages of a PDF or a TIFF that are scans. */
  scannedPages?: number[];
}

/** A request has 30 seconds, and a page that is given up takes three more to end. Tests change these. */
export const READ_EFFORT = { beginMs: 12_000, endMs: 22_000 };
/** A larger ZIP is listed from its directory, and not downloaded. */
const SMALL_ZIP_BYTES = 1024 * 1024;

/** What the reading tools see of a file. It must never be written back. */
export async function viewFile(scope: Scope, path: string, options: ViewOptions): Promise<FileView | null> {
  const { page, images = true, versionId, signal } = options;
  const chooseView = (kind: FileKind): ViewName | undefined => {
    if (page !== undefined) return kind === 'pdf' || isImageKind(kind) ? `page-${page}` : undefined;
    return images && isImageKind(kind) ? 'image' : 'text';
  };
  return readAnySpelling(scope, path, async (key): Promise<FileView | null> => {
    if (scope.viewText) return scope.viewText(key, { signal }).then((text) => (text === null ? null : { text }));
    // The version is looked up through the layers, since one of them may show no old versions.
    const listed = versionId === undefined ? undefined : await scope.store.head(key, { versionId, signal });
    if (listed === null) return null;
    const stored = await topLayer(scope).locate(key);
    if (!stored) return null;
    const isZip = page === undefined && kindByName(key) === 'zip';
    const info = listed ?? (isZip ? await stored.source.store.head(stored.key, { signal }) : undefined);
    if (info === null) return null;
    const { fallbackEncoding } = stored.source;
    // A cached view could not follow the encoding of the names.
    if (isZip && info && (info.size > SMALL_ZIP_BYTES || fallbackEncoding)) {
      const text = await viewArchive(scope.store, { ...info, key }, { versionId, fallbackEncoding, signal });
      if (text !== undefined) return { text };
    }
    const loaded = await loadFile(stored.source, stored.key, {
      chooseView,
      listed: info,
      versionId,
      retriesSlow: true,
      signal,
    });
    if (!loaded) return null;
    if (loaded.conversion) {
      const source = { path: key, etag: loaded.etag, versionId, page };
      return showConversion(loaded.conversion, toScannedFile(stored.source, stored.key, versionId), source, options);
    }
    if (page !== undefined) {
      throw new AfsError(
        'invalid_request',
        `The file ${quote(key)} is not a PDF or an image. Read it again without page.`,
      );
    }
    checkSize(loaded.body.length, LIMITS.textFileBytes);
    return { text: (await decodeFile(key, loaded.body, options, scope.fallbackEncoding)).text };
  });
}

async function showConversion(
  { text: bytes, image, pageCount, isPicture, refusal }: Conversion,
  file: ScannedFile,
  source: ImageSource,
  { page, extent, signal }: ViewOptions,
): Promise<FileView> {
  if (refusal) throw new AfsError(refusal.code, refusal.message);
  const converted = new TextDecoder().decode(bytes);
  const filled = await fillScans(file, converted, { signal }, { ...READ_EFFORT, extent });
  const { text, unreadPages, firstUnreadAt: at = 0, stoppedBy } = filled;
  const view: FileView = {
    text,
    image: image && { ...image, source },
    unread: unreadPages > 0 ? { pages: unreadPages, at, isLimitReached: stoppedBy === 'limit' } : undefined,
    scannedPages: listScannedPages(converted),
  };
  if (page !== undefined) return { ...view, pageCount };
  if (!isPicture) return view;
  const hasText = unreadPages > 0 || filled.hasWriting;
  if (!image) {
    if (hasText) return view;
    const cause = `The file ${quote(source.path)} is an image, and ${file.source.ocr ? 'OCR found no text in it' : 'OCR is off'}.`;
    throw new AfsError('unsupported_encoding', `${cause} Its bytes are at /v1/files/{path}.`);
  }
  const what = (pageCount ?? 1) > 1 ? `an image of ${pageCount} pages, of which the first is` : 'an image,';
  // It comes last, so that the lines have the numbers that a search gives.
  const sentence = `[${quote(source.path)} is ${what} given at ${image.width} by ${image.height} pixels.]`;
  return { ...view, text: (hasText ? text : '') + sentence };
}
