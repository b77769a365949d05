import type { CallOptions } from '../../common/deadline.js';
import { prefixOf } from '../../common/paths.js';
import { type ChangeSetHeader, changeKeys, headers, requireState, tenantWideId } from '../files/change-sets/records.js';
import { type Scope, topLayer } from '../files/scope.js';
import { stackLayers } from '../layers/stack.js';

/*
 * A change set that was made under a root is stored among that root's records, with paths from the root. The tenant's
 * records have a copy of its header that names the root, so a caller without a root can list, show and undo it.
 */

/** A change set as one caller reaches it. */
interface FoundSet {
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
  const header = await headers.read(requireState(scope), changeKeys.header(id), options);
  return header ? openSet(scope, header) : undefined;
}

/** The caller's scope without the files that only a layer shows, which have no history here. */
export const historyScope = (scope: Scope): Scope => ({ ...scope, ...topLayer(scope).openHistory(scope.policy) });

export function openSet(caller: Scope, { root, ...header }: ChangeSetHeader): FoundSet {
  const own = historyScope(caller);
  if (root === undefined) return { scope: own, header, prefix: '', showId: (id) => id };
  const prefix = prefixOf(root);
  const policy = own.policy.translated(prefix);
  const scope = stackLayers({ ...own, policy }, { root, isSeenFromTop: true });
  const id = header.id.replace(/@.*/, '');
  return { scope, header: { ...header, id }, prefix, showId: (id) => tenantWideId(id, scope.root?.tag) };
}

const ID_FIELDS = ['id', 'undoes', 'original', 'toUndo', 'toRedo'] as const;

type SetIds = Partial<Record<(typeof ID_FIELDS)[number], string>>;

/** A set's header and files, under the ids and paths that the caller knows. */
export function toCallerNames<Set extends SetIds & { files: { path: string; from?: string }[] }>(
  { prefix, showId }: FoundSet,
  set: Set,
): Set {
  if (prefix === '') return set;
  const files = set.files.map((file) => ({ ...file, path: prefix + file.path, from: file.from && prefix + file.from }));
  const ids: SetIds = Object.fromEntries(ID_FIELDS.map((field) => [field, set[field] && showId(set[field])]));
  return { ...set, ...ids, files };
}
