import { LRUCache } from 'lru-cache';
import { CACHE_BYTES } from '../../core/memory-budget.js';
import type { ObjectStore } from '../object-store.js';
import type { CacheStores } from './layout.js';

/** What nobody has used for this long is evicted, so that text which another process has purged does not linger. */
const IDLE_MS = 15 * 60_000;
/** About what an entry's key, timer and wrapper take. */
const ENTRY_BYTES = 500;

interface EntryOptions<T> {
  onEvict?(): void;
  /** Is called only if the entry is removed on purpose, and not if it is replaced, idle or in the way. */
  onPurge?(): void;
  /** The value with nothing of these files in it, or `undefined` if it has to go. Without this, a purge evicts it. */
  trim?(value: T, keys: ReadonlySet<string>): T | undefined;
}

/** All kinds of entry, of all trees. A key is a tree's location, a NUL and a name. */
const entries = new LRUCache<string, { value?: unknown } & EntryOptions<unknown>>({
  maxSize: CACHE_BYTES,
  dispose: ({ onEvict, onPurge }, _key, reason) => {
    onEvict?.();
    if (reason === 'delete') onPurge?.();
  },
  ttl: IDLE_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

/** One task's access to what this process remembers of one tree. It must be made before the task reads any file. */
export class CacheMemory {
  private readonly prefix: string;
  /** The guard of entries in memory: the tree's entry with the empty name. A purge evicts it with the others. */
  private guard?: object;

  constructor({ store, bypassesMemory }: CacheStores) {
    this.prefix = `${store.location}\0`;
    if (!bypassesMemory) this.takeGuard();
  }

  get<T>(name: string): T | undefined {
    return this.isGuarded() ? (entries.get(this.prefix + name)?.value as T | undefined) : undefined;
  }

  /** False if the value was not kept: it is too large, or the tree has been purged since this task began. */
  set<T>(name: string, value: T, bytes: number, options?: EntryOptions<T>): boolean {
    const key = this.prefix + name;
    return (
      this.isGuarded() && entries.set(key, { value, ...options }, { size: Math.ceil(bytes) + ENTRY_BYTES }).has(key)
    );
  }

  delete(name: string): void {
    entries.delete(this.prefix + name);
  }

  /** Does to this process's memory what a purge of the tree does, except that this task may go on using it. */
  reset(): void {
    evict(this.prefix);
    this.takeGuard();
  }

  private takeGuard(): void {
    this.guard = entries.get(this.prefix) ?? {};
    entries.set(this.prefix, this.guard, { size: ENTRY_BYTES });
  }

  private isGuarded(): boolean {
    return this.guard !== undefined && entries.get(this.prefix) === this.guard;
  }
}

/**
 * Evicts the entries of one tree, but for those whose name `spares` accepts. With `purged`, an entry that can do
 * without those files loses them and stays.
 */
export function evictTree({ location }: ObjectStore, spares: (name: string) => boolean, purged?: ReadonlySet<string>) {
  const prefix = `${location}\0`;
  evict(prefix, (name) => {
    const entry = entries.peek(prefix + name);
    if (!purged || !entry?.trim) return spares(name);
    entry.value = entry.trim(entry.value, purged);
    return entry.value !== undefined;
  });
}

/** No tree has an empty location. */
const LOAN_KEY = '\0loan';

/**
 * Keeps room free for `ms`, for something that lives outside the cache. Another call renews that. `onEnd` is called when
 * the time is over, or when newer entries need the room.
 */
export function lendCacheRoom(bytes: number, ms: number, onEnd: () => void): void {
  if (bytes > 0) entries.set(LOAN_KEY, { onEvict: onEnd }, { size: bytes, ttl: ms, noDisposeOnSet: true });
}

/** Evicts all the entries of a tree, and of every tree within it. */
export const evictNestedTrees = ({ location }: ObjectStore) => evict(location);

function evict(prefix: string, spares?: (name: string) => boolean): void {
  const doomed = [...entries.keys()].filter((key) => key.startsWith(prefix) && !spares?.(key.slice(prefix.length)));
  for (const key of doomed) entries.delete(key);
}
