import { AfsError } from '../../common/errors.js';
import { splitGlobList } from '../../common/globs/glob-lists.js';
import { LIMITS } from '../../common/limits.js';
import { ancestorsOf, hasGlobName, isNameable, normalizeDirectory, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { remember } from '../core/remember.js';
import { PlainLayer, type Source } from '../files/layer.js';
import { withKeys } from '../files/scans/ocr.js';
import type { RecentChecks, Scope } from '../files/scope.js';
import { digest } from '../storage/digest.js';
import { keyOf, listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';

/*
 * A root is a directory that a caller sees as the top. Its files are the tenant's, under their full paths. Its records
 * and its cache are its own, in `roots/<a hash for each of its names>/_/`, so no id, index or listing is shared with
 * another root. The folders nest as the roots do, so one prefix holds all that belongs to a directory.
 */

const ROOTS = 'roots/';
const OWN = '_/';

/** A root's path in its one form. It gives `undefined` for the top itself. */
export function normalizeRoot(input: string | undefined): string | undefined {
  const root = normalizeDirectory(input);
  if (root.split('/').length > LIMITS.rootDepth) {
    throw new AfsError('invalid_path', `${quote(root)} is more than ${LIMITS.rootDepth} levels deep. Use fewer.`);
  }
  return root || undefined;
}

/** The refusal of a root that is plainly a glob. `topAdvice` is for one that starts with its wildcard. */
export function findGlobRootError(root: string, topAdvice: string): AfsError | undefined {
  if (!hasGlobName(root)) return undefined;
  const directory = root.replace(/\/?[^/]*\*.*/s, '');
  const advice = directory ? `Give one directory, such as ${quote(directory)}.` : topAdvice;
  return new AfsError('invalid_request', `The root ${quote(root)} is a glob. ${advice}`);
}

/** Whether a root has wildcards, braces, quotes or outer spaces, which are seldom meant as part of a name. */
export const isOddRoot = (root: string): boolean => /[*?{]|^\s|\s$/.test(root) || splitGlobList(root) !== undefined;

/** The folder that holds the records, or the cache, of a root and of every root beneath it. */
export const rootTreeFolder = (root: string): string =>
  ROOTS + root.replace(/([^/]+)\/?/g, (_, name: string) => `${digest(name, 24)}/`);

/** The folder that holds those of this root alone. Those of the top lie directly in the tenant's. */
export const rootFolder = (root: string): string => (root === '' ? '' : rootTreeFolder(root) + OWN);

/** A short name for the root with this folder. It tells nothing of the root's path. */
export const rootTag = (folder: string): string => digest(folder, 24);

/** The roots from which a file can be seen, the top among them. */
export const rootsAbove = (path: string): string[] => ['', ...ancestorsOf(path).slice(0, LIMITS.rootDepth)];

/** The folder of each root under `nest` that has stored anything. */
export async function* listRootFolders(store: ObjectStore, nest = ROOTS, signal?: AbortSignal): AsyncGenerator<string> {
  for await (const entry of listAll(store, { prefix: nest, delimited: true, signal })) {
    if (keyOf(entry) === nest + OWN) yield nest + OWN;
    else if (typeof entry === 'string') yield* listRootFolders(store, entry, signal);
  }
}

/** A directory's files, with the cache that every reader of just that directory shares. */
export const sourceUnder = ({ store, cache, fallbackEncoding, ocr, loadTrimmers }: Source, root: string): Source => ({
  store: withPrefix(store, prefixOf(root)),
  cache: cache && withPrefix(cache, rootFolder(root)),
  fallbackEncoding,
  ocr: withKeys(ocr, (key) => prefixOf(root) + key),
  loadTrimmers,
});

/** What a caller with this root has in place of the tenant's scope. The policy's paths are taken from the root. */
export function withRoot(tenant: Scope, root: string, isSeenFromTop?: boolean): Scope {
  const { state, quota, recent, policy } = tenant;
  const prefix = prefixOf(root);
  const source = sourceUnder(tenant, root);
  return {
    ...tenant,
    ...source,
    layer: new PlainLayer(source, root),
    state: state && withPrefix(state, rootFolder(root)),
    root: { path: root, tag: rootTag(rootFolder(root)), tenantState: state, isSeenFromTop },
    // The tenant's own key must be able to name every file.
    policy: policy.narrow(
      (_, path) => (isNameable(prefix + path) ? undefined : 'the path is too long or too deep. Shorten it'),
      false,
    ),
    quota: quota && {
      ...quota,
      take: (changes, options) =>
        quota.take(
          changes.map((change) => ({ ...change, key: prefix + change.key })),
          options,
        ),
    },
    recent: recent && recentUnder(recent, root),
  };
}

export function recentUnder(tenant: RecentChecks, root: string): RecentChecks {
  tenant.roots ??= new Map();
  return remember(tenant.roots, root, () => ({ changeSets: new Set(), directories: new Map() }));
}
