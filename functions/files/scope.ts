import type { CallOptions } from '../../common/deadline.js';
import { normalizeDirectory, normalizePath, prefixOf, spellingsOf } from '../../common/paths.js';
import type { Access, Policy } from '../../common/rules/policy.js';
import type { Embedder } from '../search/ranked/meaning.js';
import type { ObjectHead, ObjectStore } from '../storage/object-store.js';

/** One caller's view of one tree of files. Nothing outside `files/` gets at its stores. */
export interface Scope {
  /** The files: each key is a path. */
  store: ObjectStore;
  /** Where search packs and the views of documents are kept. Without it, they are kept in this process's memory. */
  cache?: ObjectStore;
  /** Where change sets are kept. */
  state?: ObjectStore;
  /** Where the locks of moves and jobs are kept, if there is no `state`. */
  locks?: ObjectStore;
  policy: Policy;
  /** How to read text that is not Unicode. */
  fallbackEncoding?: string;
  /** Recorded with each version. */
  author?: string;
  quota?: Quota;
  /** Without it, passages are ranked by their words alone. */
  embedder?: Embedder;
  /** Gives what the reading tools see, where the store is a service that converts documents itself. */
  viewText?(key: string, options: CallOptions): Promise<string | null>;
  recent?: RecentChecks;
  /** Is set if the stores are those of a root. `tenantState` is where the tenant's own key finds its change sets. */
  root?: { path: string; tag: string; tenantState?: ObjectStore };
  /** Goes before each path in a diff or a conflict, for a caller who looks at a root's change set from the top. */
  shownUnder?: string;
  /** Is set if `store` shows mounts. `own` is the store without them. */
  mounted?: { mounts: Mount[]; own: ObjectStore };
}

/** A mounted directory's files and its cache, under the names that they have within it. */
export type MountSource = Pick<Scope, 'store' | 'cache' | 'fallbackEncoding'>;

/** A directory of another tenant, which can be read as it is now. Its history and its authors do not show. */
export interface Mount {
  path: string;
  /** Is called only when the mount is used. It gives nothing while the source is suspended, or once it is erased. */
  open(): Promise<MountSource | undefined>;
}

/** What this process has learned about a tenant in the last 30 seconds. It saves requests for writes in a change set. */
export interface RecentChecks {
  /** The change sets whose header is stored. */
  changeSets: Set<string>;
  /** For a path that a new file needed as its directory, the answer to whether a file has that name. */
  directories: Map<string, Promise<ObjectHead | null>>;
  /** The same for each root, by its path. */
  roots?: Map<string, RecentChecks>;
}

/** A path that the caller may use. */
export interface Target {
  path: string;
  /** The keys under which it may be stored. */
  spellings: string[];
}

export function admit(scope: Scope, input: string, ...accesses: Access[]): Target {
  const path = normalizePath(input);
  for (const access of accesses) scope.policy.require(access, path);
  return { path, spellings: spellingsOf(input, path) };
}

/** The key that holds the target, or the canonical one if none does. It costs requests only for accented names. */
export async function keyFor(scope: Scope, { path, spellings }: Target, { signal }: CallOptions): Promise<string> {
  if (spellings.length === 1) return path;
  const found = await Promise.all(spellings.map((key) => scope.store.head(key, { signal })));
  return spellings.find((_, index) => found[index]) ?? path;
}

/** The key prefixes under which a directory's files are stored: usually one, but both Unicode forms may be in use. */
export function prefixesFor(input: string | undefined): string[] {
  const directory = normalizeDirectory(input);
  return directory === '' ? [''] : spellingsOf(input ?? '', directory).map(prefixOf);
}

/** The size of the file at a key, before and after a change. No file has the size 0. */
export interface SizeChange {
  key: string;
  before: number;
  after: number;
}

export interface TakeOptions extends CallOptions {
  /** The changes are those of an upload URL, which can make them at any time until then. */
  reserveUntil?: number;
}

export interface Quota {
  /** Takes the room that these changes need together, before they are made, or throws `quota_exceeded`. */
  take(changes: SizeChange[], options: TakeOptions): Promise<void>;
}
