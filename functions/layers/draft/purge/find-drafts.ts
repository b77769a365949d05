import { collect } from '../../../../common/collect.js';
import type { CallOptions } from '../../../../common/deadline.js';
import type { Scope } from '../../../files/scope.js';
import { keyOf, listAll } from '../../../storage/listing.js';
import type { ObjectStore } from '../../../storage/object-store.js';
import { withPrefix } from '../../../storage/prefixed-store.js';
import { rootFolder, rootsAbove } from '../../roots.js';
import { DraftEntries } from '../entries.js';
import { BASES, ENTRIES, folderPrefix, recordsFolder, tagOfRoot } from '../layout.js';
import { findNotesAbout } from '../merge-notes.js';

/** A draft as the tenant's own scope finds it in storage. */
export interface StoredDraft {
  folder: string;
  root: string;
}

/** Whether anything is left of any draft, which takes one request. */
export async function hasDrafts({ drafts }: Scope, { signal }: CallOptions): Promise<boolean> {
  const page = await drafts?.listVersions({ prefix: '', limit: 1, signal });
  return page !== undefined && (page.keys.length > 0 || page.next !== undefined);
}

/** Those of the folders whose root is one of these. */
export function pickDrafts(folders: Iterable<string>, roots: Iterable<string>): StoredDraft[] {
  const byPrefix = new Map([...new Set(roots)].map((root) => [folderPrefix(tagOfRoot(root)), root]));
  return [...new Set(folders)].flatMap((folder) => {
    const root = byPrefix.get(folder.replace(/[^-]*$/, ''));
    return root === undefined ? [] : { folder, root };
  });
}

/** The drafts that may store something at these paths: those in use, and those that have merged one of them. */
export async function findDraftsAt(tenant: Scope, paths: string[], { signal }: CallOptions): Promise<StoredDraft[]> {
  const listFolders = async (top: string) => {
    const store = withPrefix(tenant.drafts as ObjectStore, top);
    return (await collect(listAll(store, { prefix: '', delimited: true, signal }))).map((it) => keyOf(it).slice(0, -1));
  };
  const inUse = await Promise.all([ENTRIES, BASES].map(listFolders));
  // A merge stores its note before it ends an entry, so in this order no draft is missed.
  const merged = await findNotesAbout(tenant, paths, { signal });
  const roots = paths.flatMap((path) => rootsAbove(path.normalize('NFC')));
  return pickDrafts([...inUse.flat(), ...merged.map(({ folder }) => folder)], roots);
}

/** What a draft stores, by paths from the top of the tenant. Its id is not known, and only a write would need it. */
export const openStoredDraft = (tenant: Scope, folder: string): DraftEntries =>
  new DraftEntries(tenant.drafts as ObjectStore, { id: '', folder });

/** Scopes whose notes lie among a draft's own records. The tenant has its own in a root's draft that it enters. */
export const openDraftRecords = (tenant: Scope, { folder, root }: StoredDraft): Scope[] =>
  [...new Set(['', root])].map((owner) => ({
    ...tenant,
    state: withPrefix(tenant.state as ObjectStore, rootFolder(owner) + recordsFolder(folder)),
  }));
