import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { decodePack, type Pack } from './pack.js';
import { decodeIndex, emptyIndex, indexRecords, type PackIndex } from './pack-index.js';

const INDEX_KEY = 'search/index.json';
const PACKS = 'search/packs/';
const LARGEST_PACK = 128 * 1024 * 1024;
/** Each step has its own time: a slow cache must not use up the search's, and work done by its deadline is saved. */
const STEP_MS = 4000;
const PACK_STEP_MS = 8000;

const step = (ms = STEP_MS): CallOptions => ({ signal: AbortSignal.timeout(ms) });

/** Packs and their index in a cache store. A failure there costs time alone, so only `purge` throws for one. */
export class PackStore {
  constructor(private readonly cache: ObjectStore) {}

  async readIndex(): Promise<PackIndex | 'missing' | 'damaged' | 'unreachable'> {
    const object = await this.cache.get(INDEX_KEY, step()).catch(ignoring());
    if (!object) return object === null ? 'missing' : 'unreachable';
    return decodeIndex(object.body) ?? 'damaged';
  }

  /** Starts a generation, or joins the one that another instance has just started. */
  async createIndex(overDamaged: boolean): Promise<PackIndex | undefined> {
    const index = emptyIndex(randomId());
    const mode = { kind: overDamaged ? 'overwrite' : 'create' } as const;
    if (await this.cache.put(INDEX_KEY, indexRecords.encode(index).body, mode, step()).catch(ignoring())) {
      await this.cache.purgeAll(PACKS, step()).catch(ignoring());
      return index;
    }
    const found = await this.readIndex();
    return typeof found === 'string' ? undefined : found;
  }

  /** Applies `change` to the newest index, unless its generation has ended. Gives `undefined` if storage failed. */
  async updateIndex(
    generation: string,
    change: (index: PackIndex) => PackIndex,
  ): Promise<PackIndex | 'ended' | undefined> {
    const ifOurs = (current: PackIndex | null) => {
      const index = current && decodeIndex(indexRecords.encode(current).body);
      return index?.generation === generation ? change(index) : undefined;
    };
    const index = await indexRecords.update(this.cache, INDEX_KEY, ifOurs, step()).catch(ignoring());
    return index === undefined || index?.generation === generation ? index : 'ended';
  }

  async read(id: string): Promise<Pack | undefined> {
    const object = await this.cache
      .get(PACKS + id, { maxBytes: LARGEST_PACK, ...step(PACK_STEP_MS) })
      .catch(ignoring());
    return object ? decodePack(object.body) : undefined;
  }

  async write(id: string, { bytes }: Pack): Promise<boolean> {
    return Boolean(
      await this.cache.put(PACKS + id, bytes, { kind: 'overwrite' }, step(PACK_STEP_MS)).catch(ignoring()),
    );
  }

  async remove(id: string): Promise<void> {
    await this.cache.purge(PACKS + id, step()).catch(ignoring());
  }

  /** The index goes first: a search that writes a pack after this then finds its generation ended, and removes it. */
  async purge(options: CallOptions): Promise<void> {
    await this.cache.purge(INDEX_KEY, options);
    await this.cache.purgeAll(PACKS, options);
  }
}
