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
import { type TreeChange, TreeComparison } from './tree-comparison.js';
import { type VersionDiffOptions, VersionDiffs } from './version-diffs.js';

/** One answer has room for about this many diffs. */
const DIFFS_PER_PAGE = 200;
const GONE = 'No diff: the versions of that time were purged or are no longer kept, so it is not known what it held.';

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
  const comparison = await TreeComparison.open(scope, { directory, since, until }, { signal });

  const paired = await comparison.pairFiles();
  // A path is listed once. If a move has replaced a file there, the diff shows what became of that file's text.
  const changes = [...groupBy(paired, ({ path }) => path)].flatMap(([path, [change, replaced]]) =>
    change && (start === undefined || compareKeys(path, start) > 0) ? [{ ...change, replaced: replaced?.before }] : [],
  );
  const examine = async (change: (typeof changes)[number]) => {
    const isGone = await comparison.isGone(change);
    return !isGone && change.isUnchanged ? pMapSkip : { ...change, isGone };
  };
  const found = await collect(pMapIterable(changes, examine, { concurrency: 32 }), limit + 1);
  const page = found.slice(0, limit);
  const last = found.length > limit ? page.at(-1) : undefined;

  const versions = new VersionDiffs(scope, { ...freshDeadline(), advice: query.advice });
  const describe = async (change: (typeof page)[number]): Promise<FileChange> => {
    const { before = null, after = null, isGone } = change;
    // That it is gone is said even without diffs, since the kind of change is then a guess.
    if (isGone) return { path: change.path, kind: after ? 'changed' : 'deleted', diff: GONE };
    return { ...classify(change), diff: diffs ? await versions.describe(change.replaced ?? before, after) : undefined };
  };
  return { files: await pMap(page, describe, { concurrency: 8 }), nextCursor: last && encodeCursor(last.path) };
}

function classify({ path, before, after }: TreeChange): FileChange {
  if (!before || !after) return { path, kind: after ? 'created' : 'deleted' };
  return before.key === path ? { path, kind: 'changed' } : { path, kind: 'moved', from: before.key };
}
