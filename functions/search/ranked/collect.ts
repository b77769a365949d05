import type { SearchAnswer, SkippedFile } from '../../../common/contract/search.js';
import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import { groupBy } from '../../core/group-by.js';
import type { FileText } from '../corpus/blocks.js';
import type { Tuning } from '../corpus/corpus.js';
import type { LoadedBatch } from '../corpus/load-batch.js';
import { type Findings, mergeScans } from '../corpus/merge-scans.js';
import { scan } from '../corpus/scan.js';
import { stoppedAtDeadline } from '../grep/grep.js';
import { type CachedPart, Collection, getMemberPath } from './collection.js';
import { type FileWords, isLarge, WordIndex } from './word-index.js';

/** A batch may be indexed in a thread while the next is read, and indexed in another. */
const BATCHES_AT_ONCE = 2;

/** A file's text, with its words and the part that holds it. */
interface IndexedText extends FileText {
  part: CachedPart;
  words: FileWords;
}

/**
 * Finds the words of each file, until the time is up or there are too many passages. Parts with the same prefix are
 * scanned together, and the others in turn.
 */
export async function collect(parts: CachedPart[], tuning: Tuning, deadline: AbortSignal) {
  const collection = new Collection();
  const skipped: SkippedFile[] = [];
  const binary: string[] = [];
  let stopped: SearchAnswer['stopped'];
  const collectUnder = async (prefix: string, together: CachedPart[]) => {
    for await (const batch of mergeScans(together.map((part) => scanWords(part, tuning, deadline)))) {
      for (const text of batch.files) {
        const path = prefix + text.entry.key;
        if (collection.passageCount >= LIMITS.rankedPassages) return stoppedAtLimit(path);
        if (text.words.file.hasTooManyWords) skipped.push(tooManyWords(path));
        else collection.add(text.part, text, text.words);
      }
      skipped.push(...batch.skipped.map((file) => ({ ...file, fileName: prefix + file.fileName })));
      binary.push(...batch.binary.map((key) => prefix + key));
    }
  };
  try {
    for (const [prefix, together] of groupBy(parts, ({ prefix }) => prefix))
      stopped ??= await collectUnder(prefix, together);
  } catch (error) {
    if (!deadline.aborted || !isAfsError(error, 'unavailable')) throw error;
    const last = collection.members.at(-1);
    stopped = stoppedAtDeadline(
      last && getMemberPath(last),
      parts.some(({ corpus }) => corpus.store.keepsPacks),
    );
  }
  return { collection, skipped, binary, stopped };
}

/** As `scan`, with the words of each file. */
async function* scanWords(part: CachedPart, tuning: Tuning, deadline: AbortSignal) {
  const { corpus, selection, cache } = part;
  const index = new WordIndex(corpus, selection, cache, tuning);
  const addWords = async (batch: LoadedBatch): Promise<Findings<IndexedText>> => {
    const { files, skipped, binary } = batch;
    const words = await index.findWords(batch, deadline);
    return { files: files.map((text, at) => ({ ...text, part, words: words[at] as FileWords })), skipped, binary };
  };
  const pending: Promise<Findings<IndexedText>>[] = [];
  async function* takeAllBut(count: number) {
    while (pending.length > count) yield await (pending.shift() as (typeof pending)[0]);
  }
  try {
    for await (const batch of scan(corpus, selection, tuning, deadline)) {
      const work = addWords(batch);
      // A failure is ignored here, since `takeAllBut` throws it when it reaches this batch.
      work.catch(() => {});
      pending.push(work);
      yield* takeAllBut(isLarge(batch) ? 0 : BATCHES_AT_ONCE - 1);
    }
    yield* takeAllBut(0);
  } finally {
    await Promise.allSettled(pending);
  }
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
