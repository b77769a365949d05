import { type CallOptions, checkDeadline } from '../../common/deadline.js';
import { randomId } from '../../common/ids.js';
import { type Clock, systemClock } from '../core/clock.js';
import { readAll } from './bodies.js';
import { deleteEach } from './delete-each.js';
import { digest } from './digest.js';
import { compareKeys, findFolder, type Listed, takePage } from './listing.js';
import {
  type Body,
  checkMode,
  checkSize,
  type DeleteOptions,
  type DeleteResult,
  type Deletion,
  type GetOptions,
  type HeadOptions,
  type KeyVersionsPage,
  type ListOptions,
  type ListPage,
  MAX_PAGE,
  type ObjectHead,
  type ObjectStore,
  type OldVersions,
  type PurgeAllOptions,
  type PurgeOptions,
  type PutMode,
  type PutOptions,
  type ScanOptions,
  type StoredObject,
  type VersionInfo,
  type VersionsOptions,
  type VersionsPage,
  type Written,
} from './object-store.js';
import { isPruned, type LocalStoreOptions, type Prunable, type VersionCap } from './retention.js';

interface Version {
  versionId: string;
  modifiedAt: Date;
  /** Absent in a delete marker. */
  object?: StoredObject;
}

export class MemoryObjectStore implements ObjectStore, Prunable {
  readonly location = `memory:${randomId()}/`;
  readonly keepsPacks = false;
  readonly isRemote = false;
  /** Each key's versions, oldest first. */
  private readonly keys = new Map<string, Version[]>();
  /** The keys in order, so that a scan sorts them once. It may hold some that have been removed since. */
  private order?: string[];
  private readonly clock: Clock;

  constructor(private readonly options: LocalStoreOptions = {}) {
    this.clock = options.clock ?? systemClock;
  }

  async get(key: string, options: GetOptions = {}): Promise<StoredObject | null> {
    const object = this.find(key, options);
    if (!object) return null;
    const body = object.body.subarray(options.range?.start, options.range?.end);
    checkSize(body.length, options.maxBytes);
    return { ...object, body: new Uint8Array(body) };
  }

  async head(key: string, options: HeadOptions = {}): Promise<ObjectHead | null> {
    const object = this.find(key, options);
    if (!object) return null;
    const { body: _, ...head } = object;
    return head;
  }

  async put(key: string, given: Body, mode: PutMode, options: PutOptions = {}): Promise<Written> {
    const body = await readAll(given);
    checkMode(mode, this.find(key, options)?.etag);
    const version = this.newVersion();
    const etag = digest(body, 32);
    const [metadata, attributes] = [{ ...options.metadata }, { ...options.attributes }];
    this.add(key, {
      ...version,
      object: { ...version, key, etag, metadata, attributes, size: body.length, body: new Uint8Array(body) },
    });
    return { etag, versionId: version.versionId };
  }

  async delete(key: string, options: DeleteOptions = {}): Promise<{ versionId?: string }> {
    const current = this.find(key, options);
    if (options.ifMatch !== undefined) checkMode({ kind: 'update', etag: options.ifMatch }, current?.etag);
    if (!current) return {};
    const marker = this.newVersion();
    this.add(key, marker);
    return { versionId: marker.versionId };
  }

  deleteMany(deletions: Deletion[], options?: CallOptions): Promise<DeleteResult[]> {
    return deleteEach(this, deletions, options);
  }

  async takeBackStrayDelete(): Promise<boolean> {
    return false;
  }

  findCopyAddress(): undefined {
    return undefined;
  }

  async list(options: ListOptions): Promise<ListPage> {
    checkDeadline(options.signal);
    return takePage(this.entries(options), options.limit);
  }

