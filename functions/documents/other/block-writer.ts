// Writes what the library has parsed, with the marks that a Word file's text has.
import { heading, type Markdown, oneLine, remark, textCounter } from '../markdown.js';
import { listRemarks } from '../office/docx-changes.js';
import { isDeleted, joinShown } from '../office/docx-pieces.js';
import { writeTable } from '../office/merged-cells.js';
import type { Block, List, Table } from './anydoc.js';
import { type Cue, type Cues, DELETED_END } from './cues.js';
import { hasWords, listPieces, sortPieces, writeMarker } from './paragraphs.js';
import { readTable } from './tables.js';

export class BlockWriter {
  private readonly count = textCounter();
  /** These three wait for the text that they stand before, and are dropped if there is none. */
  private mark = '';
  private label = '';
  private marker = '';
  /** What the header or the footer has said so far. Each section has its own, which mostly say the same. */
  private said?: Set<string>;

  constructor(
    private readonly cues: Cues,
    private readonly out: Markdown,
  ) {}

  /** `depth` is the number of lists that the blocks are in. */
  write(blocks: Block[], depth = 0): void {
    for (const { content, text, level, list, table, blocks: inner = [] } of blocks) {
      if (content || text) this.writePieces(listPieces(content ?? [{ kind: 'text', text }], this.cues), level);
      else if (list) this.writeList(list, depth);
      else if (table) this.writeTable(table);
      else this.write(inner, depth);
    }
  }

  private writeList(list: List, depth: number): void {
    for (const [at, { blocks }] of list.items.entries()) {
      this.marker = `${'  '.repeat(depth)}${writeMarker(list, at)} `;
      this.write(blocks, depth + 1);
      this.marker = '';
    }
  }

  private writeTable(table: Table): void {
    const { rows, lines } = readTable(table, this.cues, this.count);
    if (rows.length > 0 && this.begin(this.said ? JSON.stringify(rows) : 'table')) {
      this.out.add(this.takeLabel());
      writeTable(rows, this.out);
    }
    for (const line of lines) this.add(line);
  }

  private writePieces(pieces: Cue[], headingLevel?: number): void {
    const part = pieces.find(({ role }) => role === 'mark' || role === 'label');
    if (part?.role === 'mark') this.startPart(part.text);
    else if (part) this.label = part.text;
    else for (const paragraph of splitOffDeleted(pieces)) this.writeParagraph(paragraph, headingLevel);
  }

  private startPart(mark: string): void {
    this.label = '';
    this.said = mark === 'header' || mark === 'footer' ? new Set() : undefined;
    // A slide has its mark even if it has no text.
    if (mark.startsWith('slide')) this.out.mark(mark);
    else this.mark = mark;
  }

  private writeParagraph(all: Cue[], headingLevel?: number): void {
    const { pieces, lines, comments, marker } = sortPieces(all);
    const text = joinShown(pieces).trimStart();
    if (oneLine(text)) {
      const item = (marker ? marker.text && `${'  '.repeat(marker.level)}${marker.text} ` : this.marker) + text;
      // A heading that is in a list has a number, but no bullet.
      this.add(this.takeLabel() + (headingLevel ? heading(headingLevel, item.replace(/^ *- /, '')) : item));
      this.marker = '';
    }
    for (const line of [...listRemarks(pieces, 'the paragraph'), ...new Set(lines)]) this.add(line);
    for (const { kind, text, author } of comments) this.add(remark(kind, text, author));
  }

  private takeLabel(): string {
    const { label } = this;
    this.label = '';
    return label;
  }

  private add(line: string): void {
    if (line && this.begin(line)) this.out.add(line);
  }

  /** Writes the mark that waits, and says whether what comes next is new. */
  private begin(text: string): boolean {
    if (this.said?.has(oneLine(text))) return false;
    this.said?.add(oneLine(text));
    if (this.mark) this.out.mark(this.mark);
    this.mark = '';
    return true;
  }
}

/** A paragraph whose end is deleted runs on into the next. If all its words are deleted too, it is told by itself. */
function* splitOffDeleted(pieces: Cue[]): Generator<Cue[]> {
  let start = 0;
  for (const [at, piece] of pieces.entries()) {
    if (!isDeleted(piece) && !piece.role && hasWords(piece)) break;
    if (piece.text !== DELETED_END || !isDeleted(piece)) continue;
    yield pieces.slice(start, at);
    start = at + 1;
  }
  yield pieces.slice(start);
}
