// The arithmetic that tells a row of totals from a record.
import type { Area, ColumnProfile } from '../layout/area.js';
import { isNumber, Kind } from '../values/kinds.js';
import { type DecimalMark, parseNumber } from '../values/numbers.js';

const MOST_SUMMED_COLUMNS = 8;
const PROVING_ROWS = 500;
/** A total is compared with the rows since each of so many latest breaks, and with all the rows. */
const MOST_BREAKS = 24;
/** Adding up floating-point numbers misses their sum by less than this share. */
const DUST = 1e-11;

/** The sum of each column of numbers over some rows. */
export interface Sums {
  values: number[];
  rowCount: number;
}

export interface Figure {
  value: number;
  /** What its last digit counts. */
  step: number;
}

export interface SummedColumn {
  column: number;
  /** The decimal marks that its numbers prove. Any other mark, as in `1,234`, is taken to part thousands. */
  marks: Set<DecimalMark | undefined>;
}

export function listSummed({ grid, rows }: Area, profile: ColumnProfile[]): SummedColumn[] {
  const summed = profile.filter(({ holds }) => holds === 'numbers').slice(-MOST_SUMMED_COLUMNS);
  return summed.map(({ column }) => ({
    column,
    marks: new Set(rows.slice(0, PROVING_ROWS).map((row) => parseNumber(grid.getText(row, column))?.proves)),
  }));
}

export function readFigures({ grid }: Area, row: number, columns: SummedColumn[]): (Figure | undefined)[] {
  return columns.map(({ column, marks }) => {
    const kind = grid.getKind(row, column);
    const number = isNumber(kind) ? parseNumber(grid.getText(row, column)) : undefined;
    if (!number) return undefined;
    const step = number.openMark && kind === Kind.number && !marks.has(number.openMark) ? 1 : 10 ** -number.scale;
    return { value: Number(number.digits) * step, step };
  });
}

export const subtractSums = (a: Sums, b: Sums): Sums => ({
  values: a.values.map((value, at) => value - (b.values[at] as number)),
  rowCount: a.rowCount - b.rowCount,
});

/** Those of a row's figures that equal these sums. Zeros prove nothing. `rounds` allows for parts that are shown rounded. */
export function listMatches(figures: (Figure | undefined)[], { values, rowCount }: Sums, rounds: boolean): Figure[] {
  return figures.filter((figure, at): figure is Figure => {
    if (!figure?.value) return false;
    const size = Math.abs(figure.value);
    const rounding = rounds ? Math.min((figure.step * rowCount) / 2, size / 200) : 0;
    return Math.abs(figure.value - (values[at] as number)) <= rounding + size * DUST + figure.step / 1000;
  });
}

/** The digits that some figures have in all, without the zeros at either end. */
export const countDigits = (figures: Figure[]): number =>
  figures.reduce(
    (sum, { value, step }) => sum + String(Math.round(Math.abs(value) / step)).replace(/0+$/, '').length,
    0,
  );

/** Adds up records from the top down, and remembers where a group of them may have begun. */
export class RunningSums {
  private readonly now: Sums;
  /** The rows that may be totals, and may be records after all. */
  private aside?: RunningSums;
  private readonly breaks: Sums[] = [];

  constructor(width: number) {
    this.now = { values: new Array(width).fill(0), rowCount: 0 };
  }

  add(figures: (Figure | undefined)[]): void {
    const { values } = this.now;
    for (let at = 0; at < values.length; at++) values[at] = (values[at] as number) + (figures[at]?.value ?? 0);
    this.now.rowCount++;
  }

  setAside(figures: (Figure | undefined)[]): void {
    this.aside ??= new RunningSums(this.now.values.length);
    this.aside.add(figures);
  }

  copy(): Sums {
    return { values: [...this.now.values], rowCount: this.now.rowCount };
  }

  markBreak(): void {
    if (this.breaks.at(-1)?.rowCount === this.now.rowCount) return;
    if (this.breaks.push(this.copy()) > MOST_BREAKS) this.breaks.shift();
  }

  /** The sums of each group of rows that may end here. */
  listGroups(): Sums[] {
    const { now, aside } = this;
    const groups = [this.copy(), ...this.breaks.map((it) => subtractSums(now, it))].filter((it) => it.rowCount > 0);
    if (!aside) return groups;
    const values = now.values.map((value, at) => value + (aside.now.values[at] as number));
    return [...groups, { values, rowCount: now.rowCount + aside.now.rowCount }];
  }
}
