import type { FileEntry, ListRequest } from '../../common/contract/files.js';
import { type CallOptions, checkDeadline } from '../../common/deadline.js';
import { AfsError, badCursorError } from '../../common/errors.js';
import { compileFilter } from '../../common/globs/compile.js';
import { LIMITS } from '../../common/limits.js';
import { isNameable } from '../../common/paths.js';
import { mapInBatches } from '../core/map-in-batches.js';
import { createYielder } from '../core/yielder.js';
import { compareKeys, keyOf, type Listed, listAll } from '../storage/listing.js';
import { MAX_PAGE } from '../storage/object-store.js';
import { listDeletedFiles } from './deleted-files.js';
import { skipUnmatched } from './glob-directories.js';
import { skipHidden } from './readable-keys.js';
import { isVisible, prefixesFor, type Scope, topLayer } from './scope.js';

export interface Entry extends Omit<FileEntry, 'modifiedAt'> {
  modifiedAt?: Date;
}

export interface ListQuery extends ListRequest, CallOptions {
  /** The caller needs no sizes, which a custom store can only give by reading each file. */
  namesOnly?: boolean;
}

export interface EntryPage {
  entries: Entry[];
  nextCursor?: string;
}

/** A page looks two entries past its end, and leaves out the markers of directories that hold files. */
const SPARE_ENTRIES = 20;

const withoutSlash = (key: string): string => key.replace(/\/$/, '');

/** A directory's name tells of its files, so it shows only if something in it does. */
export async function showsAnything(
  scope: Scope,
  prefix: string,
  { signal, except }: CallOptions & { except?: string },
): Promise<boolean> {
  const yieldIfDue = createYielder(signal);
  for await (const entry of listAll(skipHidden(scope), { prefix, signal })) {
    if (keyOf(entry) !== except && isVisible(scope, keyOf(entry))) return true;
    await yieldIfDue();
  }
  return false;
}

/** What the caller may see of a directory, in path order. */
export async function* listEntries(scope: Scope, query: ListQuery): AsyncGenerator<Entry> {
  const isRecent = sinceTest(query.modifiedSince);
  for await (const entry of (query.deleted ? deletedEntries : presentEntries)(scope, query)) {
    if (isRecent(entry)) yield entry;
  }
}

function sinceTest(modifiedSince: string | undefined): (entry: Entry) => boolean {
  if (modifiedSince === undefined) return () => true;
  const since = Date.parse(modifiedSince);
  if (Number.isNaN(since)) {
    throw new AfsError('invalid_request', 'modifiedSince must be a time such as 2027-01-31T09:00:00Z.');
  }
  return ({ modifiedAt }) => {
    const time = modifiedAt?.getTime();
    // S3 cuts its times to the second, so such a time stands for any moment of that second.
    return time !== undefined && (time % 1000 === 0 ? time + 999 : time) >= since;
  };
}

async function* deletedEntries(scope: Scope, query: ListQuery): AsyncGenerator<Entry> {
  const { recursive, signal } = query;
  const matches = compileFilter(query.glob);
  const after = query.cursor ? decodeCursor(query.cursor) : undefined;
  for (const prefix of prefixesFor(query.directory).sort(compareKeys)) {
    for await (const listed of listDeletedFiles(scope, { prefix, delimited: !recursive, after, signal })) {
      if (matches(withoutSlash(keyOf(listed).slice(prefix.length)))) yield toEntry(listed);
    }
  }
}

