import { isAfsError } from '../../common/errors.js';
import { createYielder } from '../core/yielder.js';
import { delegateTo } from './guarded-store.js';
import { compareKeys, findFolder } from './listing.js';
import type { ListOptions, ObjectStore } from './object-store.js';

/**
 * Says where to look for the next wanted key. It gives the key itself if that may be wanted, a later place if nothing
 * before that place is, and `undefined` if no wanted key is left. The place need not be a key that exists.
 */
export type Seek = (key: string) => string | undefined;

type Range = Pick<ListOptions, 'prefix' | 'after' | 'delimited'>;

/** After a prefix, it gives a start that lies past the keys with that prefix. */
export const LAST_CHARACTER = '\u{10ffff}';

/** The first name past all that has a directory's prefix: `docs0` for `docs/`. */
export const pastDirectory = (prefix: string): string => `${prefix.slice(0, -1)}0`;

/**
 * A view of a store whose listings leave out what `seek` passes over. Each page starts at the next place where a wanted
 * key may be, so a long run of other keys costs one page at most. A page may be empty and still have a next.
 */
export function withSeek(store: ObjectStore, seek: Seek): ObjectStore {
  const keepWanted = async <T extends { key: string }>(items: T[], signal?: AbortSignal): Promise<T[]> => {
    const yieldIfDue = createYielder(signal);
    const kept: T[] = [];
    let place: string | undefined = '';
    for (const item of items) {
      if (compareKeys(item.key, place) < 0) continue;
      place = seek(item.key);
      if (place === undefined) break;
      if (place === item.key) kept.push(item);
      const pause = yieldIfDue();
      if (pause) await pause;
    }
    return kept;
  };
  const readPage = async <Page extends { next?: string }>(
    options: ListOptions,
    read: (options: ListOptions) => Promise<Page>,
  ): Promise<Page | undefined> => {
    const place = findPlace(seek, options);
    if (place === undefined) return undefined;
    const wide = { ...options, after: startBefore(place, options) };
    const prefix = narrowPrefix(seek, place, options);
    // A store may refuse a prefix, as one through a link or in a mount, that a listing from above passes over.
    const page = await read({ ...wide, prefix }).catch((error) =>
      prefix !== options.prefix && isAfsError(error, 'forbidden', 'invalid_path') ? read(wide) : Promise.reject(error),
    );
    const rest = { ...options, after: page.next };
    const nextPlace = page.next === undefined ? undefined : findPlace(seek, rest);
    return { ...page, next: nextPlace === undefined ? undefined : startBefore(nextPlace, rest) };
  };
  return {
    ...delegateTo(store),
    list: async (options) => {
      const { objects = [], prefixes = [], next } = (await readPage(options, (range) => store.list(range))) ?? {};
      return {
        objects: await keepWanted(objects, options.signal),
        prefixes: prefixes.filter((prefix) => seek(prefix)?.startsWith(prefix)),
        next,
      };
    },
    listVersions: async (options) => {
      const { keys = [], next } = (await readPage(options, (range) => store.listVersions(range))) ?? {};
      return { keys: await keepWanted(keys, options.signal), next };
    },
  };
}

/** The first name that a listing could give. No key that a path can name holds a lower character than `\x01`. */
function findFirstName({ prefix, after, delimited }: Range): string {
  if (after === undefined || compareKeys(after, prefix) < 0) return prefix;
  const folder = after.startsWith(prefix) ? findFolder(after, { prefix, delimited }) : undefined;
  return folder ? pastDirectory(folder) : `${after}\x01`;
}

/** The first place in a range where a wanted key may be or, in a delimited listing, the directory that holds it. */
function findPlace(seek: Seek, range: Range): string | undefined {
  const place = seek(findFirstName(range));
  if (!place?.startsWith(range.prefix)) return undefined;
  return findFolder(place, range)?.slice(0, -1) ?? place;
}

/** The `after` with which a listing goes on shortly before a place, in a form that every S3 server takes. */
function startBefore(place: string, range: Range): string | undefined {
  const { prefix, after } = range;
  if (place === findFirstName(range)) return after;
  const characters = [...place];
  const previous = String.fromCodePoint((characters.pop()?.codePointAt(0) ?? 1) - 1);
  const stem = characters.join('');
  if (previous === '/' && after?.startsWith(`${stem}/`)) return later(`${stem}/${LAST_CHARACTER}`, after);
  const start = stem + (/[\p{C}\\]/u.test(previous) ? '' : `${previous.replace('/', '.')}\ud7a3`);
  return start === prefix ? after : later(start, after);
}

const later = (key: string, other: string | undefined): string =>
  other !== undefined && compareKeys(other, key) > 0 ? other : key;

/** The longest prefix that holds every wanted key from a place on, so that a page does not run on past them. */
function narrowPrefix(seek: Seek, place: string, { prefix }: Range): string {
  let narrowed = prefix;
  for (const character of place.slice(prefix.length)) {
    if (character === '\x01' || seek(narrowed + character + LAST_CHARACTER)?.startsWith(prefix)) break;
    narrowed += character;
  }
  // A store takes a prefix that ends in `/.` for a dot segment.
  return prefix + narrowed.slice(prefix.length).replace(/\.+$/, '');
}
