import type { Rules } from '../../common/contract/tenants.js';
import { ignoring } from '../../common/errors.js';
import { tidy, widenToIntent } from '../../common/globs/compile.js';
import { splitGlobList } from '../../common/globs/glob-lists.js';
import { compileBan } from '../../common/rules/rule-globs.js';

/*
 * A rule that forbids must not fail for a slip of the pen. So `deny` and `readOnly` also cover what a glob was plainly
 * meant to say, which matters most for a key that was stored before such globs were refused. `read` and `write` are
 * never widened: there a slip allows less, which its owner notices.
 */

interface RootRepeat {
  root: string;
  /** The glob as it would be written from the root. */
  rest: string;
  /** It spells out a root of several names. One name, or a wildcard, may well mean a directory within the root. */
  isCertain: boolean;
}

/** Whether a glob starts with the path of a root, from which it is matched already. `roots` has the longest first. */
export function findRootRepeat(glob: string, roots: string[]): RootRepeat | undefined {
  const parts = tidy(glob).split('/');
  for (const root of roots) {
    const names = root.split('/');
    const isSpelt = (name: string, at: number) => name.toLowerCase() === parts[at]?.toLowerCase();
    const isMatched = (name: string, at: number) => isSpelt(name, at) || (at > 0 && matchesName(parts[at], name));
    if (!names.every(isMatched)) continue;
    const rest = parts.slice(names.length).join('/') || '**';
    return { root, rest, isCertain: names.length > 1 && names.every(isSpelt) };
  }
  return undefined;
}

const matchesName = (part: string | undefined, name: string): boolean =>
  part !== undefined && part !== '**' && isValid(part) && compileBan(part)(name);

/** A doubtful repeat is not applied if it would forbid everything, as `private/**` would for a user named `private`. */
export const isRepeatApplied = ({ isCertain, rest }: RootRepeat): boolean => isCertain || /[^*/]/.test(rest);

function isValid(glob: string): boolean {
  try {
    return Boolean(compileBan(glob));
  } catch (error) {
    return ignoring('invalid_pattern')(error) ?? false;
  }
}

/** The globs that one in `deny` or `readOnly` covers besides itself. */
export function findMeantGlobs(glob: string, roots: string[]): string[] {
  const meant = (splitGlobList(glob) ?? [glob])
    .map((one) => widenToIntent(one.trim()).replace(/^\//, ''))
    .filter(isValid);
  const fromRoot = meant.flatMap((one) => {
    const repeat = findRootRepeat(one, roots);
    return repeat && isRepeatApplied(repeat) ? repeat.rest : [];
  });
  return [...meant, ...fromRoot.filter(isValid)].filter((one) => one !== glob);
}

/** Rules to apply on top of the given ones. They allow nothing. */
export function findMeantBans({ deny = [], readOnly = [] }: Rules, roots: string[]) {
  const meant = (globs: string[]) => globs.flatMap((glob) => findMeantGlobs(glob, roots));
  return { deny: meant(deny), readOnly: meant(readOnly) };
}

/** The paths by which a credential's root is known: from the tenant's top and, for a token, from its key's root. */
export function listRootPaths(keyRoot?: string, tokenRoot?: string): string[] {
  return [...new Set([[keyRoot, tokenRoot].filter(Boolean).join('/'), tokenRoot ?? ''])].filter(Boolean);
}
