import { checkDeadline } from '../../common/deadline.js';
import {
  type KeyVersions,
  type ListOptions,
  type ListPage,
  MAX_PAGE,
  type ObjectInfo,
  type ObjectStore,
  type ScanOptions,
  type VersionInfo,
  type VersionsOptions,
} from './object-store.js';

/** UTF-8 byte order, as S3 lists. It differs from `<` where a surrogate pair meets U+E000 or above. */
export function compareKeys(a: string, b: string): number {
  const length = Math.min(a.length, b.length);
  for (let index = 0; index < length; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) return (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
  }
  return a.length - b.length;
}

/** Whether a listing with these options reaches the key. */
export const isInRange = (key: string, { prefix, after }: Pick<ListOptions, 'prefix' | 'after'>): boolean =>
  key.startsWith(prefix) && (after === undefined || compareKeys(key, after) > 0);

/** An object, or a prefix of a delimited listing. */
export type Listed = ObjectInfo | string;

export const keyOf = (entry: Listed): string => (typeof entry === 'string' ? entry : entry.key);

/** The prefix that stands for a key in a delimited listing, if the key lies deeper. */
export function findFolder(
  key: string,
  { prefix, delimited }: Pick<ListOptions, 'prefix' | 'delimited'>,
): string | undefined {
  const slash = delimited ? key.indexOf('/', prefix.length) : -1;
  return slash < 0 ? undefined : key.slice(0, slash + 1);
}

/** The page of the first `limit` entries. Any further entry shows that there is a next page. */
export function toPage(entries: Listed[], limit: number): ListPage {
  const taken = entries.slice(0, limit);
  const last = entries.length > limit ? taken.at(-1) : undefined;
  return {
    objects: taken.filter((entry) => typeof entry !== 'string'),
    prefixes: taken.filter((entry) => typeof entry === 'string'),
    ...(last !== undefined && { next: keyOf(last) }),
  };
}

/** Takes one page from entries that come in key order. */
export async function takePage(entries: AsyncIterable<Listed> | Iterable<Listed>, limit = MAX_PAGE): Promise<ListPage> {
  const most = Math.min(limit, MAX_PAGE);
  const found: Listed[] = [];
  for await (const entry of entries) if (found.push(entry) > most) break;
  return toPage(found, most);
}

/** A page's objects and prefixes together, in key order. */
export const entriesIn = ({ objects, prefixes }: ListPage): Listed[] =>
  prefixes.length === 0 ? objects : [...objects, ...prefixes].sort((a, b) => compareKeys(keyOf(a), keyOf(b)));

/**
 * Every entry of a listing, in key order, fetching each page when it is needed. If the reader is expected to stop after
 * some number of entries, no page runs past that number.
 */
export async function* listAll(store: ObjectStore, options: ListOptions, expected = 0): AsyncGenerator<Listed> {
  const cursor = {};
  let after = options.after;
  do {
    checkDeadline(options.signal);
    const page = await store.list({
      ...options,
      after,
      cursor,
      ...(expected > 0 && { limit: Math.min(expected, MAX_PAGE) }),
    });
    expected -= page.objects.length + page.prefixes.length;
    yield* entriesIn(page);
    after = page.next;
  } while (after !== undefined);
}

/** Every version of a key, newest first. */
export async function* allVersions(
  store: ObjectStore,
  key: string,
  options: VersionsOptions = {},
): AsyncGenerator<VersionInfo> {
  let after = options.after;
  do {
    checkDeadline(options.signal);
    const page = await store.versions(key, { ...options, after });
    yield* page.versions;
    after = page.next;
  } while (after !== undefined);
}

/** Every key under a prefix with all its versions, in key order, fetching each page when it is needed. */
export async function* scanVersions(store: ObjectStore, options: ScanOptions): AsyncGenerator<KeyVersions> {
  let after = options.after;
  do {
    checkDeadline(options.signal);
    const page = await store.listVersions({ ...options, after });
    yield* page.keys;
    after = page.next;
  } while (after !== undefined);
}

/** The prefix of the deepest folder that holds all the keys. */
export function findSharedFolder(keys: string[]): string {
  let shared = keys[0] ?? '';
  for (const key of keys) while (!key.startsWith(shared)) shared = shared.slice(0, -1);
  return shared.slice(0, shared.lastIndexOf('/') + 1);
}
