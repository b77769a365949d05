import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { finishAll } from '../../core/finish-all.js';
import { rethrowAsUnwritten } from '../../files/unwritten.js';
import { getCompareLimit } from '../../files/views/compare.js';
import { openForCopy } from '../../storage/bodies.js';
import { digest } from '../../storage/digest.js';
import { conditionFailed, type ObjectHead, type ObjectStore } from '../../storage/object-store.js';
import type { PlannedPut } from '../../storage/presigner.js';
import { withGapInTrail } from '../../storage/write-trail.js';
import type { DraftEntries, Entry } from './entries.js';
import { DELETE_MARKER_BYTES, type EntryRecord, joinRecord, toBaseFacts } from './entry-record.js';
import { withdrawIfPurged } from './purge/guard.js';

/** What a key holds in the draft, and beneath it. */
export interface KeyState<T extends ObjectHead = ObjectHead> {
  entry: Entry<T> | null;
  /** Is not known while there is an entry. */
  real?: T | null;
}

/** A put of a file as the draft shows it, or of its delete marker. */
export interface DraftPut extends PlannedPut {
  deleted?: boolean;
  /** It is made later, or never, by whoever has its URL. */
  isByUrl?: boolean;
}

const SMALL_BYTES = 512 * 1024;

/** The URLs for one real version share its base, so those that are never used do not pile up copies of it. */
const nameUploadEntry = ({ key, versionId }: ObjectHead): string => digest(`${versionId} ${key}`, 12);

export async function requireVersions(real: ObjectStore, options: CallOptions = {}): Promise<void> {
  if (await real.keepsVersions(options)) return;
  throw new AfsError(
    'invalid_request',
    'A draft needs a bucket with versioning on, so that its merge can be undone. The operator can turn it on.',
  );
}

/** Turns a put in a draft into the conditional put on its entry, and stores the base and the hint that come before. */
export class PutPreparer {
  private readonly largeBases = pLimit(2);

  constructor(
    private readonly real: ObjectStore,
    private readonly draft: DraftEntries,
    private readonly rootDepth: number,
  ) {}

  /**
   * `baseKey` names the base that it has stored, if this is the first write at the path. `confirmBase` must follow the
   * put, since a purge may have overtaken it.
   */
  async prepare({ entry, real }: KeyState, plan: DraftPut, { signal }: CallOptions) {
    const { draft, rootDepth } = this;
    const { key, size, deleted } = plan;
    if (!entry) await requireVersions(this.real, { signal });
    const base = real && !key.endsWith('/') && !entry ? real : undefined;
    const started = entry?.record ?? {
      draft: draft.name.id,
      rootDepth,
      entryId: base && plan.isByUrl ? nameUploadEntry(base) : randomId(12),
      base: base && toBaseFacts(base),
    };
    const record: EntryRecord = { ...started, deleted };
    const baseKey = base && base.size <= getCompareLimit(key) ? draft.baseKey(key, record.entryId) : undefined;
    const hintKey = size === DELETE_MARKER_BYTES && !deleted ? draft.hintKey(key, record.entryId) : undefined;
    await finishAll(
      base && baseKey ? this.keepBase(base, baseKey, { signal }) : undefined,
      hintKey ? draft.store.put(hintKey, new Uint8Array(), { kind: 'overwrite' }, { signal }) : undefined,
    ).catch((cause) => rethrowAsUnwritten(cause, { transient: true }));
    const put: PlannedPut = {
      key: draft.entryKey(key),
      size,
      mode: entry ? { kind: 'update', etag: entry.object.etag } : { kind: 'create' },
      // Since the real file was read, another write may have come here, been merged, and left the draft.
      metadata: joinRecord(base ? withGapInTrail(plan.metadata) : plan.metadata, record),
      attributes: plan.attributes,
    };
    const confirmBase = async () =>
      base && withdrawIfPurged(this.real, draft, { base, entryId: record.entryId }, { signal });
    return { put, baseKey, confirmBase };
  }

  /** A merge needs the content that a change started from, however long ago that was replaced. */
  private keepBase({ key, versionId, size }: ObjectHead, baseKey: string, { signal }: CallOptions): Promise<void> {
    const copy = async () => {
      const file = await openForCopy(this.real, key, { versionId, signal });
      if (!file) throw conditionFailed();
      const { body, metadata, attributes } = file;
      await this.draft.bases.put(baseKey, body, { kind: 'overwrite' }, { metadata, attributes, signal });
    };
    return size > SMALL_BYTES ? this.largeBases(copy) : copy();
  }
}
