import pLimit from 'p-limit';
import pMap from 'p-map';
import { checkDeadline } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import { parentOf } from '../../common/paths.js';
import { groupBy } from '../core/group-by.js';
import { createYielder } from '../core/yielder.js';
import { PastReader } from '../files/past/past-reader.js';
import { skipHidden } from '../files/readable-keys.js';
import { isVisible, type Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { compareKeys, findFolder, isInRange, keyOf, type Listed, takePage } from '../storage/listing.js';
import {
  type KeyVersions,
  type KeyVersionsPage,
  type ListOptions,
  type ListPage,
  MAX_PAGE,
  type ObjectInfo,
  type ScanOptions,
} from '../storage/object-store.js';
import { LAST_CHARACTER } from '../storage/skipping-store.js';

const CONCURRENCY = 32;

/** One page of the versions, with what was asked for it. */
interface Scanned extends ScanOptions {
  page: KeyVersionsPage;
  reader: PastReader;
}

/** Lists a scope's keys as they were at a time. A page ends where one of the versions does, so it may be short. */
export class PastListing {
  /** A page that has reached its limit leaves the rest of this to the next. */
  private scanned?: Scanned;

  constructor(
    private readonly scope: Scope,
    private readonly time: number,
  ) {}

  async list(options: ListOptions): Promise<ListPage> {
    await requireVersioning(this.scope, { signal: options.signal });
    return this.readPage(options).catch((error) => {
      const directory = parentOf(options.prefix);
      // The refusal of a mount must not tell of one that the caller may not see.
      const isHidden = directory !== '' && !this.scope.policy.allowsWithin('read', directory);
      if (isHidden && isAfsError(error, 'forbidden')) return takePage([]);
      throw error;
    });
  }

  private async readPage(options: ListOptions): Promise<ListPage> {
    const { prefix, signal } = options;
    const limit = Math.min(options.limit ?? MAX_PAGE, MAX_PAGE);
    const listedFolder = options.after === undefined ? undefined : findFolder(options.after, options);
    for (let after = listedFolder ? listedFolder + LAST_CHARACTER : options.after; ; ) {
      checkDeadline(signal);
      const { page, reader } = await this.scan({ prefix, after, signal });
      const keys = page.keys.filter(({ key }) => isInRange(key, { prefix, after }));
      const groups = [...groupBy(keys, ({ key }) => findFolder(key, options) ?? key)];
      const entries = await this.describeGroups(groups.slice(0, limit), reader, options);
      const endAt = async (next: string | undefined) => ({ ...(await takePage(entries)), next });
      if (groups.length > limit) return endAt(groups[limit - 1]?.[0]);
      if (page.next === undefined || !findFolder(page.next, options)) return endAt(page.next);
      // A page cannot end inside a directory, since the next would take that directory for listed.
      if (entries.length > 0) return endAt(keyOf(entries.at(-1) as Listed));
      after = page.next;
    }
  }

  /** The page may begin before `after`. */
  private async scan(options: ScanOptions): Promise<Scanned> {
    const { prefix, after, signal } = options;
    const last = this.scanned;
    const goesOn = after !== undefined && last?.prefix === prefix && last.signal === signal;
    if (goesOn && compareKeys(last.after ?? '', after) <= 0) {
      const { next } = last.page;
      if (next === undefined || compareKeys(after, next) < 0) return last;
    }
    const reader = goesOn ? last.reader : new PastReader(this.scope, { signal });
    const [page] = await Promise.all([skipHidden(this.scope).listVersions(options), reader.preload(parentOf(prefix))]);
    this.scanned = { ...options, page, reader };
    return this.scanned;
  }

  /** Each group is one key, or the keys of a directory. One file shows that a directory was there. */
  private async describeGroups(groups: [string, KeyVersions[]][], reader: PastReader, options: ListOptions) {
    const yieldIfDue = createYielder(options.signal);
    const inTurn = pLimit(CONCURRENCY);
    const describe = async (history: KeyVersions) => {
      await yieldIfDue();
      return this.describe(history, reader);
    };
    const describeGroup = async ([name, histories]: [string, KeyVersions[]]): Promise<Listed | undefined> => {
      if (!findFolder(name, options)) return describe(histories[0] as KeyVersions);
      // The first file is often enough, so the batches start small.
      for (let start = 0; start < histories.length; start = start * 2 + 1) {
        const batch = histories.slice(start, start * 2 + 1);
        if ((await Promise.all(batch.map((history) => inTurn(describe, history)))).some(Boolean)) return name;
      }
      return undefined;
    };
    return (await pMap(groups, describeGroup, { concurrency: CONCURRENCY })).filter((entry) => entry !== undefined);
  }

  private async describe(history: KeyVersions, reader: PastReader): Promise<ObjectInfo | undefined> {
    const { key, versions } = history;
    if (this.scope.policy.hidesFiles && !isVisible(this.scope, key)) return undefined;
    // A directory's marker holds nothing that could be gone.
    const state = key.endsWith('/')
      ? versions.find(({ modifiedAt }) => modifiedAt.getTime() <= this.time)
      : await reader.readState(history, this.time);
    if (state === 'gone') return { key, size: 0, etag: '', modifiedAt: new Date(0), gone: true };
    if (!state || state === 'absent' || state.deleted) return undefined;
    return { key, size: state.size, etag: state.etag, modifiedAt: state.modifiedAt };
  }
}
