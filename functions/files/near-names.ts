import { distance } from 'fastest-levenshtein';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { baseName, parentOf, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { createYielder } from '../core/yielder.js';
import { MAX_PAGE } from '../storage/object-store.js';
import { explainDeparture } from './departed-files.js';
import { skipHidden } from './readable-keys.js';
import { isVisible, type Scope, topLayer } from './scope.js';

const SUGGESTIONS = 3;
/** A page is short where it has run into keys that the caller may not read. */
const MAX_SHORT_PAGES = 8;

/** Drops what the eye does not tell apart: case, accents, widths, and kinds of space, dash and quote. */
function foldLookalikes(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[\s_\p{Pd}]+/gu, ' ')
    .replace(/[‘’“”"]/g, "'")
    .toLowerCase();
}

function scoreLikeness(wanted: string, found: string): number {
  const edits = distance(wanted, found);
  if (edits <= Math.max(1, Math.min(3, baseName(wanted).length / 4))) return edits;
  const stem = (path: string) => baseName(path).replace(/(?<=.)\.[^.]*$/, '');
  if (baseName(wanted) === baseName(found)) return 4;
  return stem(wanted) === stem(found) ? 5 : Number.POSITIVE_INFINITY;
}

/**
 * Says that there is no such file, and what became of it if it was moved or deleted. Otherwise it offers near names
 * from one page of its folder and one of the whole tree. Where that is not all of the folder, it also lists the places
 * where the name would sort if it were spelled a little differently.
 */
export async function missingFileError(scope: Scope, path: string, { signal }: CallOptions): Promise<AfsError> {
  if (scope.plainMisses) return notFoundError(path, []);
  const covered = await topLayer(scope).explainMissing(path, { signal });
  if (covered) return new AfsError('not_found', covered);
  const store = skipHidden(scope);
  const keys = new Set<string>();
  const yieldIfDue = createYielder(signal);
  /** Gathers about a page of keys, and says whether it saw any and whether it left any unseen. */
  const gather = async (prefix: string) => {
    let [seen, after] = [0, undefined as string | undefined];
    for (let pages = 0; pages < MAX_SHORT_PAGES; pages++) {
      const page = await store.list({ prefix, after, signal }).catch(ignoring());
      for (const { key } of page?.objects ?? []) {
        if (isVisible(scope, key)) keys.add(key);
        await yieldIfDue();
      }
      [seen, after] = [seen + (page?.objects.length ?? 0), page?.next];
      if (after === undefined || seen >= MAX_PAGE) break;
    }
    return { isEmpty: seen === 0, isCut: after !== undefined };
  };
  const [folder, departure] = await Promise.all([
    gather(prefixOf(parentOf(path))),
    explainDeparture(scope, path, { signal }).catch(ignoring()),
  ]);
  const [tree] = await Promise.all([
    departure || parentOf(path) === '' ? folder : gather(''),
    folder.isCut && gather(prefixOf(path)),
  ]);
  if ([...keys].some((key) => key.startsWith(prefixOf(path)))) {
    return new AfsError('not_found', `${quote(path)} is a directory, not a file. List it to see what it holds.`);
  }
  if (departure) return departure;
  // If the folder is empty, its name may be what is misspelled.
  if ((folder.isEmpty ? tree : folder).isCut) await Promise.all([...new Set(respellings(path, [...keys]))].map(gather));
  return notFoundError(path, nearest(path, [...keys]).map(describe));
}

function notFoundError(path: string, near: string[]): AfsError {
  const advice = near.length > 0 ? `Did you mean ${near.join(' or ')}?` : 'List the files to see what there is.';
  return new AfsError('not_found', `The file ${quote(path)} was not found. ${advice}`);
}

/** A name that looks the same is surely the one, so then no others are given. */
function nearest(path: string, keys: string[]): string[] {
  const wanted = foldLookalikes(path);
  const scored = keys
    .filter((key) => !key.endsWith('/'))
    .map((key) => ({ key, score: scoreLikeness(wanted, foldLookalikes(key)) }))
    .filter(({ score }) => Number.isFinite(score))
    .sort((a, b) => a.score - b.score);
  return scored
    .filter(({ score }) => score === 0 || scored[0]?.score !== 0)
    .slice(0, SUGGESTIONS)
    .map(({ key }) => key);
}

/** The starts of the path in other letter cases, and as its neighbours are named, with its own numbers put in. */
function respellings(path: string, keys: string[]): string[] {
  const name = baseName(path).trim();
  const [lower, upper] = [name.toLowerCase(), name.toUpperCase()];
  const names = [name, lower, upper, upper.slice(0, 1) + lower.slice(1)];
  const spellings = names.map((one) => prefixOf(parentOf(path)) + one);
  const unnumbered = (text: string) => text.replace(/\d+/g, '0');
  const [pattern] = nearest(unnumbered(path), [...new Set(keys.map(unnumbered))]);
  const numbers = path.match(/\d+/g) ?? [];
  if (pattern) spellings.push(pattern.replace(/0/g, () => numbers.shift() ?? ''));
  return [...spellings, path.toLowerCase()].map((one) => one.replace(/(?<=[^/]).(\.[^./]*)?$/u, ''));
}

function describe(key: string): string {
  const odd = /(?! )[\p{Zs}\p{Cf}]/u.exec(key)?.[0].codePointAt(0);
  return quote(key, 1000) + (odd ? ` (it holds U+${odd.toString(16).toUpperCase().padStart(4, '0')})` : '');
}
