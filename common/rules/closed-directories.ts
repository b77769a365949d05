import { compile, tidy } from '../globs/compile.js';
import { compileBan } from './rule-globs.js';

/*
 * What a rule's glob tells of a whole directory. Where it is in doubt the directory counts as open, since the rule is
 * still tested on each file.
 */

/** Is given the names of a path's directories, in NFC. It gives how many of them name the first that is closed. */
export type FindClosed = (directories: string[]) => number | undefined;

const MAX_CHOICES = 64;
/** The first braces of a glob, if they hold plain choices and no bracket comes before them. */
const CHOICES = /^([^{}[\]]*)\{([^{}[\]]*,[^{}[\]]*)\}(.*)$/s;

/** Globs that together match at least what this one does: `{a,b}/**` gives `a/**` and `b/**`. */
export function expandChoices(glob: string, room = MAX_CHOICES): string[] {
  const [, before = '', inner, after = ''] = CHOICES.exec(glob) ?? [];
  const choices = inner?.split(',') ?? [];
  if (inner === undefined || inner.includes('..') || choices.length > room) return [glob];
  return choices.flatMap((choice) => expandChoices(before + choice + after, room / choices.length));
}

/** For a rule that forbids: a directory is closed if the rule covers all that is in it, as `logs` and `logs/*` do. */
export function findClosedByBan(glob: string): FindClosed {
  const isBanned = compileBan(glob);
  const isNamed = compileBan(tidy(glob).replace(/(?<=.)(\/\*\*)?(\/\*)?(\/\*\*)?$/, ''));
  // What was cut off the glob takes any name, but may ask for more depth than a file directly inside has.
  const isClosed = (names: string[]) => isNamed(names.join('/')) && isBanned([...names, 'x'].join('/'));
  // A ban covers the contents of what it names, so the innermost directory tells whether any is closed.
  return (directories) =>
    isClosed(directories) ? directories.findIndex((_, at) => isClosed(directories.slice(0, at + 1))) + 1 : undefined;
}

/** For a tidied glob that allows: a directory is closed if its name does not fit, or the glob ends above it. */
export function findClosedByGrant(glob: string): FindClosed {
  const parts = glob.split('/');
  // Each of these may stand for more or less than one name.
  const firstLoose = parts.findIndex((part) => /\*\*|[{}[\]]|^\.*$/.test(part));
  const tests = parts.slice(0, firstLoose).map((part) => compile(`${part}/x`, true));
  return (directories) => {
    const isClosed = (name: string, at: number) => (tests[at] ? !tests[at](`${name}/x`) : firstLoose < 0);
    return directories.findIndex(isClosed) + 1 || undefined;
  };
}
