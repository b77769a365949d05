import type { Rules } from '../../common/contract/tenants.js';
import { AfsError } from '../../common/errors.js';
import { tidy } from '../../common/globs/compile.js';
import { splitGlobList, withoutGroups } from '../../common/globs/glob-lists.js';
import { baseName } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { formatRuleAdvice } from '../../common/rules/advice.js';
import { Policy, RULE_NAMES } from '../../common/rules/policy.js';
import { compileGrant } from '../../common/rules/rule-globs.js';
import { findMeantGlobs, findRootRepeat, isRepeatApplied } from './meant-rules.js';

type RuleName = keyof Rules;

const WILDCARD = /[*?[{]/;
const EXTENSION = /\.[a-z]\w*$/i;
/** A wildcard, or a name such as `.env`. With no directory, a `.gitignore` would apply it at any depth. */
const BARE_PATTERN = /[*?]|^\.\w/;
/** `**` and, by a quirk of picomatch, the likes of `**.key`. */
const ANY_DEPTH = /^\*\*(\.\w+)*$/;
/** A `!` at the start of a glob or of a choice in braces, with what follows it. */
const NEGATION = /^\s*!(.*)|\{(?:[^}]*,)?\s*!([^,}]*)/s;
const forbids = (rule: RuleName): boolean => rule === 'deny' || rule === 'readOnly';
const nameGlob = (rule: RuleName, glob: string): string => `The glob ${quote(glob)} in ${rule}`;

const listGlobs = (rules: Rules) => RULE_NAMES.flatMap((rule) => (rules[rule] ?? []).map((glob) => ({ rule, glob })));

/**
 * Checks the rules of a new key or token. It refuses a glob that cannot mean what was intended, and gives a warning
 * for each that may not. `roots` are the paths by which its root is known.
 */
export function checkRules(rules: Rules, roots: string[]): string[] {
  for (const { rule, glob } of listGlobs(rules)) {
    tidy(glob);
    const fault = findFault(rule, glob, roots);
    if (fault) throw new AfsError('invalid_pattern', `${nameGlob(rule, glob)} ${fault}`);
  }
  Policy.OPEN.withRules(rules);
  const isReadable = rules.read?.map((glob) => compileGrant(glob));
  return listGlobs(rules).flatMap(({ rule, glob }) => {
    const doubts = [...doubtsAbout(rule, tidy(glob)), ...doubtsAboutRoot(rule, glob, roots)];
    if (
      rule === 'readOnly' &&
      isReadable &&
      !makeSamplePaths(tidy(glob)).every((path) => isReadable.some((test) => test(path)))
    ) {
      doubts.push('makes all that it matches readable, also what read leaves out.');
    }
    return doubts.map((doubt) => `${nameGlob(rule, glob)} ${doubt}`);
  });
}

/** Names each glob of a stored key that a new key would be refused for, or that repeats its root. The key goes on working. */
export function reviewStoredRules(rules: Rules, roots: string[]): string[] {
  return listGlobs(rules).flatMap(({ rule, glob }) => {
    const fault = findFault(rule, glob, roots);
    if (!fault) return doubtsAboutRoot(rule, glob, roots).map((doubt) => `${nameGlob(rule, glob)} ${doubt}`);
    const isCovered = forbids(rule) && findMeantGlobs(glob, roots).length > 0;
    return `Replace this key${isCovered ? ', though it is held to what was meant' : ''}. ${nameGlob(rule, glob)} ${fault}`;
  });
}

/** Paths that stand for all that a `readOnly` glob covers. A name with no extension is taken for a directory's. */
function makeSamplePaths(glob: string): string[] {
  const path = glob.replaceAll('**', '*/*');
  return EXTENSION.test(glob) ? [glob, path] : [`${path}/*/*`];
}

function findFault(rule: RuleName, glob: string, roots: string[]): string | undefined {
  const negation = NEGATION.exec(glob);
  if (negation) {
    const rest = negation[1] ?? negation[2] ?? '';
    const remedy = forbids(rule)
      ? 'Name only what is to be protected, or list what is allowed in read and write.'
      : `To make that exception, use ${formatRuleAdvice(rule === 'write' ? 'readOnly' : 'deny', [rest])}`;
    return `would exclude nothing, because a leading "!" does not negate. For a name that starts with "!", write "?" in its place. ${remedy}`;
  }
  const globs = splitGlobList(glob);
  if (globs?.length === 0)
    return 'is only the punctuation of a list. Give each glob by itself, with no brackets or quotes.';
  if (globs) {
    const cause =
      globs.length > 1
        ? 'holds several globs, and would match none'
        : 'has quotes or punctuation around it, and would match nothing';
    return `${cause}. For such a character in a name, write "?" in its place. Otherwise use ${formatRuleAdvice(rule, globs)}`;
  }
  const repeat = findRootRepeat(glob, roots);
  if (!repeat?.isCertain) return undefined;
  return `repeats the root ${quote(repeat.root)}, where every rule starts already. For a directory of that name within the root, write "?" for its first letter. Otherwise use ${formatRuleAdvice(rule, [repeat.rest])}`;
}

function doubtsAboutRoot(rule: RuleName, glob: string, roots: string[]): string[] {
  const repeat = findRootRepeat(glob, roots);
  if (!repeat) {
    const names = glob.toLowerCase().split(/[/{},]/);
    const named = roots.find((root) => names.includes(baseName(root).toLowerCase()));
    return named
      ? [
          `has the name of the root ${quote(named)} in it. Rules start inside the root, so that names a directory within it.`,
        ]
      : [];
  }
  const effect =
    forbids(rule) && isRepeatApplied(repeat)
      ? `It covers ${quote(repeat.rest)} too`
      : 'It names a directory of that name within the root';
  return [
    `starts like the root ${quote(repeat.root)}, where every rule starts already. ${effect}. If the root itself was meant, use ${formatRuleAdvice(rule, [repeat.rest])}`,
  ];
}

function doubtsAbout(rule: RuleName, glob: string): string[] {
  const doubts: string[] = [];
  if (!forbids(rule) && !WILDCARD.test(glob) && !EXTENSION.test(glob)) {
    doubts.push(`allows only a file of that name. For all that is in a directory, write ${quote(`${glob}/**`)}.`);
  }
  if (forbids(rule) && glob === '*') {
    doubts.push('covers every file, since it matches each directory too.');
  } else if (BARE_PATTERN.test(glob) && !glob.includes('/') && !ANY_DEPTH.test(glob)) {
    doubts.push(`covers only names in the top directory. For any depth, write ${quote(`**/${glob}`)}.`);
  }
  const deep = glob.replace(/(?<=\/)\*\*(?=[\w.-])/g, '**/*');
  if (deep !== glob) {
    doubts.push(
      forbids(rule)
        ? `is applied at any depth, as ${quote(deep)} is.`
        : `covers one directory only. For any depth, write ${quote(deep)}.`,
    );
  }
  if (/^\^|[|;，；]/.test(glob)) {
    doubts.push('is one glob, in which "|", "^" and other separators are part of a name.');
  }
  if (withoutGroups(glob).includes(',')) doubts.push('is one glob, whose comma is part of a name.');
  if (/^\s|\s$|\{[^}]*,\s/.test(glob)) {
    doubts.push(
      `has white space${forbids(rule) ? ', and is applied both with and without it' : ' that a name must then have too'}.`,
    );
  }
  return doubts;
}
