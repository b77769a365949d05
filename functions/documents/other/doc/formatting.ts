// What the styles and the direct formatting of a DOC file do to the meaning of its characters.
import { ByteReader } from '../byte-reader.js';
import type { Look } from '../cues.js';
import { applyChanges, readRowEdges, readStyles, type Style } from './properties.js';
import { hasShading, isWhiteText } from './shading.js';
import { findRange, type Range, readNames, readRanges, type WordFile } from './word-file.js';

export interface Format {
  look: Look;
  font?: string;
  /** The character that was inserted as a symbol, for which the text has only a stand-in. */
  symbol?: string;
  /** Where the data stream has the picture or the form field. */
  dataAt?: number;
}

type StoredProperties = { range: Range; page: Buffer; at: number };

const ID = {
  deleted: 0x0800,
  inserted: 0x0801,
  inTable: 0x2416,
  endsRow: 0x2417,
  level: 0x260a,
  list: 0x460b,
  struck: 0x0837,
  hidden: 0x083c,
  highlight: 0x2a0c,
  script: 0x2a48,
  doublyStruck: 0x2a53,
  insertedBy: 0x4804,
  offset: 0x4845,
  deletedBy: 0x4863,
  style: 0x4a30,
  font: 0x4a4f,
  dataAt: 0x6a03,
  symbol: 0x6a09,
  longChangesAt: 0x6646,
};
const PAGE_BYTES = 512;
const MOST_BASE_STYLES = 20;
const NONE: Buffer = Buffer.alloc(0);

export class Formatting {
  /** Both are in order, and their ranges are of bytes in the main stream. */
  private readonly runs: StoredProperties[];
  private readonly paragraphs: StoredProperties[];
  private readonly styles: Style[];
  private readonly authors: string[];
  readonly fonts: string[] = [];
  private readonly known = new Map<string, Format>();
  private hasShadedCells?: boolean;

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
    const { style } = readParagraph(paragraph);
    const key = `${style} ${own.toString('latin1')}${later.toString('latin1')}`;
    let format = this.known.get(key) ?? this.resolve(style, Buffer.concat([own, later]));
    this.known.set(key, format);
    if (format.look.isWhite && !this.standsOnPaper(paragraph))
      format = { ...format, look: { ...format.look, isWhite: false } };
    return { format, end: Math.min(run?.range[1] ?? Infinity, paragraph?.range[1] ?? Infinity) };
  }

  /** The list that the paragraph which ends at a byte is in, from 1, and its level there. */
  findItem(place: number, later: Buffer = NONE): { list: number; level: number } {
    const { style, changes } = readParagraph(this.paragraphs[findRange(this.paragraphs, place)]);
    const all = applyChanges([...this.listChain('paragraphs', style), changes, later]);
    return { list: all.get(ID.list) ?? 0, level: Math.min(all.get(ID.level) ?? 0, 8) };
  }

  /** The edges of the row that ends at a byte, if one does. */
  findRowEnd(place: number): number[] | undefined {
    const all = this.readAllChanges(this.paragraphs[findRange(this.paragraphs, place)]);
    return readRowEdges(all) ?? (applyChanges([all]).get(ID.endsRow) ? [] : undefined);
  }

  /** A paragraph's changes that are too long for a page lie in the data stream. */
  private readAllChanges(paragraph: StoredProperties | undefined): Buffer {
    const { changes } = readParagraph(paragraph);
    const long = this.file.data.subarray(applyChanges([changes]).get(ID.longChangesAt) ?? Infinity);
    return long.length > 2 ? long.subarray(2, 2 + long.readUInt16LE()) : changes;
  }

  /** Whether it is sure that a paragraph has no shading. In a table it is sure only if no table has any. */
  private standsOnPaper(paragraph: StoredProperties | undefined): boolean {
    const lists = [...this.listChain('paragraphs', readParagraph(paragraph).style), this.readAllChanges(paragraph)];
    if (lists.some(hasShading)) return false;
    if (!applyChanges(lists).get(ID.inTable)) return true;
    this.hasShadedCells ??= this.paragraphs.some((it) => {
      const changes = this.readAllChanges(it);
      return readRowEdges(changes) !== undefined && hasShading(changes);
    });
    return !this.hasShadedCells;
  }

  private resolve(paragraphStyle: number, own: Buffer): Format {
    const styles = [paragraphStyle, applyChanges([own]).get(ID.style)];
    const lists = [...styles.flatMap((id) => this.listChain('characters', id)), own];
    const all = applyChanges(lists);
    const nameAuthor = (isOn: number, author: number) =>
      all.get(isOn) ? (this.authors[all.get(author) ?? 0] ?? '') : undefined;
    const [script, offset, symbol] = [all.get(ID.script), all.get(ID.offset) ?? 0, all.get(ID.symbol)];
    const isLowered = script ? script === 2 : offset >= 0x8000;
    return {
      look: {
        isStruck: Boolean(all.get(ID.struck) || all.get(ID.doublyStruck)),
        isHidden: Boolean(all.get(ID.hidden)),
        isWhite: isWhiteText(lists) && !all.get(ID.highlight) && !lists.some(hasShading),
        shift: isLowered ? 'lowered' : script || offset ? 'raised' : undefined,
        insertedBy: nameAuthor(ID.inserted, ID.insertedBy),
        deletedBy: nameAuthor(ID.deleted, all.has(ID.deletedBy) ? ID.deletedBy : ID.insertedBy),
      },
      font: this.fonts[symbol ? symbol & 0xffff : (all.get(ID.font) ?? -1)],
      symbol: symbol ? String.fromCharCode(symbol >>> 16) : undefined,
      dataAt: all.get(ID.dataAt),
    };
  }

  /** The changes of a style, after those of the styles that it is based on. */
  private listChain(kind: 'characters' | 'paragraphs', id = -1, depth = 0): Buffer[] {
    const style = this.styles[id];
    if (!style || depth >= MOST_BASE_STYLES) return [];
    return [...this.listChain(kind, style.base, depth + 1), style[kind] ?? NONE];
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

/** A paragraph's properties start with half their length, in the first byte or the second, and then name its style. */
function readParagraph({ page = NONE, at = 0 } = {}): { style: number; changes: Buffer } {
  if (at === 0) return { style: 0, changes: NONE };
  const [start, length] = page[at] ? [at + 1, 2 * page.readUInt8(at) - 1] : [at + 2, 2 * page.readUInt8(at + 1)];
  return { style: page.readUInt16LE(start), changes: page.subarray(start + 2, start + length) };
}
