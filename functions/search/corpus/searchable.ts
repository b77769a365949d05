import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { isAfsError } from '../../../common/errors.js';
import { type FileKind, isDocumentName, isImageKind, isPictureKind, kindByName } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Conversion, Refusal } from '../../documents/conversion.js';
import { detectKind } from '../../documents/kind.js';
import { EXTRACTOR_VERSION, OCR_VERSION } from '../../documents/limits.js';
import { countUnreadableParts, hasScans, pagesWithoutText } from '../../documents/marks.js';
import type { Source } from '../../files/layer.js';
import type { FilledText } from '../../files/scans/fill-scans.js';
import { loadFile } from '../../files/views/load.js';
import { checkSize } from '../../storage/object-store.js';
import { explainUnreadable, tryDecode, type Unreadable } from '../../text/encoding.js';
import type { Corpus, DecodedFile } from './corpus.js';
import { ScanBudget } from './scan-budget.js';

/** A search fetches a few documents ahead of the one that is being converted, but only one that is large. */
const SMALL_AT_ONCE = 8;
const SMALL_BYTES = 4 * 1024 * 1024;

const NO_TEXT = new Uint8Array();

/** The files as one search sees them: text files decoded, and documents as their text. */
export function openCorpus(source: Source): Corpus {
  const { store, cache, packsInMemory, fallbackEncoding, ocr } = source;
  const [small, large] = [pLimit(SMALL_AT_ONCE), pLimit(1)];
  const extractor = ocr ? crc32(`${EXTRACTOR_VERSION} ${OCR_VERSION} ${ocr.languages.toSorted()}`) : EXTRACTOR_VERSION;
  const hasText = (kind: FileKind) => kind !== 'zip' && (!isPictureKind(kind) || (isImageKind(kind) && ocr));
  const chooseView = (kind: FileKind) => (hasText(kind) ? 'text' : undefined);
  const budget = new ScanBudget(source);

  const read: Corpus['read'] = async (listed, { signal }) => {
    const { key, size } = listed;
    const named = kindByName(key);
    const isDocument = isDocumentName(key) || (named !== undefined && hasText(named));
    if (!isDocument) checkSize(size, LIMITS.textFileBytes);
    if (named === 'zip' && size > SMALL_BYTES) return { ...asArchive(key), extractor, etag: listed.etag };
    const limit = size <= SMALL_BYTES ? small : large;
    try {
      const loaded = await loadFile(source, key, { chooseView, listed, limit, forCache: true, signal });
      if (!loaded) return null;
      const { etag, conversion } = loaded;
      if (conversion) {
        const filled = hasScans(conversion.text) ? await budget.fill(key, conversion.text, { signal }) : undefined;
        return { ...asDocument(conversion, filled, key), extractor, etag };
      }
      const file = await asText(loaded.body, fallbackEncoding);
      if (file.flaw !== 'binary') return { ...file, etag };
      // A later extractor may be able to read it.
      return { ...(detectKind(loaded.body, key) === 'zip' ? asArchive(key) : file), extractor, etag };
    } catch (error) {
      if (!isDocument || !isAfsError(error, 'too_large')) throw error;
      return { ...asRefused({ code: 'too_large', message: error.message }), extractor, etag: listed.etag };
    }
  };
  return {
    store,
    cache,
    packsInMemory,
    encoding: fallbackEncoding ?? '',
    extractor,
    read,
    readAgain: async (listed, options) => (budget.mayLookAgain() ? read(listed, options) : undefined),
    unread: new Set(),
    explain: (flaw) =>
      flaw === 'binary' ? undefined : `The file ${explainUnreadable(flaw as Unreadable, fallbackEncoding)}.`,
  };
}

const asRefused = ({ code, message, retryAt }: Refusal): DecodedFile => ({
  text: NO_TEXT,
  refusal: { code: code === 'too_large' ? code : 'unsupported_encoding', reason: message, retryAt },
});

const asArchive = (key: string): DecodedFile =>
  asRefused({
    code: 'unsupported_encoding',
    message: `The file ${quote(key)} is a ZIP archive, and a search does not look inside. Unzip it.`,
  });

function asDocument(
  { text, isPicture, refusal }: Conversion,
  filled: FilledText | undefined,
  key: string,
): DecodedFile {
  const noWords = { text: NO_TEXT, flaw: 'binary' };
  // A damaged picture is no likelier to hold words than any other binary file.
  if (refusal) return refusal.code !== 'too_large' && isPictureKind(kindByName(key)) ? noWords : asRefused(refusal);
  const lines = filled?.text ?? new TextDecoder().decode(text);
  const unreadPages = filled?.unreadPages || undefined;
  const unreadableParts = countUnreadableParts(lines) || undefined;
  if (isPicture && !filled?.hasWriting && !unreadPages && !unreadableParts) return noWords;
  const document = { pagesWithoutText: pagesWithoutText(lines), unreadPages, unreadableParts };
  return { text: filled ? Buffer.from(lines) : text, document };
}

async function asText(bytes: Uint8Array, fallbackEncoding?: string): Promise<DecodedFile> {
  checkSize(bytes.length, LIMITS.textFileBytes);
  // Most files are already what a pack holds: UTF-8 with no BOM, which starts with 0xEF.
  if (bytes[0] !== 0xef && isUtf8(bytes) && !Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(0))
    return { text: bytes };
  const file = await tryDecode(bytes, fallbackEncoding);
  return {
    text: Buffer.from(typeof file === 'string' ? '' : file.text),
    flaw: typeof file === 'string' ? file : undefined,
    encoding: file === 'binary' || isUtf8(bytes) ? undefined : (fallbackEncoding ?? ''),
  };
}
