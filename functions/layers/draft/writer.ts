import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring, isAfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { toMetadata } from '../../files/change-sets/records.js';
import type { Scope } from '../../files/scope.js';
import { isStreamed } from '../../storage/bodies.js';
import {
  type Body,
  checkMode,
  type DeleteOptions,
  type ObjectHead,
  type PutMode,
  type PutOptions,
  type Written,
} from '../../storage/object-store.js';
import type { PlannedPut } from '../../storage/presigner.js';
import type { DraftEntries } from './entries.js';
import { DELETE_MARKER_BYTES } from './entry-record.js';
import { fromDraftVersion, toDraftVersion } from './layout.js';
import { type DraftPut, type KeyState, PutPreparer } from './put-preparer.js';

/** The file that the draft shows. */
export const pickShown = <T extends ObjectHead>({ entry, real }: KeyState<T>): T | null =>
  entry ? (entry.record.deleted ? null : entry.object) : (real ?? null);

/**
 * Makes the writes of one request in a draft. Each is one conditional put on the path's entry, and a delete puts a
 * marker there. The first write at a path keeps the real file as the entry's base before that.
 */
export class DraftWriter {
  /** What was just read saves a write its own look. If it is out of date, the put's condition or the merge tells. */
  private readonly seen = new LRUCache<string, KeyState>({ max: 5000, ttl: 5000 });
  private readonly preparer: PutPreparer;

  constructor(
    private readonly below: Scope,
    private readonly draft: DraftEntries,
    rootDepth: number,
    private readonly look: (key: string, options: CallOptions) => Promise<KeyState>,
  ) {
    this.preparer = new PutPreparer(below.store, draft, rootDepth);
  }

  note(key: string, { entry, real }: KeyState<ObjectHead & { body?: unknown }>): void {
    const toHead = ({ body: _, ...head }: ObjectHead & { body?: unknown }) => head;
    this.seen.set(key, { entry: entry && { ...entry, object: toHead(entry.object) }, real: real && toHead(real) });
  }

  /** The bytes that the draft was just seen to hold at a key. It gives nothing if the key was not seen. */
  countHeld(key: string): number | undefined {
    const seen = this.seen.get(key);
    return seen && (pickShown({ entry: seen.entry })?.size ?? 0);
  }

  async put(key: string, body: Body, mode: PutMode, options: PutOptions = {}): Promise<Written> {
    const plan = { key, size: body.length, mode, metadata: options.metadata ?? {} };
    return this.send(key, await this.findState(key, mode, options), plan, pointAtEntry(this.draft, body), options);
  }

  async delete(key: string, { ifMatch, signal }: DeleteOptions = {}): Promise<{ versionId?: string }> {
    const mode: PutMode = ifMatch === undefined ? { kind: 'overwrite' } : { kind: 'update', etag: ifMatch };
    const state = await this.findState(key, mode, { signal });
    if (!pickShown(state)) return {};
    // Each marker has other bytes, so no condition takes one for another.
    const body = Buffer.from(randomId(DELETE_MARKER_BYTES));
    const plan = { key, size: body.length, mode, metadata: toMetadata(this.below, undefined), deleted: true };
    return { versionId: (await this.send(key, state, plan, body, { signal })).versionId };
  }

  /** Gives the put on the draft's folder of entries that makes this one, and stores all that must come before it. */
  async plan(put: PlannedPut, options: CallOptions): Promise<PlannedPut> {
    const state = await this.findState(put.key, put.mode, options);
    const prepared = await this.preparer.prepare(state, { ...put, isByUrl: true }, options);
    await prepared.confirmBase();
    return prepared.put;
  }

  private async findState(key: string, mode: PutMode, options: CallOptions): Promise<KeyState> {
    const seen = mode.kind === 'overwrite' ? undefined : this.seen.get(key);
    const fits = seen && (mode.kind === 'update' ? mode.etag : undefined) === pickShown(seen)?.etag;
    const state = fits ? seen : await this.look(key, { signal: options.signal });
    this.seen.delete(key);
    checkMode(mode, pickShown(state)?.etag);
    return state;
  }

  private async send(key: string, state: KeyState, plan: DraftPut, body: Body, options: PutOptions) {
    const { put, baseKey, confirmBase } = await this.preparer.prepare(state, plan, options);
    const written = await this.draft.store
      .put(put.key, body, put.mode, { ...options, metadata: put.metadata })
      .catch(async (error) => {
        if (baseKey && isAfsError(error, 'precondition_failed'))
          await this.draft.bases.purge(baseKey, { signal: options.signal }).catch(ignoring());
        else await confirmBase().catch(ignoring());
        throw error;
      });
    this.seen.delete(key);
    await confirmBase();
    return { etag: written.etag, versionId: toDraftVersion(written.versionId) };
  }
}

/** A body that names a draft's version as its source is copied from where that is stored. */
export function pointAtEntry(draft: DraftEntries, body: Body): Body {
  const source = isStreamed(body) ? body.source : undefined;
  const versionId = fromDraftVersion(source?.versionId);
  if (!isStreamed(body) || !source || versionId === undefined) return body;
  const address = draft.store.findCopyAddress(draft.entryKey(source.key));
  return { ...body, source: address === undefined ? undefined : { ...source, address, versionId } };
}
