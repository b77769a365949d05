/** Reads the fields of a binary record in turn. It throws at a field that lies past the record's end. */
export class ByteReader {
  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  skip(count: number): this {
    this.at += count;
    return this;
  }

  uint8(): number {
    return this.bytes.readUInt8(this.at++);
  }

  uint16(): number {
    return this.bytes.readUInt16LE(this.skip(2).at - 2);
  }

  uint32(): number {
    return this.bytes.readUInt32LE(this.skip(4).at - 4);
  }

  double(): number {
    return this.bytes.readDoubleLE(this.skip(8).at - 8);
  }

  /** A text that is not wide holds only the low byte of each character. */
  text(length: number, isWide = true): string {
    const start = this.at;
    if (this.skip(isWide ? 2 * length : length).left < 0) throw new RangeError('A text is longer than its record.');
    return this.bytes.toString(isWide ? 'utf16le' : 'latin1', start, this.at);
  }

  /** Reads `count` items. Each must take up some bytes, so that a false count ends at the record's end. */
  list<Item>(count: number, read: () => Item): Item[] {
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }
}
