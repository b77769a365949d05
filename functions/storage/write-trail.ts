import type { CallOptions } from '../../common/deadline.js';
import { digest } from './digest.js';
import { allVersions } from './listing.js';
import type { ObjectHead, ObjectStore, VersionInfo } from './object-store.js';

/*
 * Each object that we write carries a trail: the ids of its last writes, newest first. That is how a writer whose answer was
 * lost learns whether its write landed, even when rivals have built on it since.
 */
const TRAIL = 'afs-writes-1';
const TRAIL_LENGTH = 32;
/** Ends the trail of an object that was made where there was none. */
const ORIGIN = '-';
/** Stands where other writes may have come between two entries. */
const GAP = '~';
/** Is the mark of a version that is known from a listing only. Its base always has a version id. */
const UNREAD = '?';
/** S3 refuses requests from a clock that is further off than this. */
export const CLOCK_SKEW_MS = 15 * 60_000;
const MAX_VERSIONS_SEARCHED = 2000;

export const WRITE_ID_LENGTH = 14;

/** What a key held when a writer looked at it. It is stored, so that another process can carry on. */
export interface Base {
  /** The newest entry of its trail. */
  mark: string;
  versionId?: string;
  seenAt: number;
}

type Verdict = 'landed' | 'not-landed' | 'unknown';

function readEntries(object: ObjectHead | null): string[] {
  if (!object) return [ORIGIN];
  return object.metadata[TRAIL]?.split('.') ?? [digest(`${object.etag} ${object.versionId}`, WRITE_ID_LENGTH)];
}

export const parseTrail = (object: ObjectHead | null): string[] => readEntries(object).filter((it) => it !== GAP);

/** The newest part of a trail, as far as it leaves out no write. */
function parseUnbrokenTrail(object: ObjectHead | null): string[] {
  const entries = readEntries(object);
  return entries.includes(GAP) ? entries.slice(0, entries.indexOf(GAP)) : entries;
}

export function extendTrail(object: ObjectHead | null, writeId: string): Record<string, string> {
  return { [TRAIL]: [writeId, ...readEntries(object)].slice(0, TRAIL_LENGTH).join('.') };
}

/** The metadata of a write whose condition cannot show that the version which it was made from is still the newest. */
export function withGapInTrail(metadata: Record<string, string>): Record<string, string> {
  const trail = metadata[TRAIL];
  return trail === undefined ? metadata : { ...metadata, [TRAIL]: trail.replace('.', `.${GAP}.`) };
}

/** The same metadata, with only the newest entries of its trail. */
export function shortenTrail(metadata: Record<string, string>, length: number): Record<string, string> {
  const trail = metadata[TRAIL];
  return trail === undefined ? metadata : { ...metadata, [TRAIL]: trail.split('.').slice(0, length).join('.') };
}

/** Names the write that made an object. Unlike an ETag, it tells apart two writes of the same bytes. */
export const markOf = (object: ObjectHead | null): string => parseTrail(object)[0] ?? ORIGIN;

/** Whether this version was written where there was no object. */
export const wasCreated = (object: ObjectHead): boolean => parseTrail(object)[1] === ORIGIN;

/** Whether we wrote this version. Another program's has no trail. */
export const hasTrail = (object: ObjectHead): boolean => TRAIL in object.metadata;

export function toBase(object: ObjectHead | null): Base {
  return { mark: markOf(object), versionId: object?.versionId, seenAt: Date.now() };
}

/** The metadata of the object that `base` was taken from, as far as a write over it needs to know. */
export const trailFrom = ({ mark }: Base): Record<string, string> => ({ [TRAIL]: mark });

/** The metadata of a listed version, as far as its delete needs to know. Nothing may be put over such an object. */
export const UNREAD_TRAIL = { [TRAIL]: UNREAD };

/** Whether this is the very write that `base` was taken from. */
export const isAtBase = (object: ObjectHead, base: Base): boolean =>
  base.mark === UNREAD ? object.versionId === base.versionId : markOf(object) === base.mark;

