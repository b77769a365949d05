import type { CallOptions } from '../../common/deadline.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';

/* To note every batch would add a request to each lone write. So the worker notes the writes of one file alone. */

const KEY = 'worker/check.json';

const checks = new RecordKind<{ seenAt: number }>('worker check', 1);

export const noteCheck = (cache: ObjectStore, seenAt: number): Promise<void> =>
  checks.overwrite(cache, KEY, { seenAt });

/** When the worker last handled a write of the tenant's `WORKER_CHECK_PATH`. */
export const lastCheck = async (cache: ObjectStore, options: CallOptions): Promise<number | undefined> =>
  (await checks.read(cache, KEY, options))?.seenAt;
