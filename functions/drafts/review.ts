import pMap from 'p-map';
import type { DraftAnswer, DraftQuery } from '../../common/contract/drafts.js';
import type { FileChange as ShownChange } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { groupBy } from '../core/group-by.js';
import { decodeCursor, encodeCursor } from '../files/listing.js';
import type { Scope } from '../files/scope.js';
import { DIFFS_AT_ONCE, joinDiffs, VersionDiffs } from '../history/version-diffs.js';
import { freshDeadline } from '../jobs/pacing.js';
import { noDraftError } from '../layers/draft/resolve.js';
import { isExecutable } from '../storage/executable.js';
import { compareKeys } from '../storage/listing.js';
import { type FileChange, readDraft } from './changes.js';
import { findDraft } from './find-draft.js';
import { planMerge } from './merge-plan.js';
import { toBaseVersion, withDraftVersions } from './merge-store.js';
import { pickGroups } from './pick-groups.js';
import { RememberingEntries } from './remembering-entries.js';

/** A draft's changes with their diffs, and its conflicts. To a caller who may see none of them, it has none. */
export async function reviewDraft(caller: Scope, id: string, query: DraftQuery & CallOptions): Promise<DraftAnswer> {
  const { path, cursor, limit, diffs = true, signal } = query;
  const after = cursor === undefined ? undefined : decodeCursor(cursor);
  const found = await findDraft(caller, id, { signal });
  const { prefix } = found;
  const entries = new RememberingEntries(found, { fetchesSmall: diffs });
  const scope = { ...found.scope, store: withDraftVersions(found.scope.store, entries) };
  // Reading a large draft may take longer than a request is given.
  const options = freshDeadline();
  const { groups, revision } = await readDraft(found, options, entries);
  if (groups.length === 0) throw noDraftError(id);
  const { names, conflicts } = await planMerge(scope, groups, options);

  const asked = path === undefined ? groups : pickGroups(found, groups, [path]);
  const changes = asked.flatMap((group) => group.changes).filter((change) => names.has(change));
  // A file that another was moved over shares its path with that one, and the two are shown as one.
  const files = [...groupBy(changes, (change) => change.path)]
    .filter(([key]) => after === undefined || compareKeys(key, after) > 0)
    .sort(([a], [b]) => compareKeys(a, b));
  // Each page costs a reading of the whole draft, so only the size and the time of its diffs bound it.
  const versionDiffs = new VersionDiffs(scope, { ...options, versions: Number.POSITIVE_INFINITY });
  const show = async ([, atPath]: [string, FileChange[]]): Promise<ShownChange> => {
    const inOrder = atPath.toSorted((a, b) => Number(a.wanted !== undefined) - Number(b.wanted !== undefined));
    const parts = diffs && (await Promise.all(inOrder.map((change) => compare(scope, change, versionDiffs))));
    return { ...describe(inOrder.at(-1) as FileChange, prefix), diff: parts ? joinDiffs(parts) : undefined };
  };
  // The page ends where the room for diffs does, so that none is left out. Its first file has all the room.
  const showIfRoom = async (file: [string, FileChange[]]) => {
    const shown = diffs && versionDiffs.isSpent ? undefined : await show(file);
    return diffs && versionDiffs.isSpent ? undefined : shown;
  };
  const first = await pMap(files.slice(0, 1), show);
  const rest = await pMap(files.slice(1, limit), showIfRoom, { concurrency: DIFFS_AT_ONCE });
  const page = [...first, ...rest.slice(0, [...rest, undefined].indexOf(undefined))] as ShownChange[];
  const last = page.length < files.length ? files[page.length - 1] : undefined;
  return {
    id,
    revision,
    files: page,
    conflicts: conflicts.map(({ change, reason, etag }) => ({ path: prefix + change.path, reason, etag })),
    nextCursor: last && encodeCursor(last[0]),
  };
}

function describe({ path, base, wanted }: FileChange, prefix: string): ShownChange {
  if (!base || !wanted) return { path: prefix + path, kind: wanted ? 'created' : 'deleted' };
  if (base.key === wanted.key) return { path: prefix + path, kind: 'changed' };
  return { path: prefix + path, kind: 'moved', from: prefix + base.key };
}

const BASE_LOST = 'The content that the draft started from is no longer kept, so this is the whole file.\n';

/** A merge also carries the executable bit, so a change of that must be seen. */
async function compare({ store }: Scope, { base, wanted }: FileChange, diffs: VersionDiffs): Promise<string> {
  const from = base ? toBaseVersion(base) : null;
  // A resolution can merge a file whose base has been purged, so its text must be seen all the same.
  const isBaseLost =
    from &&
    wanted &&
    base?.kept === undefined &&
    !(await store.head(from.key, { versionId: from.versionId, ...freshDeadline() }));
  const diff = (isBaseLost ? BASE_LOST : '') + (await diffs.describe(isBaseLost ? null : from, wanted ?? null));
  if (!wanted || isExecutable(wanted) === Boolean(base?.executable)) return diff;
  return `The file ${isExecutable(wanted) ? 'becomes' : 'is no longer'} executable.\n${diff}`;
}
