import { buffer } from 'node:stream/consumers';
import { AfsError, ignoring } from '../../common/errors.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import type { Body, HeadOptions, ObjectHead, ObjectStore, StreamedBody } from './object-store.js';

/** A larger object is read piece by piece, so that memory stays bounded. */
export const PIECE_BYTES = 8 * 1024 * 1024;
const MAX_BUFFERED_BYTES = 1024 ** 3;

export interface OpenObject extends ObjectHead {
  body: Body;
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
  { versionId, signal, wholeBytes = PIECE_BYTES }: HeadOptions & { wholeBytes?: number },
): Promise<OpenObject | null> {
  const whole = await store.get(key, { versionId, signal, maxBytes: wholeBytes }).catch(ignoring('too_large'));
  if (whole !== undefined) return whole;
  const head = await store.head(key, { versionId, signal });
  return head && { ...head, body: { length: head.size, chunks: () => readPieces(store, head) } };
}

/** The bytes of one version, in order. If that version can no longer be had, it throws rather than mix two. */
export async function* readPieces(
  store: Pick<ObjectStore, 'get'>,
  { key, versionId, etag, size }: ObjectHead,
  { start, end } = { start: 0, end: size },
): AsyncGenerator<Uint8Array> {
  for (let position = start; position < end; position += PIECE_BYTES) {
    const range = { start: position, end: Math.min(end, position + PIECE_BYTES) };
    const piece = await store.get(key, { range, versionId, signal: AbortSignal.timeout(LIMITS.requestMs) });
    if (!piece || piece.etag !== etag || piece.body.length !== range.end - range.start) {
      throw new AfsError('conflict', `${quote(key)} changed while it was being read. Try again.`);
    }
    yield piece.body;
  }
}
