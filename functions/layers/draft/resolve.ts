import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { DraftEntries } from './entries.js';
import { type DraftName, fromEntryKey, nameDraft, parseDraftId, tagOfRoot } from './layout.js';

export interface Draft extends DraftName {
  /** The root whose draft it is, from the top of the tenant. It is empty for the tenant's own. */
  root: string;
}

export const noDraftError = (id: string): AfsError =>
  new AfsError(
    'not_found',
    `The draft ${quote(id, 160)} has no changes. Nothing was written in it, or all was merged or discarded.`,
  );

/**
 * The draft that a caller with this root means by an id. Its own cost no request. A caller with no root names a root's
 * draft as `id@tag`, and the root is then read from one of its entries.
 */
export async function resolveDraft(
  drafts: ObjectStore,
  root: string | undefined,
  given: string,
  { signal }: CallOptions = {},
): Promise<Draft> {
  const { id, tag } = parseDraftId(given);
  if (tag === undefined) return { ...nameDraft(id, tagOfRoot(root)), root: root ?? '' };
  if (root !== undefined) throw noDraftError(given);
  const draft = new DraftEntries(drafts, nameDraft(id, tag));
  for await (const stored of listAll(draft.store, { prefix: '', signal }, 1)) {
    const path = fromEntryKey(keyOf(stored));
    const entry = path && (await draft.head(path, { signal }));
    if (entry) return { ...draft.name, root: path.split('/').slice(0, entry.record.rootDepth).join('/') };
  }
  throw noDraftError(given);
}
