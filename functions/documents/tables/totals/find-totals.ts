// Finds the rows of totals and subtotals among a table's records.
import { groupBy } from '../../../core/group-by.js';
import { type Area, type ColumnProfile, listKeyColumns } from '../layout/area.js';
import { findOutlineTotals } from './outline-totals.js';
import { listMatches, listSummed, RunningSums, readFigures, type Sums, subtractSums } from './sums.js';
import { isBare, judgeSums, type Suspect, standsOut, type Verdict } from './suspect.js';
import { findLabel, isCalledTotal, isTotalAlone } from './total-words.js';

/** The lines of a summary are among so many last rows. */
export const SUMMARY_ROWS = 10;

/** Among more rows of a kind that mostly add up to nothing, one may do so by chance. */
const MANY = 20;

export interface Totals {
  /** With the balances of an account. */
  rows: Set<number>;
  /** Those that do not equal the sum of their rows in any column. */
  unequal: number[];
  /** Rows that may be totals, and were kept because too little shows that they are. */
  kept: number[];
}

interface Judged extends Suspect {
  verdict: Verdict;
  /** It is a total whatever its figures are. */
  isEvident: boolean;
  isUnequal: boolean;
  /** The sums of the records above it, and of those up to and with it. */
  above: Sums;
  through: Sums;
}

/** The area has only records and totals. */
export function findTotals(area: Area, profile: ColumnProfile[]): Totals {
  const keys = listKeyColumns(profile);
  const { judged, all } = judgeRows(area, profile, keys);
  judgeLeading(judged, all);
  const nameKind = ({ label, row, lacking }: Judged) => {
    if (!label) return lacking;
    return `${label.column} ${label.word === 'last' ? '' : area.grid.getText(row, label.column)}`;
  };
  const found = [...groupBy(judged, nameKind).values()].flatMap((alike) => chooseTotals(alike, all));
  const rows = new Set(found.map(({ row }) => row));
  const isDoubtful = (it: Judged) => isCalledTotal(it.label) || (it.label?.word === 'result' && it.keyCount === 0);
  const unequal = found.filter(({ isUnequal }) => isUnequal).map(({ row }) => row);
  const kept = judged.flatMap((it) => (isDoubtful(it) && !rows.has(it.row) ? it.row : []));

  const end = area.rows.at(-1) as number;
  const grandTotal = unequal.includes(end) || kept.includes(end) ? end : undefined;
  const outline = findOutlineTotals(area, profile, (row) => !rows.has(row) && row !== grandTotal, grandTotal);
  // With more names than one, such rows may as well be the entries of a journal.
  if (grandTotal === undefined && (keys.length !== 1 || keys[0]?.holds !== 'words')) kept.push(...outline);
  else for (const row of outline) rows.add(row);
  // What follows a table's only total may be a summary, or records that were added later.
  const after =
    found.length === 1 && isTotalAlone(found[0]?.label) ? area.rows.indexOf(found[0]?.row as number) + 1 : 0;
  if (after > 1 && after >= area.rows.length - SUMMARY_ROWS) kept.push(...area.rows.slice(after));
  if (rows.size === area.rows.length) return { rows: new Set(), unequal: [], kept: area.rows };
  return {
    rows,
    unequal: unequal.filter((row) => !outline.includes(row)),
    kept: [...new Set(kept)].filter((row) => !rows.has(row)),
  };
}

