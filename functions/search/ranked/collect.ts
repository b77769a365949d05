import type { SearchAnswer, SkippedFile } from '../../../common/contract/search.js';
import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { FileText } from '../corpus/blocks.js';
import type { Tuning } from '../corpus/corpus.js';
import type { LoadedBatch } from '../corpus/load-batch.js';
import { scan } from '../corpus/scan.js';
import { stoppedAtDeadline } from '../grep/grep.js';
import { type CachedPart, Collection, getMemberPath } from './collection.js';
import { type FileWords, isLarge, WordIndex } from './word-index.js';

/** A batch may be indexed in a thread while the next is read, and indexed in another. */
const BATCHES_AT_ONCE = 2;

/** Scans each part in turn and finds the words of each file, until the time is up or there are too many passages. */
export async function collect(parts: CachedPart[], tuning: Tuning, deadline: AbortSignal) {
  const collection = new Collection();
  const skipped: SkippedFile[] = [];
  const binary: string[] = [];
  const pending: { part: CachedPart; batch: LoadedBatch; words: Promise<FileWords[]> }[] = [];
  let stopped: SearchAnswer['stopped'];
  const takeAllBut = async (count: number) => {
    for (const { part, batch, words } of pending.splice(0, pending.length - count)) {
      for (const [at, found] of (await words).entries()) {
        if (collection.passageCount >= LIMITS.rankedPassages) stopped ??= stoppedAtLimit(part.prefix + found.file.key);
        if (stopped) return;
        if (found.file.hasTooManyWords) skipped.push(tooManyWords(part.prefix + found.file.key));
        else collection.add(part, batch.files[at] as FileText, found);
      }
      skipped.push(...batch.skipped.map((file) => ({ ...file, fileName: part.prefix + file.fileName })));
      binary.push(...batch.binary.map((key) => part.prefix + key));
    }
  };
  const started: Promise<unknown>[] = [];
  const collectPart = async (part: CachedPart) => {
    const { corpus, selection, cache } = part;
    const index = new WordIndex(corpus, selection, cache, tuning);
    for await (const batch of scan(corpus, selection, tuning, deadline)) {
      const words = index.findWords(batch, deadline);
      // A failure is ignored here, since `takeAllBut` throws it when it reaches this batch.
      started.push(words.then(() => {}).catch(() => {}));
      pending.push({ part, batch, words });
      await takeAllBut(isLarge(batch) ? 0 : BATCHES_AT_ONCE - 1);
      if (stopped) break;
    }
  };
  try {
    for (const part of parts) if (!stopped) await collectPart(part);
    await takeAllBut(0);
  } catch (error) {
    if (!deadline.aborted || !isAfsError(error, 'unavailable')) throw error;
    const last = collection.members.at(-1);
    stopped ??= stoppedAtDeadline(
      last && getMemberPath(last),
      parts.some(({ corpus }) => corpus.store.keepsPacks),
    );
  } finally {
    await Promise.all(started);
  }
  return { collection, skipped, binary, stopped };
}

const tooManyWords = (fileName: string): SkippedFile => ({
  fileName,
  code: 'too_large',
  reason: `The file has more than ${LIMITS.rankedWords.toLocaleString('en')} different words and numbers, the most that is ranked. Search it with grep.`,
});

const stoppedAtLimit = (next: string): SearchAnswer['stopped'] => ({
  reason: 'results',
  message: `One search ranks about ${LIMITS.rankedPassages.toLocaleString('en')} passages at most, so it stopped before ${quote(next)}, in path order. Narrow the directory or glob.`,
});
