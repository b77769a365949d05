import type { Grid } from '../grid.js';
import { isFigure, isNumber, Kind } from '../values/kinds.js';

/** What a column mostly holds. */
export interface ColumnProfile {
  column: number;
  holds: 'numbers' | 'dates' | 'words';
  /** The share of the rows in which it has a value. */
  filled: number;
}

const PROFILED_ROWS = 400;

/** Some rows of a grid, between two columns. Each of the rows has a value there. */
export class Area {
  constructor(
    readonly grid: Grid,
    readonly rows: number[],
    readonly left: number,
    readonly right: number,
  ) {}

  withRows(rows: number[]): Area {
    return new Area(this.grid, rows, this.left, this.right);
  }

  withColumns(left: number, right: number): Area {
    const area = new Area(this.grid, [], left, right);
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
    if (this.has(row, isNumber)) return false;
    const [column = 0, second] = this.listFilled(row);
    return second === undefined && this.grid.getKind(row, column) === Kind.text;
  }

  /** Whether an empty row stands before `rows[at]`. */
  followsGap(at: number): boolean {
    const { grid, rows } = this;
    return at > 0 && grid.getNumber(rows[at] as number) > grid.getNumber(rows[at - 1] as number) + 1;
  }

  /** Judges each column that has values by a sample of the rows with more than one. */
  profileColumns(): ColumnProfile[] {
    // An odd step does not keep meeting the same kind of row where two kinds take turns.
    const step = Math.floor(this.rows.length / PROFILED_ROWS) | 1;
    const all = this.rows.filter((_, at) => at % step === 0);
    const wide = all.filter((row) => !this.isLone(row));
    const sample = wide.length > 0 && all.some((row) => this.listFilled(row).length > 1) ? wide : all;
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
