// A DOC file stores formatting as a series of changes, each an id and a value.
import { ByteReader } from '../byte-reader.js';

/** The values of properties, by their ids. */
export type Properties = Map<number, number>;

/** By the top three bits of an id. A value of the seventh kind starts with its length. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const [AS_STYLE, OPPOSITE_OF_STYLE] = [0x80, 0x81];

/** The properties after each list of changes in turn. */
export function applyChanges(lists: Buffer[]): Properties {
  const properties: Properties = new Map();
  for (const bytes of lists) {
    const base = new Map(properties);
    for (const reader = new ByteReader(bytes); reader.left > 2; ) {
      const id = reader.uint16();
      const length = VALUE_BYTES[id >> 13] || reader.uint8();
      const value = length > 0 && length <= Math.min(4, reader.left) ? bytes.readUIntLE(reader.at, length) : 0;
      reader.skip(length);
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
