import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/clock.js';

/** A revoked key or a changed setting takes effect on every instance within this time. */
export const CONTROL_CACHE_MS = 30_000;

/** Over a folder, a tenant's record is kept only this long, so that an erased id need not rest. */
export const FOLDER_CACHE_MS = 1000;

/** Values as they were read a moment ago. A missing one or a failure is never kept, so a new one works at once. */
export class RecordCache<T> {
  private readonly entries = new LRUCache<string, { value: Promise<T | null>; readAt: number }>({ max: 10_000 });

  constructor(
    private readonly clock: Clock,
    private readonly maxAgeMs = CONTROL_CACHE_MS,
  ) {}

  get(key: string, read: () => Promise<T | null>, maxAgeMs = this.maxAgeMs): Promise<T | null> {
    const known = this.entries.get(key);
    if (known && this.clock() - known.readAt < maxAgeMs) return known.value;
    // The age counts from before the read, so that a slow read cannot stretch it.
    const entry = { readAt: this.clock(), value: read() };
    const drop = () => this.entries.peek(key) === entry && this.entries.delete(key);
    this.entries.set(key, entry);
    entry.value.then((value) => value ?? drop(), drop);
    return entry.value;
  }

  forget(key: string): void {
    this.entries.delete(key);
  }
}
