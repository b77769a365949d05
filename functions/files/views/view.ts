import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { type FileKind, isImageKind } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { ViewName } from '../../documents/conversion.js';
import type { ShownImage } from '../../documents/convert.js';
import { checkSize } from '../../storage/object-store.js';
import { type Decoding, decodeFile } from '../decode-file.js';
import { readAnySpelling } from '../reads.js';
import { type Scope, topLayer } from '../scope.js';
import { loadFile, wholeView } from './load.js';

export interface ViewOptions extends CallOptions, Decoding {
  /** One page of a PDF, counted from 1, as text and as an image. */
  page?: number;
  /** An old version, in place of the present file. It throws `not_found` if that is gone. */
  versionId?: string;
  /** `false` refuses an image rather than convert it. */
  images?: boolean;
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
  /** A text file's text, a document's, or a sentence on an image. */
  text: string;
  image?: ShownImage & { source: ImageSource };
  /** With `page`. */
  pageCount?: number;
}

/** What the reading tools see of a file. It must never be written back. */
export async function viewFile(scope: Scope, path: string, options: ViewOptions): Promise<FileView | null> {
  const { page, images = true, versionId, signal } = options;
  const chooseView = (kind: FileKind): ViewName | undefined => {
    if (page !== undefined) return kind === 'pdf' ? `page-${page}` : undefined;
    return images || !isImageKind(kind) ? wholeView(kind) : undefined;
  };
  return readAnySpelling(scope, path, async (key): Promise<FileView | null> => {
    if (scope.viewText) return scope.viewText(key, { signal }).then((text) => (text === null ? null : { text }));
    // The version is looked up through the layers, since one of them may show no old versions.
    const listed = versionId === undefined ? undefined : await scope.store.head(key, { versionId, signal });
    if (listed === null) return null;
    const stored = await topLayer(scope).locate(key);
    const wanted = { chooseView, listed, versionId, retriesSlow: true, signal };
    const loaded = stored && (await loadFile(stored.source, stored.key, wanted));
    if (!loaded) return null;
    if (!loaded.conversion) {
      if (page !== undefined) {
        throw new AfsError('invalid_request', `The file ${quote(key)} is not a PDF. Read it again without page.`);
      }
      checkSize(loaded.body.length, LIMITS.textFileBytes);
      return { text: (await decodeFile(key, loaded.body, options, scope.fallbackEncoding)).text };
    }
    const { text, image, pageCount, refusal } = loaded.conversion;
    if (refusal) throw new AfsError(refusal.code, refusal.message);
    const shown = image && { ...image, source: { path: key, etag: loaded.etag, versionId, page } };
    if (!shown || page !== undefined) return { text: new TextDecoder().decode(text), image: shown, pageCount };
    return { text: `[${quote(key)} is an image, given at ${shown.width} by ${shown.height} pixels.]`, image: shown };
  });
}
