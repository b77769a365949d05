import { ignoring } from '../../../common/errors.js';
import { type CacheStores, getWordIndexName, SECTIONS } from '../../storage/cache/layout.js';
import { CacheSection } from '../../storage/cache/section.js';
import { cacheCallDeadline, StoredEntries } from '../../storage/cache/stored-entries.js';
import { digest } from '../../storage/digest.js';
import { decodePack, listPackKeys, type Pack } from './pack.js';
import {
  assign,
  type KeyRange,
  listPackIds,
  listPackStarts,
  PACK_SECTION,
  type PackIndex,
  type PackRef,
} from './pack-index.js';

/** About what the objects that describe one file take. */
const FILE_BYTES = 320;

const keepUnlessHolding = (pack: Pack, keys: ReadonlySet<string>): Pack | undefined =>
  listPackKeys(pack).some((key) => keys.has(key)) ? undefined : pack;

/** The index that is stored now, if there is one. */
export async function readPackIndex({ store, cache }: CacheStores): Promise<PackIndex | undefined> {
  const section = new CacheSection({ store, cache, bypassesMemory: true }, PACK_SECTION);
  await section.open();
  return section.stored && section.record;
}

/** One scan's access to the packs of a corpus. It looks in this process's memory first, and then in storage. */
export class PackCache {
  /** Settles once `index` has been read. */
  readonly opened: Promise<void>;
  private readonly section: CacheSection<PackIndex>;
  private readonly prefetched = new Map<string, Promise<Pack | undefined>>();
  private readonly saving: Promise<unknown>[] = [];
  /** What `close` must enter in the index. */
  private readonly changes: { range: KeyRange; pack?: PackRef }[] = [];

  constructor(private readonly stores: CacheStores) {
    this.section = new CacheSection(stores, PACK_SECTION);
    this.opened = this.section.open();
  }

  get index(): PackIndex {
    return this.section.record;
  }

  /** A listing is right whichever keys split it, so remembered ones let it start before the index has been read. */
  async splitKeys(): Promise<string[]> {
    const remembered = this.section.memory.get<PackIndex>(PACK_SECTION.recordKey);
    return remembered?.splitKeys ?? this.opened.then(() => this.index.splitKeys);
  }

  /** Stores a new index if there is none, and removes the packs that an earlier one left. */
  async startStoring(): Promise<void> {
    if (await this.section.start())
      await this.stores.cache?.purgeAll(SECTIONS.text.folder, cacheCallDeadline()).catch(ignoring());
  }

  /** Starts to load a pack that will be asked for. */
  prefetch(ref: PackRef): void {
    if (!this.prefetched.has(ref.id)) this.prefetched.set(ref.id, this.load(ref));
  }

  async load({ id, checksum }: PackRef): Promise<Pack | undefined> {
    const prefetched = this.prefetched.get(id);
    if (this.prefetched.delete(id)) return prefetched;
    const remembered = this.section.memory.get<Pack>(this.getMemoryName(id));
    if (remembered?.checksum === checksum) return remembered;
    const bytes = await this.section.stored?.read(id);
    const pack = bytes && decodePack(bytes);
    if (pack) this.remember(id, pack);
    return pack ?? remembered;
  }

  /** Makes `pack` the one for a range. The write goes on in the background until `close`. */
  save(range: KeyRange, pack: Pack | undefined, size: number): void {
    if (!pack) return void this.changes.push({ range });
    // The id comes from the range, so a changed pack replaces the old one, and two scans that build it leave one object.
    const id = digest(JSON.stringify([this.index.generation, range.from, range.to]), 32);
    const change = { range, pack: { id, checksum: pack.checksum, size } };
    this.remember(id, pack);
    const written = this.section.stored?.write(id, pack.bytes, listPackKeys(pack)) ?? Promise.resolve(true);
    this.saving.push(written.then((isWritten) => isWritten && this.changes.push(change)));
  }

  /** Enters what was saved in the index, on top of what other scans have entered, and removes what it replaced. */
  async close(updateSplitKeys?: (keys: string[]) => string[]): Promise<void> {
    await Promise.all(this.saving);
    if (this.changes.length === 0 && this.saving.length === 0 && !updateSplitKeys) return;
    let earlier = this.index;
    const index = await this.section.close((newest) => {
      earlier = newest;
      const partitions = this.changes.reduce((all, { range, pack }) => assign(all, range, pack), newest.partitions);
      return { ...newest, partitions, splitKeys: updateSplitKeys?.(newest.splitKeys) ?? newest.splitKeys };
    });
    if (!index) return;
    const live = new Set(listPackIds(index));
    const replaced = listPackIds(earlier).filter((id) => !live.has(id));
    for (const id of replaced) this.section.memory.delete(this.getMemoryName(id));
    await Promise.all([this.section.stored?.remove(replaced), this.removeWordIndexes(earlier, index)]);
  }

  /** No search asks again for the word index of a pack, once no pack starts at the same key. */
  private async removeWordIndexes(earlier: PackIndex, index: PackIndex): Promise<void> {
    const { cache } = this.stores;
    const starts = new Set(listPackStarts(index));
    const names = listPackStarts(earlier).flatMap((from) => (starts.has(from) ? [] : getWordIndexName(from)));
    if (cache) await new StoredEntries(cache, SECTIONS.indexes.folder).remove(names);
  }

  private remember(id: string, pack: Pack): void {
    const bytes = pack.bytes.length + pack.files.length * FILE_BYTES;
    this.section.memory.set(this.getMemoryName(id), pack, bytes, { trim: keepUnlessHolding });
  }

  /** A pack keeps its id through a purge, but what was remembered of it before may hold the purged file. */
  private getMemoryName(id: string): string {
    return `${id} ${this.index.generation}`;
  }
}
