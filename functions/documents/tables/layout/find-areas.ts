// Parts the tables of a sheet. A wrong cut would take rows out of a sum, whereas a missed one puts words among numbers,
// which no sum accepts. So in doubt a table goes on.
import type { CellRange } from '../../sheets/addresses.js';
import { isFigure, Kind } from '../values/kinds.js';
import type { Area } from './area.js';
import { isLabelRow, readsAsValues, repeatsValue } from './label-rows.js';
import { splitSideBySide } from './side-by-side.js';

/** So many of a table's first rows are remembered as its titles and headings. */
const HEAD_ROWS = 12;
/** So many of its latest rows show what its columns hold. */
const RECENT_ROWS = 12;

/** Each table with the titles above it and the notes below it, in reading order. */
export function findAreas(sheet: Area): Area[] {
  return splitStacked(sheet).flatMap((band) => {
    const beside = splitSideBySide(band);
    return beside.length > 1 ? beside.flatMap(splitStacked) : beside;
  });
}

function splitStacked(area: Area): Area[] {
  const { rows } = area;
  const defined = area.listDefinedTables().map(({ range }) => range);
  const isList = area.isList();
  const starts = [0];
  /** The latest row that was no title or note. */
  let last = -1;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    if (!isList && area.isLone(row)) continue;
    const start = starts.at(-1) as number;
    if (last >= start && startsTable(area, defined, start, last, at)) starts.push(findCut(area, last, at));
    last = at;
  }
  return starts.length === 1 ? [area] : starts.map((start, at) => area.withRows(rows.slice(start, starts[at + 1])));
}

/** Whether `rows[at]` begins another table than the one that reaches from `rows[start]` to `rows[last]`. */
function startsTable(area: Area, defined: CellRange[], start: number, last: number, at: number): boolean {
  const { grid, rows } = area;
  const row = rows[at] as number;
  const number = grid.getNumber(row);
  const isApart = last < at - 1 || area.followsGap(at);
  const own = defined.find(({ top, bottom }) => top <= number && number <= bottom);
  const startsDefined = defined.some(({ top, left }) => top === number && (area.listFilled(row)[0] as number) >= left);
  const ends = startsDefined
    ? isApart || area.has(rows[last] as number, isFigure)
    : (own?.top ?? number) === number && (isApart ? startsApart(area, start, last, at) : startsStraight(area, at));
  if (!ends || rows.slice(start, Math.min(at, start + HEAD_ROWS)).some((it) => area.isSameRow(it, row))) return false;
  return startsDefined || !areDetails(area, start, at);
}

/** Whether the rows from `start` to before `at` are details of an export, such as its date, over a wider table. */
function areDetails(area: Area, start: number, at: number): boolean {
  const pairs = at - start > HEAD_ROWS ? [] : area.rows.slice(start, at).filter((row) => !area.isLone(row));
  const [first] = pairs;
  if (first === undefined || area.listFilled(area.rows[at] as number).length < 3) return false;
  const hasNoHeadings = pairs.length === 1 || area.has(first, isFigure) || area.listTexts(first)[0]?.endsWith(':');
  return hasNoHeadings === true && pairs.every((row) => area.listFilled(row).length <= 2);
}

/** Lone cells between two tables are the notes of the first up to the last empty row, and then the title of the next. */
function findCut(area: Area, last: number, at: number): number {
  for (let cut = at - 1; cut > last; cut--) if (area.followsGap(cut)) return cut;
  return area.followsGap(at) ? at : last + 1;
}

/** Whether `rows[at]` heads another table, when an empty row or a title stands between it and `rows[last]`. */
function startsApart(area: Area, start: number, last: number, at: number): boolean {
  const { grid, rows } = area;
  const [row, next] = [rows[at] as number, rows[at + 1]];
  if (next === undefined) return false;
  const filled = area.listFilled(row);
  const isLabels = isLabelRow(area, at);
  if (!isLabels && filled.every((column) => grid.getKind(rows[last] as number, column))) return false;

  const recent = rows.slice(Math.max(start, last - RECENT_ROWS), last + 1);
  const above = area.withRows([...new Set([...rows.slice(start, Math.min(last, start + HEAD_ROWS)), ...recent])]);
  const holds = new Map(above.profileColumns().map(({ column, holds }) => [column, holds]));
  const outside = filled.filter((column) => !holds.has(column)).length;
  const hasFigures = recent.some((it) => area.has(it, isFigure));
  if (!isLabels) return hasFigures && filled.length > 1 && outside > filled.length / 2;
  if (filled.length === 1) return false;
  if (outside > (hasFigures ? 0 : 1)) return true;
  if (grid.getTraits(row).isBold && !grid.getTraits(next).isBold) return true;
  const headings = rows.slice(start, Math.min(last + 1, start + HEAD_ROWS)).find((it) => !area.isLone(it)) as number;
  const hasHeading = (column: number) => grid.getText(row, column) === grid.getText(headings, column);
  if (!area.has(headings, isFigure) && filled.some(hasHeading)) return true;
  if (readsAsValues(area.listTexts(row)) || repeatsValue(area, row, [...recent, next])) return false;
  if (area.has(row, isFigure)) return !isLabelRow(area, last);
  return filled.some((column) => {
    const isWord = grid.getKind(row, column) === Kind.text;
    const wasFigures = recent.some((it) => isFigure(grid.getKind(it, column)));
    return isWord && (holds.get(column) === 'words' ? !wasFigures && isFigure(grid.getKind(next, column)) : wasFigures);
  });
}

/** With nothing between them, the next table must have headings where the last had figures, and other kinds of cells. */
function startsStraight(area: Area, at: number): boolean {
  const { grid, rows } = area;
  const [before, row, next] = [rows[at - 1] as number, rows[at] as number, rows[at + 1]];
  if (next === undefined || area.has(row, isFigure) || !area.has(before, isFigure)) return false;
  const listFigures = (it: number) => area.listFilled(it).filter((column) => isFigure(grid.getKind(it, column)));
  const [above, below] = [listFigures(before), listFigures(next)];
  const isHeaded = (columns: number[]) => columns.filter((it) => grid.getKind(row, it) === Kind.text).length;
  if (below.length === 0 || isHeaded(below) < below.length || isHeaded(above) === 0) return false;
  const isBold = grid.getTraits(row).isBold && !grid.getTraits(next).isBold;
  const isOther =
    below.some((it) => grid.getKind(before, it) === Kind.text) ||
    above.some((it) => grid.getKind(next, it) === Kind.text);
  return (isBold || (isOther && new Set([...above, ...below]).size > 2)) && !readsAsValues(area.listTexts(row));
}
