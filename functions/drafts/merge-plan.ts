import type { CallOptions } from '../../common/deadline.js';
import { ancestorsOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { groupBy } from '../core/group-by.js';
import { isVisible, type Scope, showPath } from '../files/scope.js';
import type { FileStates, MergedFile } from '../history/merge/merge-file.js';
import { type PlannedFile, TreeMerger } from '../history/merge/merge-trees.js';
import { compareKeys } from '../storage/listing.js';
import type { ChangeGroup, FileChange } from './changes.js';
import { type DraftFileStates, StateFinder } from './file-states.js';

export interface Conflict {
  change: FileChange;
  reason: string;
  /** Of the present file that it is with, or of both if there are two. */
  etag: string | null;
  /** The draft's side can be taken. Otherwise only a change of the files, or of the draft, gets it merged. */
  isForceable: boolean;
}

export interface MergePlan {
  /** For each change that comes to something, the real paths that it is about. */
  names: Map<FileChange, string[]>;
  /** What would be done at each path if every conflict were settled for the draft. */
  planned: PlannedFile[];
  /** At most one for each path, in key order. */
  conflicts: Conflict[];
}

/**
 * Merges some of a draft's changes with the files as they are, and changes nothing. `scope` reads the draft's versions.
 * A change that `isWhole` takes none of the real file's lines, so it is a conflict if that file has changed.
 */
export async function planMerge(
  scope: Scope,
  groups: ChangeGroup[],
  options: CallOptions,
  isWhole?: (change: FileChange) => boolean,
): Promise<MergePlan> {
  const finder = new StateFinder(scope, options);
  const states = await finder.find(groups.flatMap((group) => group.changes));
  for (const [change, { edits }] of states) for (const edit of edits) edit.isWhole ||= isWhole?.(change);
  const merger = new TreeMerger(scope, listKnownDirectories([...states.values()]));
  const readPresent = (key: string) => finder.readPresent(key, merger.blockers);
  const { files, clashes, planned } = await merger.merge([...states.values()], readPresent, options);

  const byKey = new Map(planned.map((file) => [file.key, file]));
  const removed = groups.flatMap(({ entries }) =>
    entries.filter(({ object, record }) => record.deleted && object.key.endsWith('/')),
  );
  const doomed = new Set([
    ...planned.flatMap(({ key, action }) => (action === 'delete' ? key : [])),
    ...removed.map(({ object }) => object.key),
  ]);
  const names = new Map<FileChange, string[]>();
  const conflicts: Conflict[] = [];
  for (const [at, change] of [...states.keys()].entries()) {
    const file = files[at] as MergedFile;
    const { now, sharedAt } = states.get(change) as DraftFileStates;
    const target = file.result?.key ?? (change.wanted && (now?.key ?? change.wanted.key));
    names.set(change, [...new Set([now?.key, target].filter((key) => key !== undefined))]);
    const arrival = byKey.get(target ?? '');
    const blocker = arrival?.inTheWay?.find((key) => !doomed.has(key));
    // Force replaces whichever file has the name, so the conflict is about that one, whatever else is wrong.
    const takesName = arrival?.over && arrival.key !== now?.key && clashes.has(arrival.key);
    const isClash = arrival?.conflict && (!file.conflict || takesName);
    // One ETag cannot vouch for two real files that force would both replace.
    const isWithTwo = file.conflict && takesName && file.now !== null;
    if (!file.conflict && !file.gone && !isClash && blocker === undefined) continue;
    conflicts.push({
      change,
      reason: explain(scope, change, file, { blocker, taken: isClash ? target : undefined, sharedAt, isWithTwo }),
      etag: (isClash ? arrival.over?.etag : now?.state.etag) ?? null,
      isForceable: blocker === undefined && !file.gone && !isWithTwo && (file.result !== undefined || !change.wanted),
    });
  }
  const byPath = [...groupBy(conflicts, ({ change }) => change.path)].sort(([a], [b]) => compareKeys(a, b));
  return { names, planned, conflicts: byPath.map(([, atPath]) => joinConflicts(atPath)) };
}

/** A file that another is moved over shares its path with that one. One resolution settles both, so it must see both. */
function joinConflicts(conflicts: Conflict[]): Conflict {
  const inOrder = conflicts.toSorted((a, b) => Number(!a.change.wanted) - Number(!b.change.wanted));
  const listEach = (name: 'reason' | 'etag') => [...new Set(inOrder.flatMap((it) => it[name] ?? []))];
  return {
    change: (inOrder[0] as Conflict).change,
    reason: listEach('reason').join(' '),
    etag: listEach('etag').join('+') || null,
    isForceable: conflicts.every((it) => it.isForceable),
  };
}

/** The directories of the files that were just seen, which saves asking whether a file has one of those names. */
const listKnownDirectories = (states: FileStates[]): Set<string> =>
  new Set(states.flatMap(({ now }) => (now ? ancestorsOf(now.key) : [])));

interface Obstacles {
  blocker?: string;
  taken?: string;
  sharedAt?: string;
  isWithTwo?: boolean | null;
}

function explain(
  scope: Scope,
  { base, wanted }: FileChange,
  { states: { now, edits }, result, gone }: MergedFile,
  { blocker, taken, sharedAt, isWithTwo }: Obstacles,
): string {
  const name = (key: string) => (isVisible(scope, key) ? quote(showPath(scope, key)) : 'Something else');
  if (blocker !== undefined)
    return `${name(blocker)} is in the way, since a file and a directory cannot share a name. Move one of them.`;
  if (taken !== undefined && isWithTwo)
    return `The file has changed since, and another has the name ${name(taken)} now. Move that one first.`;
  if (taken !== undefined && wanted && !result && !gone)
    return `The file belongs at ${name(taken)} now, where the draft puts another. Move that one in the draft first.`;
  if (taken !== undefined) return `Another file has the name ${name(taken)} now.`;
  if (gone) return 'A version that the merge needs has just been purged or discarded.';
  if (sharedAt !== undefined)
    return `The file has been moved to ${name(sharedAt)} since, and the draft has another change of it.`;
  if (!now) return 'The file has been deleted since, or moved out of reach.';
  if (base && wanted && new Set([base.key, wanted.key, now.key]).size === 3)
    return `The file has been moved to ${name(now.key)} since, and the draft moves it elsewhere.`;
  if (!wanted) return 'The draft deletes the file, and it has been changed since.';
  if (edits[0]?.isBaseLost)
    return 'The file has been changed since, and the content that the draft started from is no longer kept.';
  return 'The file has been changed since, in the same lines or in a way that cannot be merged by line.';
}
