import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { parentOf } from '../../../common/paths.js';
import { DAY_MS } from '../../core/clock.js';
import { groupBy } from '../../core/group-by.js';
import { NoteKind } from '../../files/path-notes.js';
import { readClock, type Scope } from '../../files/scope.js';
import { digest } from '../../storage/digest.js';
import { RecordKind } from '../../storage/records.js';

/*
 * The old versions of a merged entry stay in its draft for as long as a file's do, and no listing shows a draft that
 * has only those. So a merge leaves a note under the files' names, by which a purge finds the draft.
 */

export const MERGE_NOTES = new NoteKind(
  'changes/merged-drafts/',
  new RecordKind<{ folder: string }>('merged draft note', 1, 'change'),
);

export async function noteMergedEntries(scope: Scope, folder: string, keys: string[], options: CallOptions) {
  // A note must outlive the versions, so each day's merges get their own.
  const id = digest(`${folder} ${Math.floor(readClock(scope) / DAY_MS)}`, 20);
  const byDirectory = groupBy(keys, parentOf).values();
  await pMap(byDirectory, (group) => MERGE_NOTES.store(scope, group, id, { folder }, options), { concurrency: 32 });
}
