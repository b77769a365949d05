import { LIMITS } from '../../../common/limits.js';
import { createYielder } from '../../core/yielder.js';
import { compareKeys } from '../../storage/listing.js';
import type { ObjectInfo } from '../../storage/object-store.js';
import type { FileText, PackEntry } from './blocks.js';
import type { Corpus, Selection, Tuning } from './corpus.js';
import type { PackCache } from './pack-cache.js';
import { findPacks, isBefore, isInRange, type KeyRange, type Partition, toPrefixRange } from './pack-index.js';

/** What the steps of one scan share. */
export interface ScanContext {
  corpus: Corpus;
  selection: Selection;
  /** Absent where the store keeps no packs. */
  packs?: PackCache;
  tuning: Tuning;
  /** Fires at the deadline, and when the scan's reader has all that it wants. */
  signal: AbortSignal;
}

/** A range of keys, with all that the listing showed in it. */
export interface ListedRange extends KeyRange {
  listed: ObjectInfo[];
}

export interface BatchFile {
  key: string;
  /** What the listing says of the file, if this scan wants it. A file that is not wanted only stays in its pack. */
  wanted?: ObjectInfo;
  /** Its current text, once that is at hand. */
  text?: FileText;
}

/** About one pack's worth of files, in key order. */
export interface Batch extends KeyRange {
  files: BatchFile[];
  /** The packs that are stored for this range do not match `files`, so a new one must be written. */
  stale: boolean;
}

/** What a file counts for toward the size of a pack. */
function measureFile({ text, wanted }: BatchFile, { entryBytes }: Tuning): number {
  const size = text?.entry.length ?? wanted?.size ?? 0;
  return entryBytes + (text || size <= LIMITS.textFileBytes ? size : 0);
}

export const measureFiles = (files: BatchFile[], tuning: Tuning): number =>
  files.reduce((sum, file) => sum + measureFile(file, tuning), 0);

/** Divides a listing where the partitions begin. The ranges cover every key, so some may be empty. */
export async function* splitListing(
  pages: AsyncIterable<ObjectInfo[]>,
  partitions: Partition[],
  { packBytes, pendingFiles }: Tuning,
): AsyncGenerator<ListedRange> {
  const boundaries = findBoundaries(partitions, packBytes).reverse();
  let from = '';
  let listed: ObjectInfo[] = [];
  const endAt = (to: string | undefined): ListedRange => {
    const range = { from, to, listed };
    from = to ?? '';
    listed = [];
    return range;
  };
  for await (const page of pages) {
    for (const object of page) {
      while (!isBefore(object.key, boundaries.at(-1))) yield endAt(boundaries.pop());
      if (listed.length >= pendingFiles) yield endAt(object.key);
      listed.push(object);
    }
  }
  while (boundaries.length > 0) yield endAt(boundaries.pop());
  yield endAt(undefined);
}

/** The keys at which the listing is split. Small neighbouring partitions get none between them, and become one pack. */
function findBoundaries(partitions: Partition[], packBytes: number): string[] {
  const boundaries: string[] = [];
  let size = 0;
  for (const { from, pack } of partitions) {
    size += pack?.size ?? 0;
    if (from === '' || size < packBytes / 2) continue;
    boundaries.push(from);
    size = pack?.size ?? 0;
  }
  return boundaries;
}

/** Compares a range of the listing with its packs, which are read only if the scan wants something there. */
export async function planBatches(context: ScanContext, range: ListedRange): Promise<Batch[]> {
  const { packs, selection, corpus } = context;
  const wanted: (ObjectInfo | undefined)[] = [];
  const yieldIfDue = createYielder(context.signal);
  for (const object of range.listed) {
    wanted.push(selection.wants(object.key) ? object : undefined);
    // To await on every round would cost more than the test of the key does.
    const pause = yieldIfDue();
    if (pause) await pause;
  }
  // A range whose files are all deleted has nothing to find, but a scan of everything must still clear its pack.
  const clears = selection.wantsAll && selection.prefixes.some((prefix) => overlap(toPrefixRange(prefix), range));
  if (!clears && !wanted.some(Boolean)) return [];

  const refs = packs ? findPacks(packs.index.partitions, range) : [];
  const loaded = await Promise.all(refs.map((ref) => packs?.load(ref)));
  const packed = new Map<string, FileText>();
  for (const pack of loaded) for (const text of pack?.files ?? []) packed.set(text.entry.key, text);
  let stale = refs.length > 1 || refs.some((ref, at) => ref.checksum !== loaded[at]?.checksum);

  const files: BatchFile[] = [];
  for (const [at, { key, etag }] of range.listed.entries()) {
    const found = packed.get(key);
    const text = found && isCurrent(found.entry, etag, corpus) ? found : undefined;
    if (packed.delete(key) && !text) stale = true;
    if (text || wanted[at]) files.push({ key, wanted: wanted[at], text });
  }
  // What is left was not listed. Either it has been deleted, or it lies outside this listing and stays in the pack.
  for (const [key, text] of packed) {
    if (wouldBeListed(selection, key) || !isInRange(key, range)) stale = true;
    else files.push({ key, text });
  }
  if (packed.size > 0) files.sort((a, b) => compareKeys(a.key, b.key));
  return split({ from: range.from, to: range.to, files, stale }, context.tuning);
}

const isCurrent = (entry: PackEntry, etag: string, { encoding, extractor }: Corpus): boolean =>
  entry.etag === etag &&
  (entry.encoding ?? encoding) === encoding &&
  (entry.extractor ?? extractor) === extractor &&
  (entry.refusal?.retryAt ?? Number.POSITIVE_INFINITY) > Date.now();

const overlap = (a: KeyRange, b: KeyRange): boolean => isInRange(a.from, b) || isInRange(b.from, a);

export const wouldBeListed = ({ prefixes, recursive, isSkipped }: Selection, key: string): boolean =>
  prefixes.some((prefix) => key.startsWith(prefix) && (recursive || !key.includes('/', prefix.length))) &&
  !isSkipped?.(key);

/** A pack may grow well past its aim before it is split, so that a small change does not move its boundaries. */
function split(whole: Batch, tuning: Tuning): Batch[] {
  const total = measureFiles(whole.files, tuning);
  const count = Math.round(total / tuning.packBytes);
  if (count < 2 || whole.files.length < 2) return [whole];
  let last: Batch = { ...whole, files: [], stale: true };
  const batches = [last];
  let size = 0;
  for (const file of whole.files) {
    const added = measureFile(file, tuning);
    if (size > 0 && size + added / 2 > total / count) {
      last.to = file.key;
      last = { from: file.key, to: whole.to, files: [], stale: true };
      batches.push(last);
      size = 0;
    }
    last.files.push(file);
    size += added;
  }
  return batches;
}
