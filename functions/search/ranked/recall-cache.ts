import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import type { ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import type { Corpus } from '../corpus/corpus.js';

const FOLDER = 'recall/';
const GENERATION_KEY = `${FOLDER}generation.json`;
const LARGEST_OBJECT = 128 * 1024 * 1024;
const MEMORY_BYTES = 192 * 1024 * 1024;
/** What no search has used for this long is let go, so an erased tenant's words do not linger. */
const IDLE_MS = 15 * 60_000;
/** Each step has its own time, so that work which ends at the search's deadline is still saved. */
const STEP_MS = 4000;

const generations = new RecordKind<{ id: string }>('recall generation', 1);

/** Something that is kept in memory. `size` is about how many bytes it takes. */
interface Sized {
  size: number;
  /** Is called when it is let go. */
  dispose?(): void;
}

const memory = new LRUCache<string, Sized>({
  maxSize: MEMORY_BYTES,
  sizeCalculation: ({ size }) => Math.ceil(size) + 200,
  dispose: (value) => value.dispose?.(),
  ttl: IDLE_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

let purges = 0;

const step = (): CallOptions => ({ signal: AbortSignal.timeout(STEP_MS) });

/**
 * One search's access to the segments and vectors of a corpus, in this process's memory and in storage. A failure of
 * storage costs time alone.
 *
 * A search that is under way during a purge may hold the purged text. So a purge ends the generation, and a search
 * removes what it has stored if the generation is no longer the one that it knew before it read any file.
 */
export class RecallCache {
  /** Absent until `open` has found one. Nothing is stored without it. */
  generation?: string;
  private readonly prefix: string;
  private readonly store?: ObjectStore;
  private readonly purgesAtStart = purges;
  private readonly writes: Promise<string>[] = [];

  constructor({ store, cache }: Pick<Corpus, 'store' | 'cache'>) {
    this.prefix = `${store.location}\0`;
    this.store = cache;
  }

  /** Must end before any file is read. `remembered` saves a request, at the risk that what is stored is removed again. */
  async open(accepts: 'remembered' | 'current'): Promise<void> {
    if (!this.store) return;
    const known = accepts === 'remembered' ? this.remembered<Sized & { id: string }>(GENERATION_KEY) : undefined;
    this.generation = known?.id ?? (await this.storedGeneration(this.store).catch(ignoring()));
    if (this.generation && !known) this.remember(GENERATION_KEY, { id: this.generation, size: 0 });
  }

  remembered<T extends Sized>(name: string): T | undefined {
    return memory.get(this.prefix + name) as T | undefined;
  }

  /** False if the value was not kept. */
  remember<T extends Sized>(name: string, value: T): boolean {
    return this.purgesAtStart === purges && memory.set(this.prefix + name, value).has(this.prefix + name);
  }

  forget(name: string): void {
    memory.delete(this.prefix + name);
  }

  async read(name: string): Promise<Uint8Array | undefined> {
    if (!this.generation) return undefined;
    return (await this.store?.get(FOLDER + name, { maxBytes: LARGEST_OBJECT, ...step() }).catch(ignoring()))?.body;
  }

  /** The write goes on in the background until `close`. */
  write(name: string, bytes: Uint8Array): void {
    if (!this.generation || !this.store) return;
    const written = this.store.put(FOLDER + name, bytes, { kind: 'overwrite' }, step()).catch(ignoring());
    this.writes.push(written.then(() => FOLDER + name));
  }

  async close(): Promise<void> {
    const { store } = this;
    const keys = await Promise.all(this.writes);
    if (!store || keys.length === 0) return;
    const current = await generations.read(store, GENERATION_KEY, step()).catch(ignoring());
    if (current?.id === this.generation) return;
    this.forget(GENERATION_KEY);
    await Promise.all(keys.map((key) => store.purge(key, step()).catch(ignoring())));
  }

  /** Removes every segment and vector of the corpus, old versions included. */
  async purge(options: CallOptions): Promise<void> {
    try {
      await this.store?.purge(GENERATION_KEY, options);
      await this.store?.purgeAll(FOLDER, options);
    } finally {
      purges++;
      for (const key of [...memory.keys()]) if (key.startsWith(this.prefix)) memory.delete(key);
    }
  }

  /** Starts a generation if there is none, or if its record is damaged. */
  private async storedGeneration(store: ObjectStore): Promise<string> {
    const object = await store.get(GENERATION_KEY, step());
    const fresh = { id: randomId() };
    if (!object) return ((await generations.create(store, GENERATION_KEY, fresh, step())) ?? fresh).id;
    try {
      return generations.decode(object.body).id;
    } catch {
      await store.put(GENERATION_KEY, generations.encode(fresh).body, { kind: 'overwrite' }, step());
      return fresh.id;
    }
  }
}
