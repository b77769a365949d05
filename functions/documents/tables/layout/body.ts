// Tells a table's records from what stands among them: repeated headings, labels of sections, totals and notes.
import { isFigure } from '../values/kinds.js';
import type { Area, ColumnProfile } from './area.js';
import { isSameRow } from './find-areas.js';
import type { Header } from './header.js';
import { findLabel, findTotals, listKeyColumns, listLacking, type Totals } from './totals.js';

export interface Body {
  records: number[];
  repeatedHeadings: number[];
  totals: Totals;
  /** Rows with one cell that names the records below it. The first may stand above the headings. */
  sections: number[];
  /** Notes among the records, and what follows the table. */
  remarks: number[];
}

const SUMMARY_ROWS = 10;
const REMARK =
  /^(?:[*#†©]|```|\(\d+ rows?\b|(?:notes?|sources?|quelle|fuente|remarks?|generated|exported|printed|page \d+|end of)\b)/i;

export function findBody(area: Area, header: Header): Body {
  const { grid } = area;
  const headings = area.rows.slice(header.start, header.end);
  const below = area.rows.slice(header.end);
  const firstCells = headings.map((row) => {
    const [column = 0] = area.listFilled(row);
    return { row, column, text: grid.getText(row, column) };
  });
  const isRepeat = (row: number) =>
    firstCells.some((it) => grid.getText(row, it.column) === it.text && isSameRow(area, it.row, row));
  const isList = area.rows.every((row) => area.listFilled(row).length === 1);
  const repeatedHeadings = isList ? [] : below.filter(isRepeat);
  const rest = area.withRows(dropRows(below, repeatedHeadings));
  // In a short table, the lines of a summary would pass for the usual kind of row.
  const summary = rest.rows.findIndex(
    (row, at) => at > 1 && at >= rest.rows.length - SUMMARY_ROWS && findLabel(rest, row)?.word === 'whole',
  );
  const profile = (summary < 0 ? rest : rest.withRows(rest.rows.slice(0, summary))).profileColumns();

  const title = repeatedHeadings.length > 0 ? area.rows[header.start - 1] : undefined;
  const { sections, remarks } = isList ? { sections: [], remarks: [] } : sortLoneRows(rest, profile, title);
  const figured = rest.withRows(dropRows(rest.rows, [...sections, ...remarks]));
  const totals = findTotals(figured, profile);
  const footer = findFooter(figured, profile, totals.rows);
  const records = dropRows(figured.rows, [...totals.rows, ...footer]);
  return { records, repeatedHeadings, totals, sections, remarks: [...remarks, ...footer].sort((a, b) => a - b) };
}

function dropRows(rows: number[], dropped: number[]): number[] {
  const unwanted = new Set(dropped);
  return unwanted.size === 0 ? rows : rows.filter((row) => !unwanted.has(row));
}

/** A row with one cell is a record that lacks its other values, unless something shows that it is none. */
function sortLoneRows(area: Area, profile: ColumnProfile[], title?: number): Pick<Body, 'sections' | 'remarks'> {
  const { grid, rows } = area;
  const lone = rows.map((_, at) => at).filter((at) => area.isLone(rows[at] as number));
  const isWide = profile.filter(({ filled }) => filled > 0.5).length > 1;
  if (lone.length === 0 || !isWide || lone.length === rows.length) return { sections: [], remarks: [] };

  const lastRecord = rows.findLastIndex((row) => !area.isLone(row));
  const isOdd = (at: number): boolean => {
    const row = rows[at] as number;
    const [column = 0] = area.listFilled(row);
    const number = grid.getNumber(row);
    return (
      profile.find((it) => it.column === column)?.holds !== 'words' ||
      grid.getTraits(row).isBold === true ||
      (grid.sheet === undefined && profile.length > 2 && grid.countCells(row) === 1) ||
      grid.merges.some(({ top, left, right }) => top === number && right > left) ||
      REMARK.test(grid.getText(row, column)) ||
      area.followsGap(at)
    );
  };
  const isLabel = (at: number) =>
    at < lastRecord &&
    !area.isLone(rows[at + 1] as number) &&
    !REMARK.test(area.listTexts(rows[at] as number)[0] ?? '');
  const labels = lone.filter(isLabel);
  const hasTitle = title !== undefined && area.isLone(title) && labels.length > 0 && labels[0] !== 0;
  const startsWithLabel = labels[0] !== undefined && labels[0] === lone.findLast((at, index) => at === index);
  const hasFigures = profile.some(({ holds }) => holds !== 'words');
  const areSections = hasTitle || (startsWithLabel && (labels.every(isOdd) || (labels.length > 1 && hasFigures)));
  const sections = new Set(areSections ? labels : []);
  const firstNote = lone.find((at) => at > lastRecord && isOdd(at)) ?? rows.length;
  const remarks = lone.filter((at) => !sections.has(at) && (at >= firstNote || isOdd(at)));
  const toRows = (places: number[]) => places.map((at) => rows[at] as number);
  return { sections: [...(hasTitle ? [title] : []), ...toRows([...sections])], remarks: toRows(remarks) };
}

/** Rows at the end that lack what records have, after an empty row or a total: the tax on an invoice, or a summary. */
function findFooter(area: Area, profile: ColumnProfile[], totals: Set<number>): number[] {
  const { grid, rows } = area;
  const keys = listKeyColumns(profile);
  const usual = profile.filter(({ filled }) => filled > 0.5);
  const isBare = (row: number) => {
    const lacking = listLacking(area, row, keys).length;
    const hasFigure = usual.some(({ column, holds }) => holds !== 'words' && isFigure(grid.getKind(row, column)));
    const isShort = area.listFilled(row).length <= usual.length / 2;
    return (lacking > 0 && lacking >= keys.length / 2) || (isShort && !hasFigure);
  };
  const lastRecord = rows.findLastIndex((row) => !totals.has(row) && !isBare(row));
  const start = rows.findIndex((row, at) => at > lastRecord && (totals.has(row) || area.followsGap(at)));
  return lastRecord < 0 || start < 0 ? [] : rows.slice(start).filter((row) => !totals.has(row));
}
