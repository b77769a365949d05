import { AfsError } from './errors.js';
import { LIMITS } from './limits.js';
import { quote } from './quote.js';

const encoder = new TextEncoder();

/** Short text is not encoded to be measured, since a listing checks every key. */
const isLongerThan = (text: string, bytes: number): boolean =>
  text.length * 3 > bytes && encoder.encode(text).length > bytes;

/** Why a path, with `/` for its separators, cannot name a file; `undefined` if it can. */
function findFlaw(path: string): string | undefined {
  if (path === '') return 'it is empty. Give a name such as "notes/today.md"';
  if (/^(\/|[a-z]:(\/|$))/i.test(path)) return 'it is absolute. Leave out the leading separator or drive';
  if (/\p{Cc}/u.test(path)) return 'it holds a control character. Remove it';
  if (!path.isWellFormed()) return 'it holds half of a surrogate pair. Send whole characters';
  if (isLongerThan(path, LIMITS.pathBytes)) return `it is longer than ${LIMITS.pathBytes} bytes. Shorten it`;
  const segments = path.split('/');
  if (segments.length > LIMITS.pathDepth) return `it is more than ${LIMITS.pathDepth} levels deep. Use fewer`;
  for (const segment of segments) {
    if (segment === '') return 'it ends in a separator, as only a directory may. Add the name of the file';
    if (segment === '.' || segment === '..') return 'it has a "." or ".." segment. Give the path from the root';
    if (isLongerThan(segment, LIMITS.segmentBytes)) {
      return `one of its names is longer than ${LIMITS.segmentBytes} bytes. Shorten it`;
    }
  }
  return undefined;
}

const tidy = (input: string): string => input.replace(/[\\/]+/g, '/').replace(/^(\.\/)+/, '');

function checked(input: string, tidied: string): string {
  // Unicode normalisation takes quadratic time over a long run of accents. It never shrinks text to a quarter, so a
  // path that is four times too long skips it and is refused.
  const path = tidied.length > LIMITS.pathBytes * 4 ? tidied : tidied.normalize('NFC');
  const flaw = findFlaw(path);
  if (flaw) throw new AfsError('invalid_path', `The path ${quote(input)} is not valid: ${flaw}.`);
  return path;
}

/** A file's path in its one canonical form. */
export function normalizePath(input: string): string {
  if (typeof input !== 'string') throw new AfsError('invalid_path', 'A path must be a string.');
  return checked(input, tidy(input));
}

/** For a call on many files, which could not say in which order two changes of one file are made. */
export const repeatedPathError = (path: string): AfsError =>
  new AfsError('invalid_request', `${quote(path)} is given more than once, and only the first counts. Give it once.`);

/** A directory's path without a closing separator. The root is `""`, and may be given as `""` or `"."`. */
export function normalizeDirectory(input = ''): string {
  const path = tidy(input).replace(/(?<=.)\/$/s, '');
  return path === '' || path === '.' ? '' : checked(input, path);
}

/**
 * The keys under which other tools may have stored this path, likeliest first: as given (so that a listed name can be
 * read), composed, and decomposed as macOS writes names. For most paths there is just one.
 */
export function listSpellings(input: string, path: string): string[] {
  const decomposed = path.normalize('NFD');
  const given = tidy(input).replace(/\/$/, '');
  if (decomposed === path && given === path) return [path];
  const slash = path.lastIndexOf('/') + 1;
  const mixed = path.slice(0, slash) + path.slice(slash).normalize('NFD');
  return [...new Set([given, path, decomposed, mixed])].filter((key) => key === path || findFlaw(key) === undefined);
}

/** A fast path for listings, which check every key: a short key of this form is always valid. */
const PLAIN_PATH = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;

/** False for a key, put there by another tool, that no path can name: `a//b`, `a\b`, a control character. */
export function isNameable(key: string): boolean {
  if (key.length < LIMITS.pathDepth * 2 && PLAIN_PATH.test(key)) return true;
  return !key.includes('\\') && findFlaw(key) === undefined;
}

/** Whether one of a path's names is `*` or holds `**`, as only a glob's does. */
export const hasGlobName = (path: string): boolean => /\*\*|(^|\/)\*(\/|$)/.test(path);

export const prefixOf = (directory: string): string => (directory === '' ? '' : `${directory}/`);

/** Whether a path is `top` itself, or lies beneath it. */
export const isWithin = (path: string, top: string): boolean => prefixOf(path).startsWith(prefixOf(top));

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** `a/b/c` gives `a` and `a/b`. */
export function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Cuts a directory off a path by segments, since it may be stored in another Unicode form than it was given in. */
export function relativeTo(directory: string): (path: string) => string {
  const depth = normalizeDirectory(directory).split('/').filter(Boolean).length;
  return (path) => path.split('/').slice(depth).join('/');
}
