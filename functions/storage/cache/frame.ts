import { crc32 } from 'node:zlib';
import { ignoring } from '../../../common/errors.js';
import type { RecordKind } from '../records.js';

/*
 * Segments and vectors are stored alike: a CRC-32 of all that follows, the length of the header, the header as JSON,
 * spaces up to a multiple of four bytes, and the body. All numbers are little-endian.
 */

const PREAMBLE = 8;

/** The bytes have a buffer of their own, so a thread can hand them over. */
export function encodeFrame<T extends object>(kind: RecordKind<T>, header: T, parts: ArrayBufferView[]): Uint8Array {
  const json = kind.encode(header).body;
  const headerBytes = Math.ceil(json.length / 4) * 4;
  let at = PREAMBLE + headerBytes;
  const bytes = Buffer.from(new ArrayBuffer(parts.reduce((sum, part) => sum + part.byteLength, at)));
  bytes.fill(' ', PREAMBLE, at).set(json, PREAMBLE);
  for (const { buffer, byteOffset, byteLength } of parts) {
    bytes.set(new Uint8Array(buffer, byteOffset, byteLength), at);
    at += byteLength;
  }
  bytes.writeUInt32LE(headerBytes, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)));
  return bytes;
}

/** Gives `undefined` for what is damaged, or of another format. The body starts at a multiple of four bytes. */
export function decodeFrame<T extends object>(
  kind: RecordKind<T>,
  stored: Uint8Array,
): { header: T; body: Uint8Array } | undefined {
  const { buffer, byteOffset, length } = stored.byteOffset % 4 === 0 ? stored : new Uint8Array(stored);
  const bytes = Buffer.from(buffer, byteOffset, length);
  if (length <= PREAMBLE || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
  const end = PREAMBLE + bytes.readUInt32LE(4);
  try {
    return { header: kind.decode(bytes.subarray(PREAMBLE, end)), body: bytes.subarray(end) };
  } catch (error) {
    return ignoring('unavailable')(error);
  }
}
