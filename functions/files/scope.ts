import type { CallOptions } from '../../common/deadline.js';
import { isNameable, listSpellings, normalizeDirectory, normalizePath, prefixOf } from '../../common/paths.js';
import type { Access, Policy } from '../../common/rules/policy.js';
import { type Clock, systemClock } from '../core/clock.js';
import type { Embedder } from '../core/embedder.js';
import type { ObjectHead, ObjectStore } from '../storage/object-store.js';
import { type Layer, PlainLayer, type Source } from './layer.js';

/** One caller's view of one tree of files: its stores as the layers show them, its rules, and its tenant's settings. */
export interface Scope extends Source {
  /** Where change sets, jobs and locks are kept. */
  state?: ObjectStore;
  /** The tenant's `draft/` prefix, which holds the drafts of all its roots. */
  drafts?: ObjectStore;
  /** Is set within a draft. `state` is then the draft's own. */
  draft?: DraftContext;
  /** Where the locks of moves and jobs are kept, if there is no `state`. */
  locks?: ObjectStore;
  policy: Policy;
  /** Recorded with each version. */
  author?: string;
  quota?: Quota;
  /** Without it, passages are ranked by their words alone. */
  embedder?: Embedder;
  /** Gives what the reading tools see, where the store is a service that converts documents itself. */
  viewText?(key: string, options: CallOptions): Promise<string | null>;
  /** How long old versions are kept, where that is known. */
  retention?: Retention;
  /** Default: the system's. `readClock` gives its time. */
  clock?: Clock;
  recent?: RecentChecks;
  /** The error for a missing file says only that, which takes no request. */
  plainMisses?: boolean;
  root?: Root;
  /** The top layer, if there are any. `topLayer` gives it. */
  layer?: Layer;
}

export interface Retention {
  days: number;
  /** The cap on each file's old versions. */
  maxOldVersions?: number;
  /** When the tenant was made. Its files may be older, if they were there already. */
  since?: number;
}

/** The directory of the tenant that a scope's stores are those of. */
interface Root {
  path: string;
  /** A short name for it, which tells nothing of its path. */
  tag: string;
  /** Where the tenant's own key finds the root's change sets. */
  tenantState?: ObjectStore;
  /** The caller has no root itself, and knows these files by their paths from the top. */
  isSeenFromTop?: boolean;
}

/** What work within a draft needs besides its store. */
interface DraftContext {
  /** The draft's name in storage. */
  folder: string;
  /** The real files. Their records hold the locks, which a merge shares with the draft's own moves and jobs. */
  below: Scope;
  /** The tenant's notes of moves and purges, with the draft's own. */
  notes: ObjectStore;
}

export const readClock = ({ clock = systemClock }: Scope): number => clock();

export const topLayer = (scope: Scope): Layer => scope.layer ?? new PlainLayer(scope);

/** The path by which the caller knows a key, for a diff or a message. */
export const showPath = ({ root }: Scope, key: string): string =>
  root?.isSeenFromTop ? prefixOf(root.path) + key : key;

/** What this process has learned about a tenant in the last 30 seconds. It saves requests for writes in a change set. */
export interface RecentChecks {
  /** The change sets whose header is stored. */
  changeSets: Set<string>;
  /** For a path that a new file needed as its directory, the answer to whether a file has that name. */
  directories: Map<string, Promise<ObjectHead | null>>;
  /** The same for each root, by its path, and for each draft, by `/` and its folder. */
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
  return { path, spellings: listSpellings(input, path) };
}

/** Whether the caller may know of this key, a file's or a directory marker's. */
export function isVisible({ policy }: Pick<Scope, 'policy'>, key: string): boolean {
  const path = key.replace(/\/$/, '');
  return isNameable(path) && (!policy.hidesFiles || policy.allows('read', path.normalize('NFC')));
}

/** The key that holds the target, or the canonical one if none does. It costs requests only for accented names. */
export async function findKey(scope: Scope, { path, spellings }: Target, { signal }: CallOptions): Promise<string> {
  if (spellings.length === 1) return path;
  const found = await Promise.all(spellings.map((key) => scope.store.head(key, { signal })));
  return spellings.find((_, index) => found[index]) ?? path;
}

/** The key prefixes under which a directory's files are stored: usually one, but both Unicode forms may be in use. */
export function prefixesFor(input: string | undefined): string[] {
  const directory = normalizeDirectory(input);
  return directory === '' ? [''] : listSpellings(input ?? '', directory).map(prefixOf);
}

/** The size of the file at a key, before and after a change. No file has the size 0. */
export interface SizeChange {
  key: string;
  /** The folder of the draft that holds the file, if it is not a real one. */
  draft?: string;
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
  /** Gives the changes as `take` counts them. In a draft, a real file that is replaced frees no room. */
  weigh(changes: SizeChange[], options: CallOptions): Promise<SizeChange[]>;
  /** The bytes that are free. It is exact only just after a refusal, for which the files are counted again. */
  readRoom(options: CallOptions): Promise<number>;
}
