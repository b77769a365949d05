import { isUtf8 } from 'node:buffer';
import pLimit from 'p-limit';
import { isAfsError } from '../../../common/errors.js';
import { type FileKind, isDocumentName, isImageKind } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import type { Conversion } from '../../documents/conversion.js';
import { EXTRACTOR_VERSION } from '../../documents/limits.js';
import { pagesWithoutText } from '../../documents/marks.js';
import type { Source } from '../../files/layer.js';
import { loadFile } from '../../files/views/load.js';
import { checkSize } from '../../storage/object-store.js';
import { explainUnreadable, tryDecode, type Unreadable } from '../../text/encoding.js';
import type { Corpus, DecodedFile } from './corpus.js';

/** A search fetches a few documents ahead of the one that is being converted, but only one that is large. */
const SMALL_AT_ONCE = 8;
const SMALL_BYTES = 4 * 1024 * 1024;

const chooseView = (kind: FileKind) => (isImageKind(kind) ? undefined : 'text');

/** The files as one search sees them: text files decoded, and documents as their text. */
export function openCorpus(source: Source): Corpus {
  const { store, cache, packsInMemory, fallbackEncoding } = source;
  const [small, large] = [pLimit(SMALL_AT_ONCE), pLimit(1)];
  return {
    store,
    cache,
    packsInMemory,
    encoding: fallbackEncoding ?? '',
    extractor: EXTRACTOR_VERSION,
    read: async (listed, { signal }) => {
      const { key, size } = listed;
      const isDocument = isDocumentName(key);
      if (!isDocument) checkSize(size, LIMITS.textFileBytes);
      const limit = size <= SMALL_BYTES ? small : large;
      try {
        const loaded = await loadFile(source, key, { chooseView, listed, limit, forCache: true, signal });
        if (!loaded) return null;
        const file = loaded.conversion ? asDocument(loaded.conversion) : await asText(loaded.body, fallbackEncoding);
        return { ...file, etag: loaded.etag };
      } catch (error) {
        if (!isDocument || !isAfsError(error, 'too_large')) throw error;
        return {
          ...asDocument({ text: new Uint8Array(), refusal: { code: 'too_large', message: error.message } }),
          etag: listed.etag,
        };
      }
    },
    explain: (flaw) =>
      flaw === 'binary' ? undefined : `The file ${explainUnreadable(flaw as Unreadable, fallbackEncoding)}.`,
  };
}

function asDocument({ text, refusal }: Conversion): DecodedFile {
  const extractor = EXTRACTOR_VERSION;
  if (!refusal)
    return { text, extractor, document: { pagesWithoutText: pagesWithoutText(new TextDecoder().decode(text)) } };
  const code = refusal.code === 'too_large' ? 'too_large' : 'unsupported_encoding';
  return { text, extractor, refusal: { code, reason: refusal.message, retryAt: refusal.retryAt } };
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
    // A later extractor may be able to read it.
    extractor: file === 'binary' ? EXTRACTOR_VERSION : undefined,
  };
}
