import type { CacheSection } from '../../storage/cache/section.js';
import { digest } from '../../storage/digest.js';
import { VECTORS } from './recall-section.js';
import { decodeShard, encodeShard, omitFiles, SHARDS, type Shard } from './shard.js';

/** A shard keeps all the files of the search that writes it, and others only up to this size. */
const SHARD_BYTES = 10 * 1024 * 1024;
/** About what the objects that describe one vector take. */
const ITEM_BYTES = 160;

/** Only a vector's direction counts, so it is scaled to fill the range of a byte. */
export function quantize(vector: number[]): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Int8Array.from(vector, (value) => Math.round((value / largest) * 127));
}

export function cosine(a: Int8Array, b: Int8Array): number {
  let [product, squaresOfA, squaresOfB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] as number;
    const y = b[at] as number;
    product += x * y;
    squaresOfA += x * x;
    squaresOfB += y * y;
  }
  return product / (Math.sqrt(squaresOfA * squaresOfB) || 1);
}

/**
 * The shards of one model. Those of another model, or with vectors of another length, count as empty. So does one that
 * the generation does not own, which may hold a purged file that `save` would otherwise pass on.
 */
export class VectorStore {
  constructor(
    private readonly cache: CacheSection,
    private readonly model: string,
    private readonly dimensions: number,
  ) {}

  /** What this process last saw of a shard. It must not be changed. */
  remembered(number: number): Shard | undefined {
    return this.cache.memory.get(this.getMemoryName(number));
  }

  listRemembered(): number[] {
    return Array.from({ length: SHARDS }, (_, number) => number).filter((number) => this.remembered(number));
  }

  /** The stored shard, to which another instance may have added, together with what is remembered of it. */
  async load(number: number): Promise<Shard> {
    const bytes = await this.cache.stored?.read(this.getStoredName(number));
    const shard: Shard = new Map(this.remembered(number));
    for (const [key, vectors] of (bytes && this.decode(bytes)) ?? []) {
      shard.set(key, new Map([...(shard.get(key) ?? []), ...vectors]));
    }
    this.remember(number, shard);
    return shard;
  }

  /** Stores a shard that has `files`, and then as many of `others` as there is room for. The last writer wins. */
  save(number: number, files: Shard, others: Shard): void {
    const shard = new Map(files);
    let room = SHARD_BYTES - this.measure(files);
    for (const [key, vectors] of others) {
      if (shard.has(key)) continue;
      room -= vectors.size * this.dimensions;
      if (room >= 0) shard.set(key, vectors);
    }
    const { model, dimensions } = this;
    const bytes = encodeShard({ generation: this.cache.record.generation, model, dimensions }, shard);
    void this.cache.stored?.write(this.getStoredName(number), bytes);
    this.cache.renew();
    // Decoded again, its vectors share one buffer, and hold no earlier one in memory.
    this.remember(number, this.decode(bytes) ?? shard);
  }

  private decode(bytes: Uint8Array): Shard | undefined {
    const stored = decodeShard(bytes);
    if (stored?.header.model !== this.model || stored.header.dimensions !== this.dimensions) return undefined;
    // Until the first purge, a shard may be an earlier release's, which has no stamp and names its generation here.
    const { generation, inherited } = this.cache.record;
    return inherited || [undefined, generation].includes(stored.header.generation) ? stored.shard : undefined;
  }

  private remember(number: number, shard: Shard): void {
    this.cache.memory.set(this.getMemoryName(number), shard, this.measure(shard, ITEM_BYTES), { trim: omitFiles });
  }

  private measure(shard: Shard, overhead = 0): number {
    return [...shard.values()].reduce((sum, vectors) => sum + vectors.size * (this.dimensions + overhead), 0);
  }

  private getStoredName(number: number): string {
    return `${VECTORS}${digest(this.model, 16)}/${number}`;
  }

  /** After a purge by another instance, what this one remembers must not be stored again. */
  private getMemoryName(number: number): string {
    return `${this.getStoredName(number)} ${this.dimensions} ${this.cache.record.generation}`;
  }
}
