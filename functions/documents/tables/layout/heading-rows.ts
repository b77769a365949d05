// Whether a row above or below a table's main headings belongs to them.
import { contains } from '../../sheets/addresses.js';
import { isFigure, Kind } from '../values/kinds.js';
import { CURRENCY } from '../values/numbers.js';
import type { Area, ColumnProfile } from './area.js';
import { repeatsValue } from './label-rows.js';

/** A word that one of so many next records has too is no heading. */
const COMPARED_ROWS = 20;
/** As in `(in years)`, or the tag that a program puts under a heading. */
const GLOSS = /^(?:[[({].*[\])}]|#\S+)$/;
const UNIT = new RegExp(
  `^(?:in \\S+(?: \\S+)?|(?:${CURRENCY}|%)? ?(?:[km]|bn|'?000s?)?|[\\p{Ll}µ°][\\p{L}²³]{0,2}(?:/\\S+)?|UTC|(?:unit|day|hour|year|tonne|degree)s?\\S*|[YMDymd]{2,4}[-/.][-/.YMDymd]+)$`,
  'u',
);

export const isComment = (area: Area, at: number): boolean =>
  /^# |^\/\//.test(area.listTexts(area.rows[at] as number)[0] ?? '');

/** A lone cell in the first column is a title. */
export const headsSomeColumns = (area: Area, at: number): boolean =>
  (area.listFilled(area.rows[at] as number)[0] ?? 0) > (area.listFilled(area.rows[at + 1] ?? 0)[0] ?? 0);

export function isUnitRow(area: Area, at: number, figures: ColumnProfile[]): boolean {
  const { grid } = area;
  const row = area.rows[at] as number;
  const overFigures = figures.some(({ column }) => grid.getKind(row, column) === Kind.text);
  const figured = new Set(figures.map(({ column }) => column));
  const isUnit = (column: number) => {
    const text = grid.getText(row, column);
    return GLOSS.test(text) || (figured.has(column) && UNIT.test(text)) || /^units?:?$/i.test(text);
  };
  return overFigures && !hasGroups(area, at - 1) && area.listFilled(row).every(isUnit);
}

/** Whether a row of headings has one that stands for several columns: it is merged, repeated, or followed by a gap. */
function hasGroups(area: Area, at: number): boolean {
  const [row, next] = [area.rows[at] as number, area.rows[at + 1] as number];
  const [filled, texts] = [area.listFilled(row), area.listTexts(row)];
  const isOpen = (column: number) => column > (filled[0] as number) && !area.grid.getKind(row, column);
  return new Set(texts).size < texts.length || area.listFilled(next).some(isOpen);
}

export function continuesHeadings(area: Area, at: number, figures: ColumnProfile[], isNearData: boolean): boolean {
  const { grid, rows } = area;
  const [above, row] = [rows[at - 1] as number, rows[at] as number];
  const filled = area.listFilled(row);
  if (filled.length === 1 && !headsSomeColumns(area, at)) return false;
  const isMergedWithAbove = grid.merges.some(
    (it) => it.top <= grid.getNumber(above) && contains(it, grid.getNumber(row), it.left) && it.left >= area.left,
  );
  const hasPeriods = area.has(row, isFigure);
  const named = figures.filter(({ column }) => hasPeriods || grid.getKind(row, column) === Kind.text);
  const namesFigures = named.length > 0 && named.length >= figures.filter((it) => grid.getKind(row, it.column)).length;
  const isFirstEmpty = (filled[0] as number) > (area.listFilled(above)[0] as number);
  const words = new Set(named.map(({ column }) => grid.getText(row, column)));
  const namesAgain =
    isNearData && !hasPeriods && words.size > 1 && !repeatsValue(area, row, rows.slice(at + 1, at + 1 + COMPARED_ROWS));
  return isMergedWithAbove || (namesFigures && (hasGroups(area, at - 1) || isFirstEmpty || namesAgain));
}

/** Whether the row over some headings groups them, and is no title or detail of an export. */
export function groupsHeadings(area: Area, at: number): boolean {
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
  // Commas have split a title into more parts than the table has columns.
  const width = Math.max(grid.countCells(below), grid.countCells(rows[at + 2] ?? below));
  if (filled.length > width) return false;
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