export const wasAbsent = (base: Base): boolean => base.mark === ORIGIN;

/** The versions made after `base`, newest first, or `undefined` if the store cannot give them all. */
export async function versionsSince(
  store: ObjectStore,
  key: string,
  base: Base,
  options: CallOptions,
): Promise<VersionInfo[] | undefined> {
  // An object from before the bucket had versioning is listed with the id "null".
  const baseId = wasAbsent(base) ? undefined : (base.versionId ?? 'null');
  const newer: VersionInfo[] = [];
  for await (const version of allVersions(store, key, { signal: options.signal, limit: 100, everyWrite: true })) {
    // Without versioning, each write replaces the "null" version, so that id proves nothing while it is the newest.
    if (version.versionId === baseId && (baseId !== 'null' || newer.length > 0)) return newer;
    if (wasAbsent(base) && version.modifiedAt.getTime() < base.seenAt - CLOCK_SKEW_MS) return newer;
    if (version.versionId === 'null' || newer.push(version) > MAX_VERSIONS_SEARCHED) return undefined;
  }
  return wasAbsent(base) ? newer : undefined;
}

interface Inquiry extends CallOptions {
  store: ObjectStore;
  key: string;
  writeId: string;
  /** What the key held before the write could have landed. */
  base: Base;
  current: ObjectHead | null;
}

export async function didPutLand(inquiry: Inquiry): Promise<Verdict> {
  const { store, key, writeId, base, current, signal } = inquiry;
  const trail = parseTrail(current);
  if (trail.includes(writeId)) return 'landed';
  if (!wasAbsent(base) && parseUnbrokenTrail(current).includes(base.mark)) return 'not-landed';

  // The trail has moved on too far, or was broken by a delete or by another tool's write.
  const newer = await versionsSince(store, key, base, inquiry);
  if (!newer) return wasAbsent(base) && trail.includes(ORIGIN) ? 'not-landed' : 'unknown';
  for (let index = 0; index < newer.length; index++) {
    const version = newer[index];
    if (!version || version.deleted) continue;
    const object = await store.head(key, { versionId: version.versionId, signal });
    if (!object) return 'unknown';
    const older = parseUnbrokenTrail(object);
    if (older.includes(writeId)) return 'landed';
    // This version's trail also lists the writes of the versions just before it, so those need not be read. Its last
    // entry does not count, since that may mark the object's origin or another tool's write.
    index += Math.max(0, older.length - 2);
  }
  return 'not-landed';
}

/** Finds the version that a write made among those that `versionsSince` gave, and the one that it replaced. */
export async function findPutVersion(
  { store, key, writeId, base, signal }: Omit<Inquiry, 'current'>,
  newer: VersionInfo[],
): Promise<{ made: ObjectHead; before: { versionId?: string } | null } | undefined> {
  let before = wasAbsent(base) ? null : { versionId: base.versionId };
  for (const { versionId, deleted } of newer.toReversed()) {
    const made = deleted ? null : await store.head(key, { versionId, signal });
    if (made && markOf(made) === writeId) return { made, before };
    before = deleted ? null : { versionId };
  }
  return undefined;
}

/** A delete marker has no metadata, so any delete of `base` counts as ours: the outcome is the same. */
export async function didDeleteLand(inquiry: Inquiry): Promise<Verdict> {
  const { store, key, base, current } = inquiry;
  if (!current) return 'landed';
  const trail = parseUnbrokenTrail(current);
  if (trail.includes(base.mark) || isAtBase(current, base)) return 'not-landed';
  if (trail.includes(ORIGIN) && base.mark !== UNREAD) return 'landed';
  const newer = await versionsSince(store, key, base, inquiry);
  if (!newer) return 'unknown';
  return newer.some((version) => version.deleted) ? 'landed' : 'not-landed';
}
