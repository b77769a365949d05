// Finds the rows of totals and subtotals among a table's records.
import { groupBy } from '../../../core/group-by.js';
import { type Area, type ColumnProfile, listKeyColumns } from '../layout/area.js';
import { type Judged, judgeRows } from './judge-rows.js';
import { findOutlineTotals } from './outline-totals.js';
import { listMatches, RunningSums, type Sums, subtractSums } from './sums.js';
import { isBare } from './suspect.js';
import { isCalledTotal, isTotalAlone } from './total-words.js';

/** The lines of a summary are among so many last rows. */
export const SUMMARY_ROWS = 10;

/** Among more rows of a kind that mostly add up to nothing, one may do so by chance. */
const MANY = 20;

export interface Totals {
  /** With the balances of an account, and rows such as "of which food". */
  rows: Set<number>;
  /** Those that do not equal the sum of their rows in any column. */
  unequal: number[];
  /** Rows that may be totals, and were kept because too little shows that they are. */
  kept: number[];
}

/** The area has only records and totals. */
export function findTotals(area: Area, profile: ColumnProfile[]): Totals {
  const keys = listKeyColumns(profile);
  const { judged, all } = judgeRows(area, profile);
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

/** Rows of one kind go or stay together, as where "Total" is one value of a category. */
function chooseTotals(alike: Judged[], all: Sums): Judged[] {
  const { label } = alike[0] as Judged;
  const likely = alike.filter(({ verdict }) => verdict);
  if (likely.length > alike.length / 2 && (likely.length > 1 || isCalledTotal(label))) return label ? alike : likely;
  const isCategory = isTotalAlone(label) || label?.word === 'all';
  if (isCategory && alike.length > 1 && !alike.some(isBare) && addUpTogether(alike, all)) return alike;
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
