// Finds the rows that head a table's columns, below any titles.
import { MOST_HEADING_ROWS } from '../../sheets/headings.js';
import { isFigure, Kind } from '../values/kinds.js';
import type { Area, ColumnProfile } from './area.js';
import { continuesHeadings, groupsHeadings, headsSomeColumns, isComment, isUnitRow } from './heading-rows.js';
import { isLabelRow, readsAsValues } from './label-rows.js';

/** Places in an area's rows. The headings are those from `start` to before `end`, and there may be none. */
export interface Header {
  start: number;
  end: number;
  /** The last of them holds units, or the like, and no names. */
  endsInUnits?: boolean;
}

/** The headings are among so many first rows. */
const SEARCHED_ROWS = 100;

export function findHeader(area: Area): Header {
  const { grid, rows } = area;
  const defined = area.listDefinedTables()[0];
  const definedAt = defined?.hasHeader ? rows.findIndex((row) => grid.getNumber(row) === defined.range.top) : -1;
  if (definedAt >= 0 && definedAt < SEARCHED_ROWS) return { start: definedAt, end: definedAt + 1 };

  const head = rows.slice(0, SEARCHED_ROWS);
  const sizes = head.map((row) => area.countFilled(row));
  const widest = Math.max(...sizes);
  // The upper rows would count against the figures below them.
  const profile = area.withRows(rows.slice(Math.min(rows.length >> 1, SEARCHED_ROWS))).profileColumns();
  const figures = profile.filter(({ holds }) => holds !== 'words');
  const firstData = head.findIndex((_, at) => isDataRow(area, at, figures));
  const above = [...head.keys()]
    .slice(0, firstData < 0 ? undefined : firstData)
    .filter((at) => !isComment(area, at) && !area.isRule(rows[at] as number));
  // Stand-ins for missing figures repeat, or are no words.
  const countNames = (at: number) => {
    const row = rows[at] as number;
    const standIns = area.listFilled(row).filter((it) => grid.getKind(row, it) === Kind.missing);
    const words = standIns.map((it) => grid.getText(row, it)).filter((it) => /^\p{L}+$/u.test(it));
    return (sizes[at] as number) - standIns.length + new Set(words).size;
  };
  const headsFigures = (at: number) => figures.some(({ column }) => grid.getKind(rows[at] as number, column));
  const fitting = firstData >= 0 && above.some(headsFigures) ? above.filter(headsFigures) : above;
  const candidates = fitting.filter((at, index) => !isDetail(area, at, fitting[index + 1]));
  const most = Math.max(...candidates.map(countNames));
  // Among rows of words alone, a record may be fuller than the headings.
  let main = candidates.find((at) => countNames(at) >= (firstData < 0 ? 0.7 * most : most));
  if (widest === 1) main = findListHeading(area, above, firstData);
  else if (most === 1) main = candidates.find((at) => headsSomeColumns(area, at));
  if (main === undefined) return { start: Math.max(firstData, 0), end: Math.max(firstData, 0) };

  const header: Header = { start: main, end: main + 1 };
  const hasRoom = () => header.end - header.start < MOST_HEADING_ROWS;
  const last = firstData < 0 ? rows.length - 1 : firstData;
  // More rows than headings take are details of the columns, or records with no figures.
  const isNearData = last - main <= MOST_HEADING_ROWS;
  while (hasRoom() && header.end < last && !header.endsInUnits && !area.followsGap(header.end)) {
    if (isUnitRow(area, header.end, figures)) header.endsInUnits = true;
    else if (!continuesHeadings(area, header.end, figures, isNearData)) break;
    header.end++;
  }
  while (hasRoom() && header.start > 0 && !area.followsGap(header.start) && groupsHeadings(area, header.start - 1)) {
    header.start--;
  }
  return header;
}

/** As in `Year | 2026` or `Account: | Savings`, when a row that may be the headings follows, with no such digits. */
function isDetail(area: Area, at: number, next?: number): boolean {
  if (next === undefined) return false;
  const [[name = '', value = '', third], below] = [at, next].map((it) => area.listTexts(area.rows[it] as number)) as [
    string[],
    string[],
  ];
  return (
    third === undefined &&
    below.length > 1 &&
    (name.endsWith(':') ||
      (/\d{4}/.test(value) && !/\d/.test(below.join()) && !readsAsValues(below) && !headsSomeColumns(area, next)))
  );
}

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
  const size = area.countFilled(row);
  if (size > 2) return true;
  // The headings may yet come, and are then wider than all above them.
  const wider = rows.slice(at + 1, at + SEARCHED_ROWS).findIndex((it) => area.countFilled(it) > size);
  const isBeforeHeadings = (next: number) =>
    isLabelRow(area, next) && figures.some(({ column }) => grid.getKind(rows[next] as number, column) === Kind.text);
  return wider < 0 || !isBeforeHeadings(at + 1 + wider);
}

/** In a single column, a title is told from the heading by the empty row after it, or by the figures that follow. */
function findListHeading(area: Area, above: number[], firstData: number): number | undefined {
  if (firstData >= 0) return above.at(-1);
  return area.followsGap(1 % area.rows.length) && area.rows.length > 2 ? 1 : 0;
}
