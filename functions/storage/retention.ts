import { LIMITS } from '../../common/limits.js';
import type { Clock } from '../core/clock.js';
import { listAll } from './listing.js';
import type { ObjectStore } from './object-store.js';

export interface LocalStoreOptions {
  clock?: Clock;
  /** Whether a key's replaced versions are kept. By default all are. */
  versioned?: (key: string) => boolean;
}

/** Of the versions replaced before `before`, only those among a key's newest `versions` old ones stay. */
export interface VersionCap {
  versions: number;
  before: Date;
}

/** A store with no lifecycle rules of its own, so that old versions go only when asked. */
export interface Prunable {
  /** Removes each version that was replaced or deleted before this time, as S3's rule for noncurrent versions does. */
  prune(before: Date, cap?: VersionCap): Promise<void>;
}

/** Whether an old version goes, given when it was replaced and how many old versions are newer. */
export const isPruned = (replacedAt: number, newer: number, before: Date, cap?: VersionCap): boolean =>
  replacedAt < before.getTime() || (cap !== undefined && newer >= cap.versions && replacedAt <= cap.before.getTime());

/** Removes the objects under `prefix` that were last written before a time, as a lifecycle rule would. */
export async function expire(store: ObjectStore, prefix: string, before: Date): Promise<void> {
  for await (const object of listAll(store, { prefix })) {
    if (typeof object !== 'string' && object.modifiedAt < before) await store.purge(object.key);
  }
}

export const DEFAULT_RETENTION_DAYS = 30;
/** The most old versions that an S3 lifecycle rule can be told to keep. */
export const MAX_VERSION_CAP = 100;
/** S3 applies a cap only to versions that were replaced at least a day ago. The local sweep waits as long. */
export const VERSION_CAP_DAYS = 1;

/** How many days each kind of record is kept. The bucket's lifecycle rules and the local sweep both follow it. */
export function recordDays({ retentionDays, sessionDays }: { retentionDays: number; sessionDays: number }) {
  return {
    /** A retry with the same Idempotency-Key, or a turn that was cut short, is recognised for this long. */
    receipt: Math.max(7, sessionDays),
    /** A change set outlives its versions, so that a late undo can say that they are gone. */
    change: retentionDays * 3,
    session: sessionDays,
    link: LIMITS.linkDays + 1,
  };
}
