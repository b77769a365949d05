import type { CallOptions } from '../../common/deadline.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';

/**
 * `doctor` tests the worker by writing one known file. The worker records only those writes, since recording every
 * batch would cost a request each.
 */

const KEY = 'worker/check.json';

const checks = new RecordKind<{ seenAt: number }>('worker check', 1);

export const noteCheck = (cache: ObjectStore, seenAt: number): Promise<void> =>
  checks.overwrite(cache, KEY, { seenAt });

/** When the worker last handled a write of the tenant's `WORKER_CHECK_PATH`. */
export const lastCheck = async (cache: ObjectStore, options: CallOptions): Promise<number | undefined> =>
  (await checks.read(cache, KEY, options))?.seenAt;
