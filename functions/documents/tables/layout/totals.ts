// Finds the rows of totals and subtotals. A word alone decides nothing, since "Total" may be a customer: the row must
// also add up other rows, or lack what every record has.
import { groupBy } from '../../../core/group-by.js';
import { Kind } from '../values/kinds.js';
import type { Area, ColumnProfile } from './area.js';
import { countMatches, type Figure, listSummed, RunningSums, readFigures, type Sums, subtractSums } from './sums.js';
import { findTotalWord, type TotalWord } from './total-words.js';

/** A column that has a value in this share of the rows is one that a record is expected to fill. */
const USUALLY = 0.6;
/** A last row called "Total" that is this near to the sum is a total that was not brought up to date. */
const STALE = 0.25;

interface Suspect {
  row: number;
  label?: { word: TotalWord; column: number };
  /** It lacks at least half of the names and dates that records have. */
  isBare: boolean;
  figures: (Figure | undefined)[];
  isTotal: boolean;
  /** The sums of the records above it. */
  above: Sums;
}

export interface Totals {
  rows: Set<number>;
  /** Those that do not equal the sum of their rows in any column. */
  unequal: number[];
  /** Rows that are called totals, and were kept because nothing else shows that they are. */
  kept: number[];
}

/** The columns that say what a record is about. */
export const listKeyColumns = (profile: ColumnProfile[]): ColumnProfile[] =>
  profile.filter(
    ({ holds, filled }, at) => filled >= USUALLY && (holds !== 'numbers' || (at === 0 && profile.length > 1)),
  );

export const listLacking = ({ grid }: Area, row: number, keys: ColumnProfile[]): ColumnProfile[] =>
  keys.filter(({ column, holds }) => {
    const kind = grid.getKind(row, column);
    return kind === Kind.empty || (kind === Kind.text && holds !== 'words');
  });

/** The area has only records and totals. */
export function findTotals(area: Area, profile: ColumnProfile[]): Totals {
  const { grid, rows } = area;
  const keys = listKeyColumns(profile);
  const columns = listSummed(area, profile);
  const definedEnds = grid.definedTables.flatMap(({ range, hasTotals }) =>
    hasTotals && range.left >= area.left && range.left <= area.right ? range.bottom : [],
  );
  const isDeclared = (row: number) => grid.getTraits(row).isSum === true || definedEnds.includes(grid.getNumber(row));
  const boldRows = rows.filter((row) => grid.getTraits(row).isBold).length;
  const isStressed = (row: number) => grid.getTraits(row).isBold === true && boldRows <= rows.length / 2;
  const isSuspect = (row: number) =>
    findLabel(area, row) !== undefined || isDeclared(row) || isStressed(row) || listLacking(area, row, keys).length > 0;
  const suspected = new Set(rows.filter(isSuspect));
  const totals: Totals = { rows: new Set(), unequal: [], kept: [] };
  if (suspected.size === 0) return totals;

  const lastPlain = rows.findLastIndex((row) => !suspected.has(row));
  const sums = new RunningSums(columns.length);
  const suspects: Suspect[] = [];
  const unequal = new Set<number>();
  for (const [at, row] of rows.entries()) {
    const figures = readFigures(area, row, columns);
    if (area.followsGap(at)) sums.markBreak();
    if (!suspected.has(row)) {
      sums.add(figures);
      continue;
    }
    const label = findLabel(area, row);
    const others = keys.filter(({ column, holds }) => column !== label?.column || holds !== 'words');
    const lacking = listLacking(area, row, others).length;
    const suspect = { row, label, isBare: lacking > 0 && lacking >= others.length / 2, figures, above: sums.copy() };
    const isLast = at === rows.length - 1;
    const isSetOff = isLast || isStressed(row) || area.followsGap(at) || area.followsGap(at + 1);
    const groups = sums.listGroups();
    const addsUp = groups.some((group) => isSumOf(suspect, group, isSetOff));
    const isTotal =
      addsUp ||
      isDeclared(row) ||
      (label !== undefined && suspect.isBare && label.word !== 'first') ||
      (label?.word === 'first' && suspect.isBare && lacking === others.length) ||
      (label?.word === 'statistic' &&
        at > lastPlain &&
        others.length === 0 &&
        (totals.rows.has(rows[at - 1] as number) || isMeanOf(figures, groups[0]))) ||
      (label?.word === 'whole' && isLast && (isStressed(row) || (others.length === 0 && isNear(figures, groups[0]))));
    if (isTotal) totals.rows.add(row);
    if (isTotal && !addsUp && label?.word !== 'statistic' && figures.some((it) => it?.value)) unequal.add(row);
    // A row that is called a total may head the rows below it, and must not count among them.
    if (!isTotal && label?.word !== 'whole') sums.add(figures);
    if (isTotal || label?.word === 'whole') sums.markBreak();
    if (label || isStressed(row) || suspect.isBare) suspects.push({ ...suspect, isTotal });
  }

  for (const suspect of findLeadingTotals(suspects, sums.copy(), isStressed)) {
    suspect.isTotal = true;
    unequal.delete(suspect.row);
  }
  const labelled = suspects.filter(({ label }) => label && label.word !== 'statistic');
  // Where "Total" is one value of a category, all its rows go or stay together.
  for (const alike of groupBy(labelled, ({ label }) => `${label?.column} ${label?.word}`).values()) {
    const word = alike[0]?.label?.word;
    const areTotals = word !== 'first' && alike.filter(({ isTotal }) => isTotal).length >= alike.length / 2;
    for (const suspect of alike) {
      suspect.isTotal ||= areTotals;
      if (!suspect.isTotal && word !== 'first') totals.kept.push(suspect.row);
    }
  }
  for (const { row, isTotal } of suspects) if (isTotal) totals.rows.add(row);
  return { ...totals, unequal: [...unequal] };
}

