import pMap from 'p-map';
import { collect } from '../../common/collect.js';
import type { CallOptions } from '../../common/deadline.js';
import { baseName, parentOf, prefixOf } from '../../common/paths.js';
import { groupBy } from '../core/group-by.js';
import { remember } from '../core/remember.js';
import { digest } from '../storage/digest.js';
import { keyOf, type Listed, listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import type { RecordKind } from '../storage/records.js';
import type { Scope } from './scope.js';

/*
 * A note says what a file's versions cannot, such as where it was moved to. Notes are the tenant's, whichever root
 * wrote them. They lie in folders that nest as the files' directories do, `<a hash for each name>/_/`, so that one
 * listing finds those of a file, of a directory or of a tree. A note is about one file, or about several of one
 * directory.
 */

/** Deeper directories share a folder, which keeps the keys short. */
const MAX_NESTING = 12;
const OWN = '_/';
const SEVERAL = 'several';
/** How far the times that storage gives to two objects may be out of order. */
export const SKEW_MS = 5000;

const hashName = (name: string): string => digest(name.normalize('NFC'), 10);

export const tenantRecords = ({ draft, root, state }: Scope): ObjectStore | undefined =>
  draft?.notes ?? root?.tenantState ?? state;

/** The path of one of the scope's keys from the top of the tenant. */
export const toTenantPath = ({ root }: Scope, key: string): string => prefixOf(root?.path ?? '') + key;

/** One kind of note. A scope that keeps no records has none, and stores none. */
export class NoteKind<T extends object> {
  constructor(
    private readonly top: string,
    readonly records: RecordKind<T>,
  ) {}

  /** Stores a note about some keys of one directory, unless they have one with this id. */
  async store(scope: Scope, keys: string[], id: string, note: T, options: CallOptions): Promise<void> {
    const state = tenantRecords(scope);
    if (state) await this.records.create(state, this.placeOf(scope, keys, id), note, options);
  }

  async remove(scope: Scope, keys: string[], id: string, options: CallOptions): Promise<void> {
    await tenantRecords(scope)?.delete(this.placeOf(scope, keys, id), options);
  }

  /** Removes the notes of all that lies under a directory, for good. */
  async purgeUnder(scope: Scope, directory: string, options: CallOptions): Promise<void> {
    await tenantRecords(scope)?.purgeAll(this.treeFolder(scope, directory), options);
  }

  /** The folder that holds the notes of a directory and of all beneath it. */
  treeFolder(scope: Scope, directory: string): string {
    const names = toTenantPath(scope, directory).split('/').filter(Boolean).slice(0, MAX_NESTING);
    return this.top + names.map((name) => `${hashName(name)}/`).join('');
  }

  private placeOf(scope: Scope, [key = '', ...more]: string[], id: string): string {
    const subject = more.length > 0 ? SEVERAL : hashName(baseName(key));
    return `${this.treeFolder(scope, parentOf(key))}${OWN}${subject}-${id}.json`;
  }
}

/** The times between which the wanted notes were stored. Without one, that end is open. */
export interface NoteTimes {
  since?: Date;
  until?: Date;
}

/** Reads notes of one kind for one request, each of them once. */
export class NoteReader<T extends object> {
  private readonly state?: ObjectStore;
  /**
   * The names in each directory's folder, by their subject. There are none if the folder is too large to list at once.
   */
  private readonly folders = new Map<string, Promise<Map<string, string[]> | undefined>>();
  private readonly listedTrees: string[] = [];
  private readonly listings = new Map<string, Promise<string[]>>();
  private readonly notes = new Map<string, Promise<T | null>>();

  /** It does not read the notes that were stored well outside `times`. */
  constructor(
    private readonly scope: Scope,
    private readonly kind: NoteKind<T>,
    private readonly options: CallOptions,
    private readonly times: NoteTimes = {},
  ) {
    this.state = tenantRecords(scope);
  }

  /** Lists the notes of a whole tree, which saves a listing for each of its directories. */
  async preload(directory: string): Promise<void> {
    const tree = this.kind.treeFolder(this.scope, directory);
    const names = await this.list(tree);
    for (const [folder, own] of groupBy(names, (name) => name.slice(0, name.lastIndexOf('/') + 1)))
      this.folders.set(folder, Promise.resolve(bySubject(own)));
    this.listedTrees.push(tree);
  }

  /** The notes that may be about a key. Others of its directory are among them. */
  async readAbout(key: string): Promise<T[]> {
    const folder = this.kind.treeFolder(this.scope, parentOf(key)) + OWN;
    if (!this.folders.has(folder) && this.listedTrees.some((tree) => folder.startsWith(tree))) return [];
    const listed = await remember(this.folders, folder, () => this.listSmallFolder(folder));
    const find = (subject: string) => (listed ? (listed.get(subject) ?? []) : this.list(`${folder}${subject}-`));
    return this.read((await Promise.all([SEVERAL, hashName(baseName(key))].map(find))).flat());
  }

  /** The notes about all that lies under a directory. */
  async readUnder(directory: string): Promise<T[]> {
    return this.read(await this.list(this.kind.treeFolder(this.scope, directory)));
  }

  private async listSmallFolder(prefix: string): Promise<Map<string, string[]> | undefined> {
    const page = await this.state?.list({ prefix, ...this.options });
    return page?.next === undefined ? bySubject(this.pickNames(page?.objects ?? [])) : undefined;
  }

  private list(prefix: string): Promise<string[]> {
    return remember(this.listings, prefix, async () => {
      const entries = this.state ? await collect(listAll(this.state, { prefix, ...this.options })) : [];
      return this.pickNames(entries);
    });
  }

  private pickNames(entries: Listed[]): string[] {
    const earliest = (this.times.since?.getTime() ?? 0) - SKEW_MS;
    const latest = (this.times.until?.getTime() ?? Infinity) + SKEW_MS;
    const isWanted = (entry: Listed) =>
      typeof entry !== 'string' && entry.modifiedAt.getTime() >= earliest && entry.modifiedAt.getTime() <= latest;
    return entries
      .filter(isWanted)
      .map(keyOf)
      .filter((name) => !name.endsWith('/'));
  }

  private async read(names: string[]): Promise<T[]> {
    const readOne = (name: string) =>
      remember(this.notes, name, () => this.kind.records.read(this.state as ObjectStore, name, this.options));
    return (await pMap(names, readOne, { concurrency: 32 })).filter((note) => note !== null);
  }
}

const bySubject = (names: string[]): Map<string, string[]> =>
  groupBy(names, (name) => baseName(name).replace(/-.*/s, ''));
