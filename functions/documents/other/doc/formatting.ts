// What the styles and the direct formatting of a DOC file do to the meaning of its characters.
import { ByteReader } from '../byte-reader.js';
import type { Look } from '../cues.js';
import { findRange, type Range, readNames, readRanges, type WordFile } from './word-file.js';

export interface Format {
  look: Look;
  font?: string;
  /** The character that was inserted as a symbol, for which the text has only a stand-in. */
  symbol?: string;
  /** Where the data stream has the picture or the form field. */
  dataAt?: number;
}

/** The values of properties, by their ids. */
type Properties = Map<number, number>;

const ID = {
  deleted: 0x0800,
  inserted: 0x0801,
  struck: 0x0837,
  hidden: 0x083c,
  script: 0x2a48,
  doublyStruck: 0x2a53,
  insertedBy: 0x4804,
  offset: 0x4845,
  deletedBy: 0x4863,
  style: 0x4a30,
  font: 0x4a4f,
  dataAt: 0x6a03,
  symbol: 0x6a09,
};
/** By the top three bits of an id. A value of the seventh kind starts with its length. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const [AS_STYLE, OPPOSITE_OF_STYLE] = [0x80, 0x81];
const PAGE_BYTES = 512;
const MOST_BASE_STYLES = 20;
const NONE: Buffer = Buffer.alloc(0);

function applyProperties(base: Properties, bytes: Buffer): Properties {
  const properties = new Map(base);
  for (const reader = new ByteReader(bytes); reader.left > 2; ) {
    const id = reader.uint16();
    const length = VALUE_BYTES[id >> 13] || reader.uint8();
    const value = length > 0 && length <= Math.min(4, reader.left) ? bytes.readUIntLE(reader.at, length) : 0;
    reader.skip(length);
    if (id >> 13 > 0 || value < AS_STYLE) properties.set(id, value);
    else if (value === OPPOSITE_OF_STYLE) properties.set(id, Number(!base.get(id)));
  }
  return properties;
}

export class Formatting {
  /** Both are in order, and their ranges are of bytes in the main stream. */
  private readonly runs: { range: Range; page: Buffer; at: number }[];
  private readonly paragraphs: { range: Range; page: Buffer; at: number }[];
  private readonly styles: { base: number; properties: Buffer }[];
  private readonly authors: string[];
  private readonly fonts: string[] = [];
  private readonly known = new Map<string, Format>();

  constructor(private readonly file: WordFile) {
    this.runs = this.readPages('characterPages', 1);
    this.paragraphs = this.readPages('paragraphPages', 13);
    this.styles = readStyles(file.openTable('styles'));
    this.authors = readNames(file.openTable('changeAuthors').skip(6));
    for (const table = file.openTable('fonts').skip(4); table.left > 0; ) {
      const end = table.uint8() + table.at;
      this.fonts.push(table.bytes.toString('utf16le', table.at + 39, end).split('\0')[0] ?? '');
      table.at = end;
    }
  }

  /** The format at a byte of the main stream, and the byte before which it holds. `later` is what a fast save added. */
  find(place: number, later: Buffer = NONE): { format: Format; end: number } {
    const run = this.runs[findRange(this.runs, place)];
    const paragraph = this.paragraphs[findRange(this.paragraphs, place)];
    const own = run?.at ? run.page.subarray(run.at + 1, run.at + 1 + run.page.readUInt8(run.at)) : NONE;
    // A paragraph's properties start with their length, in one byte or two, and then name its style.
    const style = paragraph?.at
      ? paragraph.page.readUInt16LE(paragraph.at + (paragraph.page[paragraph.at] ? 1 : 2))
      : 0;
    const key = `${style} ${own.toString('latin1')}${later.toString('latin1')}`;
    const format = this.known.get(key) ?? this.resolve(style, Buffer.concat([own, later]));
    this.known.set(key, format);
    return { format, end: Math.min(run?.range[1] ?? Infinity, paragraph?.range[1] ?? Infinity) };
  }

  private resolve(paragraphStyle: number, own: Buffer): Format {
    const characterStyle = applyProperties(new Map(), own).get(ID.style);
    const all = [...this.listChain(paragraphStyle), ...this.listChain(characterStyle), own].reduce(
      applyProperties,
      new Map(),
    );
    const nameAuthor = (isOn: number, author: number) =>
      all.get(isOn) ? (this.authors[all.get(author) ?? 0] ?? '') : undefined;
    const [script, offset, symbol] = [all.get(ID.script), all.get(ID.offset) ?? 0, all.get(ID.symbol)];
    const isLowered = script ? script === 2 : offset >= 0x8000;
    return {
      look: {
        isStruck: Boolean(all.get(ID.struck) || all.get(ID.doublyStruck)),
        isHidden: Boolean(all.get(ID.hidden)),
        shift: isLowered ? 'lowered' : script || offset ? 'raised' : undefined,
        insertedBy: nameAuthor(ID.inserted, ID.insertedBy),
        deletedBy: nameAuthor(ID.deleted, all.has(ID.deletedBy) ? ID.deletedBy : ID.insertedBy),
      },
      font: this.fonts[symbol ? symbol & 0xffff : (all.get(ID.font) ?? -1)],
      symbol: symbol ? String.fromCharCode(symbol >>> 16) : undefined,
      dataAt: all.get(ID.dataAt),
    };
  }

  /** The properties of a style, after those of the styles that it is based on. */
  private listChain(id = -1, depth = 0): Buffer[] {
    const style = this.styles[id];
    return style && depth < MOST_BASE_STYLES ? [...this.listChain(style.base, depth + 1), style.properties] : [];
  }

  /** A page lists ranges, and for each the half of where in the page its properties are. Its last byte counts them. */
  private readPages(table: 'characterPages' | 'paragraphPages', itemBytes: number) {
    return readRanges(this.file.openTable(table), 4).flatMap(({ item }) => {
      const page = this.file.main.subarray((item.readUInt32LE() & 0x3fffff) * PAGE_BYTES).subarray(0, PAGE_BYTES);
      const list = new ByteReader(page.subarray(0, 4 + page.readUInt8(PAGE_BYTES - 1) * (4 + itemBytes)));
      return readRanges(list, itemBytes).map(({ range, item }) => ({ range, page, at: 2 * item.readUInt8() }));
    });
  }
}

/** Only what each style says of characters. In a paragraph's style, that follows what it says of the paragraph. */
function readStyles(table: ByteReader): { base: number; properties: Buffer }[] {
  const takeSized = (from: ByteReader) => {
    const length = from.left >= 2 ? from.uint16() : 0;
    return from.bytes.subarray(from.at, from.skip(length + (length % 2)).at - (length % 2));
  };
  const head = takeSized(table);
  return table.list(head.length > 0 ? head.readUInt16LE(0) : 0, () => {
    const style = new ByteReader(takeSized(table));
    if (style.left === 0) return { base: -1, properties: NONE };
    const kindAndBase = style.skip(2).uint16();
    style.at = head.readUInt16LE(2);
    style.skip(2 * style.uint16() + 2);
    if ((kindAndBase & 15) === 1) takeSized(style);
    return { base: kindAndBase >> 4, properties: (kindAndBase & 15) <= 2 ? takeSized(style) : NONE };
  });
}
