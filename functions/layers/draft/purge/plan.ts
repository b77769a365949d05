import { collect } from '../../../../common/collect.js';
import type { CallOptions } from '../../../../common/deadline.js';
import { baseName } from '../../../../common/paths.js';
import { groupBy } from '../../../core/group-by.js';
import type { Span } from '../../../files/past/purge-notes.js';
import { readClock, type Scope } from '../../../files/scope.js';
import { scanVersions } from '../../../storage/listing.js';
import type { KeyVersions, ObjectStore } from '../../../storage/object-store.js';
import { findHintedEntry, fromEntryKey, REBASED, toBaseFolder } from '../layout.js';
import { type DoomedEntry, isBasePurged, judgeEntries, type PurgeTarget } from './doomed.js';
import { openStoredDraft, type StoredDraft } from './find-drafts.js';
import { readStoredVersions } from './stored-versions.js';

/** Some versions of a key, newest first. */
export interface Versions {
  key: string;
  versionIds: string[];
}

/** What is to go from one draft. A purge list stores it. */
export interface DraftRemoval extends StoredDraft {
  bases: Versions[];
  /** By path, with the time in which the path held them. The paths that lead to the others come in the later round. */
  rounds: (Versions & { span: Span })[][];
  hints: Versions[];
  /** The draft has a present version of the file, which stays. */
  keepsFile: boolean;
}

export interface PlanOptions extends CallOptions {
  /** Leaves every entry alone, and removes only the copies of the real versions that go. */
  onlyBases?: boolean;
  /** Leaves out the paths that the target covers, which the caller removes whole. */
  onlyElsewhere?: boolean;
}

const toVersions = ({ key, versions }: KeyVersions): Versions => ({
  key,
  versionIds: versions.map(({ versionId }) => versionId),
});

/** Finds what one draft stores of the target. It changes nothing. */
export async function planDraftRemoval(
  tenant: Scope,
  found: StoredDraft,
  target: PurgeTarget,
  { onlyBases, onlyElsewhere, signal }: PlanOptions,
): Promise<DraftRemoval> {
  const draft = openStoredDraft(tenant, found.folder);
  const scan = (store: ObjectStore) => collect(scanVersions(store, { prefix: '', signal }));
  // A base is stored before its entry, so in this order one with no entry has not just got it.
  const [bases, stored] = [await scan(draft.bases), await scan(draft.store)];
  const paths = stored.flatMap(({ key, versions }) => {
    const path = fromEntryKey(key);
    return path === undefined ? [] : { key: path, versions };
  });
  const isNamed = (path: string) => target.covers(path) || target.versionIds.has(path);
  const versions = await readStoredVersions(draft, paths, isNamed, { signal });
  const judged = onlyBases ? [] : judgeEntries(versions, target);
  const entries = judged.filter(({ path }) => !(onlyElsewhere && target.covers(path)));

  const pickIds = (test: (entry: DoomedEntry) => boolean) => entries.filter(test).map(({ entryId }) => entryId);
  const lostBases = new Set([
    ...pickIds(({ losesBase }) => losesBase),
    ...versions.filter((it) => isBasePurged(target, it)).map(({ record }) => record.entryId),
  ]);
  // The base that a merge gave to an entry is a copy of one of that entry's old versions.
  const thinned = new Set(pickIds((entry) => entry.versions.length > 0 || entry.keepsFile));
  const known = new Set(versions.map(({ record }) => record.entryId));
  const namedFolders = new Set([...target.versionIds.keys()].map(toBaseFolder));
  const isBaseDoomed = ({ key }: KeyVersions) => {
    const name = baseName(key);
    const entryId = name.replace(REBASED, '');
    if (!known.has(entryId)) return namedFolders.has(key.slice(0, -name.length));
    return lostBases.has(entryId) || (name !== entryId && thinned.has(entryId));
  };

  const doomed = new Set(entries.flatMap((entry) => entry.versions.map(({ listed }) => listed)));
  const removals = paths.flatMap(({ key, versions: listed }) => {
    // The stored deletes, which end entries, go with the path's last version.
    const goes = listed.every((it) => it.deleted || doomed.has(it)) ? listed : listed.filter((it) => doomed.has(it));
    const [last, first] = [goes[0], goes.at(-1)];
    if (!last || !first || !goes.some((it) => doomed.has(it))) return [];
    const until = listed[listed.indexOf(last) - 1]?.modifiedAt.getTime() ?? readClock(tenant) + 1;
    return { ...toVersions({ key, versions: goes }), span: { from: first.modifiedAt.getTime(), until } };
  });
  const byRound = groupBy(removals, ({ key }) => isNamed(key));
  const ended = new Set(pickIds(({ isWhole }) => isWhole));
  return {
    ...found,
    bases: bases.filter(isBaseDoomed).map(toVersions),
    rounds: [byRound.get(false) ?? [], byRound.get(true) ?? []],
    hints: stored.filter(({ key }) => ended.has(findHintedEntry(key) ?? '')).map(toVersions),
    keepsFile: entries.some(({ keepsFile }) => keepsFile),
  };
}
