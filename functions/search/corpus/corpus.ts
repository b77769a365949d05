import type { SkippedFile } from '../../../common/contract/search.js';
import type { CallOptions } from '../../../common/deadline.js';
import { LIMITS } from '../../../common/limits.js';
import type { KeySelection } from '../../files/layer.js';
import type { CacheStores } from '../../storage/cache/layout.js';
import type { ObjectInfo } from '../../storage/object-store.js';

/*
 * The corpus is the current text of many files. Fetching each file from S3 for each search would be slow, so their text
 * is cached, and every search checks that cache against a fresh listing. These words are used throughout the folder:
 *
 * - A pack is one stored object with the text and the ETags of the files in one range of keys.
 * - A block is a part of a pack that is compressed as one, with a filter that tells what it cannot contain.
 * - The index divides all keys into partitions, and names the pack of each.
 * - A batch is about one pack's worth of listed files. A scan loads batches and hands them on in key order.
 */

/** What a document shows that its text lacks. */
interface DocumentGaps {
  pagesWithoutText: number[];
  /** The pages that OCR has yet to read. The text changes when it does, though the ETag does not. */
  unreadPages?: number;
  /** The pages and attachments that cannot be read. */
  unreadableParts?: number;
}

/** A file's bytes, read as text. */
export interface DecodedFile {
  /** In UTF-8. It is empty if the file has a flaw or a refusal. */
  text: Uint8Array;
  /** Why the file has no text. */
  flaw?: string;
  /** The corpus's `encoding`, if that made a difference to this file. */
  encoding?: string;
  /** The corpus's `extractor`, if another might read this file differently. */
  extractor?: number;
  /** Set if the text is a document's. `lineLocator` in `locations.ts` then gives the location of each line. */
  document?: DocumentGaps;
  /** Why a document gave no text. After `retryAt`, in milliseconds since the epoch, it is read again. */
  refusal?: Pick<SkippedFile, 'code' | 'reason'> & { retryAt?: number };
}

/** One tree of files, as search sees it. Search knows nothing of callers or their rules. */
export interface Corpus extends CacheStores {
  /** Neither packs nor word indexes go into `cache`. */
  packsInMemory?: boolean;
  /** The fallback encoding, or `""` for none. Text that was decoded under another is fetched again. */
  encoding: string;
  /** Names the document converters with OCR's languages. Text that others gave is read again. */
  extractor: number;
  /** A listed file's text, with the ETag that it belongs to. It gives `null` if the file has gone. */
  read(file: ObjectInfo, options: CallOptions): Promise<(DecodedFile & { etag: string }) | null>;
  /** As `read`, for a file that had unread pages. It gives nothing once the search has no more time for such files. */
  readAgain(file: ObjectInfo, options: CallOptions): Promise<(DecodedFile & { etag: string }) | null | undefined>;
  /** Is given the files that the search wants and that still have unread pages. */
  unread: Set<string>;
  /** Tells the caller why a file with this flaw was skipped. It gives nothing for a file that holds no text at all. */
  explain(flaw: string): string | undefined;
}

/** Whether a corpus's packs, and the word indexes that are named after them, outlast this process. */
export const storesPacks = ({ store, cache, packsInMemory }: Corpus): boolean =>
  store.keepsPacks && cache !== undefined && !packsInMemory;

/** Which of the files one search is about. */
export interface Selection extends KeySelection {
  /** Every file under the prefixes is wanted, so every pack there is needed. */
  wantsAll: boolean;
  /** The prefixes are one file's keys. To fetch that file costs less than to read its pack. */
  isOneFile?: boolean;
  /** The corpus's store leaves this key out of its listings, so its absence does not show that the file is deleted. */
  isSkipped?(key: string): boolean;
}

/** Sizes and times that change how fast a search is, or when it gives up. Tests shrink them. */
export const TUNING = {
  /** The text that a pack aims to hold. Larger packs mean fewer requests, and more to write when one file changes. */
  packBytes: 5 * 1024 * 1024,
  /** What each file counts for besides its text, so that tiny files do not pile up in one pack. */
  entryBytes: 2048,
  /** The text that a block aims to hold. */
  blockBytes: 128 * 1024,
  /** This many files take one round trip to fetch, so no packs are stored for them. */
  fewFiles: 32,
  /** The keys in one range of a parallel listing. The rest of a page is room for the range to grow. */
  rangeKeys: 900,
  /** The most listed files that are held while the listing has not yet reached the end of their partition. */
  pendingFiles: 5000,
  searchMs: LIMITS.searchMs as number,
  patternMs: LIMITS.patternMs as number,
};

export type Tuning = typeof TUNING;
