import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { finishAll } from '../../core/finish-all.js';
import { toMetadata } from '../../files/change-sets/records.js';
import type { Scope } from '../../files/scope.js';
import { getCompareLimit } from '../../files/views/compare.js';
import { isStreamed, openForCopy } from '../../storage/bodies.js';
import {
  type Body,
  checkMode,
  conditionFailed,
  type DeleteOptions,
  type ObjectHead,
  type PutMode,
  type PutOptions,
  type Written,
} from '../../storage/object-store.js';
import type { PlannedPut } from '../../storage/presigner.js';
import { shortenTrail } from '../../storage/write-trail.js';
import type { DraftEntries, Entry } from './entries.js';
import { DELETE_MARKER_BYTES, type EntryRecord, toBaseFacts, toRecordMetadata } from './entry-record.js';
import { fromDraftVersion, toDraftVersion } from './layout.js';

/** What a key holds in the draft, and beneath it. */
export interface KeyState<T extends ObjectHead = ObjectHead> {
  entry: Entry<T> | null;
  /** Is not known while there is an entry. */
  real?: T | null;
}

/** The file that the draft shows. */
export const pickShown = <T extends ObjectHead>({ entry, real }: KeyState<T>): T | null =>
  entry ? (entry.record.deleted ? null : entry.object) : (real ?? null);

/** Leaves room in an entry's metadata for its record. */
const TRAIL_LENGTH = 8;
const SMALL_BYTES = 512 * 1024;

/**
 * Makes the writes of one request in a draft. Each is one conditional put on the path's entry, and a delete puts a
 * marker there. The first write at a path keeps the real file as the entry's base before that.
 */
export class DraftWriter {
  /** What was just read saves a write its own look. If that is out of date, the put's condition or the merge finds out. */
  private readonly seen = new LRUCache<string, KeyState>({ max: 5000, ttl: 5000 });
  private readonly largeBases = pLimit(2);

  constructor(
    private readonly below: Scope,
    private readonly draft: DraftEntries,
    private readonly rootDepth: number,
    private readonly look: (key: string, options: CallOptions) => Promise<KeyState>,
  ) {}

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
    return (await this.prepare(await this.findState(put.key, put.mode, options), put, options)).put;
  }

  private async findState(key: string, mode: PutMode, options: CallOptions): Promise<KeyState> {
    const seen = mode.kind === 'overwrite' ? undefined : this.seen.get(key);
    const fits = seen && (mode.kind === 'update' ? mode.etag : undefined) === pickShown(seen)?.etag;
    const state = fits ? seen : await this.look(key, { signal: options.signal });
    this.seen.delete(key);
    checkMode(mode, pickShown(state)?.etag);
    return state;
  }

  private async send(key: string, state: KeyState, plan: PlannedPut, body: Body, options: PutOptions) {
    const { put, baseKey } = await this.prepare(state, plan, options);
    const written = await this.draft.store
      .put(put.key, body, put.mode, { ...options, metadata: put.metadata })
      .catch(async (error) => {
        if (baseKey && isAfsError(error, 'precondition_failed'))
          await this.draft.bases.purge(baseKey, { signal: options.signal }).catch(ignoring());
        throw error;
      });
    this.seen.delete(key);
    return { etag: written.etag, versionId: toDraftVersion(written.versionId) };
  }

  private async prepare({ entry, real }: KeyState, plan: PlannedPut & { deleted?: boolean }, { signal }: CallOptions) {
    const { draft, rootDepth } = this;
    const { key, size, deleted } = plan;
    const base = real && !key.endsWith('/') && !entry ? real : undefined;
    const started = entry?.record ?? {
      draft: draft.name.id,
      rootDepth,
      entryId: randomId(12),
      base: base && toBaseFacts(base),
    };
    const record: EntryRecord = { ...started, deleted };
    const baseKey = base && base.size <= getCompareLimit(key) ? draft.baseKey(key, record.entryId) : undefined;
    const needsHint = size === DELETE_MARKER_BYTES && !deleted;
    await finishAll(
      entry ? undefined : this.requireVersions({ signal }),
      base && baseKey ? this.keepBase(base, baseKey, { signal }) : undefined,
      needsHint
        ? draft.store.put(draft.hintKey(key, record.entryId), new Uint8Array(), { kind: 'overwrite' }, { signal })
        : undefined,
    ).catch((cause) => {
      if (!isAfsError(cause, 'outcome_unknown')) throw cause;
      throw new AfsError('unavailable', 'Storage failed before the file was changed. Try again.', {
        cause,
        transient: true,
      });
    });
    const put: PlannedPut = {
      key: draft.entryKey(key),
      size,
      mode: entry ? { kind: 'update', etag: entry.object.etag } : { kind: 'create' },
      metadata: { ...shortenTrail(plan.metadata, TRAIL_LENGTH), ...toRecordMetadata(record) },
      attributes: plan.attributes,
    };
    return { put, baseKey };
  }

  /** A merge needs the content that a change started from, however long ago that was replaced. */
  private keepBase({ key, versionId, size }: ObjectHead, baseKey: string, { signal }: CallOptions): Promise<void> {
    const copy = async () => {
      const file = await openForCopy(this.below.store, key, { versionId, signal });
      if (!file) throw conditionFailed();
      const { body, metadata, attributes } = file;
      await this.draft.bases.put(baseKey, body, { kind: 'overwrite' }, { metadata, attributes, signal });
    };
    return size > SMALL_BYTES ? this.largeBases(copy) : copy();
  }

  private async requireVersions(options: CallOptions): Promise<void> {
    if (await this.below.store.keepsVersions(options)) return;
    throw new AfsError(
      'invalid_request',
      'A draft needs a bucket with versioning on, so that its merge can be undone. The operator can turn it on.',
    );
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
