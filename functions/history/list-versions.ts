import pMap from 'p-map';
import type { FileVersion as VersionAnswer, VersionsQuery } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import type { Authorship } from '../files/change-sets/records.js';
import { hasArrivedSince, hasId } from '../files/lineage.js';
import { EarlierNames } from '../files/moves/earlier-names.js';
import type { Arrival, Stretch } from '../files/moves/stretches.js';
import { admit, type Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { digest } from '../storage/digest.js';
import { allVersions } from '../storage/listing.js';
import type { VersionInfo, VersionsPage } from '../storage/object-store.js';
import { readAuthorship } from './authorship.js';
import { createRecordFinder } from './moved-versions.js';
import { checkVersionId, findKeyWithHistory } from './versions.js';

export interface FileVersion extends Omit<VersionInfo, 'etag'>, Authorship, Pick<VersionAnswer, 'path' | 'movedFrom'> {}

/** `path` is set if the version lies under an earlier name. */
type Listed = VersionInfo & Pick<FileVersion, 'path' | 'movedFrom'>;

/** A page of one name ends with a version's id. One of several names ends with this: a time, and a version's digest. */
const JOINED_CURSOR = /^at,(\d{1,15}),([0-9a-f]{16})$/;
const READS_AT_ONCE = 32;

const nameVersion = ({ versionId, path = '' }: Listed): string => digest(`${versionId} ${path}`, 16);

/** A path's versions, with those that its file had under earlier names, newest first. */
export async function listVersions(scope: Scope, path: string, query: VersionsQuery & CallOptions) {
  const { cursor, moves, signal } = query;
  const limit = Math.min(query.limit ?? 100, LIMITS.listPage);
  const target = admit(scope, path, 'read');
  checkVersionId(cursor, 'cursor');
  await requireVersioning(scope, { signal });
  const key = await findKeyWithHistory(scope, target, { signal });
  const findRecorded = createRecordFinder(scope, { signal });
  const joinedTime = moves ? undefined : JOINED_CURSOR.exec(cursor ?? '')?.[1];
  const own =
    joinedTime === undefined
      ? await scope.store.versions(key, { after: cursor, limit, signal })
      : await readOlderThan(scope, key, { time: Number(joinedTime), limit, signal });
  // If the name's own versions fill the page, nothing that is older than they are can be on it.
  const since = own.next ? new Date(Math.min(...own.versions.map(({ modifiedAt }) => +modifiedAt))) : undefined;
  const names = new EarlierNames(scope, { signal }, findRecorded, since);
  const { tracker } = names;

  const findArrival = async ({ versionId, deleted }: VersionInfo, noted: Arrival[]) => {
    const head = deleted ? null : await tracker.readHead({ key, versionId });
    const move = noted.find(({ toVersion }) => toVersion === versionId);
    return move ?? (head && !hasId(head) ? (await findRecorded(head))?.arrival : undefined);
  };
  /** A restore or an undo ties a file to its older past, and all of that decides which versions are the file's. */
  const joinAll = async () => {
    const { stretches } = await names.traceName(key);
    const reachesBack = since && [...stretches].some((stretch) => isBroughtBack(stretch, since));
    return joinNames(reachesBack ? new EarlierNames(scope, { signal }, findRecorded) : names, key);
  };
  /** The store's own pages serve until a move shows, so a file that never moved costs no more than its page. */
  const readPage = async (): Promise<{ versions: Listed[]; next?: string }> => {
    if (joinedTime !== undefined) return takePage(await joinAll(), cursor, limit);
    const readHead = ({ versionId, deleted }: VersionInfo) => (deleted ? null : tracker.readHead({ key, versionId }));
    const [noted] = await Promise.all([
      tracker.moves.listArriving(key),
      pMap(own.versions, readHead, { concurrency: READS_AT_ONCE }),
    ]);
    const arrivals = await pMap(own.versions, (it) => findArrival(it, noted), { concurrency: READS_AT_ONCE });
    if (!moves) {
      const hasMoved = noted.length > 0 || arrivals.some(Boolean);
      return hasMoved ? takePage(await joinAll(), cursor, limit) : own;
    }
    const addSource = async (version: VersionInfo, at: number) => {
      const arrival = arrivals[at];
      const source = arrival && (await names.findSource(key, arrival));
      return { ...version, movedFrom: source && { path: source.key, versionId: arrival.fromVersion } };
    };
    return { ...own, versions: await pMap(own.versions, addSource, { concurrency: READS_AT_ONCE }) };
  };

  const page = await readPage();
  if (page.versions.length === 0 && cursor === undefined) {
    throw new AfsError('not_found', `${quote(target.path)} has no versions: it never existed, or they have expired.`);
  }
  const describe = async (version: Listed): Promise<FileVersion> => {
    const { versionId, path, deleted, size, modifiedAt, movedFrom } = version;
    const authorship = await readAuthorship(scope, tracker, path ?? key, version, { signal });
    return {
      versionId,
      ...(path && { path }),
      deleted,
      size,
      modifiedAt,
      ...authorship,
      ...(movedFrom && { movedFrom }),
    };
  };
  return { versions: await pMap(page.versions, describe, { concurrency: READS_AT_ONCE }), nextCursor: page.next };
}

/** Whether a restore, an undo or a copy began the stretch, at or after a time. */
const isBroughtBack = ({ first, arrival }: Stretch, since: Date): boolean =>
  !arrival && hasArrivedSince(first, undefined) && first.modifiedAt >= since;

/** A page of a key's versions that starts before a time. */
async function readOlderThan(
  { store }: Scope,
  key: string,
  { time, limit, signal }: { time: number; limit: number } & CallOptions,
): Promise<VersionsPage> {
  const versions: VersionInfo[] = [];
  for await (const version of allVersions(store, key, { signal })) {
    if (versions.length === limit) return { versions, next: versions.at(-1)?.versionId };
    if (version.modifiedAt.getTime() < time) versions.push(version);
  }
  return { versions };
}

/** Versions that share a time, as many do on S3, keep the order of the file's life. */
async function joinNames(names: EarlierNames, key: string): Promise<Listed[]> {
  const own = await names.tracker.listVersions(key);
  const places = new Map(own.map((version, at) => [version, at]));
  const life = await names.traceName(key);
  const joined: Listed[] = [];
  let taken = 0;
  let waiting: Listed[] = [];
  const takeOwnUpTo = (end: number) => {
    for (const version of waiting) {
      while (taken < end && (own[taken] as VersionInfo).modifiedAt >= version.modifiedAt)
        joined.push(own[taken++] as VersionInfo);
      joined.push(version);
    }
    waiting = [];
    while (taken < end) joined.push(own[taken++] as VersionInfo);
  };
  for (const stretch of life.stretches) {
    const { versions, next } = stretch;
    if (stretch.key === key) {
      const place = places.get(versions.at(-1) as VersionInfo) ?? 0;
      takeOwnUpTo(place);
      takeOwnUpTo(place + versions.length);
      continue;
    }
    // The marker that a move leaves is no state of the file.
    const wasDeleted = next?.deleted && !life.movedOn.has(stretch) && !(await names.findDeparture(stretch));
    const had = wasDeleted ? [...versions, next] : versions;
    waiting = waiting.concat(had.map((version) => ({ ...version, path: stretch.key })).reverse());
  }
  takeOwnUpTo(own.length);
  return sortByTime(joined);
}

/**
 * A life with a restore in it has branches, and their order depends on how far back it was traced. The order by time
 * does not, so every page finds the same one. The name's own versions keep the store's order, whatever their times say.
 */
function sortByTime(joined: Listed[]): Listed[] {
  let latest = 0;
  const timed = joined.toReversed().map((version) => {
    if (version.path) return { version, time: version.modifiedAt.getTime() };
    latest = Math.max(latest, version.modifiedAt.getTime());
    return { version, time: latest };
  });
  return timed
    .reverse()
    .sort((a, b) => b.time - a.time)
    .map(({ version }) => version);
}

function takePage(all: Listed[], cursor: string | undefined, limit: number) {
  const start = cursor === undefined ? 0 : findStart(all, cursor);
  const versions = all.slice(start, start + limit);
  const last = start + limit < all.length ? versions.at(-1) : undefined;
  return { versions, next: last && `at,${last.modifiedAt.getTime()},${nameVersion(last)}` };
}

/** If the cursor's version has gone since, the list goes on from its time. */
function findStart(all: Listed[], cursor: string): number {
  const [, time = 0, name = nameVersion({ versionId: cursor } as Listed)] = JOINED_CURSOR.exec(cursor) ?? [];
  const after = all.findIndex((version) => nameVersion(version) === name) + 1;
  return after || all.findLastIndex(({ modifiedAt }) => modifiedAt.getTime() >= Number(time)) + 1;
}