async function* presentEntries(scope: Scope, query: ListQuery): AsyncGenerator<Entry> {
  const { recursive = false, signal } = query;
  const matches = compileFilter(query.glob);
  const yieldIfDue = createYielder(signal);
  const after = query.cursor ? decodeCursor(query.cursor) : undefined;
  for (const prefix of prefixesFor(query.directory).sort(compareKeys)) {
    await topLayer(scope).requireOpen({ prefix, glob: recursive ? query.glob : undefined }, scope.policy);
    const shown = async (listed: Listed): Promise<boolean> => {
      await yieldIfDue();
      const key = keyOf(listed);
      if (key === prefix || !isNameable(withoutSlash(key)) || !matches(withoutSlash(key.slice(prefix.length))))
        return false;
      if (typeof listed !== 'string') return isVisible(scope, key);
      return !scope.policy.hidesFiles || showsAnything(scope, key, query);
    };
    const range = { prefix, delimited: !recursive, after, signal };
    const listing = listAll(skipUnmatched(skipHidden(scope), query.glob, range), range, expectEntries(scope, query));
    // A marker stands for its directory only while nothing follows it, so each entry waits for the next.
    let held: Listed | undefined;
    for await (const listed of filtered(listing, shown, scope.policy.hidesFiles && !recursive ? 16 : 1)) {
      if (held && !(keyOf(held).endsWith('/') && keyOf(listed).startsWith(keyOf(held))))
        yield toEntry(await withSize(scope, held, query));
      held = listed;
    }
    if (held) yield toEntry(await withSize(scope, held, query));
  }
}

/** How many entries to ask storage for, to fill a page where nothing filters them. */
function expectEntries({ policy, store }: Scope, { limit, glob, modifiedSince }: ListQuery): number | undefined {
  if (limit === undefined || glob || modifiedSince || policy.hidesFiles) return undefined;
  // SeaweedFS lists `docs/a` before `docs.md`. Only keys that come in one answer can be put back in order.
  return Math.max(limit + SPARE_ENTRIES, store.isRemote ? MAX_PAGE : 0);
}

export async function listPage(scope: Scope, query: ListQuery): Promise<EntryPage> {
  const entries: Entry[] = [];
  const limit = query.limit ?? LIMITS.listPage;
  for await (const entry of listEntries(scope, { ...query, limit })) {
    const last = entries.at(-1);
    // The cursor names the last entry shown, never a hidden key.
    if (last && entries.length >= limit)
      return { entries, nextCursor: encodeCursor(last.type === 'directory' ? `${last.path}/` : last.path) };
    entries.push(entry);
  }
  return { entries };
}

async function* filtered(items: AsyncIterable<Listed>, keep: (item: Listed) => Promise<boolean>, atOnce: number) {
  if (atOnce === 1) {
    for await (const item of items) if (await keep(item)) yield item;
    return;
  }
  for await (const item of mapInBatches(items, atOnce, async (item) => (await keep(item)) && item))
    if (item) yield item;
}

/** A custom store lists names alone, which shows in the empty ETag. A file that it cannot read is still listed. */
async function withSize(scope: Scope, listed: Listed, { namesOnly, signal }: ListQuery): Promise<Listed> {
  if (typeof listed === 'string' || listed.etag !== '' || listed.gone || namesOnly) return listed;
  return (await scope.store.head(listed.key, { signal }).catch(() => checkDeadline(signal))) ?? listed;
}

function toEntry(listed: Listed): Entry {
  if (typeof listed === 'string' || listed.key.endsWith('/')) {
    return { path: withoutSlash(keyOf(listed)), type: 'directory', size: 0 };
  }
  if (listed.gone) return { path: listed.key, type: 'file', size: 0, gone: true };
  // A custom store keeps no times, and gives the epoch.
  const modifiedAt = listed.modifiedAt.getTime() === 0 ? undefined : listed.modifiedAt;
  return { path: listed.key, type: 'file', size: listed.size, etag: listed.etag, modifiedAt };
}

/** A cursor is the key of a page's last entry. */
export const encodeCursor = (key: string): string => Buffer.from(key).toString('base64url');

export function decodeCursor(cursor: string): string {
  const key = Buffer.from(cursor, 'base64url').toString();
  if (encodeCursor(key) !== cursor || !isNameable(withoutSlash(key))) throw badCursorError();
  return key;
}
