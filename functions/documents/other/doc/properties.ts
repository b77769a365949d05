// A DOC file stores formatting as a series of changes, each an id and a value.
import { ByteReader } from '../byte-reader.js';

/** The values of properties, by their ids. */
export type Properties = Map<number, number>;

/** By the top three bits of an id. A value of the seventh kind starts with its length. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const [AS_STYLE, OPPOSITE_OF_STYLE] = [0x80, 0x81];

/** The only value whose length takes two bytes. It counts one byte too many. */
const ROW = 0xd608;

/** Gives each change's id and the bytes of its value. */
export function* listChanges(bytes: Buffer): Generator<[id: number, value: Buffer]> {
  for (const reader = new ByteReader(bytes); reader.left > 2; ) {
    const id = reader.uint16();
    const isLong = id === ROW && reader.left >= 2;
    const length = isLong ? Math.max(0, reader.uint16() - 1) : VALUE_BYTES[id >> 13] || reader.uint8();
    yield [id, bytes.subarray(reader.at, reader.skip(length).at)];
  }
}

/** The edges of the table's row that a paragraph with these changes ends, if it ends one. */
export function readRowEdges(changes: Buffer): number[] | undefined {
  for (const [id, value] of listChanges(changes)) {
    if (id !== ROW) continue;
    const length = Math.min((value[0] ?? 0) + 1, (value.length - 1) >> 1);
    return Array.from({ length }, (_, at) => value.readInt16LE(1 + 2 * at));
  }
  return undefined;
}

/** The properties after each list of changes in turn. */
export function applyChanges(lists: Buffer[]): Properties {
  const properties: Properties = new Map();
  for (const bytes of lists) {
    const base = new Map(properties);
    for (const [id, data] of listChanges(bytes)) {
      const value = data.length > 0 && data.length <= 4 ? data.readUIntLE(0, data.length) : 0;
      if (id >> 13 > 0 || value < AS_STYLE) properties.set(id, value);
      else if (value === OPPOSITE_OF_STYLE) properties.set(id, Number(!base.get(id)));
    }
  }
  return properties;
}

/** What a style changes in characters and in paragraphs. */
export interface Style {
  base: number;
  characters?: Buffer;
  paragraphs?: Buffer;
}

const [PARAGRAPH_STYLE, CHARACTER_STYLE] = [1, 2];

export function readStyles(table: ByteReader): Style[] {
  const takeSized = (from: ByteReader) => {
    const length = from.left >= 2 ? from.uint16() : 0;
    return from.bytes.subarray(from.at, from.skip(length + (length % 2)).at - (length % 2));
  };
  const head = takeSized(table);
  return table.list(head.length > 0 ? head.readUInt16LE(0) : 0, () => {
    const style = new ByteReader(takeSized(table));
    if (style.left === 0) return { base: -1 };
    const kindAndBase = style.skip(2).uint16();
    const kind = kindAndBase & 15;
    // The name comes before the changes, and the style's own number before those of paragraphs.
    style.at = head.readUInt16LE(2);
    style.skip(2 * style.uint16() + 2);
    const paragraphs = kind === PARAGRAPH_STYLE ? takeSized(style).subarray(2) : undefined;
    return { base: kindAndBase >> 4, paragraphs, characters: kind <= CHARACTER_STYLE ? takeSized(style) : undefined };
  });
}
