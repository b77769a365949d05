import pMap from 'p-map';
import { ignoring } from '../../common/errors.js';
import { isDocumentName } from '../../common/file-kinds.js';
import { isNameable, prefixOf } from '../../common/paths.js';
import type { Scope } from '../files/scope.js';
import { rootFolder, rootsAbove, rootTreeFolder, sourceUnder } from '../layers/roots.js';
import { readPackIndex } from './corpus/pack-cache.js';
import { openCorpus } from './corpus/searchable.js';
import { prepareSearch } from './ranked/ahead.js';

/** A search fetches fewer changed files than this in one round trip, so they can wait for it. */
const LEAST_CHANGES = 8;
const DOCUMENTS_AT_ONCE = 8;
const ROOTS_AT_ONCE = 16;

/** How many changes these files count as. A document is slow enough to read that one alone is worth indexing. */
const weighChanges = (paths: string[]): number =>
  paths.reduce((sum, path) => sum + (isDocumentName(path) ? LEAST_CHANGES : 1), 0);

export const isWorthIndexing = (paths: string[]): boolean => weighChanges(paths) >= LEAST_CHANGES;

/**
 * Does for the changed files of a tenant what its next search would do, in each cache that is likely to be searched.
 * The paths only say where to look. What is cached comes from the files as they are now. `onWhole` is told of
 * each document that is found to have no page left for OCR.
 */
export async function indexAhead(
  tenant: Scope,
  paths: string[],
  signal: AbortSignal,
  onWhole?: (path: string) => void,
): Promise<void> {
  for (const [root, changed] of await findRootsToIndex(tenant, paths, signal)) {
    if (signal.aborted) return;
    const corpus = openCorpus(sourceUnder(tenant, root));
    const keys = changed.map((path) => path.slice(prefixOf(root).length));
    // A document's text is cached by itself, so it is kept even where the rest has to wait.
    const convert = async (key: string) => {
      const head = await corpus.store.head(key, { signal });
      const file = head && (await corpus.read(head, { signal }));
      if (!file?.document?.unreadPages) onWhole?.(prefixOf(root) + key);
    };
    await pMap(keys.filter(isDocumentName), (key) => convert(key).catch(ignoring()), {
      concurrency: DOCUMENTS_AT_ONCE,
    });
    const isSearched = (key: string) => !key.endsWith('/') && isNameable(key);
    await prepareSearch(corpus, { keys, weight: weighChanges(keys), isSearched, embedder: tenant.embedder, signal });
  }
}

/**
 * The roots to index, each with its changed paths. Any directory could be a root or be mounted, so one counts only if
 * it has records or a cache already. The top takes the paths that no root does, and all of them once it has packs.
 */
async function findRootsToIndex(
  { store, state, cache }: Scope,
  paths: string[],
  signal: AbortSignal,
): Promise<[string, string[]][]> {
  const below = new Map<string, string[]>();
  for (const path of paths) {
    for (const root of rootsAbove(path)) below.get(root)?.push(path) ?? below.set(root, [path]);
  }
  const holdsAnything = async (prefix: string): Promise<boolean> => {
    for (const place of [state, cache]) if ((await place?.list({ prefix, limit: 1, signal }))?.objects[0]) return true;
    return false;
  };
  const candidates = [...below].filter(([root, changed]) => root !== '' && isWorthIndexing(changed));
  // The folders nest as the roots do, so an empty one rules out all that lie beneath it.
  const nests = new Map<string, Promise<boolean>>();
  const isInUse = async (root: string): Promise<boolean> => {
    for (const above of [...rootsAbove(root), root]) {
      if (!nests.has(above)) nests.set(above, holdsAnything(rootTreeFolder(above)));
      if (!(await nests.get(above))) return false;
    }
    return holdsAnything(rootFolder(root));
  };
  const used = await pMap(candidates, ([root]) => isInUse(root), { concurrency: ROOTS_AT_ONCE });
  const roots = candidates.filter((_, at) => used[at]);

  const taken = new Set(roots.flatMap(([, changed]) => changed));
  const topTakesAll = taken.size === 0 || (await readPackIndex({ store, cache }));
  const top = topTakesAll ? paths : paths.filter((path) => !taken.has(path));
  return isWorthIndexing(top) ? [...roots, ['', top]] : roots;
}
