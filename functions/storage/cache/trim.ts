import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { randomId } from '../../../common/ids.js';
import { swap } from '../compare-and-swap.js';
import { KeyQueue } from '../key-queue.js';
import { listAll } from '../listing.js';
import type { ObjectHead, ObjectInfo, ObjectStore, StoredObject } from '../object-store.js';
import { createLabel, isInSpan, ownsStamp, readStamp } from './labels.js';
import { decodeSectionRecord, type SectionKind } from './section.js';
import { LARGEST_ENTRY } from './stored-entries.js';

/*
 * A purge takes its files out of a section in three steps:
 *
 * 1. It rewrites each entry that holds one of them, with a compare-and-swap and under the same stamp. It then knows
 *    the stamps of the entries that are free of its files.
 * 2. It begins a new generation, which inherits those of the stamps that the last one owned. From then on no search
 *    uses any other entry, and a writer of the last generation removes what it has written.
 * 3. It removes every other entry, and all old versions.
 *
 * The section works after each step, so a purge that is cut short loses nothing and its repeat needs no record of it.
 * Processes need no lock either: a purge only takes files out of entries, and stamps out of what is inherited.
 */

export interface TrimmedEntry {
  bytes: Uint8Array;
  /** Every file in it, if its label should have a span. */
  keys?: string[];
}

/** Knows the formats of one section. Names are those within the section's folder. */
export interface SectionTrimmer {
  kind: SectionKind;
  /** False if the entry's name alone rules the key out. */
  mayHold(name: string, key: string): boolean;
  /** The entry without these files. One that cannot be read, or is not worth keeping, is to be removed. */
  trim(name: string, bytes: Uint8Array, keys: ReadonlySet<string>): Promise<TrimmedEntry | 'keep' | 'remove'>;
}

const HEADS_AT_ONCE = 16;
/** A sweep is repeated if another writer replaced an entry meanwhile. */
const MOST_SWEEPS = 20;

const turns = new KeyQueue();

/** False if the section has no sound record, or does not come to rest. The caller must then remove it whole. */
export async function trimSection(
  cache: ObjectStore,
  trimmer: SectionTrimmer,
  keys: ReadonlySet<string>,
  { signal }: CallOptions,
): Promise<boolean> {
  const section = new StoredSection(cache, trimmer.kind, signal);
  if (!(await section.readRecord())) return false;
  const stamps: string[] = [];
  for (const entry of await section.listEntries()) {
    const stamp = await section.trimEntry(entry, trimmer, keys);
    if (stamp) stamps.push(stamp);
  }
  return (await section.beginGeneration(stamps, keys)) && section.sweep();
}

/** One purge's access to a section. Unlike a search's, it throws when storage fails. */
class StoredSection {
  /** By key. An entry whose ETag is still listed is not asked for again. */
  private readonly heads = new Map<string, ObjectHead>();

  constructor(
    private readonly cache: ObjectStore,
    private readonly kind: SectionKind,
    private readonly signal?: AbortSignal,
  ) {}

  async readRecord() {
    const object = await this.cache.get(this.kind.recordKey, { signal: this.signal });
    return object ? decodeSectionRecord(this.kind, object.body) : undefined;
  }

  async listEntries(): Promise<ObjectHead[]> {
    const { cache, kind, signal } = this;
    const findHead = async (listed: ObjectInfo | string) => {
      if (typeof listed === 'string' || listed.key === kind.recordKey) return null;
      const known = this.heads.get(listed.key);
      const head = known?.etag === listed.etag ? known : await cache.head(listed.key, { signal });
      if (head) this.heads.set(head.key, head);
      return head;
    };
    const heads = await pMap(listAll(cache, { prefix: kind.folder, signal }), findHead, { concurrency: HEADS_AT_ONCE });
    return heads.filter((head) => head !== null);
  }

  /** Gives the entry's stamp once it is free of the keys, or nothing if it has to go. */
  async trimEntry(entry: ObjectHead, trimmer: SectionTrimmer, keys: ReadonlySet<string>): Promise<string | undefined> {
    const name = entry.key.slice(this.kind.folder.length);
    let stamp = readStamp(entry);
    if (!stamp || entry.size > LARGEST_ENTRY) return undefined;
    if (![...keys].some((key) => isInSpan(key, entry) && trimmer.mayHold(name, key))) return stamp;
    // A late writer may bring back these very bytes, and so this ETag, under another stamp.
    this.heads.delete(entry.key);
    const read = (signal: AbortSignal) => this.cache.get(entry.key, { maxBytes: LARGEST_ENTRY, signal });
    const trim = async (current: StoredObject | null) => {
      stamp = current ? readStamp(current) : undefined;
      if (!current || !stamp) return undefined;
      const trimmed = await trimmer.trim(name, current.body, keys);
      if (typeof trimmed === 'object') return { body: trimmed.bytes, metadata: createLabel(stamp, trimmed.keys) };
      if (trimmed === 'remove') stamp = undefined;
      return undefined;
    };
    await this.inTurn(() => swap(this.cache, entry.key, { read, signal: this.signal }, trim));
    return stamp;
  }

  async beginGeneration(stamps: string[], keys: ReadonlySet<string>): Promise<boolean> {
    const { cache, kind, signal } = this;
    const read = (signal: AbortSignal) => cache.get(kind.recordKey, { signal });
    const succeed = (current: StoredObject | null) => {
      const last = current && decodeSectionRecord(kind, current.body);
      if (!last) return undefined;
      const inherited = stamps.filter((stamp) => ownsStamp(last, stamp));
      return kind.records.encode({ ...kind.omitKeys(last, keys), generation: randomId(), inherited });
    };
    return (await this.inTurn(() => swap(cache, kind.recordKey, { read, signal }, succeed))).applied;
  }

  /** Leaves only the current versions of the record and of the entries that it owns. */
  async sweep(): Promise<boolean> {
    const { cache, kind, signal } = this;
    let entries = await this.listEntries();
    for (let round = 0; round < MOST_SWEEPS; round++) {
      // The record is read after the entries, so that it knows the generation of each.
      const record = await this.readRecord();
      if (!record) return false;
      const owned = entries.filter((entry) => ownsStamp(record, readStamp(entry) ?? ''));
      const etags = new Map(owned.map(({ key, etag }) => [key, etag]));
      await this.inTurn(() => cache.purgeAll(kind.top, { spare: [kind.recordKey, ...etags.keys()], signal }));
      entries = await this.listEntries();
      if (entries.every(({ key, etag }) => (etags.get(key) ?? etag) === etag)) return true;
    }
    return false;
  }

  /** The purges of one process take turns to change a section, so that one entry at a time is in memory. */
  private inTurn<T>(change: () => Promise<T>): Promise<T> {
    return turns.run(this.cache.location + this.kind.top, change, this.signal);
  }
}
