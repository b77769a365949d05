import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import type { ObjectStore } from '../object-store.js';
import { createLabel, createStamp, type Generation, isUsable } from './labels.js';

export const LARGEST_ENTRY = 128 * 1024 * 1024;
const ENTRY_MS = 8000;

/** On a disk, only their owner may read the cache's files, since those that they come from may be private. */
export const OWNER_ONLY = { mode: String(0o600) };

/** Each request has a deadline of its own, so that work which ends at its caller's deadline is still saved. */
export const cacheCallDeadline = (ms = 4000): CallOptions => ({ signal: AbortSignal.timeout(ms) });

/** One task's access to the stored entries in one folder of a cache. No failure of storage is thrown. */
export class StoredEntries {
  private readonly writes: { name: string; done: Promise<unknown> }[] = [];

  constructor(
    private readonly cache: ObjectStore,
    private readonly folder: string,
    /** Is given if the folder is a section's. Only that generation's entries are then read. */
    private readonly record?: Generation,
  ) {}

  get hasWrites(): boolean {
    return this.writes.length > 0;
  }

  async read(name: string): Promise<Uint8Array | undefined> {
    const options = { maxBytes: LARGEST_ENTRY, ...cacheCallDeadline(ENTRY_MS) };
    const entry = await this.cache.get(this.folder + name, options).catch(ignoring());
    return entry && (!this.record || isUsable(entry, this.record)) ? entry.body : undefined;
  }

  /** Gives false if the write failed. `confirm` must follow, and waits for it. `keys` names every file in it. */
  write(name: string, bytes: Uint8Array, keys?: string[]): Promise<boolean> {
    const metadata = this.record && createLabel(createStamp(this.record), keys);
    const put = this.cache.put(
      this.folder + name,
      bytes,
      { kind: 'overwrite' },
      { metadata, attributes: OWNER_ONLY, ...cacheCallDeadline(ENTRY_MS) },
    );
    const done = put.catch(ignoring()).then(Boolean);
    this.writes.push({ name, done });
    return done;
  }

  /** Waits for the writes, and removes them unless `findGuard` then finds their guard. Gives what it found. */
  async confirm<T>(findGuard: () => Promise<T>): Promise<T> {
    const writes = this.writes.splice(0);
    await Promise.all(writes.map(({ done }) => done));
    const guard = await findGuard();
    if (!guard) await this.remove(writes.map(({ name }) => name));
    return guard;
  }

  async remove(names: string[]): Promise<void> {
    await Promise.all(names.map((name) => this.cache.purge(this.folder + name, cacheCallDeadline()).catch(ignoring())));
  }
}
