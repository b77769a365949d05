import type { LinkInfo } from '../../../common/contract/links.js';
import type { CallOptions } from '../../../common/deadline.js';
import { rootFolder } from '../../layers/roots.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import type { PinnedFile } from './pinned-file.js';

export interface Link {
  id: string;
  /** SHA-256 of the secret in its URL. */
  hash: string;
  /** The maker's root, and the file's path from there. */
  root?: string;
  path: string;
  file: PinnedFile;
  /** The maker's subject, and the key that the link ends with. */
  subject: string;
  keyId?: string;
  /** As `findLinkPeriod` gave it. */
  period: string;
  createdAt: number;
  expiresAt: number;
}

/**
 * A link lies among the records of its maker's root, so that it is erased with that root. The tenant's own records then
 * have a pointer to it under the same id, by which its URL and the tenant's key find it. A link that was ended leaves
 * its time behind, so that a repeat of the request which made it does not make it again.
 */
export type StoredLink = Link | { folder: string } | { endedAt: number };

export const linkRecords = new RecordKind<StoredLink>('link', 1, 'link');

export const LINKS = 'links/';

export const isLinkId = (id: string): boolean => /^[0-9a-z]{20}$/.test(id);

/** Its key among the tenant's records. */
export const placeLink = (id: string, root = ''): string => `${rootFolder(root)}${LINKS}${id}.json`;

/** The link at a key of the tenant's records, or the one that a pointer there leads to. */
export async function readLink(tenantState: ObjectStore, key: string, options: CallOptions): Promise<Link | undefined> {
  const first = await linkRecords.read(tenantState, key, options);
  const found = first && 'folder' in first ? await linkRecords.read(tenantState, first.folder + key, options) : first;
  return found && 'hash' in found ? found : undefined;
}

/** Stores a link unless its id is taken, and gives what then has that id. No link exists without its pointer. */
export async function storeLink(tenantState: ObjectStore, link: Link, options: CallOptions): Promise<StoredLink> {
  const { id, root } = link;
  if (root) await linkRecords.overwrite(tenantState, placeLink(id), { folder: rootFolder(root) }, options);
  return (await linkRecords.create(tenantState, placeLink(id, root), link, options)) ?? link;
}

/** `path` is the caller's name for the file. */
export function showLink({ id, file, subject, createdAt, expiresAt }: Link, path: string): LinkInfo {
  const toIso = (time: number) => new Date(time).toISOString();
  return { id, path, size: file.size, author: subject, createdAt: toIso(createdAt), expiresAt: toIso(expiresAt) };
}
