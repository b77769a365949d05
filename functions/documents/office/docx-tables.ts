// Reads a Word table a row at a time, so that no long table is held as XML.
import { oneLine, remark } from '../markdown.js';
import { nameColors } from './color-cells.js';
import { listRemarks } from './docx-changes.js';
import { type CommentReference, type Context, createAttachments } from './docx-context.js';
import { placeCells, readColumnWidths } from './docx-grid.js';
import { readFlat } from './docx-paragraphs.js';
import { applyChanges, isChanged, isDeleted, joinShown, type Piece, type Status } from './docx-pieces.js';
import { readCellColors } from './docx-shading.js';
import { readSwitch } from './docx-styles.js';
import { makeRow, repeatText, type TableCell, type TableRow } from './merged-cells.js';
import { shorten } from './quotes.js';
import { child, type XmlElement } from './xml.js';

/** As many as Word allows. */
const MOST_COLUMNS = 63;

interface ReadCell extends TableCell {
  element: XmlElement;
  pieces: Piece[];
  comments: CommentReference[];
}

export class TableReader {
  readonly rows: TableRow[] = [];
  /** The `>` lines for after the table. */
  readonly remarks: string[] = [];
  readonly attached = createAttachments();
  private readonly widths: number[];
  /** The text of each cell that is being merged over rows, by its column. */
  private readonly merged = new Map<number, string>();
  private head?: TableCell[];

  constructor(
    readonly element: XmlElement | undefined,
    private readonly context: Context,
  ) {
    this.widths = readColumnWidths(element);
  }

  readRow(row: XmlElement, outer: Status): void {
    const status = applyChanges(outer, child(row, 'trPr'));
    const cells = this.readCells(row, status);
    nameColors(cells, ({ element }) => readCellColors(element));
    this.context.count(cells.map(({ text }) => text).join('|'));
    const isShown = !isDeleted(status) && !status.isHidden && cells.some(({ text }) => text);
    if (isShown) this.rows.push(makeRow(cells, readSwitch(child(row, 'trPr', 'tblHeader'))));
    this.remarkOnRow(cells, isShown, isChanged(status));
    if (isShown && cells.length > 1) this.head ??= cells.slice(0, MOST_COLUMNS);
  }

  private readCells(row: XmlElement, status: Status): ReadCell[] {
    return placeCells(row, this.widths).map(({ element, start, end, merge }) => {
      const above = merge === 'continues' ? this.merged.get(start) : undefined;
      const own = applyChanges(status, child(element, 'tcPr'));
      // Word does not draw what the lower part of a merged cell holds.
      const pieces = readFlat(
        element,
        above === undefined ? own : { ...own, isHidden: true },
        this.context,
        this.attached,
      );
      const comments = this.attached.comments.splice(0);
      if (above !== undefined) {
        const isCopy = oneLine(pieces.map(({ text }) => text).join('')) === above;
        return { element, text: above, start, end, continues: true, pieces: isCopy ? [] : pieces, comments };
      }
      const text = oneLine(joinShown(pieces).trimEnd());
      if (merge && text) this.merged.set(start, repeatText(text));
      else this.merged.delete(start);
      return { element, text, start, end, pieces, comments };
    });
  }

  /** A row is told by its number and its first words, and a column by its heading. */
  private remarkOnRow(cells: ReadCell[], isShown: boolean, isChangedWhole: boolean): void {
    const number = this.rows.length;
    const isWhole = isChangedWhole || !isShown;
    const gap = number > 0 ? `a row after row ${number}` : 'a row at the top';
    if (isWhole) this.add(listRemarks(joinCells(cells), 'the row', isShown ? `row ${number}` : gap));
    const label = cells.find(({ text }) => text);
    for (const cell of cells) {
      const hasRemarks = !isWhole && cell.pieces.some((it) => it.isHidden || isChanged(it));
      if (!hasRemarks && cell.comments.length === 0) continue;
      const heading = this.head?.find(({ end }) => end > cell.start)?.text;
      const rowName = label && label !== cell ? `row ${number} ("${shorten(label.text)}")` : `row ${number}`;
      const place = (isShown ? rowName : gap) + (heading ? ` under "${shorten(heading)}"` : '');
      if (hasRemarks) this.add(listRemarks(cell.pieces, 'the text', place));
      for (const { id, quote } of cell.comments) {
        const comment = this.context.comments.get(id);
        if (comment)
          this.add([remark(comment.kind, comment.text, comment.author, quote ? `${quote} in ${place}` : place)]);
      }
    }
  }

  private add(remarks: string[]): void {
    for (const line of remarks) {
      this.context.count(line);
      this.remarks.push(line);
    }
  }
}

/** A row's pieces, with a stroke between its cells that is inserted, deleted or hidden with the text after it. */
function joinCells(cells: ReadCell[]): Piece[] {
  const worded = cells.filter(({ pieces }) => pieces.some(({ text }) => text.trim()));
  return worded.flatMap(({ pieces }, at) => (at > 0 ? [{ ...pieces[0], text: '/ ' }, ...pieces] : pieces));
}
