// Tells a table's records from what stands among them: repeated headings, labels of sections, totals and notes.
import { findTotals, SUMMARY_ROWS, type Totals } from '../totals/find-totals.js';
import { findLabel, isTotalAlone } from '../totals/total-words.js';
import { isFigure, isNumber, Kind } from '../values/kinds.js';
import { type Area, type ColumnProfile, listKeyColumns } from './area.js';
import type { Header } from './header.js';
import { NOTE, sortLoneRows } from './lone-rows.js';

export interface Body {
  records: number[];
  repeatedHeadings: number[];
  totals: Totals;
  /** Rows with one cell that names the records below it. The first may stand above the headings. */
  sections: number[];
  /** Notes and ruled lines among the records, and what follows the table. */
  remarks: number[];
}

/** Details and footnotes are among so many first and last rows. */
const MOST_ASIDES = 30;

export function findBody(area: Area, header: Header): Body {
  const below = area.rows.slice(header.end);
  const isList = area.isList();
  const repeatedHeadings = isList ? [] : findRepeats(area, header);
  const rules = isList ? [] : below.filter((row) => area.isRule(row));
  const asides = [findDetails, findFootnotes].flatMap((find) => find(area.withRows(below)));
  const rest = area.withRows(dropRows(below, [...repeatedHeadings, ...rules, ...asides]));
  const profile = profileRecords(rest);

  const title = repeatedHeadings.length > 0 ? area.rows[header.start - 1] : undefined;
  const { sections, notes } = isList ? { sections: [], notes: [] } : sortLoneRows(rest, profile, title);
  const figured = rest.withRows(dropRows(rest.rows, [...sections, ...notes]));
  const totals = findTotals(figured, profile);
  const footer = findFooter(figured, profile, totals.rows);
  const records = dropRows(figured.rows, [...totals.rows, ...footer]);
  return { records, repeatedHeadings, totals, sections, remarks: [...rules, ...notes, ...asides, ...footer] };
}

function dropRows(rows: number[], dropped: number[]): number[] {
  const unwanted = new Set(dropped);
  return unwanted.size === 0 ? rows : rows.filter((row) => !unwanted.has(row));
}

/** The headings again, with the line that tops each page of a printed report. */
function findRepeats(area: Area, { start, end }: Header): number[] {
  const { grid, rows } = area;
  const findAgain = (originals: number[]) => {
    const firsts = originals.map((row) => {
      const [column = 0] = area.listFilled(row);
      return { row, column, text: grid.getText(row, column) };
    });
    const isRepeat = (row: number) =>
      firsts.some((it) => grid.getText(row, it.column) === it.text && area.isSameRow(it.row, row));
    return rows.filter((row, at) => at >= end && isRepeat(row));
  };
  const headings = findAgain(rows.slice(start, end));
  const titles = rows.slice(0, start).filter((row) => area.countFilled(row) > 1);
  return headings.length > 0 ? [...headings, ...findAgain(titles)] : [];
}

/** In a short table, its totals and the lines of its summary would pass for the usual kind of row. */
function profileRecords(area: Area): ColumnProfile[] {
  const { rows } = area;
  const isTotal = (row: number) => isTotalAlone(findLabel(area, row));
  const summary = rows.findIndex((row, at) => at > 1 && at >= rows.length - SUMMARY_ROWS && isTotal(row));
  const widest = Math.max(...rows.slice(0, MOST_ASIDES).map((row) => area.countFilled(row)));
  const isTypical = (row: number) => area.countFilled(row) >= widest || !findLabel(area, row);
  return (summary < 0 ? area : area.withRows(rows.slice(0, summary))).profileColumns(isTypical);
}

/** Rows before the first record that describe the columns, such as `Release date | 4 May`, where records have years. */
function findDetails(area: Area): number[] {
  const { grid, rows, left } = area;
  const count = rows.slice(0, MOST_ASIDES).findIndex((row) => area.has(row, isNumber));
  const [details, record] = [rows.slice(0, Math.max(count, 0)), rows[count]];
  if (record === undefined || !isFigure(grid.getKind(record, left))) return [];
  const areNamed = details.every((row) => grid.getKind(row, left) === Kind.text);
  return areNamed && details.filter((row) => !area.isLone(row)).length > 1 ? details : [];
}

/** The rows from one such as "Notes:" on, if they have no figures but for their own numbers and dates. */
function findFootnotes(area: Area): number[] {
  const tail = area.rows.slice(-MOST_ASIDES);
  const hasAmount = (row: number) =>
    area.listFilled(row).some((it, at) => at > 0 && isNumber(area.grid.getKind(row, it)));
  const end = tail.findLastIndex(hasAmount);
  const isNote = (row: number) =>
    NOTE.test(area.listTexts(row)[0] ?? '') && area.countFilled(row) < area.countFilled(tail[end] as number);
  const start = end < 0 ? -1 : tail.findIndex((row, at) => at > end && isNote(row));
  return start < 0 ? [] : tail.slice(start);
}

/** Rows at the end that lack what records have, after an empty row or a total: the tax on an invoice, or a summary. */
function findFooter(area: Area, profile: ColumnProfile[], totals: Set<number>): number[] {
  const { grid, rows } = area;
  const keys = listKeyColumns(profile);
  const usual = profile.filter(({ filled }) => filled > 0.5);
  const always = profile.filter(({ filled }) => filled === 1);
  const isBare = (row: number) => {
    const lacking = area.countLacking(row, keys);
    const hasFigure = usual.some(({ column, holds }) => holds !== 'words' && isFigure(grid.getKind(row, column)));
    const isShort = area.countFilled(row) <= usual.length / 2;
    return (lacking > 0 && lacking >= keys.length / 2) || (isShort && !hasFigure);
  };
  const lastTotal = rows.findLastIndex((row) => totals.has(row));
  const isCharge = (row: number, at: number) => at < lastTotal && area.countLacking(row, always) > 1;
  const lastRecord = rows.findLastIndex((row, at) => !totals.has(row) && !isBare(row) && !isCharge(row, at));
  const start = rows.findIndex((row, at) => at > lastRecord && (totals.has(row) || area.followsGap(at)));
  return lastRecord < 0 || start < 0 ? [] : rows.slice(start).filter((row) => !totals.has(row));
}
