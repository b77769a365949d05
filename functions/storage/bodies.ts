import { buffer } from 'node:stream/consumers';
import { AfsError, ignoring } from '../../common/errors.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import {
  type Body,
  type HeadOptions,
  type ObjectHead,
  type ObjectStore,
  SourceChangedError,
  type StreamedBody,
} from './object-store.js';

/** A larger object is read piece by piece, so that memory stays bounded. */
export const PIECE_BYTES = 8 * 1024 * 1024;
const MAX_BUFFERED_BYTES = 1024 ** 3;

export interface OpenObject extends ObjectHead {
  body: Body;
}

interface OpenOptions extends HeadOptions {
  wholeBytes?: number;
}

export const isStreamed = (body: Body): body is StreamedBody => 'chunks' in body;

export async function readAll(body: Body): Promise<Uint8Array> {
  if (!isStreamed(body)) return body;
  if (body.length <= MAX_BUFFERED_BYTES) return buffer(body.chunks());
  const limit = formatBytes(MAX_BUFFERED_BYTES);
  throw new AfsError('too_large', `Storage in memory takes files of up to ${limit}. Use a folder or a bucket.`);
}

/**
 * Reads an object of any size. One of up to `wholeBytes` comes in one request, and the body of a larger one is fetched
 * as it is read.
 */
export async function openObject(
  store: ObjectStore,
  key: string,
  { versionId, signal, wholeBytes = PIECE_BYTES }: OpenOptions,
): Promise<OpenObject | null> {
  const whole = await store.get(key, { versionId, signal, maxBytes: wholeBytes }).catch(ignoring('too_large'));
  if (whole !== undefined) return whole;
  const head = await store.head(key, { versionId, signal });
  return head && { ...head, body: { length: head.size, chunks: () => readPieces(store, head) } };
}

/**
 * Opens an object whose body is to be put under a key of the same store. Where the store copies by itself, only the
 * head is read. The put then fails if an object with no version has changed meanwhile, so a small one is read after
 * all, unless the caller `handlesChange`.
 */
export async function openForCopy(
  store: ObjectStore,
  key: string,
  options: OpenOptions & { handlesChange?: boolean },
): Promise<OpenObject | null> {
  const address = store.findCopyAddress(key);
  if (address === undefined) return openObject(store, key, options);
  const head = await store.head(key, { versionId: options.versionId, signal: options.signal });
  if (!head) return null;
  const versionId = options.versionId ?? head.versionId;
  if (versionId === undefined && head.size <= PIECE_BYTES && !options.handlesChange)
    return openObject(store, key, options);
  const source = { address, key, etag: head.etag, versionId };
  const chunks = () => readPieces(store, { ...head, versionId: options.versionId });
  return { ...head, body: { length: head.size, chunks, source } };
}

/** The bytes of one version, in order. If that version can no longer be had, it throws rather than mix two. */
export async function* readPieces(
  store: Pick<ObjectStore, 'get'>,
  { key, versionId, etag, size }: Pick<ObjectHead, 'key' | 'versionId' | 'etag' | 'size'>,
  { start, end } = { start: 0, end: size },
): AsyncGenerator<Uint8Array> {
  for (let position = start; position < end; position += PIECE_BYTES) {
    const range = { start: position, end: Math.min(end, position + PIECE_BYTES) };
    const piece = await store.get(key, { range, versionId, signal: AbortSignal.timeout(LIMITS.requestMs) });
    if (!piece || piece.etag !== etag || piece.body.length !== range.end - range.start) {
      throw new SourceChangedError(key);
    }
    yield piece.body;
  }
}
