// The streams and tables of a file of Word 97 to 2003, as Microsoft's [MS-DOC] specifies them.
import { passwordProtected } from '../../refusals.js';
import { ByteReader } from '../byte-reader.js';
import { openCompoundFile } from '../compound-file.js';
import { tooOld } from '../refusals.js';

/** Where the file's head holds the place and the length of each table. */
export const TABLES = {
  styles: 0xa2,
  footnoteReferences: 0xaa,
  footnoteTexts: 0xb2,
  commentReferences: 0xba,
  commentTexts: 0xc2,
  headers: 0xf2,
  characterPages: 0xfa,
  paragraphPages: 0x102,
  fonts: 0x112,
  pieces: 0x1a2,
  commentAuthors: 0x1ba,
  shapes: 0x1da,
  headerShapes: 0x1e2,
  endnoteReferences: 0x20a,
  endnoteTexts: 0x212,
  drawings: 0x22a,
  changeAuthors: 0x232,
  listDefinitions: 0x2e2,
  lists: 0x2ea,
};
/** All the text is one series of characters, in these parts. The head has their lengths, from `STORY_LENGTHS` on. */
const STORIES = ['body', 'footnotes', 'headers', 'macros', 'comments', 'endnotes', 'boxes', 'headerBoxes'] as const;
export const STORY_LENGTHS = 0x4c;
const FLAGS = 0x0a;
const [ENCRYPTED, HAS_SECOND_TABLE] = [0x100, 0x200];
const OLDEST_VERSION = 0xc0;

/** From one character to before another. */
export type Range = [start: number, end: number];

export class WordFile {
  readonly main: Buffer;
  readonly tables: Buffer;
  readonly tablesName: string;
  /** Holds pictures, the states of form fields and long properties. */
  readonly data: Buffer;

  constructor(file: Buffer) {
    // Before Word 6, the main stream had no container around it.
    const read = file[1] === 0xa5 ? () => file : openCompoundFile(file);
    this.main = read('WordDocument') ?? Buffer.alloc(0);
    if (this.main[1] !== 0xa5) throw new Error('The main stream is missing.');
    if (this.main.readUInt16LE(2) < OLDEST_VERSION) throw tooOld('Word 95', '.docx');
    const flags = this.main.readUInt16LE(FLAGS);
    if (flags & ENCRYPTED) throw passwordProtected();
    this.tablesName = flags & HAS_SECOND_TABLE ? '1Table' : '0Table';
    this.tables = read(this.tablesName) ?? Buffer.alloc(0);
    this.data = read('Data') ?? Buffer.alloc(0);
  }

  openTable(name: keyof typeof TABLES): ByteReader {
    const start = this.main.readUInt32LE(TABLES[name]);
    return new ByteReader(this.tables.subarray(start, start + this.main.readUInt32LE(TABLES[name] + 4)));
  }

  findStory(name: (typeof STORIES)[number]): Range {
    const lengths = STORIES.map((_, at) => this.main.readUInt32LE(STORY_LENGTHS + 4 * at));
    const index = STORIES.indexOf(name);
    const start = lengths.slice(0, index).reduce((sum, length) => sum + length, 0);
    return [start, start + (lengths[index] ?? 0)];
  }
}

/** Most tables are a list of places, and then an item of `itemBytes` for the range between each and the next. */
export function readRanges({ bytes }: ByteReader, itemBytes: number): { range: Range; item: Buffer }[] {
  const count = Math.max(0, Math.floor((bytes.length - 4) / (4 + itemBytes)));
  const items = bytes.subarray(4 * count + 4);
  return Array.from({ length: count }, (_, at) => ({
    range: [bytes.readUInt32LE(4 * at), bytes.readUInt32LE(4 * at + 4)],
    item: items.subarray(at * itemBytes, (at + 1) * itemBytes),
  }));
}

/** The index of the first range that ends after a place. The ranges are in order. */
export function findRange(ranges: { range: Range }[], place: number): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle]?.range[1] ?? 0) > place) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Texts that each start with their length, up to the table's end. */
export function readNames(table: ByteReader): string[] {
  const names: string[] = [];
  while (table.left >= 2) names.push(table.text(table.uint16()));
  return names;
}
