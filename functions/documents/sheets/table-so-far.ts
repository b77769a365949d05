// Whether a row heads a new table, or goes on with the table above it. In doubt it goes on: any empty rows stay in the
// text, which is then no more misleading than the sheet.
import {
  countHeadingRows,
  hasDays,
  isBoldRow,
  isLabelRow,
  isRisingRow,
  listKinds,
  MOST_HEADING_ROWS,
} from './headings.js';
import type { CellKind, Row } from './rows.js';

const isFigure = (kind: CellKind | undefined): boolean => kind === 'number' || kind === 'date';

/** The last cell stands for its row, since the first is often styled as a label. */
const describeLook = (row: Row | undefined): string => `${row?.slots.at(-1)?.isBold} ${row?.slots.at(-1)?.fill}`;

/** The first cell without its digits, so that `Week 1` and `Week 2` are alike. */
const readStem = (row: Row | undefined): string | undefined => row?.texts.split('\n', 1)[0]?.replace(/\d/g, '');

const dropLabel = (row: Row | undefined): string | undefined => row?.texts.replace(/^.*\n/, '');

/** What the rows of a table have shown so far. */
export class TableSoFar {
  readonly rows: Row[] = [];
  /** What each column holds below its headings. Words above its first figure count as headings. */
  private readonly columns = new Map<number, 'words' | 'figures' | 'both'>();
  /** The kind of each column's latest figure. */
  private readonly figures = new Map<number, CellKind>();
  private headingRows = 0;

  add(row: Row, next: Row | undefined): void {
    const count = this.rows.length;
    const isHeading = count < MOST_HEADING_ROWS && countHeadingRows(this.rows.concat(row, next ?? [])) > count;
    const isRepeat = this.rows.length > 1 && row.slots === this.rows.at(-1)?.slots;
    this.rows.push(row);
    if (isHeading) this.headingRows = count + 1;
    if (isRepeat) return;
    for (const { column, kind } of row.slots) {
      const known = this.columns.get(column) ?? 'words';
      const isValue = !isHeading && isFigure(kind);
      if (isValue) this.figures.set(column, kind);
      if (known === 'words') this.columns.set(column, isValue ? 'figures' : 'words');
      else if (kind === 'text' && row.slots.length > 1) this.columns.set(column, 'both');
    }
  }

  /** Whether `rows[at]` starts another table. `gap` is the number of empty rows before it. */
  endsBefore(rows: Row[], at: number, gap: number): boolean {
    const row = rows[at] as Row;
    const outside = row.slots.filter(({ column }) => !this.columns.has(column)).length;
    const headingRows = countHeadingRows(rows, at);
    const isBody = headingRows === 0 && outside < row.slots.length && this.hasOnlyHeadings();
    if (row.slots.length > 1 && outside > row.slots.length / 2) return !isBody;
    if (headingRows === 0) return this.hasRisingHead() && isRisingRow(row, rows[at + 1]);
    const [last, body] = [rows[at + headingRows - 1] as Row, rows[at + headingRows]];
    if (!body || !this.mayHead(last, body, headingRows) || (outside <= 1 && this.hasOnlyHeadings())) return false;
    const isLikeHead = readStem(row) === readStem(this.rows[0]) && readStem(row) !== readStem(this.rows.at(-1));
    return isLikeHead || this.differsAsHeading(last, body, gap > 1 || outside > 0);
  }

  /** With no empty row before it, another table needs bold headings, with one over each of its figures. */
  endsStraightBefore(rows: Row[], at: number): boolean {
    if (!isBoldRow(rows[at]) || this.hasOnlyHeadings()) return false;
    const headingRows = countHeadingRows(rows, at);
    const [last, body] = [rows[at + headingRows - 1], rows[at + headingRows]];
    if (headingRows === 0 || !last || !body || isBoldRow(body) || !this.mayHead(last, body, headingRows)) return false;
    // Headings with a background are told by it from a row of data that is only stressed.
    if (this.rows[0]?.slots.at(-1)?.fill && !last.slots.at(-1)?.fill) return false;
    const headings = listKinds(last);
    const figures = body.slots.slice(1).filter(({ kind }) => isFigure(kind));
    return (figures.length > 0 || hasDays(last)) && figures.every(({ column }) => headings.has(column));
  }

  hasOnlyHeadings(): boolean {
    return this.rows.length === 1 ? this.figures.size === 0 : this.headingRows === this.rows.length;
  }

  /** Numbers that are no periods head the table, and so others like them may head the next. */
  private hasRisingHead(): boolean {
    const [head, first] = this.rows;
    return head !== undefined && !isLabelRow(head, first) && isRisingRow(head, first);
  }

  /** `last` is the last of so many rows that read as headings, and `body` the row after it. */
  private mayHead(last: Row, body: Row, headingRows: number): boolean {
    if (body.number - last.number > 3 || last.slots.length < 0.6 * (body.slots.length - 1)) return false;
    if (last.slots.length === 1 && this.columns.size > 1) return false;
    const lowest = this.rows[this.headingRows - 1];
    // A section that repeats only the lowest headings, or a calendar's next week, still stands under the upper ones.
    const isAlike = dropLabel(last) === dropLabel(lowest) || (hasDays(last) && hasDays(lowest));
    if (this.headingRows > headingRows && isAlike) return false;
    const goesOn = last.slots.every(({ column, kind }) => !isFigure(kind) || this.figures.get(column) === kind);
    if (goesOn && hasDays(last) && !hasDays(lowest)) return false;
    return !this.readsAsValues(last);
  }

  /** As in `Pear | closed | closed`, or a row of units, or `Pear | sold out` under capitalised headings. */
  private readsAsValues(row: Row): boolean {
    const texts = row.texts.split('\n');
    if (texts.length > 2 && new Set(texts.slice(1)).size === 1) return true;
    return /^\p{Lu}/u.test(texts[0] ?? '') && texts.length > 1 && texts.slice(1).every((it) => /^\p{Ll}/u.test(it));
  }

  private differsAsHeading(row: Row, body: Row, standsApart: boolean): boolean {
    const [look, headLook, lastLook] = [row, this.rows[0], this.rows.at(-1)].map(describeLook);
    const isMarked = headLook !== lastLook;
    if (look !== describeLook(body) && (isBoldRow(row) || (isMarked && look === headLook))) {
      return true;
    }
    const below = listKinds(body);
    const changes = row.slots.filter(({ column, kind }) => {
      const above = this.columns.get(column) ?? 'words';
      if (above === 'words') return kind !== 'other' && (isFigure(kind) || isFigure(below.get(column)));
      return kind !== 'other' && above === 'figures';
    }).length;
    // The table above sets its headings off, and this row looks like its data.
    if (isMarked && look === lastLook) return changes > (standsApart ? 0 : 1);
    return changes > 0 || (standsApart && this.figures.size === 0 && row.slots.length > 1);
  }
}
