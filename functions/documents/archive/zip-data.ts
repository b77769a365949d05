// Gives the bytes of one file in a ZIP. All but tiny files are inflated on Node's own pool of threads.
import { pipeline, Readable } from 'node:stream';
import { promisify } from 'node:util';
import { constants, crc32, createInflateRaw, inflateRaw, inflateRawSync } from 'node:zlib';
import { isAfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { unreadable } from '../refusals.js';
import type { PackedFile, ZipPlace } from './contents.js';
import type { ZipSource } from './zip-directory.js';

export const LOCAL_HEADER_BYTES = 30;
const LOCAL_HEADER = 0x04034b50;
const READ_BYTES = 4 * 1024 * 1024;
const CHUNK_BYTES = 1024 * 1024;
/** So few bytes are inflated in less time than it takes to hand them to another thread. */
const TINY_BYTES = 16 * 1024;

const inflateInPool = promisify(inflateRaw);

/** Never gives more bytes than the ZIP declares. If they turn out to be wrong, it throws before it ends. */
export async function* readZipFile(source: ZipSource, { name, size, packed }: PackedFile): AsyncGenerator<Buffer> {
  const damagedError = (flaw: string, cause?: unknown) =>
    unreadable(`is damaged: ${quote(name)} in it ${flaw}. Upload it again, or make a new ZIP`, cause);
  const place = packed.place as ZipPlace;
  const header = await source.read(place.offset, place.offset + LOCAL_HEADER_BYTES);
  const start = place.offset + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
  if (header.readUInt32LE() !== LOCAL_HEADER) throw damagedError('is not where its directory says');
  if (start + place.packedSize > place.end) throw damagedError('overlaps what follows it');

  const wrongSize = 'has another size than its directory says';
  let [length, crc] = [0, 0];
  try {
    for await (const chunk of await unpack(source, start, place, size)) {
      length += chunk.length;
      if (length > size) break;
      crc = crc32(chunk, crc);
      yield chunk;
    }
  } catch (error) {
    if (isAfsError(error)) throw error;
    throw damagedError(Object(error).code === 'ERR_BUFFER_TOO_LARGE' ? wrongSize : 'cannot be inflated', error);
  }
  if (length !== size) throw damagedError(wrongSize);
  if (crc !== packed.crc) throw damagedError('fails its checksum');
}

async function unpack(
  source: ZipSource,
  start: number,
  { packedSize, isDeflated }: ZipPlace,
  size: number,
): Promise<Iterable<Buffer> | AsyncIterable<Buffer>> {
  const end = start + packedSize;
  const bytes = Math.max(size, packedSize);
  // A stream would cost a small file several times what inflating it does.
  if (bytes <= CHUNK_BYTES) {
    const inflate = bytes <= TINY_BYTES ? inflateRawSync : inflateInPool;
    const data = await source.read(start, end);
    const room = Math.max(size + 1, constants.Z_MIN_CHUNK);
    return [isDeflated ? await inflate(data, { chunkSize: room, maxOutputLength: room }) : data];
  }
  const data = Readable.from(readRanges(source, start, end), { highWaterMark: 1 });
  // Whoever reads the stream gets its errors.
  return isDeflated ? pipeline(data, createInflateRaw({ chunkSize: CHUNK_BYTES }), () => {}) : data;
}

async function* readRanges(source: ZipSource, start: number, end: number): AsyncGenerator<Buffer> {
  for (let at = start; at < end; at += READ_BYTES) yield source.read(at, Math.min(end, at + READ_BYTES));
}
