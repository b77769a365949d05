import type { LimitFunction } from 'p-limit';
import type { SkippedFile } from '../../../common/contract/search.js';
import { isAfsError } from '../../../common/errors.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { ranOutOfTime } from '../../documents/conversion.js';
import type { ObjectInfo } from '../../storage/object-store.js';
import { type Batch, type BatchFile, measureFiles, type ScanContext } from './batches.js';
import { type FileText, repack, toFileText } from './blocks.js';
import type { Corpus } from './corpus.js';
import { encodePack } from './pack.js';

export interface LoadedBatch extends Pick<Batch, 'from'> {
  /** The wanted files that have text, in key order. */
  files: FileText[];
  /** The other files of its pack. The caller may have no right to read them. */
  unwanted: FileText[];
  skipped: SkippedFile[];
  /** The keys of the wanted files that hold no text at all. */
  binary: string[];
}

/**
 * Fetches the files that a batch's pack lacks, and saves a new pack if the old one is stale. If the scan stops
 * meanwhile, what has been fetched is still saved.
 */
export async function loadBatch(context: ScanContext, batch: Batch, limit: LimitFunction): Promise<LoadedBatch> {
  const { packs, corpus, tuning } = context;
  const failures = new Map<string, SkippedFile>();
  let stale = batch.stale;
  const fetchFile = async (file: BatchFile) => {
    const found = file.wanted && (await fetchText(context, file.wanted));
    if (found && 'reason' in found) failures.set(file.key, found);
    else if (found) [file.text, stale] = [found, true];
  };
  /** What its pack has of a scan serves until more of its pages are read. */
  const refreshFile = async (file: BatchFile) => {
    const found = file.wanted && (await fetchText(context, file.wanted, corpus.readAgain));
    if (found && !('reason' in found) && countUnread(found) !== countUnread(file.text))
      [file.text, stale] = [found, true];
  };
  await Promise.all([
    ...batch.files.filter(({ text }) => countUnread(text) > 0).map((file) => limit(refreshFile, file)),
    ...batch.files.filter(({ text }) => !text).map((file) => limit(fetchFile, file)),
  ]);

  if (packs && stale) {
    const kept = batch.files.filter((file) => file.text);
    const texts = kept.flatMap((file) => file.text ?? []);
    const blocks = await repack(texts, tuning.blockBytes);
    const size = measureFiles(kept, tuning);
    packs.save({ from: batch.from, to: batch.to }, blocks.length > 0 ? encodePack(blocks) : undefined, size);
  }

  const loaded: LoadedBatch = { from: batch.from, files: [], unwanted: [], skipped: [], binary: [] };
  for (const { key, wanted, text } of batch.files) {
    if (!wanted && text) loaded.unwanted.push(text);
    if (!wanted) continue;
    if (countUnread(text) > 0) corpus.unread.add(key);
    const failure = failures.get(key);
    const { flaw, refusal } = text?.entry ?? {};
    const reason = flaw && corpus.explain(flaw);
    if (failure) loaded.skipped.push(failure);
    else if (refusal) loaded.skipped.push(skipDocument(key, refusal));
    else if (reason) loaded.skipped.push({ fileName: key, code: 'unsupported_encoding', reason });
    else if (flaw) loaded.binary.push(key);
    else if (text) loaded.files.push(text);
  }
  return loaded;
}

const countUnread = (text?: FileText): number => text?.entry.document?.unreadPages ?? 0;

const skipDocument = (fileName: string, { code, reason }: Pick<SkippedFile, 'code' | 'reason'>): SkippedFile => ({
  fileName,
  code,
  reason,
  isDocument: true,
});

const tooLarge = (fileName: string): SkippedFile => ({
  fileName,
  code: 'too_large',
  reason: `The file is larger than ${formatBytes(LIMITS.textFileBytes)}, the most that is searched. Download it with GET /v1/files/{path}.`,
});

/** Gives `undefined` if the file has gone since it was listed, or the scan has stopped. */
async function fetchText(
  { corpus, signal }: ScanContext,
  listed: ObjectInfo,
  read: Corpus['readAgain'] = corpus.read,
): Promise<FileText | SkippedFile | undefined> {
  const { key } = listed;
  if (signal.aborted) return undefined;
  try {
    const file = await read(listed, { signal });
    if (!file) return undefined;
    // No pack says that time ran out. Each search asks the document's own cache, where a later read may put its text.
    if (file.refusal && ranOutOfTime(file)) return skipDocument(key, file.refusal);
    // The ETag is that of these bytes, which may be newer than the listing.
    return toFileText(key, file);
  } catch (error) {
    if (signal.aborted) return undefined;
    if (!isAfsError(error)) throw error;
    return error.code === 'too_large' ? tooLarge(key) : { fileName: key, code: 'unavailable', reason: error.message };
  }
}
