// Gathers the rows of a text document's table, with remarks that say in which cell a change or a comment is.
import { remark } from '../markdown.js';
import { listRemarks } from './docx-changes.js';
import type { Comment } from './docx-context.js';
import { isChanged, isDeleted, type Piece, type Status } from './docx-pieces.js';
import { makeRow, type TableCell, type TableRow } from './merged-cells.js';
import { shorten } from './quotes.js';

/** As many as Word allows. */
const MOST_COLUMNS = 63;

export interface RemarkedCell extends TableCell {
  pieces: Piece[];
  comments: (Comment & { quote?: string })[];
}

export class RemarkedRows {
  readonly rows: TableRow[] = [];
  /** The `>` lines for after the table. */
  readonly remarks: string[] = [];
  private head?: TableCell[];

  constructor(private readonly count: (text: string) => void) {}

  /** `status` is that of the row as a whole, and `isHead` says whether the file marks it as a row of headings. */
  addRow(cells: RemarkedCell[], status: Status, isHead?: boolean): void {
    this.count(cells.map(({ text }) => text).join('|'));
    const isShown = !isDeleted(status) && !status.isHidden && cells.some(({ text }) => text);
    if (isShown) this.rows.push(makeRow(cells, isHead));
    this.remarkOnRow(cells, isShown, isChanged(status));
    if (isShown && cells.length > 1) this.head ??= cells.slice(0, MOST_COLUMNS);
  }

  /** A row is told by its number and its first words, and a column by its heading. */
  private remarkOnRow(cells: RemarkedCell[], isShown: boolean, isChangedWhole: boolean): void {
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
      for (const { kind, text, author, quote } of cell.comments) {
        this.add([remark(kind, text, author, quote ? `${quote} in ${place}` : place)]);
      }
    }
  }

  private add(remarks: string[]): void {
    for (const line of remarks) {
      this.count(line);
      this.remarks.push(line);
    }
  }
}

/** A row's pieces, with a stroke between its cells that is inserted, deleted or hidden with the text after it. */
function joinCells(cells: RemarkedCell[]): Piece[] {
  const worded = cells.filter(({ pieces }) => pieces.some(({ text }) => text.trim()));
  return worded.flatMap(({ pieces }, at) => (at > 0 ? [{ ...pieces[0], text: '/ ' }, ...pieces] : pieces));
}
