import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { groupBy } from '../../core/group-by.js';
import { compareKeys } from '../../storage/listing.js';
import type { DecodedFile } from './corpus.js';
import { buildFilter } from './ngram-filter.js';

/** What is known of one file, for as long as it has this ETag. */
export interface PackEntry extends Omit<DecodedFile, 'text'> {
  key: string;
  etag: string;
  /** The length of its text, in bytes. */
  length: number;
}

/** The text of some files, end to end. */
export interface Block {
  entries: PackEntry[];
  data: Uint8Array;
  /** A block of a pack has a filter, and its `data` is compressed. That of a file that was just fetched has none. */
  filter?: Uint8Array;
}

/** Where one file's text lies. */
export interface FileText {
  entry: PackEntry;
  block: Block;
  /** Its offset in the block's uncompressed text. */
  start: number;
}

/** A file that was just fetched, in a block of its own. */
export function toFileText(key: string, { text, ...facts }: DecodedFile & Pick<PackEntry, 'etag'>): FileText {
  const entry = { key, length: text.length, ...facts };
  return { entry, block: { entries: [entry], data: text }, start: 0 };
}

export const measureText = (block: Block): number => block.entries.reduce((sum, entry) => sum + entry.length, 0);

/** The text of a block that is compressed. */
export const inflateBlock = (block: Block): Promise<Uint8Array> =>
  promisify(inflateRaw)(block.data, { chunkSize: measureText(block) + 64 });

export function listFileTexts(blocks: Block[]): FileText[] {
  const files: FileText[] = [];
  for (const block of blocks) {
    let start = 0;
    for (const entry of block.entries) {
      files.push({ entry, block, start });
      start += entry.length;
    }
  }
  return files;
}

/** Compressed blocks that hold just these files. A block that is still whole, and not too small, is used as it is. */
export async function repack(files: FileText[], blockBytes: number): Promise<Block[]> {
  const byBlock = groupBy(files, ({ block }) => block);
  const kept: Block[] = [];
  const loose: { entry: PackEntry; text: Uint8Array }[] = [];
  const open = async ([block, members]: [Block, FileText[]]) => {
    const size = measureText(block);
    if (block.filter && members.length === block.entries.length && size >= blockBytes / 4) return void kept.push(block);
    const text = block.filter ? await inflateBlock(block) : block.data;
    for (const { entry, start } of members) loose.push({ entry, text: text.subarray(start, start + entry.length) });
  };
  await Promise.all([...byBlock].map(open));

  const groups: (typeof loose)[] = [];
  let size = blockBytes;
  for (const file of loose.sort((a, b) => compareKeys(a.entry.key, b.entry.key))) {
    if (size >= blockBytes) {
      groups.push([]);
      size = 0;
    }
    groups.at(-1)?.push(file);
    size += file.text.length;
  }
  const made = groups.map(async (group): Promise<Block> => {
    const texts = group.map((file) => file.text);
    const text = texts.length === 1 ? (texts[0] as Uint8Array) : Buffer.concat(texts);
    const data = await promisify(deflateRaw)(text, { level: 5, chunkSize: 64 * 1024 });
    return { entries: group.map((file) => file.entry), data, filter: buildFilter(text) };
  });
  return [...kept, ...(await Promise.all(made))];
}
