import { pMapIterable } from 'p-map';
import { checkDeadline } from '../../../common/deadline.js';
import { isNameable } from '../../../common/paths.js';
import { compareKeys } from '../../storage/listing.js';
import type { ListPage, ObjectInfo, ObjectStore } from '../../storage/object-store.js';
import type { Selection } from './corpus.js';

const RANGES_AT_ONCE = 16;

/** The keys past `after`, up to and including `last`. */
interface Range {
  after?: string;
  last?: string;
}

/**
 * Lists a selection's directories in key order. S3 gives a listing's pages only one after another, so keys that an
 * earlier listing saw split this one into ranges, which are listed at the same time.
 */
export class ParallelListing {
  /** New split keys for each prefix whose old ones no longer fit. */
  private readonly newSplitKeys = new Map<string, string[]>();
  private readonly pageKeys: number;
  private readonly cursor = {};
  /** A folder is walked from end to end, since it has no round trips to save. */
  private readonly isSplit: boolean;

  constructor(
    private readonly store: ObjectStore,
    private readonly selection: Selection,
    private readonly rangeKeys: number,
    private readonly signal: AbortSignal,
  ) {
    this.pageKeys = Math.ceil(rangeKeys * 1.05);
    this.isSplit = selection.recursive && store.isRemote;
  }

  /** Gives the pages that are not empty. */
  async *pages(splitKeys: string[]): AsyncGenerator<ObjectInfo[]> {
    for (const prefix of this.selection.prefixes) {
      const inside = this.isSplit ? splitKeys.filter((key) => this.reaches(prefix, key) && isNameable(key)) : [];
      yield* this.pagesUnder(prefix, inside);
    }
  }

  /** A function that brings the index's split keys up to date, if this listing found that they no longer fit. */
  get updateSplitKeys(): ((keys: string[]) => string[]) | undefined {
    if (this.newSplitKeys.size === 0) return undefined;
    const isElsewhere = (key: string) => ![...this.newSplitKeys.keys()].some((prefix) => this.reaches(prefix, key));
    return (keys) => [...keys.filter(isElsewhere), ...[...this.newSplitKeys.values()].flat()].sort(compareKeys);
  }

  private reaches(prefix: string, key: string): boolean {
    return key.startsWith(prefix) && !this.selection.isSkipped?.(key);
  }

  private async *pagesUnder(prefix: string, splitKeys: string[]): AsyncGenerator<ObjectInfo[]> {
    const ranges = [undefined, ...splitKeys].map((after, at): Range => ({ after, last: splitKeys[at] }));
    const fetchFirstPage = async (range: Range) => ({ range, first: await this.page(prefix, range.after, range) });
    const evenKeys: string[] = [];
    let count = 0;
    let lastKey = '';
    let outgrown = false;
    for await (const { range, first } of pMapIterable(ranges, fetchFirstPage, { concurrency: RANGES_AT_ONCE })) {
      const countBefore = count;
      for (let page = first; ; page = await this.page(prefix, page.next, range)) {
        for (const { key } of page.objects) {
          if (++count >= (evenKeys.length + 1) * this.rangeKeys && isNameable(key)) evenKeys.push(key);
        }
        lastKey = page.objects.findLast(({ key }) => isNameable(key))?.key ?? lastKey;
        if (page.objects.length > 0) yield page.objects;
        if (page.next === undefined) break;
      }
      outgrown ||= count - countBefore > this.pageKeys;
    }
    // With a split at the last key, the next listing confirms its end alongside the other ranges, not after them.
    if (evenKeys.length > 0 && evenKeys.at(-1) !== lastKey) evenKeys.push(lastKey);
    const tooMany = splitKeys.length > evenKeys.length * 1.5 + 2;
    if (this.isSplit && (outgrown || tooMany)) this.newSplitKeys.set(prefix, evenKeys);
  }

  private async page(prefix: string, after: string | undefined, { last }: Range): Promise<Omit<ListPage, 'prefixes'>> {
    const { signal, cursor, pageKeys: limit } = this;
    checkDeadline(signal);
    const page = await this.store.list({ prefix, after, delimited: !this.selection.recursive, limit, cursor, signal });
    if (last === undefined) return page;
    const objects = page.objects.slice(0, page.objects.findLastIndex(({ key }) => compareKeys(key, last) <= 0) + 1);
    return { objects, next: page.next !== undefined && compareKeys(page.next, last) < 0 ? page.next : undefined };
  }
}
