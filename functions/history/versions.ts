import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Stretch } from '../files/moves/stretches.js';
import { admit, type Scope, type Target } from '../files/scope.js';
import { goneError, requireVersioning } from '../files/versioning.js';
import { allVersions } from '../storage/listing.js';
import type { GetOptions, HeadOptions, StoredObject } from '../storage/object-store.js';
import { openEarlierNames } from './moved-versions.js';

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

/** The earlier name under which the file at a key, or the last one there, had this version. */
export async function findEarlierName(scope: Scope, key: string, versionId: string, options: CallOptions) {
  const { stretches } = await openEarlierNames(scope, options).traceName(key);
  const hasVersion = ({ versions }: Stretch) => versions.some((version) => version.versionId === versionId);
  return [...stretches].find((stretch) => stretch.key !== key && hasVersion(stretch))?.key;
}

/** Reads a file. If the path does not have the version that is asked for, it tries the file's earlier names. */
export async function readUnderAnyName<T>(
  scope: Scope,
  path: string,
  { versionId, signal }: HeadOptions,
  read: (path: string) => Promise<T | null>,
): Promise<T | null> {
  const found = await read(path);
  if (found !== null || versionId === undefined || !(await scope.store.keepsVersions({ signal }))) return found;
  const key = await findKeyWithHistory(scope, admit(scope, path, 'read'), { signal });
  const earlier = await findEarlierName(scope, key, versionId, { signal });
  return earlier === undefined ? null : read(earlier);
}

/** The id of the newest version that has content. */
export async function findNewestContent(scope: Scope, key: string, { signal }: CallOptions): Promise<string> {
  for await (const version of allVersions(scope.store, key, { limit: 20, signal })) {
    if (!version.deleted) return version.versionId;
  }
  throw new AfsError('not_found', `${quote(key)} has no version to restore: it never existed, or they have expired.`);
}
