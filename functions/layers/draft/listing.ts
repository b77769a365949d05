import pMap from 'p-map';
import { groupBy } from '../../core/group-by.js';
import { compareKeys, entriesIn, findFolder, isInRange, keyOf, type Listed, toPage } from '../../storage/listing.js';
import { type ListOptions, type ListPage, MAX_PAGE, type ObjectStore } from '../../storage/object-store.js';
import type { DraftEntries, ListedEntry } from './entries.js';

/** A page may be short, but a caller who asks for this many or fewer takes a short page for the end. */
const FEW = 32;

/** By `cursor`, the entries that a listing's first page read. */
const listed = new WeakMap<object, { place: string; entries: Promise<ListedEntry[]> }>();

/** One page of the real files, with the draft's entries in place of those that it has changed. */
export async function listOverlaid(real: ObjectStore, draft: DraftEntries, options: ListOptions): Promise<ListPage> {
  const { prefix, cursor } = options;
  const place = draft.store.location + draft.toTenantPath(prefix);
  const known = cursor && listed.get(cursor);
  const reading = known?.place === place ? known.entries : draft.list(prefix, options);
  if (cursor) listed.set(cursor, { place, entries: reading });
  const [entries, first] = await Promise.all([reading, real.list(options)]);
  return entries.length === 0 ? first : overlay(real, entries, options, first);
}

/** The entries that are files, as a listing with these options shows them. */
export function listWritten(entries: ListedEntry[], options: ListOptions): Listed[] {
  const shown = entries.flatMap(({ deleted, ...object }) =>
    deleted || !object.key.startsWith(options.prefix) ? [] : [findFolder(object.key, options) ?? object],
  );
  return [...new Set(shown)].filter((entry) => isInRange(keyOf(entry), options));
}

async function overlay(
  real: ObjectStore,
  entries: ListedEntry[],
  options: ListOptions,
  first: ListPage,
): Promise<ListPage> {
  const limit = Math.min(options.limit ?? MAX_PAGE, MAX_PAGE);
  const written = listWritten(entries, options);
  const covered = new Set(entries.map(keyOf));
  const writtenFolders = new Set(written.filter((entry) => typeof entry === 'string'));
  const byFolder = groupBy(entries, ({ key }) => findFolder(key, options));
  /** A directory goes with its last file. */
  const stays = async (entry: Listed): Promise<boolean> => {
    if (typeof entry !== 'string') return !covered.has(entry.key);
    if (writtenFolders.has(entry)) return false;
    const within = byFolder.get(entry);
    if (!within) return true;
    const inner = { prefix: entry, limit: Math.min(within.length + 1, MAX_PAGE), signal: options.signal };
    return (await overlay(real, within, { ...inner, limit: 1 }, await real.list(inner))).objects.length > 0;
  };

  const kept: Listed[] = [];
  for (let page = first; ; ) {
    const found = entriesIn(page);
    const staying = await pMap(found, stays, { concurrency: 32 });
    kept.push(...found.filter((_, at) => staying[at]));
    const { next } = page;
    const due = written.filter((entry) => next === undefined || compareKeys(keyOf(entry), next) <= 0);
    if (next === undefined || kept.length + due.length >= Math.min(limit, FEW)) {
      const all = [...kept, ...due].sort((a, b) => compareKeys(keyOf(a), keyOf(b)));
      const merged = toPage(all, limit);
      return { ...merged, next: merged.next ?? next };
    }
    page = await real.list({ ...options, after: next, limit: MAX_PAGE });
  }
}
