import { type CallOptions, checkDeadline } from '../../common/deadline.js';
import { findLiteralPrefix } from '../../common/globs/compile.js';
import type { ListOptions, ObjectStore } from '../storage/object-store.js';
import { pastDirectory, withSeek } from '../storage/skipping-store.js';
import { SLASH_OR_END, type Spellings, seekSpelling, spellInAnyCase } from './spellings.js';

const withStart = (store: ObjectStore, prefix: string, spellings: Spellings): ObjectStore =>
  withSeek(store, (key) => {
    const name = key.startsWith(prefix) ? seekSpelling(spellings, key.slice(prefix.length)) : undefined;
    return name === undefined ? undefined : prefix + name;
  });

/** A view for one listing, which skips the keys that lack the filter's fixed start. */
export function skipUnmatched(
  store: ObjectStore,
  glob: string | undefined,
  { prefix, delimited }: Pick<ListOptions, 'prefix' | 'delimited'>,
): ObjectStore {
  const start = findLiteralPrefix(glob, !delimited);
  const spellings = spellInAnyCase(delimited ? start.replace(/\/.*/s, '') : start);
  return spellings.length === 0 ? store : withStart(store, prefix, spellings);
}

/** The prefixes, at or below `prefix`, that hold every file which the filter can match at any depth. In key order. */
export async function directoriesFor(
  store: ObjectStore,
  glob: string | undefined,
  prefix: string,
  { signal }: CallOptions,
): Promise<string[]> {
  const start = spellInAnyCase(findLiteralPrefix(glob, true));
  const spellings = start.slice(0, start.lastIndexOf(SLASH_OR_END) + 1);
  if (spellings.length === 0) return [prefix];
  const matching = withStart(store, prefix, spellings);
  const found = new Set<string>();
  let after: string | undefined;
  do {
    checkDeadline(signal);
    const { objects, next } = await matching.list({ prefix, after, signal });
    for (const { key } of objects) {
      const directory = [...key.slice(prefix.length)].slice(0, spellings.length).join('');
      // A file has the very name of one of the directories, so only `prefix` holds everything.
      if (!directory.endsWith('/')) return [prefix];
      found.add(prefix + directory);
    }
    // The rest of a directory that was found need not be listed.
    const inside = [...found].find((directory) => next?.startsWith(directory));
    after = inside ? pastDirectory(inside) : next;
  } while (after !== undefined);
  return [...found];
}
