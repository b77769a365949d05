import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { isVisible, type Scope } from '../../files/scope.js';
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

/** The name of the draft that a caller with this root means by an id, whether or not there is one. */
export function nameGivenDraft(root: string | undefined, given: string): DraftName {
  const { id, tag = tagOfRoot(root) } = parseDraftId(given);
  return nameDraft(id, tag);
}

/**
 * The draft that a caller with this root means by an id. Its own cost no request. A caller with no root names a root's
 * draft as `id@tag`, and the root is then read from an entry. That must be one which the caller may see, or the draft
 * would tell of a root that its rules hide.
 */
export async function resolveDraft(
  scope: Pick<Scope, 'drafts' | 'policy'>,
  root: string | undefined,
  given: string,
  { signal }: CallOptions = {},
): Promise<Draft> {
  const name = nameGivenDraft(root, given);
  if (name.id === given) return { ...name, root: root ?? '' };
  if (root !== undefined) throw noDraftError(given);
  const draft = new DraftEntries(scope.drafts as ObjectStore, name);
  for await (const stored of listAll(draft.store, { prefix: '', signal }, 1)) {
    const path = fromEntryKey(keyOf(stored));
    const entry = path && isVisible(scope, path) && (await draft.head(path, { signal }));
    if (entry) return { ...name, root: path.split('/').slice(0, entry.record.rootDepth).join('/') };
  }
  throw noDraftError(given);
}
