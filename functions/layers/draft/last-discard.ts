import type { CallOptions } from '../../../common/deadline.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';

/*
 * The discard of a whole draft removes the versions and sessions by which a repeated request would know what its first
 * try did. That work may have been merged, and must not be done again. So the tenant keeps the time of the discard for
 * as long as it keeps receipts.
 */

export const lastDiscards = new RecordKind<{ at: number }>('last discard', 1, 'receipt');

const placeOf = (folder: string): string => `receipts/last-discards/${folder}.json`;

export async function noteLastDiscard(tenantState: ObjectStore, folder: string, at: number, options: CallOptions) {
  await lastDiscards.overwrite(tenantState, placeOf(folder), { at }, options);
}

/** It gives 0 if the draft has not been discarded lately. */
export const readLastDiscard = async (tenantState: ObjectStore, folder: string, options: CallOptions) =>
  (await lastDiscards.read(tenantState, placeOf(folder), options))?.at ?? 0;
