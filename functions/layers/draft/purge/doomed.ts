import { groupBy } from '../../../core/group-by.js';
import { getDraftOrigin, isSameFile, withId } from '../../../files/lineage.js';
import type { Span } from '../../../files/past/purge-notes.js';
import { findMergedNames } from './merged-files.js';
import { nameBase, nameFiles, type StoredVersion } from './stored-versions.js';

/*
 * What a purge of `a` takes from a draft. As among the real files, all at the path goes, and elsewhere only what is of
 * a file that is there or has ended there.
 *
 * | The draft has                               | What goes                                                  |
 * |---------------------------------------------|------------------------------------------------------------|
 * | Written, or deleted, `a`                    | The entry at `a`, with its base                            |
 * | Moved `a` to `b`                            | Both entries                                               |
 * | Moved `a` over `b`, which it had edited     | The entry at `a`, and the moved file's versions at `b`     |
 * | Moved `b` to `a`                            | Both entries, edits too, so the real `b` stays as it is    |
 * | Moved `b` to `a`, and on to `c`             | The entry at `a`                                           |
 * | Edited `b`, which was then really moved     | The entry at `b`, unless that is about a later file there  |
 * | Merged `b`, which was then really moved     | That file's old versions, under all its names in the draft |
 */

/** The files that are purged. Every path is from the top of the tenant. */
export interface PurgeTarget {
  /** Whether all that is stored at this path goes. */
  covers(path: string): boolean;
  /** For each name that the real files have or had, the versions that go from it. */
  versionIds: Map<string, string[]>;
  /** The ids of the real files. */
  fileIds: string[];
  /** For each of their earlier names, the times at which they had it. */
  held?: Map<string, Span[]>;
  /** With it, each draft keeps its present version, and a base that is one of these real versions. */
  kept?: { key: string; versionId: string }[];
}

/** What goes of one entry. */
export interface DoomedEntry {
  entryId: string;
  path: string;
  versions: StoredVersion[];
  isWhole: boolean;
  losesBase: boolean;
  /** Its present version is of a purged file, and stays because the target keeps those. */
  keepsFile: boolean;
}

/** Whether an entry started from one of the real versions that go. */
export const isBasePurged = ({ versionIds }: PurgeTarget, { object, record: { base } }: StoredVersion): boolean =>
  base !== undefined && (versionIds.get(object.key)?.includes(base.versionId) ?? false);

/** Gives a verdict on each entry that the versions belong to. */
export function judgeEntries(all: StoredVersion[], target: PurgeTarget): DoomedEntry[] {
  const entries = groupBy(all, ({ record }) => record.entryId);
  const names = nameFiles(all);
  const newest = [...entries.values()].map(([version]) => version as StoredVersion);
  const purged = findPurgedNames(all, newest, names, target);
  const isCovered = ({ object }: StoredVersion) => target.covers(object.key);
  const merged = findMergedNames([...entries.values()], names, target.held);

  return [...entries].map(([entryId, versions]) => {
    const [top] = versions as [StoredVersion];
    const { base } = top.record;
    // Times are no proof, so they cost the draft no change that is still to be merged.
    const isPast = !top.isPresent || (top.record.deleted === true && !base);
    const isDue = (name: string | undefined) => purged.has(name) || (isPast && merged.has(name));
    const isPurged = (version: StoredVersion) => isCovered(version) || isDue(names.get(version));
    const hasPurgedBase = base !== undefined && (isCovered(top) || isDue(nameBase(top)));
    const files = versions.filter(({ record }) => !record.deleted);
    // A marker stays if it deletes another real file, or lies over another of the draft's.
    const isAllPurged = isCovered(top) || (files.every(isPurged) && (base ? hasPurgedBase : files.length > 0));
    const isKept = (version: StoredVersion) => target.kept !== undefined && version.isPresent;
    const doomed = versions.filter((version) => (isAllPurged || isPurged(version)) && !isKept(version));
    const isWhole = doomed.length === versions.length;
    const isBaseKept = target.kept?.some(
      ({ key, versionId }) => key === top.object.key && versionId === base?.versionId,
    );
    const losesBase = isWhole || (hasPurgedBase && !isBaseKept);
    return {
      entryId,
      path: top.object.key,
      versions: doomed,
      isWhole,
      losesBase,
      keepsFile: isKept(top) && !top.record.deleted && isPurged(top),
    };
  });
}

function findPurgedNames(
  all: StoredVersion[],
  newest: StoredVersion[],
  names: Map<StoredVersion, string>,
  target: PurgeTarget,
): Set<string | undefined> {
  const { covers, versionIds, fileIds } = target;
  const isRealFile = (it: StoredVersion) =>
    covers(it.object.key) ||
    isBasePurged(target, it) ||
    (versionIds.has(it.object.key) && fileIds.includes(it.record.base?.file ?? ''));
  const started = newest.filter(isRealFile).map(nameBase);

  const leftElsewhere = new Set(newest.filter(({ object }) => !covers(object.key)).map((it) => names.get(it)));
  const endsHere = (it: StoredVersion) => covers(it.object.key) && (it.isPresent || !leftElsewhere.has(names.get(it)));
  // A file that the draft restored has a branch of the real id. One that it made is merged with its id, or a branch.
  const isMadeHere = ({ object }: StoredVersion) =>
    getDraftOrigin(object) === undefined &&
    fileIds
      .map(withId)
      .some((real) => isSameFile(object, real) || (versionIds.has(object.key) && isSameFile(real, object)));
  const written = all.filter((it) => endsHere(it) || isMadeHere(it)).map((it) => names.get(it));
  return new Set([...started, ...written, ...fileIds].filter((name) => name !== undefined));
}
