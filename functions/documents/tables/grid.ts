import type { CellRange } from '../sheets/addresses.js';
import type { Cell, RowTraits } from './cell.js';

/** A range that was made a table with Excel's "Format as Table". */
export interface DefinedTable {
  range: CellRange;
  hasHeader: boolean;
  /** Its last row holds totals. */
  hasTotals: boolean;
}

/** The cells of one sheet, or of a text file. Rows and columns are counted from 1. */
export class Grid {
  readonly merges: CellRange[] = [];
  readonly definedTables: DefinedTable[] = [];
  readonly hiddenColumns = new Set<number>();
  private readonly rows = new Map<number, { cells: Cell[]; traits: RowTraits }>();

  constructor(
    readonly sheet?: string,
    readonly isHidden = false,
  ) {}

  /** `cells[0]` is in column A. Rows must come in rising order, and empty ones may be left out. */
  addRow(number: number, cells: Cell[], traits: RowTraits = {}): void {
    this.rows.set(number, { cells, traits });
  }

  /** Every row that has a value. */
  *listRows(): Generator<{ number: number; cells: Cell[]; traits: RowTraits }> {
    for (const [number, row] of this.rows) yield { number, ...row };
  }
}
