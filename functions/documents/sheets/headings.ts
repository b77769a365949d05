// Whether a row after empty ones heads a new table, or goes on with the table above it. In doubt it goes on: the empty
// rows stay in the text, which is then no more misleading than the sheet.
import { type Row, type Slot, unpackRow } from './rows.js';

const MOST_HEADING_ROWS = 3;

const listKinds = (row: Row | undefined) => new Map(row?.slots.map(({ column, kind }) => [column, kind]));

/** Whether a row has only words, or periods such as `2023 | 2024` and dates that stand over the next row's numbers. */
export function isLabelRow(row: Row, next: Row | undefined): boolean {
  if (row.slots.every(({ kind }) => kind === 'text' || kind === 'other')) return true;
  const cells = unpackRow(row);
  const years = cells.filter(({ slot }) => slot.kind === 'number').map(({ text }) => Number(text));
  const isYear = (year: number, at: number) =>
    Number.isInteger(year) && year >= 1900 && year <= 2100 && Math.abs(year - (years[at - 1] ?? year)) <= 1;
  if (years.length > 0 && !(years.every(isYear) && new Set(years).size > 1)) return false;
  const below = listKinds(next);
  return cells.every(({ slot }) => slot.kind !== 'date' || below.get(slot.column) === 'number');
}

/** How many rows from `start` on are headings: the first, and those below a row that groups them or leaves gaps. */
export function countHeadingRows(rows: Row[], start = 0): number {
  let count = 0;
  for (; count < MOST_HEADING_ROWS; count++) {
    const [above, row, next] = [rows[start + count - 1], rows[start + count], rows[start + count + 1]];
    if (!row || !isLabelRow(row, next)) break;
    const isGrouping = above?.slots.some(({ width }) => width > 1) || (above?.slots.length ?? 0) < row.slots.length - 1;
    if (count > 0 && !isGrouping) break;
  }
  return count;
}

/** The last cell stands for its row, since the first is often styled as a label. */
const describeLook = (row: Row | undefined): string => `${row?.slots.at(-1)?.isBold} ${row?.slots.at(-1)?.fill}`;

/** What the rows of a table have shown so far. */
export class TableSoFar {
  readonly rows: Row[] = [];
  /** What each column holds below its headings. Words above its first figure count as headings. */
  private readonly columns = new Map<number, 'words' | 'figures' | 'both'>();
  private hasFigures = false;

  add(row: Row): void {
    const isHeading = this.rows.length === 0 && isLabelRow(row, undefined);
    const isRepeat = this.rows.length > 1 && row.slots === this.rows.at(-1)?.slots;
    this.rows.push(row);
    if (isRepeat) return;
    for (const { column, kind } of row.slots) {
      const known = this.columns.get(column) ?? 'words';
      const isFigure = !isHeading && (kind === 'number' || kind === 'date');
      this.hasFigures ||= isFigure;
      if (known === 'words') this.columns.set(column, isFigure ? 'figures' : 'words');
      else if (kind === 'text' && row.slots.length > 1) this.columns.set(column, 'both');
    }
  }

  get width(): number {
    return this.columns.size;
  }

  /** Whether `rows[at]` starts another table. `gap` is the number of empty rows before it. */
  endsBefore(rows: Row[], at: number, gap: number): boolean {
    const row = rows[at] as Row;
    const outside = row.slots.filter(({ column }) => !this.columns.has(column)).length;
    const headingRows = countHeadingRows(rows, at);
    const isBody = headingRows === 0 && outside < row.slots.length && this.hasOnlyHeadings();
    if (row.slots.length > 1 && outside > row.slots.length / 2) return !isBody;
    const [last, body] = [rows[at + headingRows - 1], rows[at + headingRows]];
    if (headingRows === 0 || !last || !body || body.number - last.number > 3) return false;
    if (last.slots.length < 0.6 * (body.slots.length - 1) || (last.slots.length === 1 && this.width > 1)) return false;
    if (outside <= 1 && this.hasOnlyHeadings()) return false;
    return !this.readsAsValues(last) && this.differsAsHeading(last, body, gap > 1 || outside > 0);
  }

  hasOnlyHeadings(): boolean {
    if (this.rows.length > MOST_HEADING_ROWS) return false;
    return this.rows.length === 1 ? !this.hasFigures : countHeadingRows(this.rows) === this.rows.length;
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
    if (look !== describeLook(body) && (row.slots.every(({ isBold }) => isBold) || (isMarked && look === headLook))) {
      return true;
    }
    const below = listKinds(body);
    const isOverFigure = ({ column }: Slot) => below.get(column) === 'number' || below.get(column) === 'date';
    const changes = row.slots.filter((slot) => {
      const above = this.columns.get(slot.column) ?? 'words';
      return slot.kind !== 'other' && (above === 'figures' || (above === 'words' && isOverFigure(slot)));
    }).length;
    // The table above sets its headings off, and this row looks like its data.
    if (isMarked && look === lastLook) return changes > (standsApart ? 0 : 1);
    return changes > 0 || (standsApart && !this.hasFigures && row.slots.length > 1);
  }
}
