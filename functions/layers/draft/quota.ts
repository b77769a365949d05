import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { groupBy } from '../../core/group-by.js';
import type { Quota, SizeChange } from '../../files/scope.js';
import { findSharedFolder, listAll } from '../../storage/listing.js';
import type { ObjectInfo, ObjectStore } from '../../storage/object-store.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import { DraftEntries } from './entries.js';
import { ENTRIES } from './layout.js';
import type { DraftWriter } from './writer.js';

/** The quota within a draft. A real file stays until the merge, so only what the draft itself holds makes room. */
export function toDraftQuota(quota: Quota, draft: DraftEntries, writer: DraftWriter): Quota {
  async function weigh(changes: SizeChange[], options: CallOptions): Promise<SizeChange[]> {
    const seen = changes.map(({ key, before }) => (before === 0 ? 0 : writer.countHeld(key)));
    // A job knows its files from a listing, which does not say whose they are.
    const unseen = changes.filter((_, at) => seen[at] === undefined).map(({ key }) => key);
    const listed = unseen.length > 0 ? await draft.list(findSharedFolder(unseen), options) : [];
    const held = new Map(listed.map(({ key, size, deleted }) => [key, deleted ? 0 : size]));
    return changes.map(({ key, after }, at) => ({
      key,
      draft: draft.name.folder,
      before: seen[at] ?? held.get(key) ?? 0,
      after,
    }));
  }
  return { ...quota, weigh, take: async (changes, options) => quota.take(await weigh(changes, options), options) };
}

/** The files that all of a tenant's drafts hold now, by their paths from the top. One listing finds them. */
export async function* listDraftFiles(
  drafts: ObjectStore,
  { signal }: CallOptions,
): AsyncGenerator<ObjectInfo & { draft: string }> {
  const stored = (await collect(listAll(withPrefix(drafts, ENTRIES), { prefix: '', signal }))) as ObjectInfo[];
  for (const [folder, objects] of groupBy(stored, ({ key }) => key.replace(/\/.*/s, ''))) {
    const own = objects.map((object) => ({ ...object, key: object.key.slice(folder.length + 1) }));
    const entries = await new DraftEntries(drafts, { id: '', folder }).describeListed(own, { signal });
    for (const { deleted, ...file } of entries) if (!deleted) yield { ...file, draft: folder };
  }
}
