import pMap from 'p-map';
import type { FileVersion as VersionAnswer, VersionsQuery } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { type Authorship, authorshipFor, changeKeys, markerNotes } from '../files/change-sets/records.js';
import { admit, type Scope, type Target } from '../files/scope.js';
import { goneError, requireVersioning } from '../files/versioning.js';
import { allVersions } from '../storage/listing.js';
import type { GetOptions, StoredObject, VersionInfo } from '../storage/object-store.js';
import { findMoveSource } from './moved-versions.js';

export interface FileVersion extends Omit<VersionInfo, 'etag'>, Authorship, Pick<VersionAnswer, 'movedFrom'> {}

export function checkVersionId(id: string | undefined, name: string): void {
  if (id !== undefined && !/^[\w.+/=,-]{1,1024}$/.test(id)) {
    throw new AfsError('invalid_request', `The ${name} is not valid. Pass one that the list of versions gave.`);
  }
}

/** An object from before the bucket had versioning has no id of its own; S3 calls it "null". */
export async function readVersion(
  scope: Scope,
  key: string,
  versionId = 'null',
  options: GetOptions = {},
): Promise<StoredObject> {
  if (versionId === 'null') await requireVersioning(scope, options);
  const object = await scope.store.get(key, { ...options, versionId });
  if (!object) throw goneError(key);
  return object;
}

/** Like `findKey`, but it also finds a file that is deleted. */
export async function findKeyWithHistory(
  scope: Scope,
  { path, spellings }: Target,
  { signal }: CallOptions,
): Promise<string> {
  if (spellings.length === 1) return path;
  const pages = await Promise.all(spellings.map((key) => scope.store.versions(key, { limit: 1, signal })));
  return spellings.find((_, index) => pages[index]?.versions.length) ?? path;
}

export async function listVersions(scope: Scope, path: string, query: VersionsQuery & CallOptions) {
  const { cursor, limit = 100, moves, signal } = query;
  const target = admit(scope, path, 'read');
  checkVersionId(cursor, 'cursor');
  await requireVersioning(scope, { signal });
  const key = await findKeyWithHistory(scope, target, { signal });
  const page = await scope.store.versions(key, { after: cursor, limit: Math.min(limit, LIMITS.listPage), signal });
  if (page.versions.length === 0 && cursor === undefined) {
    throw new AfsError('not_found', `${quote(target.path)} has no versions: it never existed, or they have expired.`);
  }
  const describe = async ({ versionId, deleted, size, modifiedAt }: VersionInfo, at: number): Promise<FileVersion> => {
    const authorship = deleted
      ? scope.state && (await markerNotes.read(scope.state, changeKeys.markerNote(key, versionId), { signal }))
      : authorshipFor(scope, (await scope.store.head(key, { versionId, signal }))?.metadata ?? {});
    const version = { versionId, deleted, size, modifiedAt, ...authorship };
    // Looking for a move costs several requests, so it is done only where the name had no file before.
    const isFirst = !deleted && page.versions[at + 1]?.deleted !== false;
    return moves && isFirst
      ? { ...version, movedFrom: await findMoveSource(scope, key, version, { signal }) }
      : version;
  };
  return { versions: await pMap(page.versions, describe, { concurrency: 32 }), nextCursor: page.next };
}

/** The id of the newest version that has content. */
export async function findNewestContent(scope: Scope, key: string, { signal }: CallOptions): Promise<string> {
  for await (const version of allVersions(scope.store, key, { limit: 20, signal })) {
    if (!version.deleted) return version.versionId;
  }
  throw new AfsError('not_found', `${quote(key)} has no version to restore: it never existed, or they have expired.`);
}
