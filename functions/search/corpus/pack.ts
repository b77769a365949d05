import { crc32 } from 'node:zlib';
import { ignoring } from '../../../common/errors.js';
import { RecordKind } from '../../storage/records.js';
import { type Block, type FileText, filesIn, type PackEntry } from './blocks.js';

/*
 * A stored pack is a CRC-32 of all that follows, the length of the header, the header as JSON, and then each block's
 * filter and deflated text. Both numbers take four bytes, big-endian.
 */

const PREAMBLE = 8;

/** Format 1 has no upgrade, so its packs are rebuilt: they hold a document as binary, or as a PDF's raw source. */
const headers = new RecordKind<{ blocks: { entries: PackEntry[]; filter: number; data: number }[] }>('search pack', 2);

export interface Pack {
  /** Its CRC-32, which changes when the content does. */
  checksum: number;
  files: FileText[];
  /** As stored. The blocks are views of it. */
  bytes: Uint8Array;
}

export function encodePack(blocks: Block[]): Pack {
  const header = headers.encode({
    blocks: blocks.map(({ entries, filter, data }) => ({ entries, filter: filter?.length ?? 0, data: data.length })),
  }).body;
  const parts = blocks.flatMap(({ filter = new Uint8Array(), data }) => [filter, data]);
  const bytes = Buffer.concat([Buffer.alloc(PREAMBLE), header, ...parts]);
  bytes.writeUInt32BE(header.length, 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(4)));
  return open(bytes);
}

/** Gives `undefined` for a pack that is damaged, or of another format. */
export function decodePack(body: Uint8Array): Pack | undefined {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  if (bytes.length <= PREAMBLE || bytes.readUInt32BE() !== crc32(bytes.subarray(4))) return undefined;
  try {
    return open(bytes);
  } catch (error) {
    return ignoring('unavailable')(error);
  }
}

function open(bytes: Buffer): Pack {
  let position = PREAMBLE;
  const take = (length: number) => {
    position += length;
    return bytes.subarray(position - length, position);
  };
  const { blocks } = headers.decode(take(bytes.readUInt32BE(4)));
  const files = filesIn(
    blocks.map(({ entries, filter, data }) => ({ entries, filter: take(filter), data: take(data) })),
  );
  return { checksum: bytes.readUInt32BE(), files, bytes };
}
