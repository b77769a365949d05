import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { pMapIterable } from 'p-map';
import { checkDeadline, untilAborted } from '../../../common/deadline.js';
import type { ObjectInfo } from '../../storage/object-store.js';
import { type Batch, type ListedRange, measureFiles, planBatches, type ScanContext, splitListing } from './batches.js';
import { type Corpus, type Selection, storesPacks, type Tuning } from './corpus.js';
import { type LoadedBatch, loadBatch } from './load-batch.js';
import { PackCache } from './pack-cache.js';
import { findPacks, toPrefixRange } from './pack-index.js';
import { ParallelListing } from './parallel-listing.js';
import { ReadAhead } from './read-ahead.js';

const FETCHES_AT_ONCE = 64;
/** How far each step may run ahead of the next. */
const BATCHES_AT_ONCE = 10;
/** A batch or a pack may be one large file, so the steps are also held to this much text. */
const BYTES_AT_ONCE = 44 * 1024 * 1024;

/**
 * Gives the current text of the selected files, a batch at a time and in key order. It lists the files, takes from
 * packs the text of each whose ETag is unchanged, and fetches the rest. The listing alone says what exists, so nothing
 * cached can make the text out of date. However the scan ends, what it has fetched is saved first.
 */
export async function* scan(
  corpus: Corpus,
  selection: Selection,
  tuning: Tuning,
  deadline: AbortSignal,
): AsyncGenerator<LoadedBatch> {
  const ended = new AbortController();
  const signal = AbortSignal.any([deadline, ended.signal]);
  setMaxListeners(0, signal);
  const stores = storesPacks(corpus) ? corpus : { ...corpus, cache: undefined };
  const packs = corpus.store.keepsPacks && !selection.isOneFile ? new PackCache(stores) : undefined;
  const context: ScanContext = { corpus, selection, packs, tuning, signal };
  const listing = new ParallelListing(corpus.store, selection, tuning.rangeKeys, signal);
  const limit = pLimit(FETCHES_AT_ONCE);
  const loading = new Set<Promise<unknown>>();
  const load = (batch: Batch): Promise<LoadedBatch> => {
    checkDeadline(signal);
    const work = loadBatch(context, batch, limit);
    loading.add(work);
    return work.finally(() => loading.delete(work));
  };
  const readAhead = new ReadAhead(BYTES_AT_ONCE);
  const measureBatch = ({ files }: Batch) => measureFiles(files, tuning);
  const batches = readAhead.admit(listBatches(context, listing), measureBatch, signal);
  try {
    for await (const batch of pMapIterable(batches, load, { concurrency: BATCHES_AT_ONCE })) {
      // A batch that was cut short lacks files.
      checkDeadline(signal);
      yield batch;
      readAhead.release();
    }
  } finally {
    ended.abort();
    await Promise.allSettled(loading);
    // Lambda freezes a process once it has answered, so nothing is left to finish later.
    await packs?.close(listing.updateSplitKeys);
  }
}

async function* listBatches(context: ScanContext, listing: ParallelListing): AsyncGenerator<Batch> {
  const { packs, selection, tuning, signal } = context;
  const rest = listing.pages(packs ? await untilAborted(packs.splitKeys(), signal) : []);
  const opened = packs?.opened.then(() => {
    const needed = selection.wantsAll ? selection.prefixes : [];
    const refs = needed.flatMap((prefix) => findPacks(packs.index.partitions, toPrefixRange(prefix)));
    for (const ref of refs.slice(0, packsAtOnce(packs))) packs.prefetch(ref);
  });
  const [first] = await untilAborted(Promise.all([takeMoreThan(tuning.fewFiles, rest), opened]), signal);
  if (first.length > tuning.fewFiles) await packs?.startStoring();
  async function* pages(): AsyncGenerator<ObjectInfo[]> {
    yield first;
    yield* rest;
  }
  const ranges = splitListing(pages(), packs?.index.partitions ?? [], tuning);
  const compare = (range: ListedRange) => untilAborted(planBatches(context, range), signal);
  for await (const batches of pMapIterable(ranges, compare, { concurrency: packsAtOnce(packs) })) {
    // Loading fills a batch with text, which this list must not keep alive.
    while (batches.length > 0) yield batches.shift() as Batch;
  }
}

/** Joins the first pages, which may be short, until they hold more than `count` files or there are no more. */
async function takeMoreThan(count: number, pages: AsyncIterator<ObjectInfo[]>): Promise<ObjectInfo[]> {
  let files: ObjectInfo[] = [];
  while (files.length <= count) {
    const page = await pages.next();
    if (page.done) break;
    files = files.concat(page.value);
  }
  return files;
}

function packsAtOnce(packs: PackCache | undefined): number {
  const largest = (packs?.index.partitions ?? []).reduce((most, { pack }) => Math.max(most, pack?.size ?? 0), 1);
  return Math.max(1, Math.min(BATCHES_AT_ONCE, Math.floor(BYTES_AT_ONCE / largest)));
}
