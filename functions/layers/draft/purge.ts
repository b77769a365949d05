import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { DraftEntries } from './entries.js';

/** Removes all that a draft stores of one path, for good. The entry goes after its bases, since it leads to them. */
export async function purgePath(draft: DraftEntries, key: string, options: CallOptions): Promise<void> {
  const hints = await collect(listAll(draft.store, { prefix: draft.hintKey(key, ''), ...options }));
  await draft.bases.purgeAll(draft.baseKey(key, ''), options);
  await draft.store.purge(draft.entryKey(key), options);
  for (const hint of hints) await draft.store.purge(keyOf(hint), options);
}
