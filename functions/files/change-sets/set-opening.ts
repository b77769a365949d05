import type { CallOptions } from '../../../common/deadline.js';
import { finishAll } from '../../core/finish-all.js';
import { swap } from '../../storage/compare-and-swap.js';
import type { ObjectStore } from '../../storage/object-store.js';
import type { Scope } from '../scope.js';
import type { ChangeSetRef } from '../write-options.js';
import { authorInRoot, type ChangeSetHeader, changeKeys, headers, requireState, tenantWideId } from './records.js';

interface Place {
  state: ObjectStore;
  /** The header to store there if there is none. */
  fresh: ChangeSetHeader;
  stored: Promise<ChangeSetHeader | null>;
}

/**
 * Gives a set its header and its entry in the index, and under a root gives the tenant a copy of both. They are stored
 * all at once, so a crash may leave any of them. Each instance therefore makes sure of them all before it writes a
 * file.
 */
export class SetOpening {
  private readonly places: Place[] = [];
  private readonly wasOpened: boolean;

  /** Begins to read the headers, and stores nothing. */
  constructor(
    private readonly scope: Scope,
    private readonly set: ChangeSetRef,
    private readonly options: CallOptions,
  ) {
    this.wasOpened = scope.recent?.changeSets.has(set.id) ?? false;
    // Another instance may have discarded a draft's sets since.
    if (this.wasOpened && !scope.draft) return;
    const { root } = scope;
    const header = { ...set, createdAt: Date.now(), author: scope.author };
    this.read(requireState(scope), { ...header, author: authorInRoot(scope) });
    if (root?.tenantState)
      this.read(root.tenantState, { ...header, id: tenantWideId(set.id, root.tag), root: root.path });
  }

  async finish(): Promise<void> {
    const opened = this.scope.recent?.changeSets;
    if (opened?.has(this.set.id) && !this.scope.draft) return;
    await finishAll(...this.places.splice(0).map((place) => this.complete(place)));
    opened?.add(this.set.id);
  }

  private read(state: ObjectStore, fresh: ChangeSetHeader): void {
    const stored = headers.read(state, changeKeys.header(fresh.id), this.options);
    // A write that is refused never asks for it.
    stored.catch(() => {});
    this.places.push({ state, fresh, stored });
  }

  private async complete({ state, fresh, stored }: Place): Promise<void> {
    let header = await stored;
    if (header && this.wasOpened) return;
    if (!header) {
      const creating = headers.create(state, changeKeys.header(fresh.id), fresh, this.options);
      await finishAll(creating, this.index(state, fresh, null));
      header = (await creating) ?? null;
    }
    if (header) await this.index(state, header);
  }

  private async index(state: ObjectStore, header: ChangeSetHeader, assume?: null): Promise<void> {
    const { signal } = this.options;
    const entry = changeKeys.indexEntry(header);
    if (entry === changeKeys.header(header.id)) return;
    await swap(state, entry, { read: () => state.head(entry, { signal }), assume, signal }, (existing) =>
      existing ? undefined : { body: new Uint8Array(), expiry: 'change' },
    );
  }
}

export const openChangeSet = (scope: Scope, set: ChangeSetRef, options: CallOptions): Promise<void> =>
  new SetOpening(scope, set, options).finish();
