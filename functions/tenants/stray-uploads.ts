import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring, isAfsError } from '../../common/errors.js';
import { digest } from '../storage/digest.js';
import { viewOf } from '../storage/guarded-store.js';
import { keyOf, type Listed } from '../storage/listing.js';
import type { ObjectHead, ObjectStore } from '../storage/object-store.js';
import type { Tenant } from './tenants.js';
import { hashOf, LONGEST_UPLOAD_MS } from './upload-notes.js';

/*
 * A presigned upload cannot be called back, so it may land after its tenant was erased, even once the id has a new
 * tenant. Such an object is a stray. Each URL therefore signs its tenant's mark into the object, and leaves a note of
 * short hashes of its path. An erase hands the hashes on in the id's record. The next tenant reads the mark of each
 * listed object that they point to, and purges a stray in place of showing it.
 */

const MARK = 'afs-uploaded-for';

/** The metadata that a tenant's presigned upload must carry. */
export const uploadMark = ({ id, incarnation }: Tenant, signedAt: number): Record<string, string> => ({
  [MARK]: [id, digest(incarnation, 16), Math.floor(signedAt)].join('.'),
});

/** A copy by another tool keeps the mark. One of another id's file, or of an old upload from a backup, is no stray. */
function isStray({ metadata, modifiedAt }: ObjectHead, tenant: Tenant): boolean {
  const [id, incarnation, signedAt] = metadata[MARK]?.split('.') ?? [];
  return (
    id === tenant.id &&
    incarnation !== digest(tenant.incarnation, 16) &&
    modifiedAt.getTime() <= Number(signedAt) + LONGEST_UPLOAD_MS
  );
}

/** A tenant's files without the strays of the tenants that had its id before. Most tenants get the store as it is. */
export function withoutStrays(files: ObjectStore, tenant: Tenant): ObjectStore {
  if (!tenant.strayUploads?.length) return files;
  const suspects = new Set(tenant.strayUploads);
  const unlessStray = async <T extends ObjectHead>(object: T | null, { signal }: CallOptions = {}) => {
    if (!object || !isStray(object, tenant)) return object;
    // S3 removes any one version. A session that may only read cannot, and then the stray is only hidden.
    await files.purge(object.key, { versionIds: [object.versionId ?? 'null'], signal }).catch(ignoring());
    return null;
  };
  const head: ObjectStore['head'] = async (key, options) => unlessStray(await files.head(key, options), options);

  const isOwn = async (entry: Listed, { signal }: CallOptions): Promise<boolean> => {
    if (!suspects.has(hashOf(keyOf(entry)))) return true;
    if (typeof entry === 'string') return (await list({ prefix: entry, limit: 1, signal })).objects.length > 0;
    const isLater = entry.modifiedAt.getTime() > tenant.createdAt + LONGEST_UPLOAD_MS;
    return isLater || (await head(entry.key, { signal })) !== null;
  };
  const list: ObjectStore['list'] = async (options) => {
    const own = async <T extends Listed>(entries: T[]) => {
      const kept = await pMap(entries, (entry) => isOwn(entry, options), { concurrency: 32 });
      return entries.filter((_, at) => kept[at]);
    };
    const page = await files.list(options);
    const [objects, prefixes] = await Promise.all([own(page.objects), own(page.prefixes)]);
    const isEmptied = objects.length + prefixes.length === 0 && page.next !== undefined;
    return isEmptied ? list({ ...options, after: page.next }) : { ...page, objects, prefixes };
  };
  return {
    ...viewOf(files),
    head,
    list,
    get: async (key, options) => {
      const object = await files.get(key, options).catch(async (error) => {
        // A read that is refused for its size would tell of the stray.
        if (isAfsError(error, 'too_large') && !(await head(key, options))) return null;
        throw error;
      });
      return unlessStray(object, options);
    },
    versions: async (key, options) => {
      if (suspects.has(hashOf(key))) await head(key, { signal: options?.signal });
      return files.versions(key, options);
    },
  };
}
