import { comment, heading, type Markdown, oneLine, textCounter } from '../markdown.js';
import { unreadable } from '../refusals.js';
import { type Attachments, inlineText, noAttachments, noteLabel } from './docx-runs.js';
import { type Outline, outlineReader } from './docx-styles.js';
import { graphicParts, writeGraphics } from './drawings.js';
import type { OfficePackage, Relationships } from './package.js';
import { ancestor, attribute, child, descendants, valueAt, type XmlElement } from './xml.js';

/** Text, a table, or the parts that hold some charts. */
type Block = string | { rows: string[][] } | { graphics: string[] };

/** What the parts of one document share. */
interface Context {
  readOutline(paragraph: XmlElement): Outline;
  /** Each comment's line, by its id. */
  comments: Map<string, string>;
  count(text: string): void;
}

const MOST_COLUMNS = 64;

export async function writeDocx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const relationships = await file.relationships(main);
  const context: Context = {
    readOutline: await outlineReader(file, relationships),
    comments: new Map(),
    count: textCounter(),
  };
  const write = async (blocks: Block[]) => {
    for (const block of blocks) {
      if (typeof block === 'string') out.add(block);
      else if ('rows' in block)
        out.addTable(
          block.rows,
          block.rows.reduce((most, row) => Math.max(most, row.length), 0),
        );
      else await writeGraphics(file, block.graphics, out);
    }
  };
  const readBlocks = async (part: string) => {
    const reader = new BlockReader(context, await file.relationships(part));
    const read = (element: XmlElement) => reader.read(element);
    await file.read(part, { p: read, tr: read, altChunk: refuseImportedContent });
    return reader.finish();
  };

  for (const part of relationships.parts('comments')) {
    const reader = new BlockReader(context, await file.relationships(part));
    for (const it of await file.elements([part], 'comment')) {
      const attached = noAttachments();
      const text = [reader.flatText(it, attached), ...attached.lines].join(' ');
      context.comments.set(attribute(it, 'id') ?? '', comment(text, attribute(it, 'author')));
    }
  }
  await write(await readBlocks(main));
  for (const type of ['footnotes', 'endnotes', 'header', 'footer']) {
    const blocks: Block[] = [];
    for (const part of relationships.parts(type)) blocks.push(...(await readBlocks(part)));
    // Each section has its own headers, which mostly say the same.
    const distinct = new Map(blocks.map((block, at) => [type.endsWith('notes') ? at : JSON.stringify(block), block]));
    if (distinct.size > 0) out.mark(type);
    await write([...distinct.values()]);
  }
}

/** Some report writers embed HTML or RTF for Word to convert. Leaving it out would make a search miss it unnoticed. */
function refuseImportedContent(): never {
  throw unreadable('holds embedded HTML or RTF that only Word converts. Open it in Word and save it again');
}

/** Turns the paragraphs and table rows of one part into blocks, one at a time, so no long table is held as XML. */
class BlockReader {
  private readonly blocks: Block[] = [];
  private attached = noAttachments();
  private table?: { element?: XmlElement; rows: string[][] };
  /** The text of paragraphs whose end was deleted, which runs on into the next. */
  private carried = '';
  private note?: XmlElement;

  constructor(
    private readonly context: Context,
    private readonly related: Relationships,
  ) {}

  read(element: XmlElement): void {
    if (element.name === 'tr') {
      this.readRow(element);
      return;
    }
    this.flush();
    const note = ancestor(element, 'footnote') ?? ancestor(element, 'endnote');
    const text = this.paragraph(element, this.attached, true);
    if (!oneLine(text)) return;
    this.add(note && note !== this.note ? `${noteLabel(note)}: ${text}` : text);
    this.note = note;
  }

  add(text: string): void {
    this.context.count(text);
    if (oneLine(text)) this.blocks.push(text);
  }

  finish(): Block[] {
    this.flush();
    this.add(this.carried);
    return this.blocks;
  }

  /** Everything inside a cell or a comment as one line, nested tables included. */
  flatText(element: XmlElement, attached: Attachments): string {
    const texts = descendants(element, 'p', 'tr').map((it) => {
      if (it.name === 'p') return this.paragraph(it, attached, false);
      return isDeletedRow(it) ? '' : this.flatText(it, attached);
    });
    return oneLine([...texts, this.takeCarried()].join(' '));
  }

  private takeCarried(): string {
    const { carried } = this;
    this.carried = '';
    return carried;
  }

  private paragraph(element: XmlElement, attached: Attachments, isBlock: boolean): string {
    const text = this.takeCarried() + inlineText(element, this.related, attached);
    if (child(element, 'pPr', 'rPr', 'del') || child(element, 'pPr', 'rPr', 'moveFrom')) {
      this.carried = text;
      return '';
    }
    const { headingLevel, marker, listLevel } = this.context.readOutline(element);
    if (!oneLine(text)) return '';
    const item = marker ? `${marker} ${text.trimStart()}` : text.trimStart();
    if (!isBlock) return item;
    return headingLevel ? heading(headingLevel, item) : `${marker ? '  '.repeat(listLevel) : ''}${item}`;
  }

  private readRow(row: XmlElement): void {
    if (isDeletedRow(row)) return;
    const element = ancestor(row, 'tbl');
    if (!this.table || this.table.element !== element) {
      this.add(this.takeCarried());
      this.flush();
      this.table = { element, rows: [] };
      this.blocks.push({ rows: this.table.rows });
    }
    const empty = (count: number) => Array.from({ length: Math.min(count, MOST_COLUMNS) }, () => '');
    const cells = descendants(row, 'tc').flatMap((cell) => [
      this.flatText(cell, this.attached),
      ...empty(Number(valueAt(cell, 'tcPr', 'gridSpan')) - 1),
    ]);
    this.context.count(cells.join('|'));
    this.table.rows.push([...empty(Number(valueAt(row, 'trPr', 'gridBefore'))), ...cells]);
  }

  /** Ends the table, if one is open, and writes what the last paragraph or table refers to. */
  private flush(): void {
    const { lines, commentIds, textBoxes, drawings } = this.attached;
    this.attached = noAttachments();
    this.table = undefined;
    for (const line of lines) this.add(line);
    for (const id of commentIds) this.add(this.context.comments.get(id) ?? '');
    const graphics = drawings.flatMap((drawing) => graphicParts(drawing, this.related));
    if (graphics.length > 0) this.blocks.push({ graphics });
    for (const box of textBoxes) {
      const reader = new BlockReader(this.context, this.related);
      for (const element of descendants(box, 'p', 'tr')) reader.read(element);
      for (const block of reader.finish()) this.blocks.push(block);
    }
  }
}

const isDeletedRow = (row: XmlElement): boolean => child(row, 'trPr', 'del') !== undefined;
