import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { DraftEntries, type Entry, type ListedEntry } from '../layers/draft/entries.js';
import {
  checkSize,
  type GetOptions,
  type HeadOptions,
  type ObjectStore,
  type StoredObject,
} from '../storage/object-store.js';
import type { FoundDraft } from './find-draft.js';

/** To fetch a file of this size takes about as long as to ask for its head. */
const SMALL_BYTES = 32 * 1024;
const HELD_BYTES = 16 * 1024 * 1024;

const nameVersion = (key: string, versionId: string | undefined): string => `${versionId} ${key}`;

/**
 * A draft's entries for one review or merge, which reads the head of each and may then compare its content. No
 * version's head is asked for twice. With `fetchesSmall`, a small file that was listed is fetched in place of its head.
 */
export class RememberingEntries extends DraftEntries {
  private readonly small = new Set<string>();
  private readonly heads = new Map<string, Entry>();
  private readonly bodies = new Map<string, Uint8Array>();

  constructor(
    { scope, name }: FoundDraft,
    private readonly options: { fetchesSmall: boolean },
  ) {
    super(scope.drafts as ObjectStore, name, scope.root?.path);
  }

  override async list(prefix: string, options: CallOptions): Promise<ListedEntry[]> {
    const entries = await super.list(prefix, options);
    let room = HELD_BYTES;
    for (const { key, size, deleted } of this.options.fetchesSmall ? entries : []) {
      if (deleted || size > Math.min(SMALL_BYTES, room)) continue;
      this.small.add(key);
      room -= size;
    }
    return entries;
  }

  override async head(key: string, options: HeadOptions = {}): Promise<Entry | null> {
    if (options.versionId !== undefined)
      return this.heads.get(nameVersion(key, options.versionId)) ?? super.head(key, options);
    const entry = (this.small.delete(key) && (await this.fetchSmall(key, options))) || (await super.head(key, options));
    if (entry) this.heads.set(nameVersion(key, entry.object.versionId), entry);
    return entry;
  }

  /** A body is handed out once, since a thread may take it over. */
  override async get(key: string, options: GetOptions = {}): Promise<Entry<StoredObject> | null> {
    const name = nameVersion(key, options.versionId);
    const [entry, body] = [this.heads.get(name), this.bodies.get(name)];
    if (!entry || !body || options.range) return super.get(key, options);
    checkSize(body.length, options.maxBytes);
    this.bodies.delete(name);
    return { ...entry, object: { ...entry.object, body } };
  }

  /** A job's step must find out whether its source has been purged since the plan. */
  forgetBodies(): void {
    this.bodies.clear();
  }

  /** It gives nothing if the entry has gone, or has grown since it was listed. */
  private async fetchSmall(key: string, { signal }: CallOptions): Promise<Entry | undefined> {
    const entry = await super.get(key, { maxBytes: SMALL_BYTES, signal }).catch(ignoring('too_large'));
    if (!entry) return undefined;
    const { body, ...object } = entry.object;
    this.bodies.set(nameVersion(key, object.versionId), body);
    return { ...entry, object };
  }
}
