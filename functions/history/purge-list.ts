import type { CallOptions } from '../../common/deadline.js';
import type { Scope } from '../files/scope.js';
import type { PurgeTarget } from '../layers/draft/purge/doomed.js';
import { hasDrafts } from '../layers/draft/purge/find-drafts.js';
import type { DraftRemoval } from '../layers/draft/purge/plan.js';
import { planPurgeOfDrafts } from '../layers/draft/purge/remove.js';
import { RecordKind } from '../storage/records.js';
import { toBase } from '../storage/write-trail.js';
import { findLeftBehind, type LeftBehind } from './left-behind.js';
import { openEarlierNames } from './moved-versions.js';
import { toPurgeTarget } from './purge-names.js';

export interface PurgedFile {
  key: string;
  /** Newest first. */
  versionIds: string[];
  /** Names the file's last write. Without versioning every write has the id "null", so only this tells them apart. */
  mark: string;
  /** The time of the version that is kept, if one is. */
  keptAt?: number;
  keptVersion?: string;
}

export interface PurgeList extends LeftBehind {
  files: PurgedFile[];
  drafts: DraftRemoval[];
}

/**
 * What an operation's purge found at its first try. A retry removes that, and nothing that was written since.
 * Format 2 adds the earlier names and the times. Format 3 adds the drafts, the files' ids and the kept version's id.
 */
export const purgeLists = new RecordKind<PurgeList>('purge list', 3, 'receipt', {
  1: (record) => ({ ...record, rounds: [], since: 0 }),
  2: (record) => ({ ...record, drafts: [], fileIds: [] }),
});

/** Every name from which the list removes something, among the real files or in a draft. */
export const listPurgedNames = ({ files, rounds, drafts }: PurgeList): string[] =>
  [...files, ...rounds.flat(), ...drafts.flatMap((draft) => draft.rounds.flat())].map(({ key }) => key);

export function toDraftTarget(
  { files, ...left }: Omit<PurgeList, 'drafts'>,
  keepCurrent: boolean | undefined,
): PurgeTarget {
  const kept = files.flatMap(({ key, keptVersion: versionId }) => (versionId === undefined ? [] : { key, versionId }));
  return { ...toPurgeTarget(files, left), kept: keepCurrent ? kept : undefined };
}

/** Finds what is to go. It changes nothing. */
export async function listPurge(
  scope: Scope,
  keys: string[],
  keepCurrent: boolean | undefined,
  options: CallOptions,
): Promise<PurgeList> {
  const names = openEarlierNames(scope, options);
  const listFile = async (key: string): Promise<PurgedFile> => {
    const { mark } = toBase(await scope.store.head(key, options));
    const versions = await names.tracker.listVersions(key);
    const kept = keepCurrent && !versions[0]?.deleted ? versions[0] : undefined;
    const versionIds = versions.slice(kept ? 1 : 0).map(({ versionId }) => versionId);
    return { key, versionIds, mark, keptAt: kept?.modifiedAt.getTime(), keptVersion: kept?.versionId };
  };
  const [files, isKnownInUse] = await Promise.all([Promise.all(keys.map(listFile)), hasDrafts(scope, options)]);
  const hasPast = await scope.store.keepsVersions(options);
  const left = hasPast ? await findLeftBehind(scope, names, keys, options) : { rounds: [], since: 0, fileIds: [] };
  const inDrafts = toDraftTarget({ files, ...left }, keepCurrent);
  const drafts = isKnownInUse ? await planPurgeOfDrafts(scope, inDrafts, { ...options, isKnownInUse }) : [];
  return { files, ...left, drafts };
}
