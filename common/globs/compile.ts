import picomatch from 'picomatch';
import { AfsError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { quote } from '../quote.js';
import { linearTest } from './linear-match.js';
import { rangeSource } from './ranges.js';

export type PathTest = (path: string) => boolean;

/** The built-in engine is the fastest, and takes each match that it is sure to finish within this many steps. */
const NATIVE_STEPS = 100_000;

/** At most how many ways there are through a glob's braces and brackets. */
function countBranches(glob: string): number {
  const alternatives = glob
    .split('{')
    .slice(1)
    .map((group) => (group.includes('..') ? group.length : group.split(',').length));
  return alternatives.reduce((product, count) => product * count, 2 ** (glob.split('[').length - 1));
}

const invalid = (glob: string, why: string) =>
  new AfsError('invalid_pattern', `The glob ${quote(glob)} is not valid: ${why}.`);

/** A glob in its one spelling. It throws for one that no path could match. */
export function tidy(glob: string): string {
  if (glob.length > LIMITS.patternLength) throw invalid(glob, `it is longer than ${LIMITS.patternLength} characters`);
  const tidied = glob
    .normalize('NFC')
    .replace(/[\\/]+/g, '/')
    .replace(/^(\.\/)+/, '');
  if (tidied === '') throw invalid(glob, 'it is empty. Use "**" for every file');
  if (tidied.startsWith('/')) throw invalid(glob, 'paths are relative. Leave out the leading separator');
  if (/(^|\/)\.\.?(\/|$)/.test(tidied)) throw invalid(glob, 'no path has a "." or ".." segment');
  return tidied.endsWith('/') ? `${tidied}**` : tidied;
}

/**
 * In a glob with a range, a POSIX class or three stars, picomatch lets a dot outside brackets and braces match any
 * character. It also drops a backslash before a dot, so the dot is given by its code.
 */
const escapeDots = (glob: string): string =>
  /\.\.|\[:|\*{3}/.test(glob)
    ? glob.replace(/\[[^\]]*\]|\{[^}]*\}|\./g, (part) => (part === '.' ? '\\x2e' : part))
    : glob;

export function toRegex(glob: string, exactCase = false): RegExp {
  // picomatch would pass these on as regular expression syntax, but they are common in file names.
  const literal = escapeDots(glob.replace(/[()|"+]/g, '\\$&'));
  try {
    return picomatch.makeRe(literal, {
      dot: true,
      noextglob: true,
      nonegate: true,
      posix: true,
      flags: exactCase ? 's' : 'is',
      debug: true,
      // The last argument is picomatch's options.
      expandRange: (...ends: unknown[]) => rangeSource(ends.slice(0, -1) as string[]),
    });
  } catch {
    throw invalid(glob, 'its brackets or braces do not make sense');
  }
}

/** A `**` that starts an alternative in braces. picomatch takes it for at least one directory, and elsewhere for any number. */
const GLOBSTAR_IN_BRACES = /(?<=(?:^|\/)\{(?:.*[{,])?)\*\*\/(?=.*\})/g;

/** Takes a tidied glob, and tests paths in Unicode form NFC. */
export function compile(written: string, exactCase = false): PathTest {
  const glob = written.replace(GLOBSTAR_IN_BRACES, '{$&,}');
  const regex = toRegex(glob, exactCase);
  const stars = glob.match(/\*+/g)?.length ?? 0;
  const stepsOfOneWay = countBranches(glob) * Math.ceil(glob.length / 50);
  let linear: PathTest | undefined;
  return (path) => {
    if (stepsOfOneWay * (path.length + 1) ** stars <= NATIVE_STEPS) return regex.test(path);
    linear ??= linearTest(regex);
    return linear(path);
  };
}

// As written, `*.{md, txt}` and `src/**.ts` pick only some of the files that their writer means. That gives an answer
// which looks whole, so a filter picks the others too. A rule that allows is never widened in this way.
export const widenToIntent = (glob: string): string =>
  glob
    .replace(/\{[^{}]*\}/g, (braces) => braces.replace(/ *([{,}]) */g, '$1'))
    .replace(/(?<=\/)\*\*(?=[^/*,}])/g, '**/*');

/** A filter for a listing or a search. One without `/` tests the base name, at any depth. */
export function compileFilter(glob: string | undefined): PathTest {
  if (glob === undefined || glob === '') return () => true;
  const tests = [...new Set([tidy(glob), widenToIntent(tidy(glob))])].map((one) => compile(one));
  const test: PathTest = (path) => tests.some((one) => one(path.normalize('NFC')));
  return /[\\/]/.test(glob) ? test : (path) => test(path.slice(path.lastIndexOf('/') + 1));
}

/** The plain text that a path must start with to pass a filter, in some spelling. It may be empty. */
export function findLiteralPrefix(glob: string | undefined, recursive: boolean): string {
  if (!glob || (recursive && !/[\\/]/.test(glob))) return '';
  return tidy(glob).replace(/[*?[{].*/s, '');
}
