// Finds the tables of a sheet, and the titles and notes around them. It knows no file format.
import { type CellRange, contains } from './addresses.js';
import { isBoldRow, isLabelRow } from './headings.js';
import { listColumns, type Row } from './rows.js';
import { splitSideBySide } from './side-by-side.js';
import { TableSoFar } from './table-so-far.js';

/** Every cell of a sheet is in exactly one block. Each row of `lines` has a single cell, such as a title. */
export interface Block {
  kind: 'table' | 'lines';
  rows: Row[];
}

/** Each is compared with every gap between rows. Any further ones are found as other tables are. */
const MOST_DEFINED = 200;
/** How often a part may be cut again, so that no layout makes the work grow faster than the sheet. */
const MOST_ROUNDS = 3;
/** More cells than these, one straight below the other, are a list and no titles. */
const MOST_TITLES = 6;
/** A run of sentences may be longer. */
const MOST_NOTES = 50;
const LONGEST_LIST_ITEM = 40;

/** The blocks in reading order. `defined` are the ranges that the sheet itself declares to be tables. */
export function findTables(rows: Row[], defined: CellRange[] = []): Block[] {
  const known = defined.slice(0, MOST_DEFINED);
  const cut = (part: Row[], round: number): Row[][] =>
    splitStacked(part, known, false).flatMap((band) => {
      const beside = round < MOST_ROUNDS ? splitSideBySide(band, known) : [band];
      if (beside.length > 1) return beside.flatMap((it) => cut(it, round + 1));
      // A cut with no empty row comes last, since it would also go through whatever stands beside the table.
      const [top, bottom] = [band[0]?.number ?? 0, band.at(-1)?.number ?? 0];
      const mayTouch = known.some((it) => it.top > top && it.top <= bottom) || band.slice(1).some(isBoldRow);
      return mayTouch ? splitStacked(band, known, true) : [band];
    });
  return rows.length === 0 ? [] : cut(rows, 0).flatMap(separateLines);
}

/** A row with one cell of words, or with a date. It may be a title, a note, or a label inside a table. */
const isLone = ({ slots }: Row): boolean => slots.length === 1 && slots[0]?.kind !== 'number';

/** Parts tables that stand below each other. Lone cells between two tables go with the nearer one. */
function splitStacked(rows: Row[], defined: CellRange[], cutsTouching: boolean): Row[][] {
  const isList = rows.every(({ slots }) => slots.length === 1 && slots[0]?.column === rows[0]?.slots[0]?.column);
  const tops = new Set(defined.map(({ top }) => top));
  const starts = [0];
  let table = new TableSoFar();
  /** The widest gap since the table's last row, and the row after it. */
  let widest = { gap: 0, at: 0 };
  let bottom = 0;
  for (const [at, row] of rows.entries()) {
    const gap = row.number - bottom - 1;
    if (gap > widest.gap) widest = { gap, at };
    for (const { height } of row.slots) bottom = Math.max(bottom, row.number + Math.max(height, 1) - 1);
    const isDefinedTop = tops.has(row.number) && startsDefinedTable(row, defined);
    if (isLone(row) && !isList && !isDefinedTop) continue;
    const last = table.rows.at(-1);
    const isInDefined = () => defined.some(({ top, bottom }) => top <= (last?.number ?? 0) && row.number <= bottom);
    // Headings straight above a defined table group its columns.
    const endsStraight = () => (isDefinedTop ? !table.hasOnlyHeadings() : table.endsStraightBefore(rows, at));
    const ends = () =>
      widest.gap > 0 ? isDefinedTop || table.endsBefore(rows, at, widest.gap) : cutsTouching && endsStraight();
    if (last && ends() && !isInDefined()) {
      const hasTitle = rows[at - 1] !== last && isBoldRow(rows[at - 1]);
      starts.push(widest.gap > 0 ? widest.at : at - Number(hasTitle));
      table = new TableSoFar();
    }
    table.add(row, rows[at + 1]);
    widest = { gap: 0, at: 0 };
  }
  return starts.length === 1 ? [rows] : starts.map((start, at) => rows.slice(start, starts[at + 1]));
}

function startsDefinedTable({ number, slots }: Row, defined: CellRange[]): boolean {
  const starting = defined.filter(({ top }) => top === number);
  return slots.every(({ column }) => starting.some((range) => contains(range, number, column)));
}

/** Takes the titles above a table and the notes below it out of the table, where they would be its head or its data. */
function separateLines(rows: Row[]): Block[] {
  const columns = listColumns(rows);
  const isApart = (at: number) => (rows[at]?.number ?? 0) - (rows[at - 1]?.number ?? 0) > 1;
  const first = rows.findIndex(({ slots }) => slots.length > 1);
  if (first < 0 || columns.length === 1) {
    const isList = columns.length === 1 && rows.length > 1 && !rows.some((_, at) => at > 0 && isApart(at));
    return [{ kind: !isList && isProse(rows) ? 'lines' : 'table', rows }];
  }

  // A lone cell straight above the table may head some of its columns. If it has no other headings, one must.
  const head = rows[first] as Row;
  const above = rows[first - 1]?.slots[0];
  const [headLeft = 0, headRight = 0] = [head.slots[0]?.column, head.slots.at(-1)?.column];
  const headsColumns = above && !isApart(first) && above.column > headLeft && above.column <= headRight;
  const start = above && (headsColumns || !readsAsHeadings(head, rows[first + 1])) ? first - 1 : first;

  let end = rows.findLastIndex((row) => !isLone(row)) + 1;
  const isNote = (row: Row) => row.slots[0]?.kind === 'text' && row.slots[0].column <= headLeft;
  const lastValue = rows.findLastIndex((row) => !isLone(row) || !isNote(row));
  while (end < rows.length && (end <= lastValue || !isApart(end))) end++;

  const [titles, notes] = [rows.slice(0, start), rows.slice(end)];
  // Such a sheet is a list with a few remarks beside it.
  if (!isProse(titles)) return [{ kind: 'table', rows }];
  const blocks: Block[] = [
    { kind: 'lines', rows: titles },
    { kind: 'table', rows: rows.slice(start, end) },
    { kind: isProse(notes) ? 'lines' : 'table', rows: notes },
  ];
  return blocks.filter((block) => block.rows.length > 0);
}

/** Headings may include a number, such as a single year, if they are set off or mostly words. */
function readsAsHeadings(row: Row, next: Row | undefined): boolean {
  if (row.slots.length === 1) return false;
  const words = row.slots.filter(({ kind }) => kind === 'text').length;
  const isSetOff = isBoldRow(row) && !isBoldRow(next);
  return (
    isLabelRow(row, next) || isSetOff || words > (next?.slots.filter(({ kind }) => kind === 'text').length ?? words)
  );
}

function isProse(rows: Row[]): boolean {
  const isRun = (row: Row, at: number) => rows[at + MOST_TITLES]?.number === row.number + MOST_TITLES;
  const isSentence = ({ texts }: Row) => texts.length > LONGEST_LIST_ITEM;
  const areNotes = rows.length <= MOST_NOTES && rows.filter(isSentence).length >= rows.length / 2;
  const areFigures = rows.filter((row) => !isLone(row)).length > 1;
  return !areFigures && (areNotes || !rows.some(isRun));
}
