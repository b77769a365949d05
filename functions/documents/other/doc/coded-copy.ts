// The copy of a DOC file that the library is given. Its body is new: codes, and between them the original's marks for the
// ends of paragraphs and cells. Those bring their heading levels and tables with them.
import { burn } from '@kenjiuno/msgreader/lib/Burner.js';
import { TextBuffer } from '../text-buffer.js';
import { NARROW, type Stretch } from './characters.js';
import { STORY_LENGTHS, TABLES, type WordFile } from './word-file.js';

const [STREAM, ROOT] = [2, 5];
const STORY_COUNT = 8;
/** Shorter streams are stored in another way, which `burn` can get wrong. */
const LEAST_STREAM_BYTES = 4096;

export class CodedCopy {
  private readonly codes = new TextBuffer('latin1');
  /** Three numbers for each piece: its length, its address, and what a fast save changed. */
  private readonly pieces: number[] = [];

  constructor(private readonly file: WordFile) {}

  /** Without `end`, the paragraph is a plain one. */
  addParagraph(code: string, end?: Pick<Stretch, 'address' | 'change'>): void {
    const text = end ? code : `${code}\r`;
    if (text) this.pieces.push(text.length, NARROW + 2 * (this.file.main.length + this.codes.length), 0);
    this.codes.add(text);
    if (end) this.pieces.push(1, end.address, end.change);
  }

  toBytes(changesTable: Buffer): Uint8Array {
    const { file } = this;
    const { table, characters } = this.writePieces();
    const main = Buffer.concat([file.main, this.codes.toBytes()]);
    main.fill(0, STORY_LENGTHS, STORY_LENGTHS + 4 * STORY_COUNT).writeUInt32LE(characters, STORY_LENGTHS);
    for (const name of [
      'footnoteReferences',
      'endnoteReferences',
      'characterPages',
      'listDefinitions',
      'lists',
    ] as const) {
      main.writeUInt32LE(0, TABLES[name] + 4);
    }
    main.writeUInt32LE(file.tables.length, TABLES.pieces);
    main.writeUInt32LE(changesTable.length + table.length, TABLES.pieces + 4);
    const streams = Object.entries({
      WordDocument: main,
      [file.tablesName]: Buffer.concat([file.tables, changesTable, table]),
      Data: file.data,
    }).map(([name, bytes]) => {
      const padded = bytes.length < LEAST_STREAM_BYTES ? Buffer.concat([bytes], LEAST_STREAM_BYTES) : bytes;
      return { name, type: STREAM, length: padded.length, binaryProvider: () => padded };
    });
    return burn([{ name: 'Root Entry', type: ROOT, length: 0, children: streams.map((_, at) => at + 1) }, ...streams]);
  }

  /** The byte 2 and a length, then the position at which each piece starts, then each one's address and change. */
  private writePieces(): { table: Buffer; characters: number } {
    const count = this.pieces.length / 3;
    const table = Buffer.alloc(9 + 12 * count);
    table.writeUInt32LE(table.length - 5, table.writeUInt8(2));
    let characters = 0;
    for (let at = 0; at < count; at++) {
      const [length = 0, address = 0, change = 0] = this.pieces.slice(3 * at, 3 * at + 3);
      characters += length;
      table.writeUInt32LE(characters, 9 + 4 * at);
      table.writeUInt16LE(change, table.writeUInt32LE(address, 9 + 4 * count + 8 * at + 2));
    }
    return { table, characters };
  }
}
