import { Policy } from '../../common/rules/policy.js';
import type { Scope } from '../../functions/files/scope.js';
import { nameDraft, tagOfRoot } from '../../functions/layers/draft/layout.js';
import { stackLayers } from '../../functions/layers/stack.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';

/** The scope of a draft of the tenant `t`. */
export function openDraftScope(store: ObjectStore, { id = 'd', root = '', author = 'tester' } = {}): Scope {
  const { files, state, draft: drafts } = tenantStores(store, 't');
  const draft = { ...nameDraft(id, tagOfRoot(root)), root };
  return stackLayers({ store: files, state, drafts, author, policy: Policy.OPEN }, { root, draft });
}

export const openDraftStore = (store: ObjectStore): ObjectStore => openDraftScope(store).store;
