const PARTS_JOINED = 4096;

/** Gathers a long text as bytes, which lie outside the JavaScript heap and its limit. */
export class TextBuffer {
  /** In UTF-16 units. */
  length = 0;
  private readonly chunks: Buffer[] = [];
  private parts: string[] = [];

  constructor(private readonly encoding: BufferEncoding = 'utf8') {}

  add(text: string): void {
    this.length += text.length;
    if (this.parts.push(text) >= PARTS_JOINED) this.flush();
  }

  toBytes(): Buffer {
    this.flush();
    return Buffer.concat(this.chunks);
  }

  private flush(): void {
    this.chunks.push(Buffer.from(this.parts.join(''), this.encoding));
    this.parts = [];
  }
}