  async listVersions({ prefix, after, signal }: ScanOptions): Promise<KeyVersionsPage> {
    checkDeadline(signal);
    this.order ??= [...this.keys.keys()].sort(compareKeys);
    const start = countLeading(this.order, (key) => compareKeys(key, prefix) < 0 || compareKeys(key, after ?? '') <= 0);
    const names = this.order.slice(start, start + MAX_PAGE).filter((key) => key.startsWith(prefix));
    const keys = names.map((key) => ({ key, versions: (this.keys.get(key) ?? []).map(describe).reverse() }));
    return { keys: keys.filter(({ versions }) => versions.length > 0), next: names[MAX_PAGE - 1] };
  }

  async keepsVersions(): Promise<boolean> {
    return true;
  }

  async versions(key: string, { after, limit = MAX_PAGE }: VersionsOptions = {}): Promise<VersionsPage> {
    const all = (this.keys.get(key) ?? []).toReversed();
    const start = all.findIndex((version) => version.versionId === after) + 1;
    if (after !== undefined && start === 0) return { versions: [] };
    const versions = all.slice(start, start + limit).map(describe);
    return { versions, next: start + limit < all.length ? versions.at(-1)?.versionId : undefined };
  }

  async oldVersions(prefix: string): Promise<OldVersions> {
    const sizes = [...this.keys]
      .flatMap(([key, versions]) => (key.startsWith(prefix) ? versions.slice(0, -1) : []))
      .flatMap(({ object }) => object?.size ?? []);
    return { count: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0), complete: true };
  }

  async purge(key: string, { versionIds }: PurgeOptions = {}): Promise<void> {
    const doomed = new Set(versionIds);
    const kept = versionIds && this.keys.get(key)?.filter(({ versionId }) => !doomed.has(versionId));
    if (kept?.length) this.keys.set(key, kept);
    else this.keys.delete(key);
  }

  async purgeAll(prefix: string, { spare }: PurgeAllOptions = {}): Promise<void> {
    const spared = new Set(spare);
    for (const [key, versions] of this.keys) {
      if (!key.startsWith(prefix)) continue;
      if (spared.has(key) && versions.at(-1)?.object) this.keys.set(key, versions.slice(-1));
      else this.keys.delete(key);
    }
  }

  async prune(before: Date, cap?: VersionCap): Promise<void> {
    for (const [key, versions] of this.keys) {
      const kept = versions.filter((_, index) => {
        const next = versions[index + 1];
        return !next || !isPruned(next.modifiedAt.getTime(), versions.length - index - 2, before, cap);
      });
      if (kept.some((version) => version.object)) this.keys.set(key, kept);
      else this.keys.delete(key);
    }
  }

  private *entries({ prefix, delimited, after }: ListOptions): Generator<Listed> {
    let last = after;
    for (const key of [...this.keys.keys()].filter((key) => key.startsWith(prefix)).sort(compareKeys)) {
      const object = this.keys.get(key)?.at(-1)?.object;
      const folder = findFolder(key, { prefix, delimited });
      const name = folder ?? key;
      if (!object || (last !== undefined && compareKeys(name, last) <= 0)) continue;
      last = name;
      yield folder ?? { key, size: object.size, etag: object.etag, modifiedAt: object.modifiedAt };
    }
  }

  private find(key: string, { versionId, signal }: HeadOptions & CallOptions): StoredObject | undefined {
    checkDeadline(signal);
    return this.keys.get(key)?.findLast((version) => !versionId || version.versionId === versionId)?.object;
  }

  private newVersion(): Version {
    return { versionId: randomId(), modifiedAt: new Date(this.clock()) };
  }

  private add(key: string, version: Version): void {
    const versions = this.options.versioned?.(key) === false ? [] : (this.keys.get(key) ?? []);
    versions.push(version);
    if (!this.keys.has(key)) this.order = undefined;
    this.keys.set(key, versions);
  }
}

const describe = ({ versionId, modifiedAt, object }: Version): VersionInfo => ({
  versionId,
  modifiedAt,
  deleted: !object,
  size: object?.size ?? 0,
  etag: object?.etag ?? '',
});

/** How many keys pass a test that only those at the start do. */
function countLeading(keys: string[], passes: (key: string) => boolean): number {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(keys[middle] as string)) low = middle + 1;
    else high = middle;
  }
  return low;
}
