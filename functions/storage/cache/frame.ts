import { crc32 } from 'node:zlib';
import type { RecordKind } from '../records.js';

/*
 * Every entry is stored as a frame: a CRC-32 of all that follows, the length of the header, the header as JSON,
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

interface Frame<T> {
  header: T;
  /** It starts at a multiple of four bytes, so that typed arrays can view it. */
  body: Uint8Array;
  checksum: number;
}

/** Gives `undefined` for what is damaged, or of another format. */
export function decodeFrame<T extends object>(kind: RecordKind<T>, stored: Uint8Array): Frame<T> | undefined {
  if (stored.length <= PREAMBLE) return undefined;
  const bytes = stored.byteOffset % 4 === 0 ? stored : new Uint8Array(stored);
  const numbers = new DataView(bytes.buffer, bytes.byteOffset, PREAMBLE);
  const checksum = crc32(bytes.subarray(4));
  // Packs of format 2 have big-endian numbers, and no spaces.
  const isLittleEndian = numbers.getUint32(0, true) === checksum;
  if (numbers.getUint32(0, isLittleEndian) !== checksum) return undefined;
  const end = PREAMBLE + numbers.getUint32(4, isLittleEndian);
  const header = kind.tryDecode(bytes.subarray(PREAMBLE, end));
  return header && { header, body: bytes.subarray(end), checksum };
}
