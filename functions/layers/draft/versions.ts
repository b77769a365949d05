import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { allVersions, compareKeys, isInRange } from '../../storage/listing.js';
import {
  type KeyVersionsPage,
  MAX_PAGE,
  type ObjectStore,
  type ScanOptions,
  type VersionInfo,
  type VersionsOptions,
  type VersionsPage,
} from '../../storage/object-store.js';
import type { DraftEntries } from './entries.js';
import { DELETE_MARKER_BYTES } from './entry-record.js';
import { fromDraftVersion, toDraftVersion } from './layout.js';

/*
 * In a draft, a file's history is the real one with each entry's versions right above the version that it started from.
 * While the entry lasts, it hides the real versions that came later. Once it is merged they show again, and its own
 * stay beneath them, where the repeat of a write still finds them.
 *
 *   real    the entry, while it lasts    after its merge
 *                                        merged
 *   hotfix                               hotfix
 *           second edit                  second edit
 *           first edit                   first edit
 *   base    base                         base
 *
 * A file may have gone on from the base and not from the entry, as when a colleague moved it or the merge had nothing
 * to write. The entry is then left out, since a move is followed only from the version right beneath its marker.
 */

/** One page of a key's versions, as the draft shows them. */
export async function readVersions(
  real: ObjectStore,
  draft: DraftEntries,
  key: string,
  options: VersionsOptions,
): Promise<VersionsPage> {
  const { after, limit = MAX_PAGE, signal } = options;
  const [own, page] = await Promise.all([
    collect(allVersions(draft.store, draft.entryKey(key), { signal })),
    fromDraftVersion(after) === undefined ? real.versions(key, options) : undefined,
  ]);
  if (own.length === 0) return page ?? { versions: [] };
  const isWhole = page && after === undefined && page.next === undefined;
  const theirs = isWhole ? page.versions : await collect(allVersions(real, key, { signal }));
  const all = await interleave(draft, key, own, theirs, options);
  const start = all.findIndex(({ versionId }) => versionId === after) + 1;
  if (after !== undefined && start === 0) return { versions: [] };
  const versions = all.slice(start, start + limit);
  return { versions, next: start + limit < all.length ? versions.at(-1)?.versionId : undefined };
}

/** One page of the keys that have versions, as the draft shows them. */
export async function scanOverlaid(
  real: ObjectStore,
  draft: DraftEntries,
  options: ScanOptions,
): Promise<KeyVersionsPage> {
  const [own, { keys, next }] = await Promise.all([
    draft.listVersions(options.prefix, options),
    real.listVersions(options),
  ]);
  const shown = new Map(keys.map(({ key, versions }) => [key, versions]));
  const due = own.filter(({ key }) => isInRange(key, options) && (next === undefined || compareKeys(key, next) <= 0));
  await pMap(
    due,
    async ({ key, versions }) => shown.set(key, await interleave(draft, key, versions, shown.get(key) ?? [], options)),
    { concurrency: 32 },
  );
  const all = [...shown].flatMap(([key, versions]) => (versions.length > 0 ? { key, versions } : []));
  return { keys: all.sort((a, b) => compareKeys(a.key, b.key)), next };
}

/** Divides the stored versions at a path, newest first, among its entries. The first list is empty if none lasts. */
export function splitByEntry(stored: VersionInfo[]): VersionInfo[][] {
  const entries: VersionInfo[][] = [[]];
  for (const version of stored) {
    if (version.deleted) entries.push([]);
    else entries.at(-1)?.push({ ...version, versionId: toDraftVersion(version.versionId) });
  }
  return entries;
}

/** One entry's versions, newest first, and the place among the real versions of the state that it started from. */
interface Run {
  versions: VersionInfo[];
  start: number;
}

async function interleave(
  draft: DraftEntries,
  key: string,
  stored: VersionInfo[],
  real: VersionInfo[],
  { signal, everyWrite }: VersionsOptions,
): Promise<VersionInfo[]> {
  const readEach = (versions: VersionInfo[]) => readRun(draft, key, versions, real, { signal });
  const [lasting, ...ended] = await pMap(splitByEntry(stored), readEach, { concurrency: 8 });
  const all = [...(lasting?.versions ?? [])];
  for (let at = lasting?.start ?? 0; at <= real.length; at++) {
    let next = lasting?.start === at ? undefined : real[at - 1];
    for (const run of ended) {
      if (run?.start !== at || !(everyWrite || leadsTo(next, run, real[at]))) continue;
      all.push(...run.versions);
      next = undefined;
    }
    all.push(...real.slice(at, at + 1));
  }
  return all;
}

/** Whether an entry that has ended fits between the real state that it started from and the real version after that. */
function leadsTo(next: VersionInfo | undefined, { versions: [last] }: Run, base: VersionInfo | undefined): boolean {
  const isFileThatCameAndWent = last?.deleted && (base?.deleted ?? true);
  return isFileThatCameAndWent || (next !== undefined && (!next.deleted || last?.deleted === true));
}

/** It reads the newest version's record, and the heads of those that may be delete markers. */
async function readRun(
  draft: DraftEntries,
  key: string,
  stored: VersionInfo[],
  real: VersionInfo[],
  { signal }: CallOptions,
): Promise<Run | undefined> {
  if (stored.length === 0) return undefined;
  const readHead = ({ versionId, size }: VersionInfo, at: number) =>
    at === 0 || size === DELETE_MARKER_BYTES ? draft.head(key, { versionId, signal }) : undefined;
  const heads = await pMap(stored, readHead, { concurrency: 8 });
  return {
    versions: stored.map((it, at) => (heads[at]?.record.deleted ? { ...it, deleted: true, size: 0, etag: '' } : it)),
    start: findStart(real, heads[0]?.record.base?.versionId, stored.at(-1)),
  };
}

/** The place among the real versions of the state that an entry started from. One that is gone is below them all. */
function findStart(real: VersionInfo[], baseVersion: string | undefined, first: VersionInfo | undefined): number {
  const at = real.findIndex(({ versionId, deleted, modifiedAt }) =>
    baseVersion === undefined ? deleted && first && modifiedAt <= first.modifiedAt : versionId === baseVersion,
  );
  return at < 0 ? real.length : at;
}
