import { ignoring } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import type { RecordKind } from '../records.js';
import type { Generation } from './labels.js';
import type { CacheStores } from './layout.js';
import { CacheMemory } from './memory.js';
import { cacheCallDeadline, OWNER_ONLY, StoredEntries } from './stored-entries.js';

/** A section's record may hold more than its generation, for its user. */
export interface SectionKind<T extends Generation = Generation> {
  top: string;
  recordKey: string;
  folder: string;
  records: RecordKind<T>;
  empty: T;
  isValid(record: T): boolean;
  /** The record without any mention of these keys. */
  omitKeys(record: T, keys: ReadonlySet<string>): T;
}

/** Gives `undefined` for a record that is damaged, or of another format. */
export const decodeSectionRecord = <T extends Generation>(kind: SectionKind<T>, bytes: Uint8Array): T | undefined =>
  kind.records.tryDecode(bytes, (record) => Array.isArray(record.inherited ?? []) && kind.isValid(record));

/** How long a remembered record may stand in for the stored one, and so hide another process's purge. */
const TRUSTED_MS = 30_000;

/** One task's access to entries that mix many files. They belong to a generation, which a purge ends. */
export class CacheSection<T extends Generation = Generation> {
  readonly memory: CacheMemory;
  record: T;
  /** Is set if `record` is stored. Without that guard, no entry may be stored either. */
  stored?: StoredEntries;
  /** How to store a record, if `open` found none or a damaged one. */
  private startMode?: 'create' | 'overwrite';
  private renews = false;

  constructor(
    private readonly stores: CacheStores,
    private readonly kind: SectionKind<T>,
  ) {
    this.memory = new CacheMemory(stores);
    this.record = kind.empty;
  }

  /** The record that this process saw last. */
  private get remembered(): T {
    return this.memory.get<T>(this.kind.recordKey) ?? this.kind.empty;
  }

  /** Finds the record. To accept a remembered one saves a request, at the risk that what is stored is removed again. */
  async open(accepts: 'remembered' | 'current' = 'current'): Promise<void> {
    const readAtName = `${this.kind.recordKey} read at`;
    const isTrusted = Date.now() - (this.memory.get<number>(readAtName) ?? 0) < TRUSTED_MS;
    if (accepts === 'remembered' && isTrusted && this.remembered.generation) return this.use(this.remembered);
    const object = await this.stores.cache?.get(this.kind.recordKey, cacheCallDeadline()).catch(ignoring());
    // There is no stored cache, or it did not answer.
    if (object === undefined) return this.use(this.remembered);
    const found = object && decodeSectionRecord(this.kind, object.body);
    if (!found) this.startMode = object ? 'overwrite' : 'create';
    this.use(found ?? this.unstored);
    this.memory.set(readAtName, Date.now(), 0);
  }

  /** Starts a generation if there is none, and gives true, or joins a rival's. It must end before any file is read. */
  async start(): Promise<boolean> {
    if (!this.startMode) return false;
    const { recordKey, records, empty } = this.kind;
    const record = { ...empty, generation: randomId() };
    const put = this.stores.cache?.put(
      recordKey,
      records.encode(record).body,
      { kind: this.startMode },
      { attributes: OWNER_ONLY, ...cacheCallDeadline() },
    );
    const isOurs = Boolean(await put?.catch(ignoring()));
    await (isOurs ? this.use(record) : this.open());
    return isOurs;
  }

  /** Has `close` store the record again, so that it does not expire before the entries that this task wrote. */
  renew(): void {
    this.renews = true;
  }

  /**
   * Confirms the writes, applies `change` to the newest record, and gives that. If the generation has ended or cannot
   * be read, it removes the writes and gives `undefined`. It must be awaited: Lambda freezes a process that has answered.
   */
  async close(change = this.renews ? (record: T) => record : undefined): Promise<T | undefined> {
    const { stores, kind, stored } = this;
    const { cache } = stores;
    if (!cache || !stored) return change && this.remember(change(this.unstored));
    if (!change && !stored.hasWrites) return this.record;
    const check = (record: T | null) => record && decodeSectionRecord(kind, kind.records.encode(record).body);
    const isOurs = (record?: T | null): record is T => record?.generation === this.record.generation;
    const changeOurs = (record: T | null) => (record && isOurs(check(record)) ? change?.(record) : undefined);
    return stored.confirm(async () => {
      // A failed update does not say that the generation has ended, and the record may still name what was written.
      const newest = await kind.records
        .update(cache, kind.recordKey, changeOurs, cacheCallDeadline())
        .catch(() => kind.records.read(cache, kind.recordKey, cacheCallDeadline()))
        .catch(ignoring());
      const record = newest === undefined ? undefined : this.remember(check(newest) ?? this.unstored);
      return isOurs(record) ? record : undefined;
    });
  }

  private get unstored(): T {
    return this.remembered.generation ? this.kind.empty : this.remembered;
  }

  private use(record: T): void {
    const { cache } = this.stores;
    this.record = this.remember(record);
    this.stored = cache && record.generation ? new StoredEntries(cache, this.kind.folder, record) : undefined;
  }

  /** The end of a generation is how this process learns of another's purge, so it then forgets the tree. */
  private remember(record: T): T {
    const { generation } = this.remembered;
    if (generation && generation !== record.generation) this.memory.reset();
    // Once parsed, a record takes about four times the length of its JSON.
    this.memory.set(this.kind.recordKey, record, JSON.stringify(record).length * 4, { trim: this.kind.omitKeys });
    return record;
  }
}