/** Compares each row that is labelled, bold or incomplete with the rows above it. */
function judgeRows(area: Area, profile: ColumnProfile[], keys: ColumnProfile[]): { judged: Judged[]; all: Sums } {
  const { grid, rows } = area;
  const columns = listSummed(area, profile);
  const ends = new Set(area.listDefinedTables().flatMap(({ range, hasTotals }) => (hasTotals ? range.bottom : [])));
  const isDeclared = (row: number) => grid.getTraits(row).isSum === true || ends.has(grid.getNumber(row));
  const isBoldRare = rows.filter((row) => grid.getTraits(row).isBold).length <= rows.length / 2;
  const isStressed = (row: number) => isBoldRare && grid.getTraits(row).isBold === true;
  const isSuspect = (row: number) =>
    isDeclared(row) ||
    isStressed(row) ||
    area.countLacking(row, keys) >= (keys.length / 2 || 1) ||
    findLabel(area, row);
  const suspected = new Set(rows.filter(isSuspect));
  const sums = new RunningSums(columns.length);
  const judged: Judged[] = [];
  const lastUsual = profile.findLast(({ filled }) => filled > 0.5)?.column ?? area.right;
  const lastPlain = rows.findLastIndex((row) => !suspected.has(row));
  for (let at = 0; suspected.size > 0 && at < rows.length; at++) {
    const row = rows[at] as number;
    const figures = readFigures(area, row, columns);
    if (area.followsGap(at)) sums.markBreak();
    if (!suspected.has(row)) {
      sums.add(figures);
      continue;
    }
    const found = findLabel(area, row);
    // Beside a whole record, the word labels a figure that is no part of the table.
    const isBeside = found && found.column > lastUsual && area.countLacking(row, keys) === 0 && keys.length > 0;
    const label = isBeside ? undefined : found;
    const others = keys.filter(({ column, holds }) => column !== label?.column || holds !== 'words');
    const lacking = area.countLacking(row, others);
    const isSetOff = at === rows.length - 1 || area.followsGap(at) || area.followsGap(at + 1);
    const suspect = { row, label, figures, keyCount: others.length, lacking, isStressed: isStressed(row), isSetOff };
    const [above, before] = [sums.copy(), judged.at(-1)];
    const followsTotal = before?.verdict === 'sure' && before.row === rows[at - 1];
    const addsUp = judgeSums(suspect, sums.listGroups());
    const place = { isFirst: at === 0, isAtEnd: at > lastPlain, followsTotal, above };
    const isEvident = isDeclared(row) || standsOut(suspect, place);
    const verdict = isEvident ? 'sure' : addsUp;
    const claimsSum = !/statistic|balance|result/.test(label?.word ?? '') && figures.some((it) => it?.value);
    // A row that is called a total may head the rows below it, and must not count among them.
    if (verdict || isTotalAlone(label)) sums.markBreak();
    else sums.add(figures);
    judged.push({
      ...suspect,
      verdict,
      isEvident,
      isUnequal: isEvident && claimsSum && !addsUp,
      above,
      through: sums.copy(),
    });
  }
  return { judged, all: sums.copy() };
}

/** A total may stand above its rows, which reach to the next such row or to the table's end. */
function judgeLeading(judged: Judged[], all: Sums): void {
  const heads = judged.filter(({ label, isStressed }) => label || isStressed);
  for (const [at, head] of heads.entries()) {
    const groups = [heads[at + 1]?.above ?? all, all].map((end) => subtractSums(end, head.through));
    const verdict = judgeSums(
      head,
      groups.filter(({ rowCount }) => rowCount > 1),
    );
    if (verdict) head.isUnequal = false;
    if (verdict && head.verdict !== 'sure') head.verdict = verdict;
  }
}

/** Rows of one kind go or stay together, as where "Total" is one value of a category. */
function chooseTotals(alike: Judged[], all: Sums): Judged[] {
  const { label } = alike[0] as Judged;
  const likely = alike.filter(({ verdict }) => verdict);
  if (likely.length > alike.length / 2 && (likely.length > 1 || isCalledTotal(label))) return label ? alike : likely;
  if (label && alike.length > 1 && !alike.some(isBare) && addUpTogether(alike, all)) return alike;
  const isChance = (it: Judged) => alike.length > MANY && !it.isEvident && !it.isSetOff;
  return likely.filter((it) => it.verdict === 'sure' && !isChance(it));
}

/** Whether some rows add up to the records, in any order. Each other category with totals of its own doubles them. */
function addUpTogether(alike: Judged[], all: Sums): boolean {
  const own = new RunningSums(all.values.length);
  for (const { figures } of alike) own.add(figures);
  const rest = alike.reduce((sums, { above, through }) => subtractSums(sums, subtractSums(through, above)), all);
  const { values } = own.copy();
  const divide = (times: number) => values.map((value) => ({ value: value / times, step: 0 }));
  return rest.rowCount > alike.length && [1, 2, 4].some((it) => listMatches(divide(it), rest, false).length > 0);
}
