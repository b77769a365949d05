import { listSteps } from '../../sheets/headings.js';
import type { DefinedTable, Grid } from '../grid.js';
import { isFigure, isNumber, Kind } from '../values/kinds.js';

/** What a column mostly holds. */
export interface ColumnProfile {
  column: number;
  holds: 'numbers' | 'dates' | 'words';
  /** The share of the rows in which it has a value. */
  filled: number;
}

const PROFILED_ROWS = 400;
/** A column that has a value in more than this share of the rows is one that a record is expected to fill. */
const USUALLY = 0.5;
const RULE = /^(?=.*[-=_]{3})[-=_+:| ]+$/;

/** The columns that say what a record is about. */
export const listKeyColumns = (profile: ColumnProfile[]): ColumnProfile[] =>
  profile.filter(
    ({ holds, filled }, at) => filled > USUALLY && (holds !== 'numbers' || (at === 0 && profile.length > 1)),
  );

/** From one row to the next. It is 2 where an empty row follows each, as some programs write a CSV file. */
function measureSpacing({ numbers }: Grid): number {
  const steps = listSteps(numbers.slice(0, PROFILED_ROWS));
  return steps.length > 2 && steps.filter((step) => step === 2).length > 0.8 * steps.length ? 2 : 1;
}

/** Its steps are uneven, so that it does not keep meeting the same kind of row where several kinds take turns. */
function sampleRows(rows: number[]): number[] {
  if (rows.length <= PROFILED_ROWS) return rows;
  return Array.from(
    { length: PROFILED_ROWS },
    (_, at) => rows[Math.floor(((at * Math.SQRT2) % 1) * rows.length)] as number,
  );
}

/** Some rows of a grid, between two columns. Each of the rows has a value there. */
export class Area {
  constructor(
    readonly grid: Grid,
    readonly rows: number[],
    readonly left: number,
    readonly right: number,
    private readonly spacing = measureSpacing(grid),
  ) {}

  withRows(rows: number[]): Area {
    return new Area(this.grid, rows, this.left, this.right, this.spacing);
  }

  withColumns(left: number, right: number): Area {
    const area = new Area(this.grid, [], left, right, this.spacing);
    return area.withRows(this.rows.filter((row) => area.has(row, Boolean)));
  }

  has(row: number, isWanted: (kind: Kind) => boolean): boolean {
    const right = Math.min(this.right, this.grid.countCells(row));
    for (let column = this.left; column <= right; column++) if (isWanted(this.grid.getKind(row, column))) return true;
    return false;
  }

  /** The columns in which a row has a value. */
  listFilled(row: number): number[] {
    const columns: number[] = [];
    const right = Math.min(this.right, this.grid.countCells(row));
    for (let column = this.left; column <= right; column++) if (this.grid.getKind(row, column)) columns.push(column);
    return columns;
  }

  /** How many values a row has. The count stops at `most`. */
  countFilled(row: number, most = this.right): number {
    const right = Math.min(this.right, this.grid.countCells(row));
    let count = 0;
    for (let column = this.left; column <= right && count < most; column++) if (this.grid.getKind(row, column)) count++;
    return count;
  }

  /** In how many of these columns a row has nothing or a dash, or has words where figures belong. */
  countLacking(row: number, columns: ColumnProfile[]): number {
    let count = 0;
    for (const { column, holds } of columns) {
      const kind = this.grid.getKind(row, column);
      const isDash = kind === Kind.missing && /^[-–—]+$/.test(this.grid.getText(row, column));
      if (kind === Kind.empty || isDash || (kind === Kind.text && holds !== 'words')) count++;
    }
    return count;
  }

  listDefinedTables(): DefinedTable[] {
    return this.grid.definedTables.filter(({ range }) => range.left >= this.left && range.left <= this.right);
  }

  listTexts(row: number): string[] {
    return this.listFilled(row).map((column) => this.grid.getText(row, column));
  }

  /** The columns in which any row has a value. */
  listColumns(): number[] {
    const isUsed = new Uint8Array(this.right + 1);
    for (const row of this.rows) {
      const right = Math.min(this.right, this.grid.countCells(row));
      for (let column = this.left; column <= right; column++) isUsed[column] ||= this.grid.getKind(row, column);
    }
    return [...isUsed.keys()].filter((column) => isUsed[column]);
  }

  /** Whether a row has one value, and that is words, as a title or a note has. */
  isLone(row: number): boolean {
    return this.countFilled(row, 2) === 1 && this.has(row, (kind) => kind === Kind.text);
  }

  isList(): boolean {
    return this.rows.every((row) => this.countFilled(row, 2) === 1);
  }

  /** Whether a row is a line drawn with dashes or the like. */
  isRule(row: number): boolean {
    return !this.has(row, isFigure) && RULE.test(this.listTexts(row).join(' '));
  }

  /** Whether two rows say the same, but for the number of a page. */
  isSameRow(a: number, b: number): boolean {
    const read = (row: number) =>
      this.listTexts(row)
        .join('\n')
        .toLowerCase()
        .replace(/page \d+/, '');
    return read(a) === read(b);
  }

  /** Whether an empty row stands before `rows[at]`. */
  followsGap(at: number): boolean {
    const { grid, rows } = this;
    return at > 0 && grid.getNumber(rows[at] as number) > grid.getNumber(rows[at - 1] as number) + this.spacing;
  }

  /** Judges each column that has values by a sample of the rows, without titles and any that are not `isTypical`. */
  profileColumns(isTypical = (_: number) => true): ColumnProfile[] {
    const all = sampleRows(this.rows);
    const wide = all.some((row) => this.countFilled(row, 2) > 1) ? all.filter((row) => !this.isLone(row)) : all;
    const sample = wide.some(isTypical) ? wide.filter(isTypical) : wide;
    const columns = [...new Set(sample.flatMap((row) => this.listFilled(row)))].sort((a, b) => a - b);
    return columns.map((column) => {
      const kinds = sample.map((row) => this.grid.getKind(row, column)).filter(Boolean);
      const [figures, numbers] = [kinds.filter(isFigure).length, kinds.filter(isNumber).length];
      const words = kinds.filter((kind) => kind === Kind.text).length;
      const holds = figures === 0 || words > figures ? 'words' : numbers * 2 > figures ? 'numbers' : 'dates';
      return { column, holds, filled: kinds.length / sample.length };
    });
  }
}
