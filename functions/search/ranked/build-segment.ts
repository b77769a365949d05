import { crc32, inflateRawSync } from 'node:zlib';
import { encodeFrame } from '../../storage/cache/frame.js';
import { InvertedIndex, Numbers } from './inverted-index.js';
import { splitIntoSections } from './passages.js';
import { FIELDS, type IndexedFile, type PassageRow, segmentHeaders } from './segment.js';
import { hasTooManyWords } from './words.js';

/* This runs in a worker thread, unless the text is very short. */

export interface SegmentInput {
  blocks: { data: Uint8Array; isCompressed: boolean }[];
  /** Each is a span of a block's UTF-8 text. */
  files: (Pick<IndexedFile, 'key' | 'version'> & { block: number; start: number; end: number; isDocument: boolean })[];
}

/** Each passage repeats its headings, which could fill the memory. The repeats may exceed the file's length by this. */
const CONTEXT_CHARACTERS = 1024 * 1024;

/** Indexes some files, and gives the bytes of their segment. Each passage also gets the words of its path and headings. */
export function buildSegment({ blocks, files }: SegmentInput): Uint8Array {
  const texts = blocks.map(({ data, isCompressed }) => (isCompressed ? inflateRawSync(data) : data));
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const index = new InvertedIndex();
  const rows = new Numbers();
  const indexed = files.map(({ key, version, block, start, end, isDocument }): IndexedFile => {
    const text = decoder.decode(texts[block]?.subarray(start, end));
    const name = key.replace(/(?<=[^/])\.\w{1,8}$/, '');
    const first = index.passageCount;
    if (hasTooManyWords(text)) return { key, version, first, count: 0, hasTooManyWords: true };
    const locations: IndexedFile['locations'] = [];
    let contextRoom = CONTEXT_CHARACTERS + text.length;
    let [offset, bytes] = [0, 0];
    const toByteOffset = (next: number) => {
      bytes += Buffer.byteLength(text.slice(offset, next));
      offset = next;
      return bytes;
    };
    for (const { headings, location, passages } of splitIntoSections(text, key, isDocument)) {
      if (location && passages[0] && location !== locations.at(-1)?.[1])
        locations.push([passages[0].startLine, location]);
      const context = [name, ...headings].join('\n');
      for (const span of passages) {
        const passage = text.slice(span.start, span.end);
        contextRoom -= context.length;
        const row: PassageRow = {
          startLine: span.startLine,
          endLine: span.endLine,
          start: toByteOffset(span.start),
          end: toByteOffset(span.end),
          termCount: index.add(contextRoom >= 0 ? context : '', passage),
          checksum: crc32(passage),
        };
        for (const field of FIELDS) rows.push(row[field]);
      }
    }
    return { key, version, first, count: index.passageCount - first, ...(isDocument && { locations }) };
  });
  const { terms, termCount, parts } = index.encode();
  const header = { files: indexed, passageCount: index.passageCount, termCount, terms };
  return encodeFrame(segmentHeaders, header, [rows.all, ...parts]);
}
