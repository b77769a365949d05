import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { tenantWideId } from '../files/change-sets/records.js';
import type { Scope } from '../files/scope.js';
import { historyScope } from '../history/root-sets.js';
import { DraftEntries } from '../layers/draft/entries.js';
import type { DraftName } from '../layers/draft/layout.js';
import { nameGivenDraft, resolveDraft } from '../layers/draft/resolve.js';
import { stackLayers } from '../layers/stack.js';
import type { ObjectStore } from '../storage/object-store.js';

/** A draft as one caller reaches it. */
export interface FoundDraft {
  /** As the caller knows it. */
  id: string;
  name: DraftName;
  /** The real files of the draft's root, under the caller's rules. */
  scope: Scope;
  /** Turns a path of that scope into the caller's. */
  prefix: string;
}

/** The caller's own real files, whatever draft or mounts it has over them. */
export function realScope(caller: Scope): Scope {
  const own = historyScope(caller);
  if (!own.drafts) throw new AfsError('invalid_request', 'This store keeps no drafts. They need the service.');
  return caller.draft ? { ...caller.draft.below, policy: own.policy } : own;
}

export async function findDraft(caller: Scope, id: string, options: CallOptions): Promise<FoundDraft> {
  const own = realScope(caller);
  if (caller.draft && caller.draft.folder !== nameGivenDraft(own.root?.path, id).folder)
    throw new AfsError('forbidden', `This request is in another draft, so it cannot reach ${quote(id)}.`);
  const { root, ...name } = await resolveDraft(own, own.root?.path, id, options);
  if (root === (own.root?.path ?? '')) return { id, name, scope: own, prefix: '' };
  const prefix = prefixOf(root);
  const scope = stackLayers({ ...own, policy: own.policy.translated(prefix) }, { root, isSeenFromTop: true });
  return { id, name, scope, prefix };
}

/** Throws unless the caller may write the file, or the directory whose marker this is. */
export const requireWrite = ({ scope }: FoundDraft, key: string): void =>
  scope.policy.require('write', key.replace(/\/$/, '').normalize('NFC'));

export const openEntries = ({ scope, name }: FoundDraft): DraftEntries =>
  new DraftEntries(scope.drafts as ObjectStore, name, scope.root?.path);

/** The id by which the caller knows a change set of the draft's root. */
export const showSetId = ({ scope, prefix }: FoundDraft, id: string): string =>
  prefix === '' ? id : tenantWideId(id, scope.root?.tag);
