// The characters of a DOC file lie in its main stream in pieces, in any order. A table puts them in the text's order.
import iconv from 'iconv-lite';
import { ByteReader } from '../byte-reader.js';
import { type Format, Formatting } from './formatting.js';
import { createItemCounter } from './lists.js';
import { findRange, type Range, readRanges, type WordFile } from './word-file.js';

/** Text in one format, or one of the characters that stand for something else. */
export interface Stretch {
  text: string;
  format: Format;
  /** Of its first character, in the text. */
  position: number;
  /** A table of pieces names its first character by these two: where it is stored, and what a fast save changed. */
  address: number;
  change: number;
}

/** An address with this bit is twice the place of text that has one byte for a character. */
export const NARROW = 0x4000_0000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Word marks fields, notes, cells and pictures with them.
const STRETCH = /[^\x00-\x08\x0c-\x1f]+|./gs;
/** The properties that matter here, of those that a fast save can name by a number alone. */
const SHORT_CHANGES: Record<number, number> = {
  12: 0x260a,
  65: 0x0800,
  66: 0x0801,
  87: 0x0837,
  92: 0x083c,
  104: 0x2a48,
  115: 0x2a53,
};

const findPlace = (address: number): number => (address & NARROW ? (address - NARROW) / 2 : address);

export class Characters {
  /** The start of the table, which holds what fast saves changed. */
  readonly changesTable: Buffer;
  private readonly changes: Buffer[] = [];
  private readonly pieces: ReturnType<typeof readRanges>;
  private readonly formatting: Formatting;
  private readonly countItem: ReturnType<typeof createItemCounter>;

  constructor(private readonly file: WordFile) {
    const table = file.openTable('pieces');
    while (table.uint8() === 1) {
      const length = table.uint16();
      this.changes.push(table.bytes.subarray(table.at, table.skip(length).at));
    }
    this.changesTable = table.bytes.subarray(0, table.at - 1);
    const length = table.uint32();
    this.pieces = readRanges(new ByteReader(table.bytes.subarray(table.at, table.at + length)), 8);
    this.formatting = new Formatting(file);
    this.countItem = createItemCounter(file, this.formatting.fonts);
  }

  *read([start, end]: Range): Generator<Stretch> {
    for (let position = start; position < end; ) {
      const piece = this.pieces[findRange(this.pieces, position)];
      if (!piece || piece.range[0] > position) throw new Error('Some of the text is missing.');
      const [first, change] = [piece.item.readUInt32LE(2), piece.item.readUInt16LE(6)];
      // With either width, an address grows by two for each character.
      const findAddress = () => first + 2 * (position - piece.range[0]);
      const [width, place] = [first & NARROW ? 1 : 2, findPlace(findAddress())];
      const { format, end: formatEnd } = this.formatting.find(place, this.readChange(change));
      const count = Math.min(Math.ceil((formatEnd - place) / width), Math.min(end, piece.range[1]) - position);
      const bytes = this.file.main.subarray(place, place + count * width);
      if (count < 1 || bytes.length < count * width) throw new Error('Some of the text is missing.');
      for (const text of (width === 1 ? iconv.decode(bytes, 'cp1252') : bytes.toString('utf16le')).match(STRETCH) ??
        []) {
        yield { text, format, position, address: findAddress(), change };
        position += text.length;
      }
    }
  }

  /** The number or bullet of the paragraph that a character ends, if it is in a list. This counts the item. */
  readMarker({ address, change }: Stretch): { text: string; level: number } | undefined {
    const { list, level } = this.formatting.findItem(findPlace(address), this.readChange(change));
    return list > 0 ? { text: this.countItem(list, level), level } : undefined;
  }

  /** The edges of the table's row that a character ends, if it ends one. */
  readRowEnd({ address }: Stretch): number[] | undefined {
    return this.formatting.findRowEnd(findPlace(address));
  }

  private readChange(change: number): Buffer | undefined {
    if (change & 1) return this.changes[change >> 1];
    const id = SHORT_CHANGES[(change >> 1) & 0x7f];
    return id ? Buffer.from([id & 0xff, id >> 8, change >> 8]) : undefined;
  }
}
