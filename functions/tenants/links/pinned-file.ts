import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { prefixOf } from '../../../common/paths.js';
import type { Address } from '../../files/layer.js';
import type { ObjectHead, ObjectStore } from '../../storage/object-store.js';
import { markOf } from '../../storage/write-trail.js';
import { openStores, type Storage } from '../layout.js';
import { listMounts } from '../mounts.js';
import type { Tenant, Tenants } from '../tenants.js';

/** One write of one file. A purge removes that write, and so ends its links without having to find them. */
export interface PinnedFile {
  /** The path of the mount that shows it. */
  mount?: string;
  /** Its key among the tenant's files, or within the mount. */
  key: string;
  /** Absent where no versions are kept. */
  versionId?: string;
  /** Tells it from a later write that has the same ETag or version id, as one after a purge may. */
  mark: string;
  etag: string;
  size: number;
}

/** The store in which a pinned file's key is looked up. */
export interface LinkSource {
  store: ObjectStore;
  address: Address;
}

/** S3's id for a version that was written while the bucket had no versioning. */
const UNVERSIONED = 'null';

/** The tenant's own files, or those of the mount at a path. It gives nothing for a mount that is closed or gone. */
export async function openLinkSource(
  { storage, tenants }: { storage: Storage; tenants: Tenants },
  tenant: Tenant,
  mountPath: string | undefined,
): Promise<LinkSource | undefined> {
  if (mountPath === undefined)
    return { store: (await openStores(storage, tenant.id)).files, address: { directory: '' } };
  const mount = listMounts(tenant, tenants, storage).find(({ path }) => path === mountPath);
  const source = await mount?.open();
  return mount && source && { store: source.store, address: mount.address };
}

/** Pins what a key holds now. It gives nothing if there is no file. */
export async function pinFile(
  { store }: LinkSource,
  { mount, key }: Pick<PinnedFile, 'mount' | 'key'>,
  options: CallOptions,
): Promise<PinnedFile | undefined> {
  // A folder keeps a copy of what another program has written only once the file's versions are listed.
  if (!store.isRemote && mount === undefined) await store.versions(key, { limit: 1, ...options });
  const head = await store.head(key, options);
  if (!head) return undefined;
  const isKept = head.versionId === undefined && mount === undefined && (await store.keepsVersions(options));
  const versionId = isKept ? UNVERSIONED : head.versionId;
  return { mount, key, versionId, mark: markOf(head), etag: head.etag, size: head.size };
}

/** A mount shows no older versions, so a file that came through one is read as it is now. */
export const chooseVersion = ({ mount, versionId }: PinnedFile): string | undefined =>
  mount === undefined ? versionId : undefined;

/** Whether this is the very write that was pinned. On a folder a version's ETag also changes with its permissions. */
function isPinned(head: ObjectHead, { versionId, mark, etag }: PinnedFile): boolean {
  const hasOwnId = versionId !== undefined && versionId !== UNVERSIONED;
  return markOf(head) === mark && (hasOwnId ? head.versionId === versionId : head.etag === etag);
}

/** The head of the pinned write, if it is still stored. */
export async function findPinned({ store }: LinkSource, file: PinnedFile, options: CallOptions) {
  const head = await store.head(file.key, { versionId: chooseVersion(file), ...options });
  return head && isPinned(head, file) ? head : undefined;
}

/** The pinned write with all its bytes, in one request. A larger object under its key is another write. */
export async function readPinned({ store }: LinkSource, file: PinnedFile, options: CallOptions) {
  const wanted = { versionId: chooseVersion(file), maxBytes: file.size, ...options };
  const object = await store.get(file.key, wanted).catch(ignoring('too_large'));
  return object && isPinned(object, file) ? object : undefined;
}

/** The key from the top of the tenant that holds the file. */
export const toTenantKey = ({ directory }: Address, key: string): string => prefixOf(directory) + key;
