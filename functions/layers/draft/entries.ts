import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { prefixOf } from '../../../common/paths.js';
import { compareKeys, keyOf, type Listed, listAll, scanVersions } from '../../storage/listing.js';
import type {
  GetOptions,
  HeadOptions,
  KeyVersions,
  ObjectHead,
  ObjectInfo,
  ObjectStore,
  StoredObject,
} from '../../storage/object-store.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import { DELETE_MARKER_BYTES, type EntryRecord, splitRecord } from './entry-record.js';
import {
  BASES,
  type DraftName,
  ENTRIES,
  fromDraftVersion,
  fromEntryKey,
  toBaseFolder,
  toDraftVersion,
  toEntryKey,
  toHintPrefix,
  toStoredPrefixes,
} from './layout.js';

/** One version of an entry. The object has the key and the version id that the draft shows. */
export interface Entry<T extends ObjectHead = ObjectHead> {
  object: T;
  record: EntryRecord;
}

export interface ListedEntry extends ObjectInfo {
  deleted: boolean;
}

/** Reads what one draft stores. Its keys are paths from `directory`, which is the caller's root. */
export class DraftEntries {
  /** The draft's folder of entries, under the keys of `layout.ts`. */
  readonly store: ObjectStore;
  readonly bases: ObjectStore;
  private readonly top: string;

  /** `drafts` is the tenant's `draft/` prefix. */
  constructor(
    drafts: ObjectStore,
    readonly name: DraftName,
    directory = '',
  ) {
    this.store = withPrefix(drafts, `${ENTRIES}${name.folder}/`);
    this.bases = withPrefix(drafts, `${BASES}${name.folder}/`);
    this.top = prefixOf(directory);
  }

  toTenantPath(key: string): string {
    return this.top + key;
  }

  entryKey(key: string): string {
    return toEntryKey(this.top + key);
  }

  hintKey(key: string, entryId: string): string {
    return toHintPrefix(this.top + key) + entryId;
  }

  baseKey(key: string, entryId: string): string {
    return toBaseFolder(this.top + key) + entryId;
  }

  async head(key: string, { versionId, signal }: HeadOptions = {}): Promise<Entry | null> {
    const stored = await this.store.head(this.entryKey(key), { versionId: fromDraftVersion(versionId), signal });
    return stored && toEntry(key, stored);
  }

  async get(key: string, options: GetOptions = {}): Promise<Entry<StoredObject> | null> {
    // A folder gives no metadata to a read for the cache.
    const asked = { ...options, versionId: fromDraftVersion(options.versionId), forCache: false };
    const stored = await this.store.get(this.entryKey(key), asked);
    return stored && toEntry(key, stored);
  }

  /** All the entries with a prefix, in key order. They are not stored in that order, so they cannot come in pages. */
  async list(prefix: string, { signal }: CallOptions): Promise<ListedEntry[]> {
    const { entries, hints } = toStoredPrefixes(this.top + prefix);
    const listUnder = (stored: string) => collect(listAll(this.store, { prefix: stored, signal }));
    const stored = (await Promise.all(entries.map(listUnder))).flat() as ObjectInfo[];
    const found = this.pick(stored, prefix);
    // A hint is written before its entry, so it must be listed after it.
    const mayBeHinted = hints !== undefined && found.some(({ size }) => size === DELETE_MARKER_BYTES);
    const others = mayBeHinted ? [...stored, ...(await listUnder(hints))] : stored;
    return this.markDeleted(found, others, { signal });
  }

  /** Gives the same for a listing of the draft's whole folder, which the caller has made. */
  describeListed(stored: ObjectInfo[], options: CallOptions): Promise<ListedEntry[]> {
    return this.markDeleted(this.pick(stored, ''), stored, options);
  }

  private markDeleted(found: ObjectInfo[], stored: Listed[], { signal }: CallOptions): Promise<ListedEntry[]> {
    const hints = new Set(stored.map((it) => keyOf(it).replace(/[^-]*$/, '')));
    const isDeleted = async ({ key, size }: ObjectInfo) =>
      size === DELETE_MARKER_BYTES &&
      (!hints.has(toHintPrefix(this.top + key)) || (await this.head(key, { signal }))?.record.deleted === true);
    return pMap(found, async (entry) => ({ ...entry, deleted: await isDeleted(entry) }), { concurrency: 32 });
  }

  /** The stored versions at each path with a prefix, in key order. A stored delete is the end of an entry. */
  async listVersions(prefix: string, { signal }: CallOptions): Promise<KeyVersions[]> {
    const scan = (stored: string) => collect(scanVersions(this.store, { prefix: stored, signal }));
    const { entries } = toStoredPrefixes(this.top + prefix);
    return this.pick((await Promise.all(entries.map(scan))).flat(), prefix);
  }

  private pick<T extends { key: string }>(stored: T[], prefix: string): T[] {
    const shown = stored.flatMap((item) => {
      const path = fromEntryKey(item.key);
      const isWanted = path?.startsWith(this.top + prefix) && path !== this.top;
      return isWanted ? { ...item, key: (path as string).slice(this.top.length) } : [];
    });
    return shown.sort((a, b) => compareKeys(a.key, b.key));
  }
}

const toEntry = <T extends ObjectHead>(key: string, stored: T): Entry<T> =>
  splitRecord({ ...stored, key, versionId: toDraftVersion(stored.versionId) });
