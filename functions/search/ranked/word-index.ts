import { deadlineError } from '../../../common/deadline.js';
import { LIMITS } from '../../../common/limits.js';
import { runInThread } from '../../core/threads/pool.js';
import { getWordIndexName } from '../../storage/cache/layout.js';
import type { CacheSection } from '../../storage/cache/section.js';
import { type FileText, measureText } from '../corpus/blocks.js';
import { type Corpus, type Selection, storesPacks, type Tuning } from '../corpus/corpus.js';
import type { LoadedBatch } from '../corpus/load-batch.js';
import { buildSegment, type SegmentInput } from './build-segment.js';
import { getTextVersion, type IndexedFile, Segment } from './segment.js';

/** Where the words of one file are. */
export interface FileWords {
  segment: Segment;
  file: IndexedFile;
}

/** A segment in memory, and the number of files for which it is the newest. */
interface Held {
  name: string;
  segment: Segment;
  live: number;
}

/** A batch whose files lie in more segments is indexed again as one. */
const MOST_SEGMENTS = 16;
/** A batch is also indexed again once this share of its text has changed. */
const STALE_SHARE = 1 / 8;
/** This much text takes a few milliseconds, which is less than a thread may take to start. */
const INLINE_BYTES = 16 * 1024;

/** To index more than this at once, as for one large file, may take some hundred MiB. */
const LARGE_BYTES = 8 * 1024 * 1024;

/** The newest segment of each key of a tree. A key goes when its segment leaves memory, and counts toward that one's size. */
type Newest = Map<string, FileWords & { held: Held }>;
const NEWEST = 'newest segments';

let segmentsHeld = 0;

const keepUnlessHolding = (segment: Segment, keys: ReadonlySet<string>) =>
  segment.holdsAny(keys) ? undefined : segment;
/** A purged key leaves the map together with its segment. */
const keepNewest = (newest: Newest): Newest => newest;

const countBytes = (files: FileText[]): number => files.reduce((sum, { entry }) => sum + entry.length, 0);

export const isLarge = ({ files }: LoadedBatch): boolean => countBytes(files) > LARGE_BYTES;

/** Finds or makes the segments for the files of one search. A segment is used for a file only if its version is current. */
export class WordIndex {
  /** Without packs, batches have no lasting boundaries to name a segment by. */
  private readonly storesSegments: boolean;

  constructor(
    private readonly corpus: Corpus,
    selection: Selection,
    private readonly cache: CacheSection,
    private readonly tuning: Tuning,
  ) {
    this.storesSegments = storesPacks(corpus) && !selection.isOneFile;
  }

  /** The words of each wanted file of a batch, in order. */
  async findWords({ files, unwanted, from }: LoadedBatch, signal: AbortSignal): Promise<FileWords[]> {
    const found = new Map<string, FileWords>();
    const inUse = new Set<Held>();
    const { memory, stored } = this.cache;
    const newest = memory.get<Newest>(NEWEST);
    for (const text of files) {
      const words = newest?.get(text.entry.key);
      if (words?.file.version !== getTextVersion(this.corpus, text)) continue;
      found.set(text.entry.key, words);
      inUse.add(words.held);
    }
    // A lookup marks an entry as recently used. The map comes last, so that it outlives its segments.
    for (const { name } of inUse) memory.get(name);
    memory.get(NEWEST);
    const missing = () => files.filter(({ entry }) => !found.has(entry.key));
    const inOrder = () => files.map(({ entry }) => found.get(entry.key) as FileWords);
    if (found.size === files.length) return inOrder();

    // A stored segment covers a whole pack, so that it serves every search of that pack, whatever the search selects.
    const all = [...files, ...unwanted];
    const versions = new Map(all.map((text) => [text.entry.key, getTextVersion(this.corpus, text)]));
    const adopt = (segment: Segment | undefined) => {
      const current = segment?.files.filter(({ key, version }) => versions.get(key) === version) ?? [];
      if (!segment || current.length === 0) return;
      for (const file of current) found.set(file.key, { segment, file });
      this.hold(segment, current);
    };
    const name = getWordIndexName(from);
    const { blockBytes } = this.tuning;
    const saved = this.storesSegments && countBytes(missing()) > blockBytes && (await stored?.read(name));
    if (saved) adopt(Segment.decode(saved));
    const lacking = missing();
    if (lacking.length === 0) return inOrder();

    const isStale = countBytes(lacking) > Math.max(blockBytes, countBytes(files) * STALE_SHARE);
    const rebuilds = isStale || inUse.size >= MOST_SEGMENTS;
    const bytes = await build(rebuilds ? all : lacking, versions, signal);
    if (rebuilds && this.storesSegments && countBytes(all) > blockBytes)
      void stored?.write(name, bytes, [...versions.keys()]);
    adopt(Segment.decode(bytes));
    return inOrder();
  }

  /** Makes a segment the newest for these files, and lets go of each segment that is then the newest for none. */
  private hold(segment: Segment, files: IndexedFile[]): void {
    const { memory } = this.cache;
    const newest: Newest = memory.get(NEWEST) ?? new Map();
    const held: Held = { name: `segment ${++segmentsHeld}`, segment, live: files.length };
    const onEvict = () => {
      for (const { key } of files) if (newest.get(key)?.held === held) newest.delete(key);
    };
    if (!memory.set(held.name, segment, segment.size, { onEvict, trim: keepUnlessHolding })) return;
    memory.set(NEWEST, newest, 0, { trim: keepNewest });
    for (const file of files) {
      const earlier = newest.get(file.key)?.held;
      newest.set(file.key, { segment, file, held });
      if (earlier && --earlier.live === 0) memory.delete(earlier.name);
    }
  }
}

async function build(files: FileText[], versions: Map<string, string>, signal: AbortSignal): Promise<Uint8Array> {
  const blocks = [...new Set(files.map(({ block }) => block))];
  const numbers = new Map(blocks.map((block, number) => [block, number]));
  const input: SegmentInput = {
    // A block is a view of its pack, all of which would be sent along with it.
    blocks: blocks.map(({ data, filter }) => ({ data: new Uint8Array(data), isCompressed: Boolean(filter) })),
    files: files.map(({ entry, block, start }) => ({
      key: entry.key,
      version: versions.get(entry.key) as string,
      block: numbers.get(block) as number,
      start,
      end: start + entry.length,
      isDocument: Boolean(entry.document),
    })),
  };
  const work = blocks.reduce((sum, block) => sum + measureText(block), 0);
  if (work <= INLINE_BYTES) return buildSegment(input);
  const transfer = input.blocks.map(({ data }) => data.buffer as ArrayBuffer);
  const options = { timeoutMs: LIMITS.requestMs, transfer, retires: () => work > LARGE_BYTES, signal };
  const bytes = await runInThread<typeof buildSegment>('buildSegment', input, options);
  if (!bytes) throw deadlineError();
  return bytes;
}