export function findLabel({ grid, left, right }: Area, row: number): Suspect['label'] {
  const last = Math.min(right, grid.countCells(row));
  for (let column = left; column <= last; column++) {
    const word = grid.getKind(row, column) === Kind.text && findTotalWord(grid.getText(row, column));
    if (word) return { word, column };
  }
  return undefined;
}

/** The less a row says that it is a total, the better its figures must show it. */
function isSumOf({ label, isBare, figures }: Omit<Suspect, 'isTotal'>, group: Sums, isSetOff: boolean): boolean {
  const word = label?.word;
  const matches = countMatches(figures, group, word !== undefined);
  const count = figures.filter((it) => it?.value).length;
  if (matches === 0 || word === 'statistic') return false;
  if (group.rowCount === 1) return word !== undefined && matches === count && (isBare || word === 'last');
  if (word === 'whole' || word === 'last') return true;
  if (word === 'first') return isBare || matches > count / 2;
  return (isBare && isSetOff && matches >= count / 2) || ((isBare || isSetOff) && matches === count);
}

const isMeanOf = (figures: Suspect['figures'], all?: Sums): boolean =>
  all !== undefined &&
  all.rowCount > 2 &&
  countMatches(figures, { values: all.values.map((it) => it / all.rowCount), rowCount: 1 }, true) > 0;

const isNear = (figures: Suspect['figures'], all?: Sums): boolean =>
  all !== undefined &&
  all.rowCount > 1 &&
  figures.some((it, at) => it?.value && Math.abs((all.values[at] as number) / it.value - 1) <= STALE);

/** Totals that stand above their rows, which reach to the next such row or to the table's end. */
function findLeadingTotals(suspects: Suspect[], all: Sums, isStressed: (row: number) => boolean): Suspect[] {
  const heads = suspects.filter(({ label, row }) => label || isStressed(row));
  return heads.filter((head, at) => {
    const wasAdded = !head.isTotal && head.label?.word !== 'whole';
    const own = { values: head.figures.map((it) => (wasAdded ? (it?.value ?? 0) : 0)), rowCount: Number(wasAdded) };
    const groups = [heads[at + 1]?.above ?? all, all].map((end) => subtractSums(subtractSums(end, head.above), own));
    return groups.some((group) => group.rowCount > 1 && isSumOf(head, group, true));
  });
}
