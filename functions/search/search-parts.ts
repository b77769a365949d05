import type { SearchAnswer } from '../../common/contract/search.js';
import { prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Mount, Scope } from '../files/scope.js';
import {
  closedMountError,
  closedMountNote,
  mountAt,
  readableMounts,
  sourceOf,
  withoutMounts,
} from '../layers/mounts.js';
import type { Selection } from './corpus/corpus.js';
import type { Part } from './corpus/parts.js';
import { corpusOf } from './corpus/searchable.js';

/** Runs a search on the caller's own files and the mounts, and adds to its answer what they left uncovered. */
export async function overParts<Answer extends Pick<SearchAnswer, 'complete' | 'notes'>>(
  scope: Scope,
  selection: Selection,
  run: (parts: Part[]) => Promise<Answer>,
): Promise<Answer> {
  const { parts, gaps } = await partsOf(scope, selection);
  const answer = await run(parts);
  return gaps.size === 0 ? answer : { ...answer, complete: false, notes: [...gaps, ...answer.notes] };
}

interface SearchParts {
  parts: Part[];
  /** Sentences on what the search could not cover. The search adds to them as it lists. */
  gaps: Set<string>;
}

/** Divides a selection between the caller's own files and the mounts that it reaches. */
async function partsOf(scope: Scope, selection: Selection): Promise<SearchParts> {
  const gaps = new Set<string>();
  if (!scope.mounted) return { parts: [{ prefix: '', corpus: corpusOf(scope), selection }], gaps };
  const { mounts } = scope.mounted;
  const { recursive, wantsAll, isOneFile } = selection;
  const within = (prefixes: string[], wants: Selection['wants']) => ({
    prefixes,
    recursive,
    wantsAll,
    isOneFile,
    wants,
  });

  const mounted = async (mount: Mount): Promise<Part[]> => {
    const prefix = prefixOf(mount.path);
    const inside = selection.prefixes.filter((it) => it.startsWith(prefix));
    const isBelow = recursive && selection.prefixes.some((it) => prefix.startsWith(it));
    if (!isBelow && inside.length === 0) return [];
    if (!(await mount.open())) {
      if (!readableMounts(scope).includes(mount)) return [];
      if (inside.length > 0) throw closedMountError(mount);
      gaps.add(`${closedMountNote(mount)} It was not searched.`);
      return [];
    }
    const corpus = corpusOf((await sourceOf(scope, prefix)).scope);
    const prefixes = isBelow ? [''] : inside.map((it) => it.slice(prefix.length));
    return [{ prefix, corpus, selection: within(prefixes, (key) => selection.wants(prefix + key)) }];
  };
  const wantsOwn = (key: string): boolean => {
    const mount = mountAt(mounts, key);
    if (!selection.wants(key)) return false;
    if (mount) gaps.add(hiddenFilesNote(mount));
    return !mount;
  };
  const ownPart = { prefix: '', corpus: corpusOf(withoutMounts(scope)) };
  const others = await Promise.all(mounts.map(mounted));
  return { parts: [{ ...ownPart, selection: within(selection.prefixes, wantsOwn) }, ...others.flat()], gaps };
}

const hiddenFilesNote = ({ path }: Mount): string =>
  `The shared directory ${quote(path)} hides files of your own at that path, which were not searched. The operator can move them.`;
