import { checkDeadline } from '../../common/deadline.js';
import { parentOf } from '../../common/paths.js';
import { mapInBatches } from '../core/map-in-batches.js';
import { createYielder } from '../core/yielder.js';
import { PastReader } from '../files/past/past-reader.js';
import type { Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { compareKeys, findFolder, isInRange, type Listed, takePage } from '../storage/listing.js';
import type {
  KeyVersions,
  KeyVersionsPage,
  ListOptions,
  ListPage,
  ObjectInfo,
  ScanOptions,
} from '../storage/object-store.js';

/** After a directory's prefix, it gives a start that lies past the keys in that directory. */
const LAST_CHARACTER = '\u{10ffff}';
const CONCURRENCY = 32;

const liesIn = (folder: string | undefined, key: string): boolean => folder !== undefined && key.startsWith(folder);

/** Lists a scope's keys as they were at a time. Each page scans the versions from its own start. */
export class PastListing {
  /** A page of the listing seldom ends where one of the scan does, so the next goes on with the rest of that. */
  private scanned?: { prefix: string; after: string; page: KeyVersionsPage };

  constructor(
    private readonly scope: Scope,
    private readonly time: number,
  ) {}

  async list(options: ListOptions): Promise<ListPage> {
    await requireVersioning(this.scope, { signal: options.signal });
    const directory = parentOf(options.prefix);
    // Otherwise the refusal of a mount would tell of one that the caller may not see.
    const isHidden = directory !== '' && !this.scope.policy.allowsWithin('read', directory);
    return takePage(isHidden ? [] : this.listEntries(directory, options), options.limit);
  }

  private async *listEntries(directory: string, options: ListOptions): AsyncGenerator<Listed> {
    const reader = new PastReader(this.scope, options);
    await reader.preload(directory);
    // One file shows that a directory was there, so the rest of the one that was listed last is passed over.
    let folder = options.after === undefined ? undefined : findFolder(options.after, options);
    const keys = this.scan(options, () => folder);
    for await (const object of mapInBatches(keys, CONCURRENCY, (history) => this.describe(history, reader))) {
      if (!object || liesIn(folder, object.key)) continue;
      folder = findFolder(object.key, options);
      yield folder ?? object;
    }
  }

  private async *scan(options: ListOptions, getFolderToSkip: () => string | undefined): AsyncGenerator<KeyVersions> {
    const { prefix, signal } = options;
    const yieldIfDue = createYielder(signal);
    let after = options.after;
    do {
      checkDeadline(signal);
      const folder = getFolderToSkip();
      if (folder && compareKeys(after ?? '', folder + LAST_CHARACTER) < 0) after = folder + LAST_CHARACTER;
      const page = await this.readPage({ prefix, after, signal });
      for (const history of page.keys) {
        if (isInRange(history.key, { prefix, after }) && !liesIn(getFolderToSkip(), history.key)) yield history;
        await yieldIfDue();
      }
      after = page.next;
    } while (after !== undefined);
  }

  /** The page may begin before `after`. */
  private async readPage(options: ScanOptions): Promise<KeyVersionsPage> {
    const { prefix, after } = options;
    const { scanned } = this;
    if (after !== undefined && scanned?.prefix === prefix && compareKeys(scanned.after, after) <= 0) {
      const { next } = scanned.page;
      if (next === undefined || compareKeys(after, next) < 0) return scanned.page;
    }
    const page = await this.scope.store.listVersions(options);
    this.scanned = { prefix, after: after ?? '', page };
    return page;
  }

  private async describe(history: KeyVersions, reader: PastReader): Promise<ObjectInfo | undefined> {
    const { key, versions } = history;
    // A directory's marker holds nothing that could be gone.
    const state = key.endsWith('/')
      ? versions.find(({ modifiedAt }) => modifiedAt.getTime() <= this.time)
      : await reader.readState(history, this.time);
    if (state === 'gone') return { key, size: 0, etag: '', modifiedAt: new Date(0), gone: true };
    if (!state || state === 'absent' || state.deleted) return undefined;
    return { key, size: state.size, etag: state.etag, modifiedAt: state.modifiedAt };
  }
}
