// Finds the rows that head a table's columns, below any titles.
import { contains } from '../../sheets/addresses.js';
import { MOST_HEADING_ROWS } from '../../sheets/headings.js';
import { isFigure, Kind } from '../values/kinds.js';
import type { Area, ColumnProfile } from './area.js';
import { isLabelRow } from './label-rows.js';

/** Places in an area's rows. The headings are those from `start` to before `end`, and there may be none. */
export interface Header {
  start: number;
  end: number;
  /** The last of them holds units, or the like, and no names. */
  endsInUnits?: boolean;
}

/** The headings are among so many first rows. */
const SEARCHED_ROWS = 100;
const UNIT =
  /^(?:[[(].*[\])]|#\S+|in \S+(?: \S+)?|[\p{Sc}%]+ ?(?:[km]|bn|'?000s?)?|[A-Z]{3}|[\p{Ll}µ°][\p{L}/²³.-]{0,5}|[-=]+|[YMDymd]{2,4}[-/.][-/.YMDymd]+)$/u;

export function findHeader(area: Area): Header {
  const { grid, rows } = area;
  const defined = grid.definedTables.find(({ range }) => range.left >= area.left && range.left <= area.right);
  const definedAt = defined?.hasHeader ? rows.findIndex((row) => grid.getNumber(row) === defined.range.top) : -1;
  if (definedAt >= 0 && definedAt < SEARCHED_ROWS) return { start: definedAt, end: definedAt + 1 };

  const head = rows.slice(0, SEARCHED_ROWS);
  const sizes = head.map((row) => area.listFilled(row).length);
  const widest = Math.max(...sizes);
  // The upper rows would count against the figures below them.
  const profile = area.withRows(rows.slice(Math.min(rows.length >> 1, SEARCHED_ROWS))).profileColumns();
  const figures = profile.filter(({ holds }) => holds !== 'words');
  const firstData = head.findIndex((_, at) => isDataRow(area, at, figures));
  const above = [...head.keys()].slice(0, firstData < 0 ? undefined : firstData).filter((at) => !isComment(area, at));
  // Stand-ins for missing figures repeat, or are no words.
  const countNames = (at: number) => {
    const row = rows[at] as number;
    const standIns = area.listFilled(row).filter((it) => grid.getKind(row, it) === Kind.missing);
    const words = standIns.map((it) => grid.getText(row, it)).filter((it) => /^\p{L}+$/u.test(it));
    return (sizes[at] as number) - standIns.length + new Set(words).size;
  };
  const most = Math.max(...above.map(countNames));
  // Among rows of words alone, a record may be fuller than the headings.
  let main = above.find((at) => countNames(at) >= (firstData < 0 ? 0.7 * most : most));
  if (widest === 1) main = findListHeading(area, above, firstData);
  else if (main === undefined || (most === 1 && !headsSomeColumns(area, main))) main = undefined;
  if (main === undefined) return { start: Math.max(firstData, 0), end: Math.max(firstData, 0) };

  const header: Header = { start: main, end: main + 1 };
  const hasRoom = () => header.end - header.start < MOST_HEADING_ROWS;
  const last = firstData < 0 ? rows.length - 1 : firstData;
  while (hasRoom() && header.end < last && !header.endsInUnits && !area.followsGap(header.end)) {
    if (isUnitRow(area, header.end, figures)) header.endsInUnits = true;
    else if (!continuesHeadings(area, header.end, figures)) break;
    header.end++;
  }
  while (hasRoom() && header.start > 0 && !area.followsGap(header.start) && groupsHeadings(area, header.start - 1)) {
    header.start--;
  }
  return header;
}

const isComment = (area: Area, at: number): boolean =>
  /^# |^\/\//.test(area.listTexts(area.rows[at] as number)[0] ?? '');

/** It has figures where the table has them, and no words there. A detail of an export, such as its date, is too short. */
function isDataRow(area: Area, at: number, figures: ColumnProfile[]): boolean {
  const { grid, rows } = area;
  const row = rows[at] as number;
  const kinds = figures.map(({ column }) => grid.getKind(row, column));
  const fitting = figures.filter(({ holds }, it) => {
    const kind = kinds[it] as Kind;
    return isFigure(kind) && (holds === 'dates') === kind >= Kind.date;
  });
  if (fitting.length === 0 || fitting.length < kinds.filter((kind) => kind === Kind.text).length) return false;
  if (isLabelRow(area, at)) return false;
  const size = area.listFilled(row).length;
  // The headings may yet come, and are then wider than all above them.
  const wider = rows.slice(at + 1, at + SEARCHED_ROWS).findIndex((it) => area.listFilled(it).length > size);
  const isBeforeHeadings = (next: number) =>
    isLabelRow(area, next) && figures.some(({ column }) => grid.getKind(rows[next] as number, column) === Kind.text);
  return size > 2 || wider < 0 || !isBeforeHeadings(at + 1 + wider);
}

/** In a single column, a title is told from the heading by the empty row after it, or by the figures that follow. */
function findListHeading(area: Area, above: number[], firstData: number): number | undefined {
  if (firstData >= 0) return above.at(-1);
  return area.followsGap(1 % area.rows.length) && area.rows.length > 2 ? 1 : 0;
}

/** A lone cell in the first column is a title. */
const headsSomeColumns = (area: Area, at: number): boolean =>
  (area.listFilled(area.rows[at] as number)[0] ?? 0) > (area.listFilled(area.rows[at + 1] ?? 0)[0] ?? 0);

function isUnitRow(area: Area, at: number, figures: ColumnProfile[]): boolean {
  const { grid } = area;
  const row = area.rows[at] as number;
  const overFigures = figures.some(({ column }) => grid.getKind(row, column) === Kind.text);
  const texts = area.listTexts(row);
  const isRule = texts.every((text) => /^:?[-=]{3,}:?$/.test(text));
  return isRule || (overFigures && !hasGroups(area, at - 1) && texts.every((text) => UNIT.test(text)));
}

/** Whether a row of headings has one that stands for several columns: it is merged, repeated, or followed by a gap. */
function hasGroups(area: Area, at: number): boolean {
  const [row, next] = [area.rows[at] as number, area.rows[at + 1] as number];
  const [filled, texts] = [area.listFilled(row), area.listTexts(row)];
  const isOpen = (column: number) => column > (filled[0] as number) && !filled.includes(column);
  return new Set(texts).size < texts.length || area.listFilled(next).some(isOpen);
}

function continuesHeadings(area: Area, at: number, figures: ColumnProfile[]): boolean {
  const { grid, rows } = area;
  const [above, row] = [rows[at - 1] as number, rows[at] as number];
  const filled = area.listFilled(row);
  if (area.isLone(row) && !headsSomeColumns(area, at)) return false;
  const isMergedWithAbove = grid.merges.some(
    (it) => it.top <= grid.getNumber(above) && contains(it, grid.getNumber(row), it.left) && it.left >= area.left,
  );
  const named = figures.filter(({ column }) => grid.getKind(row, column) === Kind.text || area.has(row, isFigure));
  const namesFigures = named.length > 0 && named.length >= figures.filter((it) => filled.includes(it.column)).length;
  const isFirstEmpty = (filled[0] as number) > (area.listFilled(above)[0] as number);
  return isMergedWithAbove || (namesFigures && (hasGroups(area, at - 1) || isFirstEmpty || named.length > 1));
}

/** Whether the row over some headings groups them, and is no title or detail of an export. */
function groupsHeadings(area: Area, at: number): boolean {
  const { grid, rows } = area;
  const [row, below] = [rows[at] as number, rows[at + 1] as number];
  const [filled, texts] = [area.listFilled(row), area.listTexts(row)];
  const namesBelow = area.listTexts(below);
  if (
    isComment(area, at) ||
    texts[0]?.endsWith(':') ||
    filled.some((it) => grid.getKind(row, it) === Kind.date && filled.length < 3)
  )
    return false;
  const needsGroups = new Set(namesBelow).size < namesBelow.length || filled.some((it) => !grid.getKind(below, it));
  if (filled.length === 1)
    return (
      headsSomeColumns(area, at) || (needsGroups && !grid.getKind(below, filled[0] as number) && hasMergeAt(area, row))
    );
  const isPair = filled.length === 2 && filled[1] === (filled[0] as number) + 1 && !headsSomeColumns(area, at);
  return needsGroups || !isPair;
}

const hasMergeAt = ({ grid }: Area, row: number): boolean =>
  grid.merges.some(({ top, bottom }) => top === grid.getNumber(row) && bottom > top);
