import type { CallOptions } from '../../common/deadline.js';
import { swap, swapOut } from '../storage/compare-and-swap.js';
import type { ObjectStore, StoredObject } from '../storage/object-store.js';
import type { RecordKind } from '../storage/records.js';
import { extendTrail } from '../storage/write-trail.js';

/**
 * A record that only the holder of a lock changes. It remembers what it last read or wrote, which saves the read before
 * each change. The change is still conditional, so a wrong memory only costs another attempt.
 */
export class HeldRecord<T extends object> {
  private last?: StoredObject | null;

  constructor(
    private readonly kind: RecordKind<T>,
    private readonly store: ObjectStore,
    private readonly key: string,
    { isNew = false } = {},
  ) {
    if (isNew) this.last = null;
  }

  async read({ signal }: CallOptions): Promise<T | null> {
    this.last = await this.store.get(this.key, { signal });
    return this.last && this.kind.decode(this.last.body);
  }

  async remove({ signal }: CallOptions): Promise<void> {
    const { store, key, last: assume } = this;
    this.last = undefined;
    await swapOut(store, key, { read: (signal) => store.get(key, { signal }), assume, signal });
  }

  async update(change: (stored: T | null) => T, { signal }: CallOptions): Promise<void> {
    const { kind, store, key, last: assume } = this;
    this.last = undefined;
    let sent: Pick<StoredObject, 'body' | 'metadata'> | undefined;
    const read = (signal: AbortSignal) => store.get(key, { signal });
    const { written } = await swap(store, key, { read, assume, signal }, (current, { writeId }) => {
      const next = kind.encode(change(current && kind.decode(current.body)));
      sent = { body: next.body, metadata: extendTrail(current, writeId) };
      return next;
    });
    if (sent && written?.etag !== undefined)
      this.last = { ...sent, ...written, etag: written.etag, key, size: sent.body.length, modifiedAt: new Date() };
  }
}
