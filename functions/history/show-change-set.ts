import pMap from 'p-map';
import type { ChangeSetQuery, FileChange } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import { listSpellings, normalizePath } from '../../common/paths.js';
import type { VersionRef } from '../files/change-sets/records.js';
import { decodeCursor, encodeCursor } from '../files/listing.js';
import type { Scope } from '../files/scope.js';
import { freshDeadline } from '../jobs/pacing.js';
import { compareKeys } from '../storage/listing.js';
import { type ChangeSet, keepVisible, noChangeSetError } from './change-sets.js';
import { readLandedWrites, readWritesTo, type WritesByFile } from './landed-writes.js';
import { findSet, toCallerNames } from './root-sets.js';
import { sortByVersion, splitIntoRuns } from './runs.js';
import { summarize } from './summarize.js';
import { UndoChains } from './undo-chain.js';
import { DIFFS_AT_ONCE, joinDiffs, VersionDiffs } from './version-diffs.js';

const NO_ROOM_FOR_REST = "[The file's later changes are left out. Compare its versions to see them.]\n";

/** A set's files with their diffs. To a caller who may see none of its writes, the set does not exist. */
export async function showChangeSet(
  caller: Scope,
  asked: string,
  query: ChangeSetQuery & CallOptions,
): Promise<ChangeSet> {
  const { path, cursor, limit, diffs = true, signal } = query;
  const spellings = path === undefined ? undefined : listSpellings(path, normalizePath(path));
  const after = cursor === undefined ? undefined : decodeCursor(cursor);
  const found = await findSet(caller, asked, { signal });
  if (!found) throw noChangeSetError(asked);
  const { scope, header, prefix } = found;
  const { id } = header;
  const keys = spellings?.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  const files = await (keys ? readWritesTo(scope, id, keys, { signal }) : readLandedWrites(scope, id, { signal }));
  const visible = keepVisible(scope, files);
  if (visible.size === 0 && (!keys || scope.policy.hidesFiles)) throw noChangeSetError(asked);

  const changes = summarize(visible).filter(
    (change) => (!keys || keys.includes(change.path)) && (after === undefined || compareKeys(change.path, after) > 0),
  );
  const page = changes.slice(0, limit);
  const last = page.length < changes.length ? page.at(-1) : undefined;
  const undoState = keys ? {} : await new UndoChains(scope, { signal }).readUndoState({ id, files: visible });
  // Reading a large set's records may have used up the request's time, and must not leave none for the answer.
  const options = freshDeadline();
  const versionDiffs = new VersionDiffs(scope, { ...options, advice: 'Ask for fewer files, with ?limit= or ?path=.' });
  const withDiff = async (change: FileChange) => ({
    ...change,
    diff: await buildDiff(scope, change, visible, versionDiffs, options),
  });
  return toCallerNames(found, {
    ...header,
    ...undoState,
    ...(await new UndoChains(scope, options).findOrigin(header)),
    files: diffs ? await pMap(page, withDiff, { concurrency: DIFFS_AT_ONCE }) : page,
    nextCursor: last && encodeCursor(last.path),
  });
}

async function buildDiff(
  scope: Scope,
  { path, from }: FileChange,
  files: WritesByFile,
  versionDiffs: VersionDiffs,
  { signal }: CallOptions,
): Promise<string> {
  const toVersion = (key: string, ref: VersionRef) => ref && { key, versionId: ref.versionId };
  if (versionDiffs.isSpent) return versionDiffs.noRoom;
  try {
    const diffs: string[] = [];
    for (const run of splitIntoRuns(await sortByVersion(scope, files.get(path) ?? [], { signal }))) {
      if (diffs.length > 0 && versionDiffs.isSpent) return joinDiffs([...diffs, NO_ROOM_FOR_REST]);
      // A moved file is compared with what it was under its old name, unless the move replaced another file.
      const moved = from !== undefined && diffs.length === 0 && run.before === null;
      const before = moved ? toVersion(from, files.get(from)?.[0]?.landed.before ?? null) : toVersion(path, run.before);
      diffs.push(await versionDiffs.describe(before, toVersion(path, run.after)));
    }
    return joinDiffs(diffs);
  } catch (error) {
    if (isAfsError(error, 'not_found', 'invalid_request')) return `No diff. ${error.message}`;
    throw error;
  }
}
