import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { DAY_MS } from '../../core/clock.js';
import { groupBy } from '../../core/group-by.js';
import { tenantRecords, toTenantPath } from '../../files/path-notes.js';
import { readClock, type Scope } from '../../files/scope.js';
import { digest } from '../../storage/digest.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import { rootsAbove, rootTreeFolder } from '../roots.js';
import { DraftEntries } from './entries.js';

/*
 * The old versions of a merged entry stay in its draft for as long as a file's do, and no listing shows a draft that
 * has only those. So a merge leaves notes, by which a purge and an erasure find the draft.
 *
 * One note serves several paths. It lies in the folder of the deepest root that they share, and its name has a short
 * hash of each path and of each root above one: `<folder>/_/<id>-<hashes>.json`. So the listings of a path's roots pick
 * out its notes, and no other is read. A hash that fits by chance only costs a look at a draft that has nothing there.
 */

const TOP = 'changes/merged-drafts/';
const HASH_LENGTH = 6;
/** A folder and MinIO take names of up to 255 bytes. */
const HASHES_PER_NOTE = 32;
const HASHES = /(?<=-)\w+(?=\.json$)/;
const ONE_HASH = new RegExp(`.{${HASH_LENGTH}}`, 'g');
const AT_ONCE = 32;

const records = new RecordKind<{ folder: string }>('merged draft note', 1, 'change');

export interface MergeNote {
  key: string;
  /** The draft's. */
  folder: string;
}

const hashPath = (path: string): string => digest(path.normalize('NFC'), HASH_LENGTH);

const toTree = (root: string): string => TOP + rootTreeFolder(root.normalize('NFC'));

const toFolder = (root: string): string => `${toTree(root)}_/`;

const hashWithRoots = (path: string): string[] => [...rootsAbove(path).slice(1), path].map(hashPath);

const listHashes = (key: string): string[] => HASHES.exec(key)?.[0].match(ONE_HASH) ?? [];

const openNotes = (scope: Scope) => tenantRecords(scope) as ObjectStore;

/** Fills each note with paths that lie near each other, and gives the notes' keys. */
function nameNotes(id: string, paths: string[]): string[] {
  const notes: { roots: string[]; hashes: Set<string> }[] = [];
  for (const path of paths.toSorted()) {
    const [roots, hashes] = [rootsAbove(path), hashWithRoots(path)];
    const last = notes.at(-1);
    const joined = new Set([...(last?.hashes ?? []), ...hashes]);
    if (!last || joined.size > HASHES_PER_NOTE) notes.push({ roots, hashes: new Set(hashes) });
    else Object.assign(last, { roots: last.roots.filter((root) => roots.includes(root)), hashes: joined });
  }
  return notes.map(({ roots, hashes }) => `${toFolder(roots.at(-1) ?? '')}${id}-${[...hashes].join('')}.json`);
}

export async function noteMergedEntries(scope: Scope, folder: string, keys: string[], options: CallOptions) {
  // A note must outlive the versions, so each day's merges get their own.
  const id = digest(`${folder} ${Math.floor(readClock(scope) / DAY_MS)}`, 20);
  const paths = keys.map((key) => toTenantPath(scope, key));
  const notes = nameNotes(id, paths);
  await pMap(notes, (key) => records.create(openNotes(scope), key, { folder }, options), { concurrency: AT_ONCE });
}

async function listNotes(tenant: Scope, prefix: string, { signal }: CallOptions): Promise<string[]> {
  const listed = await collect(listAll(openNotes(tenant), { prefix, signal }));
  return listed.map(keyOf).filter((key) => !key.endsWith('/'));
}

async function readNotes(tenant: Scope, keys: string[], options: CallOptions): Promise<MergeNote[]> {
  const read = async (key: string) => {
    const note = await records.read(openNotes(tenant), key, options);
    return note ? { key, folder: note.folder } : [];
  };
  return (await pMap(keys, read, { concurrency: AT_ONCE })).flat();
}

/** The notes that lie above these paths, and name one of them. */
export async function findNotesAbout(tenant: Scope, paths: string[], options: CallOptions): Promise<MergeNote[]> {
  const folders = new Set(paths.flatMap(rootsAbove).map(toFolder));
  const listed = await pMap(folders, (folder) => listNotes(tenant, folder, options), { concurrency: AT_ONCE });
  const wanted = new Set(paths.map(hashPath));
  const keys = listed.flat().filter((key) => listHashes(key).some((hash) => wanted.has(hash)));
  return readNotes(tenant, keys, options);
}

/** The notes that name anything under a root. */
export async function findNotesUnder(tenant: Scope, root: string, options: CallOptions): Promise<MergeNote[]> {
  const within = await readNotes(tenant, await listNotes(tenant, toTree(root), options), options);
  return [...within, ...(await findNotesAbout(tenant, [root], options))];
}

/**
 * Removes, for good, the notes that `findNotesUnder` gave, once their drafts store nothing under the root. One that
 * names other paths too is first stored again for just those, right beside itself, so a purge meanwhile sees either.
 */
export async function eraseNotesUnder(tenant: Scope, root: string, notes: MergeNote[], options: CallOptions) {
  const [store, tree] = [openNotes(tenant), toTree(root)];
  const replace = async ([folder, own]: [string, MergeNote[]]) => {
    const stored = await new DraftEntries(tenant.drafts as ObjectStore, { id: '', folder }).listVersions('', options);
    const byHash = groupBy(stored, ({ key }) => hashPath(key));
    for (const { key } of own) {
      const named = listHashes(key);
      const needed = new Set(named.flatMap((hash) => byHash.get(hash) ?? []).flatMap((it) => hashWithRoots(it.key)));
      const left = named.filter((hash) => needed.has(hash));
      if (left.length === named.length) continue;
      if (left.length > 0) await records.create(store, key.replace(HASHES, left.join('')), { folder }, options);
      await store.purge(key, options);
    }
  };
  const above = notes.filter(({ key }) => !key.startsWith(tree));
  const byDraft = groupBy(above, ({ folder }) => folder);
  await pMap(byDraft, replace, { concurrency: 8 });
  await store.purgeAll(tree, options);
}
