import type { Embedder } from '../../core/embedder.js';
import { delegateTo } from '../../storage/guarded-store.js';
import { findSharedFolder } from '../../storage/listing.js';
import { type Corpus, TUNING } from '../corpus/corpus.js';
import { readPackIndex } from '../corpus/pack-cache.js';
import { isBefore, isInRange, type KeyRange, type PackIndex } from '../corpus/pack-index.js';
import { collect } from './collect.js';
import { Collection } from './collection.js';
import { scoreByMeaning } from './meaning.js';
import { withCache } from './retrieve.js';

interface Changed {
  /** The files that were written or deleted. */
  keys: string[];
  /** How many changes they count as. The number of pages listed and files fetched is bounded in proportion to it. */
  weight: number;
  /** Whether any search could want this key. */
  isSearched(key: string): boolean;
  embedder?: Embedder;
  signal: AbortSignal;
}

/** For each change, this many other files that its pack lacks may be fetched too: those of earlier, smaller batches. */
const OTHER_FILES_A_CHANGE = 10;

/**
 * Brings the packs, words and vectors up to date where keys have changed, as a ranked search of those ranges would.
 * It makes two passes. Another worker may have stored the same pack or vectors meanwhile, and the last writer wins, so
 * the second pass puts back what is missing.
 */
export async function prepareSearch(corpus: Corpus, changed: Changed): Promise<void> {
  const { keys, weight, embedder, signal } = changed;
  // A search reads a folder's changed files in no time, so there only the vectors are worth making ahead of it.
  const packsAhead = corpus.store.isRemote && corpus.cache !== undefined;
  if (!packsAhead && !embedder) return;
  const covered = new Set(keys);
  const mostCovered = covered.size + weight * OTHER_FILES_A_CHANGE;
  // Past that many files, a read answers as if the file were deleted. The pack then lacks it until a search fetches it.
  const read: Corpus['read'] = async (file, options) =>
    covered.has(file.key) || (covered.size < mostCovered && covered.add(file.key)) ? corpus.read(file, options) : null;

  // Listing the whole tree also finds the keys that split later listings. A large tree is listed only around the changes.
  let prefixes = [...new Set(['', findSharedFolder(keys)])];
  for (const isFirst of [true, false]) {
    const index = packsAhead ? await readPackIndex(corpus) : undefined;
    const prefix = prefixes.find((it) => estimateListPages(it, index) <= weight);
    if (prefix === undefined || signal.aborted || (packsAhead && !isFirst && !index)) return;
    const ranges = findPartitions(keys, index);
    const isNear = (key: string) => (packsAhead ? ranges.some((range) => isInRange(key, range)) : covered.has(key));
    const wants = (key: string) => isNear(key) && changed.isSearched(key);
    const isListed = await runPass({ ...corpus, read }, { prefix, wants, covered }, changed);
    if (!isListed) prefixes = prefixes.filter((it) => it !== prefix);
    else if (!packsAhead) return;
  }
}

interface Pass {
  prefix: string;
  wants(key: string): boolean;
  /** The files to embed. */
  covered: Set<string>;
}

/** False if the listing took more pages than there are changes, and was given up. */
async function runPass(corpus: Corpus, { prefix, wants, covered }: Pass, { weight, embedder, signal }: Changed) {
  const tooLong = new AbortController();
  const deadline = AbortSignal.any([signal, tooLong.signal]);
  let pages = 0;
  const store: Corpus['store'] = {
    ...delegateTo(corpus.store),
    list: (options) => {
      if (++pages > weight) tooLong.abort();
      return corpus.store.list(options);
    },
  };
  const selection = { prefixes: [prefix], recursive: true, wantsAll: false, wants };
  // A pass must see what is stored, and must not push out of memory what searches are using.
  const part = withCache({ prefix: '', corpus: { ...corpus, store, bypassesMemory: true }, selection });
  try {
    await part.cache.open();
    await part.cache.start();
    const { members } = (await collect([part], TUNING, deadline)).collection;
    const embedded = new Collection();
    for (const member of members)
      if (member.text && covered.has(member.entry.key)) embedded.add(part, member.text, member);
    // Scoring makes and saves the missing vectors. The scores themselves are not needed.
    if (embedder && embedded.passageCount > 0 && !deadline.aborted) {
      await scoreByMeaning(embedded, 'index', { embedder, parts: [part], deadline });
    }
    return !tooLong.signal.aborted;
  } finally {
    await part.cache.close();
  }
}

/** About how many requests it takes to list a prefix, as far as earlier listings have seen. */
const estimateListPages = (prefix: string, index: PackIndex | undefined): number =>
  2 + (index?.splitKeys.filter((key) => key.startsWith(prefix)).length ?? 0);

/** The partitions that hold any of the keys. */
function findPartitions(keys: string[], index: PackIndex | undefined): KeyRange[] {
  const starts = index?.partitions.map(({ from }) => from) ?? [''];
  const touched = new Set(keys.map((key) => starts.findLastIndex((from) => !isBefore(key, from))));
  return [...touched].map((at) => ({ from: starts[at] as string, to: starts[at + 1] }));
}
