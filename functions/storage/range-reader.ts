import { LRUCache } from 'lru-cache';
import { type CallOptions, checkDeadline, untilAborted } from '../../common/deadline.js';
import { readPieces } from './bodies.js';
import type { ObjectHead, ObjectStore } from './object-store.js';

/** One version of an object. Where the store keeps no versions, only the ETag tells it from a later one. */
export type PinnedObject = Pick<ObjectHead, 'key' | 'etag' | 'size' | 'versionId'>;

const BLOCK_BYTES = 2 * 1024 * 1024;
const KEPT_BLOCKS = 24;

/**
 * Reads ranges of one version in bounded memory. It fetches whole blocks and keeps the latest, so that many small
 * ranges which lie together cost one request. A read throws `SourceChangedError` if the version is gone.
 */
export function openRanges(store: ObjectStore, object: PinnedObject, { signal }: CallOptions) {
  const blocks = new LRUCache<number, Promise<Buffer>>({ max: KEPT_BLOCKS });
  const fetchBlock = async (start: number): Promise<Buffer> => {
    checkDeadline(signal);
    const range = { start, end: Math.min(object.size, start + BLOCK_BYTES) };
    const { value } = await untilAborted(readPieces(store, object, range).next(), signal);
    return Buffer.from(value.buffer, value.byteOffset, value.length);
  };
  const readBlock = (start: number): Promise<Buffer> => {
    const kept = blocks.get(start);
    if (kept) return kept;
    const block = fetchBlock(start);
    blocks.set(start, block);
    block.catch(() => blocks.delete(start));
    return block;
  };
  const read = async (start: number, end: number): Promise<Buffer> => {
    const parts: Promise<Buffer>[] = [];
    for (let at = start - (start % BLOCK_BYTES); at < end; at += BLOCK_BYTES)
      parts.push(readBlock(at).then((block) => block.subarray(Math.max(0, start - at), end - at)));
    return parts.length === 1 ? (parts[0] as Promise<Buffer>) : Buffer.concat(await Promise.all(parts));
  };
  return { size: object.size, read };
}
