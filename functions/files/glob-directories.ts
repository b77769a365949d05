import { type CallOptions, checkDeadline } from '../../common/deadline.js';
import { findLiteralPrefix } from '../../common/globs/compile.js';
import { compareKeys, entriesIn, type Listed, listAll } from '../storage/listing.js';
import type { ListOptions, ObjectStore } from '../storage/object-store.js';

/*
 * A glob such as `docs/*.md` can only match keys that start with `docs/`, in some spelling: `Docs/` and `DOCS/` count
 * too. Those lie apart in the order of keys, so a listing jumps from each page's end to the next spelling.
 */

/** For each character of a fixed start, those that a key may have in its place, in key order. */
type Spellings = string[][];

/** Stands for the end of a key, and sorts before every character. */
const END = '\0';
/** The characters that normalise to ASCII ones, which saves most globs from building the table. */
const ALIASES: Record<string, string> = { K: '\u212a', ';': '\u037e', '`': '\u1fef' };
/** No later character has a case or another normal form. */
const LAST_FOLDED = 0x2fa1d;

let folded: Map<string, string[]> | undefined;

const fold = (character: string): string => ([...character.normalize('NFC')][0] ?? '').toUpperCase();

function foldTable(): Map<string, string[]> {
  const table = new Map<string, string[]>();
  const changes = /[\p{Changes_When_Uppercased}\p{Changes_When_NFKC_Casefolded}]/u;
  for (let code = 0; code <= LAST_FOLDED; code++) {
    const character = String.fromCodePoint(code);
    if (changes.test(character)) table.set(fold(character), [...(table.get(fold(character)) ?? []), character]);
  }
  return table;
}

function spellingsOf(start: string): Spellings {
  const spellings: Spellings = [];
  for (const character of start) {
    const upper = fold(character);
    const isAscii = character < '\x80';
    if (!isAscii) folded ??= foldTable();
    const others = isAscii ? [character.toLowerCase(), ALIASES[upper] ?? upper] : (folded?.get(upper) ?? []);
    const all = [...new Set([character, upper, ...others])];
    // An accented letter may be stored as several characters, so the start ends before it.
    if (all.some((one) => /\p{M}|../su.test(one.normalize('NFD')))) break;
    // `docs/**` also matches a file named `docs`.
    spellings.push((character === '/' ? [END, '/'] : all).sort(compareKeys));
  }
  return spellings;
}

const lowest = ([first, ...rest]: Spellings): string =>
  first === undefined || first[0] === END ? '' : first[0] + lowest(rest);

/** The first name from `name` on that has the fixed start: `name` itself if it does, or `undefined` if none is left. */
function seek([choices, ...rest]: Spellings, name: string): string | undefined {
  if (!choices) return name;
  const [first = END] = name;
  if (choices.includes(first)) {
    const found = first === END ? '' : seek(rest, name.slice(first.length));
    if (found !== undefined) return name.slice(0, first.length) + found;
  }
  const next = choices.find((choice) => compareKeys(choice, first) > 0);
  return next && next + lowest(rest);
}

/** A key that sorts shortly before `name`, and that an S3 server takes as the place to start. */
function justBefore(name: string): string {
  const characters = [...name];
  const previous = String.fromCodePoint((characters.pop()?.codePointAt(0) ?? 1) - 1).replace('/', '.');
  return characters.join('') + (/[\p{C}\\]/u.test(previous) ? '' : `${previous}\ud7a3`);
}

/** Where a listing should go on, having come to `after`. Gives `null` if nothing further can match. */
function jump(spellings: Spellings, prefix: string, after: string | undefined): string | undefined | null {
  if (after !== undefined && !after.startsWith(prefix) && compareKeys(after, prefix) > 0) return null;
  const name = seek(spellings, after?.startsWith(prefix) ? `${after.slice(prefix.length)}\x01` : '');
  if (name === undefined) return null;
  const target = prefix + justBefore(name);
  return target === prefix || (after !== undefined && compareKeys(target, after) <= 0) ? after : target;
}

/** As `listAll`, but it skips the pages in which the filter can match nothing. It may still give other keys. */
export async function* listFor(
  store: ObjectStore,
  glob: string | undefined,
  options: ListOptions,
): AsyncGenerator<Listed> {
  const { prefix, delimited, signal } = options;
  const start = findLiteralPrefix(glob, !delimited);
  const spellings = spellingsOf(delimited ? start.replace(/\/.*/s, '') : start);
  if (spellings.length === 0) return yield* listAll(store, options);
  for (let after = jump(spellings, prefix, options.after); after !== null; ) {
    checkDeadline(signal);
    const page = await store.list({ ...options, after });
    yield* entriesIn(page);
    after = page.next === undefined ? null : jump(spellings, prefix, page.next);
  }
}

/** The prefixes, at or below `prefix`, that hold every file which the filter can match at any depth. In key order. */
export async function directoriesFor(
  store: ObjectStore,
  glob: string | undefined,
  prefix: string,
  { signal }: CallOptions,
): Promise<string[]> {
  const start = spellingsOf(findLiteralPrefix(glob, true));
  const spellings = start.slice(0, start.findLastIndex((choices) => choices.includes('/')) + 1);
  if (spellings.length === 0) return [prefix];
  const found = new Set<string>();
  for (let after = jump(spellings, prefix, undefined); after !== null; ) {
    checkDeadline(signal);
    const page = await store.list({ prefix, after, signal });
    for (const name of page.objects.map(({ key }) => key.slice(prefix.length))) {
      if (seek(spellings, name) !== name) continue;
      const directory = [...name].slice(0, spellings.length).join('');
      // A file has the very name of one of the directories, so only `prefix` holds everything.
      if (!directory.endsWith('/')) return [prefix];
      found.add(prefix + directory);
    }
    if (page.next === undefined) break;
    // The rest of a directory that was found need not be listed. `docs0` is the first name past all of `docs/`.
    const inside = [...found].find((directory) => page.next?.startsWith(directory));
    after = jump(spellings, prefix, inside ? `${inside.slice(0, -1)}0` : page.next);
  }
  return [...found];
}
