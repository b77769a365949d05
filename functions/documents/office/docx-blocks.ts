// Turns the paragraphs and table rows of one part of a Word file into blocks, one at a time.
import { heading, oneLine, remark } from '../markdown.js';
import { listRemarks } from './docx-changes.js';
import { type Attachments, type Block, type Context, createAttachments } from './docx-context.js';
import { type Paragraph, ParagraphReader } from './docx-paragraphs.js';
import { isShown, joinShown, type Status } from './docx-pieces.js';
import { TableReader } from './docx-tables.js';
import { ancestor, attribute, descendants, type XmlElement } from './xml.js';

export class BlockReader {
  private readonly blocks: Block[] = [];
  private readonly paragraphs: ParagraphReader;
  private attached = createAttachments();
  private table?: TableReader;
  private note?: XmlElement;
  /** A note's label, until the note's first text has taken it. */
  private label = '';

  /** `status` is that of the text box or the note that is being read. */
  constructor(
    private readonly context: Context,
    private status: Status = {},
  ) {
    this.paragraphs = new ParagraphReader(context);
  }

  /** Takes a paragraph or a row. */
  read(element: XmlElement): void {
    const table = element.name === 'tr' ? ancestor(element, 'tbl') : undefined;
    if (this.table?.element !== table) this.endTable();
    if (element.name === 'p') {
      const paragraph = this.paragraphs.read(element, this.status, this.attached);
      if (paragraph) this.addParagraph(paragraph);
      return;
    }
    if (!this.table) {
      this.addCarried();
      if (isShown(this.status)) this.add(this.label);
      this.label = '';
      this.table = new TableReader(table, this.context);
    }
    this.table.readRow(element, this.status);
  }

  /** Takes a paragraph or a row of the part that holds the footnotes or the endnotes. */
  readInNote(element: XmlElement): void {
    const note = ancestor(element, 'footnote') ?? ancestor(element, 'endnote');
    // The notes that have a type are the lines that Word draws above the others.
    if (!note || (attribute(note, 'type') ?? 'normal') !== 'normal') return;
    if (note !== this.note) {
      this.finish();
      const { label, status } = this.context.notes.find(note);
      this.note = note;
      this.label = `${label}: `;
      this.status = isShown(status) ? {} : status;
    }
    this.read(element);
  }

  finish(): Block[] {
    this.endTable();
    this.addCarried();
    return this.blocks;
  }

  private add(text: string): void {
    this.context.count(text);
    if (oneLine(text)) this.blocks.push(text);
  }

  private addCarried(): void {
    this.addParagraph({ pieces: this.paragraphs.takeCarried() });
  }

  private addParagraph({ pieces, outline }: Paragraph): void {
    const text = joinShown(pieces).trimStart();
    if (oneLine(text)) {
      const { headingLevel, marker, listLevel = 0 } = outline ?? {};
      const item = marker ? `${marker} ${text}` : text;
      const line = headingLevel ? heading(headingLevel, item) : `${marker ? '  '.repeat(listLevel) : ''}${item}`;
      this.context.count(line);
      this.blocks.push(this.label + line);
      this.label = '';
    }
    for (const line of listRemarks(pieces, 'the paragraph')) this.add(line);
    this.addAttachments(this.attached);
    this.attached = createAttachments();
  }

  private endTable(): void {
    if (!this.table) return;
    const { rows, remarks, attached } = this.table;
    this.table = undefined;
    if (rows.length > 0) this.blocks.push({ rows });
    for (const line of remarks) if (line) this.blocks.push(line);
    this.addAttachments(attached);
  }

  private addAttachments({ lines, comments, graphics, textBoxes }: Attachments): void {
    const texts = lines.flatMap(({ text, status }) => [
      isShown(status) ? text : '',
      ...listRemarks([{ text, ...status }], 'the drawing'),
    ]);
    for (const text of new Set(texts)) this.add(text);
    for (const { id, quote } of comments) {
      const comment = this.context.comments.get(id);
      if (comment) this.add(remark(comment.kind, comment.text, comment.author, quote));
    }
    for (const graphic of graphics) this.blocks.push(graphic);
    for (const { element, status } of textBoxes) {
      const reader = new BlockReader(this.context, status);
      for (const it of descendants(element, 'p', 'tr')) reader.read(it);
      for (const block of reader.finish()) this.blocks.push(block);
    }
  }
}
