// Parts tables that stand beside each other. An empty column alone is not enough, since many tables have spacers.
import { groupBy } from '../../core/group-by.js';
import type { CellRange } from './addresses.js';
import { isLabelRow } from './headings.js';
import { type Cell, listColumns, type Row, RowPacker, unpackRow } from './rows.js';

/** Two longer tables are unlikely to have the same rows by chance. */
const MOST_ROWS_ALIKE = 20;

/** Columns with no empty one between them, and what their cells show. Rows with a single cell are not counted. */
interface Strip {
  left: number;
  right: number;
  top: number;
  bottom: number;
  rowCount: number;
  /** The counted rows in which nothing stands further left. */
  ownRows: number;
  /** The counted rows that have words in the first column. */
  labelledRows: number;
  /** Those of them that have only figures after the words. */
  figureRows: number;
  /** Whether it has bold headings in a row that has plain figures further left. */
  hasOwnHeadings: boolean;
  head: Cell[];
}

/** Gives the rows of each table, from left to right. */
export function splitSideBySide(rows: Row[], defined: CellRange[]): Row[][] {
  const [top, bottom] = [rows[0]?.number ?? 0, rows.at(-1)?.number ?? 0];
  const near = defined.filter((range) => range.top <= bottom && range.bottom >= top);
  const strips = listStrips(rows, near);
  if (strips.length < 2) return [rows];
  const stripOf = new Map<number, Strip>();
  let current = 0;
  for (const column of listColumns(rows)) {
    while (column > (strips[current] as Strip).right) current++;
    stripOf.set(column, strips[current] as Strip);
  }
  measureStrips(rows, stripOf);

  const tableOf = new Map<Strip | undefined, Row[]>();
  const tables: Row[][] = [];
  let main: Strip | undefined;
  for (const [at, strip] of strips.entries()) {
    const gap = strip.left - (strips[at - 1]?.right ?? 0) - 1;
    if (at === 0 || (main && standsAlone(strip, main, gap, near))) {
      tables.push([]);
      main = undefined;
    }
    if (strip.rowCount > (main?.rowCount ?? 0)) main = strip;
    tableOf.set(strip, tables.at(-1) ?? []);
  }
  if (tables.length < 2) return [rows];
  const packer = new RowPacker();
  for (const row of rows) {
    const parts = groupCells(row, (column) => tableOf.get(stripOf.get(column)));
    for (const [table, cells] of parts) table?.push(packer.pack(row, cells));
  }
  return tables.filter((table) => table.length > 0);
}

const groupCells = <Key>(row: Row, getKey: (column: number) => Key) =>
  groupBy(unpackRow(row), ({ slot }) => getKey(slot.column));

function listStrips(rows: Row[], defined: CellRange[]): Strip[] {
  const reach = new Map(defined.map(({ left, right }) => [left, right]));
  for (const [at, { slots }] of rows.entries()) {
    if (slots === rows[at - 1]?.slots) continue;
    for (const { column, width } of slots) {
      // A title may be merged over several tables.
      reach.set(column, Math.max(reach.get(column) ?? 0, slots.length > 1 ? column + width - 1 : column));
    }
  }
  const strips: Strip[] = [];
  for (const [left, right] of [...reach].sort(([a], [b]) => a - b)) {
    const last = strips.at(-1);
    const touches = last?.right === left - 1 && !(startsAt(defined, left) && endsAt(defined, left - 1));
    if (last && (left <= last.right || touches)) last.right = Math.max(last.right, right);
    else
      strips.push({
        left,
        right,
        top: 0,
        bottom: 0,
        rowCount: 0,
        ownRows: 0,
        labelledRows: 0,
        figureRows: 0,
        hasOwnHeadings: false,
        head: [],
      });
  }
  return strips;
}

const startsAt = (ranges: CellRange[], column: number) => ranges.some(({ left }) => left === column);
const endsAt = (ranges: CellRange[], column: number) => ranges.some(({ right }) => right === column);

function measureStrips(rows: Row[], stripOf: Map<number, Strip>): void {
  for (const row of rows) {
    for (const [strip, cells] of groupCells(row, (column) => stripOf.get(column))) {
      const [first, ...rest] = cells.map(({ slot }) => slot);
      if (!strip || rest.length === 0) continue;
      if (strip.rowCount++ === 0) [strip.top, strip.head] = [row.number, cells];
      strip.bottom = row.number;
      if (first === row.slots[0]) strip.ownRows++;
      if (first?.column !== strip.left || first.kind !== 'text') continue;
      strip.labelledRows++;
      if (rest.every(({ kind }) => kind === 'number')) strip.figureRows++;
      if (!cells.every(({ slot }) => slot.isBold && slot.kind === 'text')) continue;
      strip.hasOwnHeadings ||= row.slots.some((it) => it.column < strip.left && it.kind === 'number' && !it.isBold);
    }
  }
}

/** Whether a strip is a table of its own, and not more columns of the table whose longest strip is `main`. */
function standsAlone(strip: Strip, main: Strip, gap: number, defined: CellRange[]): boolean {
  if (startsAt(defined, strip.left)) return true;
  if (strip.rowCount < 2 || main.rowCount < 2) return false;
  if (endsAt(defined, strip.left - gap - 1) || strip.ownRows > strip.rowCount / 2) return true;
  const hasLabels = strip.labelledRows >= 0.8 * strip.rowCount;
  const isDense = strip.rowCount >= 0.6 * (strip.bottom - strip.top + 1);
  if (!hasLabels) {
    const head = new RowPacker().pack({ number: strip.top, isHidden: false }, strip.head);
    return isDense && strip.top > main.top + 1 && isLabelRow(head, undefined) && strip.labelledRows === 1;
  }
  if (strip.hasOwnHeadings && strip.figureRows > 0) return true;
  const [fewer, more] = [Math.min(strip.rowCount, main.rowCount), Math.max(strip.rowCount, main.rowCount)];
  if (strip.top !== main.top || fewer < 0.8 * more) return isDense;
  const isWhole = ({ figureRows, rowCount }: Strip) => figureRows >= rowCount - 1;
  const repeatsHeading = strip.head[0]?.text === main.head[0]?.text;
  return repeatsHeading || (more <= MOST_ROWS_ALIKE && (gap > 1 || (isWhole(strip) && isWhole(main))));
}
