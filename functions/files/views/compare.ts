import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { DIFF_OF_DISGUISED_DOCUMENT } from '../../../common/diff-gaps.js';
import { isAfsError } from '../../../common/errors.js';
import { type FileKind, isDocumentName, isPictureKind } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import { convertInThread } from '../../documents/converter.js';
import { detectKind } from '../../documents/kind.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import { countUnreadableScans } from '../../documents/marks.js';
import { diffTexts, type NamedText } from '../../text/diffs.js';
import { tryDecode } from '../../text/encoding.js';
import { fillScans } from '../scans/fill-scans.js';
import { type Scope, showPath, topLayer } from '../scope.js';
import { convertStored } from './load.js';

/** What a file holds on one side of a change. */
export interface FileState {
  key: string;
  body: Uint8Array;
  /** Is set for content that is stored, whose text may be in the cache. */
  etag?: string;
}

interface CompareOptions extends CallOptions {
  /** How long the two documents may take to convert. */
  convertMs?: number;
}

export const TOO_LARGE_TO_COMPARE = 'No diff: the file is too large.';
const CONVERT_MS = 10_000;

/** The most bytes that a file of this name may have, to be read for a diff. */
export const getCompareLimit = (key: string): number =>
  isDocumentName(key) ? DOCUMENT_LIMITS.fileBytes : LIMITS.textFileBytes;

/**
 * A unified diff between two states of a file (`null` for none), or a sentence that says why there is none.
 * A document is compared by the text that the reading tools show of it.
 */
export async function describeChange(
  scope: Scope,
  before: FileState | null,
  after: FileState | null,
  { signal, convertMs = CONVERT_MS }: CompareOptions = {},
): Promise<string> {
  const sizes = `${counted(before?.body.length ?? 0, 'byte')} before, ${after?.body.length ?? 0} after`;
  const isSame = before !== null && after !== null && Buffer.compare(before.body, after.body) === 0;
  const [oldKind, newKind] = [before, after].map((state) => (state ? detectKind(state.body, state.key) : undefined));
  const notText = `No diff: the file is not text (${sizes}).`;
  if ([oldKind, newKind].some((kind) => isPictureKind(kind) || kind === 'zip')) return notText;
  const until = Date.now() + convertMs;

  /** A string is the sentence that stands for the diff. */
  const readSide = async (state: FileState | null, kind?: FileKind): Promise<NamedText | string | null> => {
    if (!state) return null;
    const path = showPath(scope, state.key);
    // A document that was only moved needs no converting.
    if (isSame && (oldKind || newKind)) return { path, text: '' };
    if (!kind) {
      if (state.body.length > LIMITS.textFileBytes) return TOO_LARGE_TO_COMPARE;
      const decoded = await tryDecode(state.body, scope.fallbackEncoding);
      return typeof decoded === 'object' ? { path, text: decoded.text } : notText;
    }
    const { text, cause } = await readDocument(scope, state, until, { signal });
    if (text !== undefined) return { path, text };
    return `No diff: the ${state === before ? 'old' : 'new'} version cannot be read. ${cause}`;
  };
  const old = await readSide(before, oldKind);
  if (typeof old === 'string') return old;
  const fresh = await readSide(after, newKind);
  if (typeof fresh === 'string') return fresh;

  if (!isSame && old && old.text === fresh?.text) return `No diff: the bytes changed, but the text did not (${sizes}).`;
  const diff = await diffTexts(old, fresh);
  if (diff === undefined) return `No diff: too much of the file changed (${sizes}).`;
  const isDisguised = after && newKind && !isDocumentName(after.key);
  return isDisguised ? `${DIFF_OF_DISGUISED_DOCUMENT}\n${diff}` : diff;
}

/** A document's text, or the cause of there being none. */
async function readDocument(
  scope: Scope,
  { key, body, etag }: FileState,
  until: number,
  { signal }: CallOptions,
): Promise<{ text?: string; cause?: string }> {
  const timeout = AbortSignal.timeout(Math.max(0, until - Date.now()));
  const options = { signal: signal ? AbortSignal.any([signal, timeout]) : timeout };
  try {
    const stored = etag !== undefined && (await topLayer(scope).locate(key));
    // The thread takes the bytes that it is given, which are still needed for OCR or to be written.
    const { text, refusal } = stored
      ? await convertStored(stored.source, { key: stored.key, body: new Uint8Array(body), etag }, 'text', options)
      : await convertInThread({ bytes: new Uint8Array(body), name: key, view: 'text' }, options);
    if (refusal) return { cause: refusal.message.replace(quote(key), () => quote(showPath(scope, key))) };
    const file = { source: stored ? stored.source : scope, key, readBytes: async () => body };
    const effort = { beginMs: until - Date.now(), endMs: until - Date.now() };
    const filled = await fillScans(file, new TextDecoder().decode(text), { signal }, effort);
    const unread = filled.unreadPages + countUnreadableScans(filled.text);
    if (unread > 0) return { cause: `It has ${counted(unread, 'scanned page')} that OCR has not read.` };
    // Whether the last line has an end is the converter's doing, and no part of the change.
    const lines = filled.text;
    return { text: lines === '' || lines.endsWith('\n') ? lines : `${lines}\n` };
  } catch (error) {
    if (!isAfsError(error) || signal?.aborted) throw error;
    return { cause: timeout.aborted ? 'The time for converting documents ran out.' : error.message };
  }
}
