import { crc32 } from 'node:zlib';
import { decodeFrame, encodeFrame } from '../../storage/cache/frame.js';
import { RecordKind } from '../../storage/records.js';

/*
 * A model's vectors are divided into shards by the keys of their files. A shard's header lists each file with the
 * checksums of its passages, and its body holds their vectors in that order, at one byte for each dimension.
 */

export const SHARDS = 16;

interface ShardHeader {
  /** The cache's generation when the shard was written. Format 1 has none. */
  generation?: string;
  model: string;
  dimensions: number;
  files: { key: string; checksums: number[] }[];
}

const headers = new RecordKind<ShardHeader>('vector shard', 2, undefined, { 1: (record) => record });

/** One file's vectors, by the checksum of the passage. */
export type FileVectors = Map<number, Int8Array>;
/** By the key of the file. */
export type Shard = Map<string, FileVectors>;

export const pickShard = (key: string): number => crc32(key) % SHARDS;

export function encodeShard({ generation, model, dimensions }: Omit<ShardHeader, 'files'>, shard: Shard): Uint8Array {
  const files = [...shard].map(([key, vectors]) => ({ key, checksums: [...vectors.keys()] }));
  const parts = [...shard.values()].flatMap((vectors) => [...vectors.values()]);
  return encodeFrame(headers, { generation, model, dimensions, files }, parts);
}

/** The vectors are views of `bytes`. It gives `undefined` for a shard that is damaged, or of another format. */
export function decodeShard(bytes: Uint8Array): { header: ShardHeader; shard: Shard } | undefined {
  const frame = decodeFrame(headers, bytes);
  if (!frame) return undefined;
  const { header, body } = frame;
  let count = 0;
  const next = () => new Int8Array(body.buffer, body.byteOffset + header.dimensions * count++, header.dimensions);
  const shard = new Map(header.files.map(({ key, checksums }) => [key, new Map(checksums.map((it) => [it, next()]))]));
  return { header, shard };
}

/** The shard without these files, or the same one if it has none of them. The rest is copied out of their buffer. */
export function omitFiles(shard: Shard, keys: ReadonlySet<string>): Shard {
  const others = [...shard].filter(([key]) => !keys.has(key));
  if (others.length === shard.size) return shard;
  return new Map(others.map(([key, vectors]) => [key, new Map([...vectors].map(([sum, it]) => [sum, it.slice()]))]));
}

/** What a purge of these files leaves of a stored shard. */
export function trimShard(bytes: Uint8Array, keys: ReadonlySet<string>): { bytes: Uint8Array } | 'keep' | 'remove' {
  const stored = decodeShard(bytes);
  if (!stored) return 'remove';
  const rest = omitFiles(stored.shard, keys);
  return rest === stored.shard ? 'keep' : { bytes: encodeShard(stored.header, rest) };
}
