import type { Rules } from '../../common/contract/tenants.js';
import { tidy } from '../../common/globs/compile.js';
import { quote } from '../../common/quote.js';
import { type Policy, type RightsText, RULE_NAMES } from '../../common/rules/policy.js';
import { compileBan, compileGrant } from '../../common/rules/rule-globs.js';
import { findMount } from '../layers/mount.js';
import { pickRules } from './credentials.js';
import type { Tenant } from './tenants.js';

/* What a caller is told of its own rights. Nothing here decides an access: the caller's `Policy` does. */

export interface RuleHolder {
  tenant: Tenant;
  /** The credential's own rules. */
  rules?: Rules;
  /** For a token: the rules of its key, and the token's root as a path from that key's. */
  madeBy?: { rules: Rules; below?: string };
}

const NAMED_GLOBS = 20;

/** The rules of the key that made a token, with paths from the token's root. They name nothing outside it. */
export function translateKeyRules({ madeBy, tenant }: RuleHolder): Rules | undefined {
  if (!madeBy || RULE_NAMES.every((rule) => !madeBy.rules[rule])) return undefined;
  const { rules, below } = madeBy;
  if (!below) return pickRules(rules);
  const rewrite = (globs: string[] | undefined, forbids: boolean) =>
    globs
      ?.map(tidy)
      .flatMap((glob) => (findMount(tenant.settings.mounts, glob) ? glob : seenFrom(below, glob, forbids)));
  return {
    read: rewrite(rules.read, false),
    write: rewrite(rules.write, false),
    deny: rewrite(rules.deny, true),
    readOnly: rewrite(rules.readOnly, true),
  };
}

/** A glob as it applies within a directory, or none if it says nothing of what is there. */
function seenFrom(directory: string, glob: string, forbids: boolean): string[] {
  const compile = forbids ? compileBan : compileGrant;
  // No rule names this character, so a glob that matches it at two depths matches all in the directory.
  if ([`${directory}/\ue000`, `${directory}/\ue000/\ue000`].every(compile(glob))) return ['**'];
  // Choices in braces that span directories cannot be taken apart name by name.
  if (/\{[^}]*\//.test(glob)) return [];
  const parts = glob.split('/');
  for (const name of directory.split('/')) {
    if (parts[0] === '**') break;
    if (parts.length < 2 || !compile(`${parts.shift()}/x`)(`${name}/x`)) return [];
  }
  return [parts.join('/')];
}

/** The paths of the mounts that a caller's rules reach into. It is told nothing of the others. */
export const listReadableMounts = ({ settings }: Tenant, policy: Policy): string[] =>
  (settings.mounts ?? []).map(({ path }) => path).filter((path) => policy.allowsWithin('read', path));

/** Sentences for a model on what it may write and read. There are none for a caller with no rules and no mounts. */
export function describeRights(holder: RuleHolder, policy: Policy): RightsText {
  const sets = [holder.rules, translateKeyRules(holder)].filter((rules) => rules !== undefined);
  const matching = (lists: string[][]) =>
    lists
      .filter((globs) => !globs.includes('**'))
      .map(listed)
      .join(', and also ');
  const readOnly = sets.flatMap((rules) => rules.readOnly ?? []);
  const writable = sets.flatMap(({ write }) => (write ? [write] : []));
  const readable = sets.flatMap(({ read, readOnly = [] }) => (read ? [[...read, ...readOnly]] : []));
  const mounts = listReadableMounts(holder.tenant, policy)
    .map((path) => quote(path, 1000))
    .join(', ');
  const describeLimit = (verb: string, lists: string[][]) =>
    lists.some((globs) => globs.length === 0)
      ? `You may ${verb} no file.`
      : matching(lists) && `You may ${verb} only paths that match ${matching(lists)}.`;
  const sentences = (...texts: (string | false)[]) => texts.filter(Boolean).join(' ');
  return {
    writing: sentences(
      describeLimit('write', writable),
      readOnly.length > 0 && `You may not change what matches ${listed(readOnly)}.`,
      mounts &&
        `These directories are shared with you and read-only: ${mounts}. You can list, read, search and copy their files.`,
    ),
    reading: sentences(
      describeLimit('read', readable),
      sets.some(({ deny }) => deny?.length) && 'Some paths are closed to you, and no listing or search shows them.',
    ),
  };
}

function listed(globs: string[]): string {
  const named = globs.slice(0, NAMED_GLOBS).map((glob) => quote(glob, 1000));
  return [...named, ...(globs.length > NAMED_GLOBS ? [`${globs.length - NAMED_GLOBS} more`] : [])].join(' or ');
}
