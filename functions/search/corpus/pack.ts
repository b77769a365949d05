import { decodeFrame, encodeFrame } from '../../storage/cache/frame.js';
import { RecordKind } from '../../storage/records.js';
import { type Block, type FileText, listFileTexts, type PackEntry } from './blocks.js';

interface PackHeader {
  /** The body has each block's filter and then its deflated text. The numbers are their lengths. */
  blocks: { entries: PackEntry[]; filter: number; data: number }[];
}

/**
 * Format 2 differs only in its frame. Format 1 has no upgrade, so its packs are rebuilt: they hold a document as binary,
 * or as a PDF's raw source.
 */
const headers = new RecordKind<PackHeader>('search pack', 3, undefined, { 2: (header) => header });

export interface Pack {
  /** Its CRC-32, which changes when the content does. */
  checksum: number;
  files: FileText[];
  /** As stored. The blocks are views of it. */
  bytes: Uint8Array;
}

export const listPackKeys = ({ files }: Pack): string[] => files.map(({ entry }) => entry.key);

export function encodePack(blocks: Block[]): Pack {
  const listed = blocks.map(({ entries, filter, data }) => ({
    entries,
    filter: filter?.length ?? 0,
    data: data.length,
  }));
  const parts = blocks.flatMap(({ filter = new Uint8Array(), data }) => [filter, data]);
  return decodePack(encodeFrame(headers, { blocks: listed }, parts)) as Pack;
}

/** Gives `undefined` for a pack that is damaged, or of another format. */
export function decodePack(bytes: Uint8Array): Pack | undefined {
  const frame = decodeFrame(headers, bytes);
  if (!frame) return undefined;
  let position = 0;
  const take = (length: number) => {
    position += length;
    return frame.body.subarray(position - length, position);
  };
  const blocks = frame.header.blocks.map(({ entries, filter, data }) => ({
    entries,
    filter: take(filter),
    data: take(data),
  }));
  return { checksum: frame.checksum, files: listFileTexts(blocks), bytes };
}
