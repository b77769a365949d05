import pMap from 'p-map';
import type { ChangeSetQuery, FileChange } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { listSpellings, normalizePath } from '../../common/paths.js';
import type { VersionRef } from '../files/change-sets/records.js';
import { decodeCursor, encodeCursor } from '../files/listing.js';
import { type Scope, showPath } from '../files/scope.js';
import { freshDeadline } from '../jobs/pacing.js';
import { compareKeys } from '../storage/listing.js';
import { describeChange } from '../text/diffs.js';
import { type ChangeSet, keepVisible, noChangeSetError } from './change-sets.js';
import { readLandedWrites, readWritesTo, type WritesByFile } from './landed-writes.js';
import { findSet, toCallerNames } from './root-sets.js';
import { sortByVersion, splitIntoRuns } from './runs.js';
import { summarize } from './summarize.js';
import { UndoChains } from './undo-chain.js';
import { readVersion } from './versions.js';

/** The most that the diffs of one answer may read, hold and take. Past any of these, a sentence stands for a diff. */
const BUDGET = { versions: 500, bytes: 64 * 1024 * 1024, characters: 2_000_000, ms: 10_000 };
const NO_ROOM = 'No diff: the answer is full. Ask for fewer files, with ?limit= or ?path=.';
const NO_ROOM_FOR_REST = "[The file's later changes are left out. Compare its versions to see them.]\n";

type Budget = Record<'versions' | 'bytes' | 'characters' | 'until', number>;

const isSpent = ({ versions, bytes, characters, until }: Budget): boolean =>
  Math.min(versions, bytes, characters, until - Date.now()) <= 0;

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
  const budget = { ...BUDGET, until: Date.now() + BUDGET.ms };
  const withDiff = async (change: FileChange) => ({
    ...change,
    diff: isSpent(budget) ? NO_ROOM : await buildDiff(scope, change, visible, budget, options),
  });
  return toCallerNames(found, {
    ...header,
    ...undoState,
    ...(await new UndoChains(scope, options).findOrigin(header)),
    files: diffs ? await pMap(page, withDiff, { concurrency: 2 }) : page,
    nextCursor: last && encodeCursor(last.path),
  });
}

/** A sentence that stands for a diff has no line end, and the next diff must not go on in its line. */
const joined = (diffs: string[]): string =>
  diffs.reduce((text, diff) => (text === '' || text.endsWith('\n') ? text + diff : `${text}\n${diff}`), '');

async function buildDiff(
  scope: Scope,
  { path, from }: FileChange,
  files: WritesByFile,
  budget: Budget,
  { signal }: CallOptions,
): Promise<string> {
  const read = async (key: string, ref: VersionRef) => {
    if (!ref) return null;
    budget.versions--;
    const { body } = await readVersion(scope, key, ref.versionId, { maxBytes: LIMITS.textFileBytes, signal });
    budget.bytes -= body.length;
    return body;
  };
  try {
    const diffs: string[] = [];
    for (const run of splitIntoRuns(await sortByVersion(scope, files.get(path) ?? [], { signal }))) {
      if (diffs.length > 0 && isSpent(budget)) return joined([...diffs, NO_ROOM_FOR_REST]);
      // A moved file is compared with what it was under its old name, unless the move replaced another file.
      const moved = from !== undefined && diffs.length === 0 && run.before === null;
      const [before, after] = await Promise.all([
        moved ? read(from, files.get(from)?.[0]?.landed.before ?? null) : read(path, run.before),
        read(path, run.after),
      ]);
      const oldPath = showPath(scope, moved ? from : path);
      const diff = await describeChange(showPath(scope, path), before, after, scope.fallbackEncoding, oldPath);
      budget.characters -= diff.length;
      diffs.push(diff);
    }
    return joined(diffs);
  } catch (error) {
    if (isAfsError(error, 'not_found', 'too_large', 'invalid_request')) return `No diff. ${error.message}`;
    throw error;
  }
}
