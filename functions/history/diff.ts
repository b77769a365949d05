import pMap, { pMapIterable, pMapSkip } from 'p-map';
import { collect } from '../../common/collect.js';
import type { DiffAnswer, DiffQuery, FileChange } from '../../common/contract/history.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { groupBy } from '../core/group-by.js';
import { decodeCursor, encodeCursor } from '../files/listing.js';
import { checkPastTime } from '../files/past/past-time.js';
import { readClock, type Scope } from '../files/scope.js';
import { freshDeadline } from '../jobs/pacing.js';
import { compareKeys } from '../storage/listing.js';
import { compareInParts } from './compare-in-parts.js';
import { type ListedFile, type TreeChange, TreeComparison } from './tree-comparison.js';
import { type VersionDiffOptions, VersionDiffs } from './version-diffs.js';

/** One answer has room for about this many diffs. */
const DIFFS_PER_PAGE = 200;
const GONE = 'No diff: the versions of that time were purged or are no longer kept, so it is not known what it held.';

interface ListedChange extends TreeChange {
  /** The file that a move has replaced at this path. */
  replaced?: ListedFile;
  isGone: boolean;
}

/** What happened to each file between two times, on balance, whoever wrote it. */
export async function diffTimes(scope: Scope, query: DiffQuery & VersionDiffOptions): Promise<DiffAnswer> {
  const { directory, cursor, diffs = true, limit = diffs ? DIFFS_PER_PAGE : LIMITS.listPage, signal } = query;
  const since = checkPastTime(scope, query.since, 'since');
  if (query.until !== undefined && Date.parse(query.until) < since)
    throw new AfsError('invalid_request', 'until is earlier than since. Give the earlier time as since.');
  // A period that has not ended, such as today, runs until now.
  const hasEnded = query.until !== undefined && !(Date.parse(query.until) > readClock(scope));
  const until = hasEnded ? checkPastTime(scope, query.until as string, 'until') : undefined;
  const start = cursor === undefined ? undefined : decodeCursor(cursor);
  const period = { directory, since, until };
  // The first page scans all of the directory, so a diff that is too large is refused before any of it is given. A
  // later page takes some keys more than it shows, since a move writes two.
  const comparisons =
    start === undefined
      ? [await TreeComparison.open(scope, period, { signal })]
      : compareInParts(scope, period, { from: start, size: Math.ceil(limit * 1.2) + 2 }, { signal });
  const found: ListedChange[] = [];
  for await (const comparison of comparisons) {
    found.push(...(await listChanges(comparison, start, limit + 1 - found.length)));
    if (found.length > limit) break;
  }
  const page = found.slice(0, limit);
  const last = found.length > limit ? page.at(-1) : undefined;

  const versions = new VersionDiffs(scope, { ...freshDeadline(), advice: query.advice });
  const describe = async (change: ListedChange): Promise<FileChange> => {
    const { before = null, after = null, isGone } = change;
    // That it is gone is said even without diffs, since the kind of change is then a guess.
    if (isGone) return { path: change.path, kind: after ? 'changed' : 'deleted', diff: GONE };
    return { ...classify(change), diff: diffs ? await versions.describe(change.replaced ?? before, after) : undefined };
  };
  return { files: await pMap(page, describe, { concurrency: 8 }), nextCursor: last && encodeCursor(last.path) };
}

/** The first `count` changes past a path. */
async function listChanges(
  comparison: TreeComparison,
  start: string | undefined,
  count: number,
): Promise<ListedChange[]> {
  const paired = await comparison.pairFiles();
  // A path is listed once. If a move has replaced a file there, the diff shows what became of that file's text.
  const changes = [...groupBy(paired, ({ path }) => path)].flatMap(([path, [change, replaced]]) =>
    change && (start === undefined || compareKeys(path, start) > 0) ? [{ ...change, replaced: replaced?.before }] : [],
  );
  const examine = async (change: (typeof changes)[number]) => {
    const isGone = await comparison.isGone(change);
    return !isGone && change.isUnchanged ? pMapSkip : { ...change, isGone };
  };
  return collect(pMapIterable(changes, examine, { concurrency: 32 }), count);
}

function classify({ path, before, after }: TreeChange): FileChange {
  if (!before || !after) return { path, kind: after ? 'created' : 'deleted' };
  return before.key === path ? { path, kind: 'changed' } : { path, kind: 'moved', from: before.key };
}
