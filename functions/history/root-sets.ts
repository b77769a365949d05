import type { CallOptions } from '../../common/deadline.js';
import { prefixOf } from '../../common/paths.js';
import { type ChangeSetHeader, changeKeys, headers, stateOf, tenantWideId } from '../files/change-sets/records.js';
import type { Scope } from '../files/scope.js';
import { mountAt, withoutMounts } from '../layers/mounts.js';
import { underRoot } from '../layers/roots.js';

/*
 * A change set that was made under a root is stored among that root's records, with paths from the root. The tenant's
 * records have a copy of its header that names the root, so a caller without a root can list, show and undo it.
 */

/** A change set as one caller reaches it. */
export interface FoundSet {
  /** The scope that the set was made in, under the caller's rules. */
  scope: Scope;
  /** As it is stored in that scope. */
  header: ChangeSetHeader;
  /** Turns a path of that scope into the caller's. */
  prefix: string;
  /** Does the same for the id of a change set. */
  showId(id: string): string;
}

export async function findSet(scope: Scope, id: string, options: CallOptions): Promise<FoundSet | undefined> {
  const header = await headers.read(stateOf(scope), changeKeys.header(id), options);
  return header ? setOf(scope, header) : undefined;
}

/**
 * A set is about the caller's own files, even those that a mount has since covered. But a key's rules for such a path
 * speak of the mount, so they cannot allow what it covers in a root.
 */
function ownFiles(scope: Scope): Scope {
  const { root, mounted, policy } = scope;
  if (!root || !mounted || !policy.hidesFiles) return withoutMounts(scope);
  const uncovered = policy.narrow((_, path) => mountAt(mounted.mounts, path) && 'a shared directory covers it', true);
  return { ...withoutMounts(scope), policy: uncovered };
}

export function setOf(scope: Scope, { root, ...header }: ChangeSetHeader): FoundSet {
  if (root === undefined) return { scope: ownFiles(scope), header, prefix: '', showId: (id) => id };
  const prefix = prefixOf(root);
  const policy = scope.policy.translated((path) => prefix + path);
  const inner = underRoot({ ...withoutMounts(scope), policy }, root);
  return {
    scope: { ...inner, shownUnder: prefix },
    header: { ...header, id: header.id.replace(/@.*/, '') },
    prefix,
    showId: (id) => tenantWideId(id, inner.root?.tag),
  };
}

const ID_FIELDS = ['id', 'undoes', 'original', 'toUndo', 'toRedo'] as const;

type SetIds = Partial<Record<(typeof ID_FIELDS)[number], string>>;

/** A set's header and files, under the ids and paths that the caller knows. */
export function shown<Set extends SetIds & { files: { path: string; from?: string }[] }>(
  { prefix, showId }: FoundSet,
  set: Set,
): Set {
  if (prefix === '') return set;
  const files = set.files.map((file) => ({ ...file, path: prefix + file.path, from: file.from && prefix + file.from }));
  const ids: SetIds = Object.fromEntries(ID_FIELDS.map((field) => [field, set[field] && showId(set[field])]));
  return { ...set, ...ids, files };
}
