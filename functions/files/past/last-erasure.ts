import type { CallOptions } from '../../../common/deadline.js';
import { RecordKind } from '../../storage/records.js';
import { tenantRecords } from '../path-notes.js';
import { readClock, type Scope } from '../scope.js';

/*
 * The erasure of a root leaves no purge notes, since nothing of its names may stay. So that the repeat of a write does
 * not bring an erased file back, the tenant keeps the time of its last erasure for as long as it keeps receipts.
 */

const erasures = new RecordKind<{ at: number }>('last erasure', 1, 'receipt');
const PLACE = 'receipts/last-erasure.json';

export async function noteErasure(scope: Scope, options: CallOptions): Promise<void> {
  const state = tenantRecords(scope);
  if (state) await erasures.overwrite(state, PLACE, { at: readClock(scope) }, options);
}

/** It gives 0 if no root has been erased lately. */
export async function readLastErasure(scope: Scope, options: CallOptions): Promise<number> {
  const state = tenantRecords(scope);
  return (state && (await erasures.read(state, PLACE, options))?.at) ?? 0;
}
