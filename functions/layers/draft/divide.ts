import type { CallOptions } from '../../../common/deadline.js';
import type { Policy } from '../../../common/rules/policy.js';
import type { KeySelection, Portion, Source } from '../../files/layer.js';
import { type Scope, topLayer } from '../../files/scope.js';
import { delegateTo } from '../../storage/guarded-store.js';
import { takePage } from '../../storage/listing.js';
import type { ObjectStore } from '../../storage/object-store.js';
import type { DraftEntries, ListedEntry } from './entries.js';
import { listWritten } from './listing.js';
import { pickShown } from './writer.js';

interface DraftSources {
  /** The real files. */
  below: Scope;
  /** The files that the draft has written. */
  own: Source;
  draft: DraftEntries;
}

/**
 * The real files are searched with the packs that everybody shares, and the draft's few by themselves. A real file that
 * the draft has changed is still listed and only not wanted, so it keeps its place in the packs, indexes and vectors.
 */
export async function divideDraft(
  { below, own, draft }: DraftSources,
  range: KeySelection,
  policy: Policy,
  onGap: (note: string) => void,
): Promise<Portion[]> {
  const { prefixes, recursive } = range;
  const changed = new Set<string>();
  const readEntries = async (options: CallOptions) => {
    const entries = (await Promise.all(prefixes.map((prefix) => draft.list(prefix, options)))).flat();
    for (const { key } of entries) changed.add(key);
    return entries;
  };
  // The entries are listed once, alongside the search's first page and under its deadline.
  let reading: Promise<ListedEntry[]> | undefined;
  const listEntries = ({ signal }: CallOptions) => (reading ??= readEntries({ signal }));

  /** No page is given before the entries are known, so `changed` is whole by the time that a key is asked about. */
  const awaitingEntries = (store: ObjectStore): ObjectStore => ({
    ...delegateTo(store),
    list: async (options) => (await Promise.all([store.list(options), listEntries(options)]))[0],
  });
  const wantsReal = (key: string) => !changed.has(key) && range.wants(key);
  const real = await topLayer(below).divide({ prefixes, recursive, wants: wantsReal }, policy, onGap);

  const written: ObjectStore = {
    ...delegateTo(own.store),
    list: async (options) => takePage(listWritten(await listEntries(options), options), options.limit),
    // An entry may be merged or discarded once it is listed, and the real file then shows again.
    get: async (key, options) => {
      const entry = await draft.get(key, options);
      return entry ? pickShown({ entry }) : below.store.get(key, options);
    },
  };
  return [
    ...real.map((it) => ({ ...it, source: { ...it.source, store: awaitingEntries(it.source.store) } })),
    { source: { ...own, store: written }, prefix: '', prefixes, recursive, wants: (key) => range.wants(key) },
  ];
}
