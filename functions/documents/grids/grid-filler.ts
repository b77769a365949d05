import type { RichText } from '../office/xlsx-strings.js';
import type { CellStyle } from '../office/xlsx-styles.js';
import type { SheetLayout } from '../office/xlsx-workbook.js';
import { type CellRange, LAST_COLUMN } from '../sheets/addresses.js';
import type { Cell, RowTraits } from '../tables/cell.js';
import type { Grid } from '../tables/grid.js';
import type { Placeholders } from './placeholders.js';
import { areAllStruck } from './values.js';

/** Reads a workbook of one format. It calls `startSheet` for each worksheet, which gives nothing for an unwanted one. */
export type FillGrids = (
  bytes: Buffer,
  startSheet: (name: string, isHidden: boolean) => GridFiller | undefined,
  placeholders: Placeholders,
) => void | Promise<void>;

interface OpenRow {
  number: number;
  cells: Cell[];
  traits: Required<RowTraits>;
}

/** Whether all of a cell's text is struck out. */
export function isStruckOut({ font: own }: CellStyle, text?: RichText): boolean {
  if (typeof text !== 'object') return own.isStruck === true;
  return areAllStruck(text.map(({ text, font = own }) => ({ text, isStruck: font.isStruck })));
}

/** Gathers the cells of one sheet into rows, and gives each row to the grid as soon as the next one starts. */
export class GridFiller implements SheetLayout {
  readonly merges: CellRange[];
  /** A row must be named here before the next one starts. */
  readonly hiddenRows = new Set<number>();
  /** A row came after a later one, so the grid lacks cells. The sheet must be read again, with `sortsRows`. */
  isOutOfOrder = false;
  private row: OpenRow | undefined;
  private readonly held = new Map<number, OpenRow>();

  /** With `sortsRows`, all the rows are held until the end. */
  constructor(
    readonly grid: Grid,
    private readonly sortsRows: boolean,
  ) {
    this.merges = grid.merges;
  }

  hideColumns(first: number, last: number): void {
    for (let column = Math.max(first, 1); column <= Math.min(last, LAST_COLUMN); column++) {
      this.grid.hiddenColumns.add(column);
    }
  }

  addCell(number: number, column: number, cell: Cell, isBold: boolean, isStruck: boolean): void {
    if (cell === undefined) return;
    if (column > LAST_COLUMN) throw new Error('A cell lies outside the sheet.');
    const row = number === this.row?.number ? this.row : this.startRow(number);
    row.cells[column - 1] = cell;
    row.traits.isBold &&= isBold;
    row.traits.isStruck &&= isStruck;
  }

  /** Must follow the cell that has the sum. */
  markSum(number: number): void {
    if (number === this.row?.number) this.row.traits.isSum = true;
  }

  /** Must be called after the last cell. */
  finish(): void {
    if (!this.sortsRows && this.row) this.store(this.row);
    for (const row of [...this.held.values()].sort((a, b) => a.number - b.number)) this.store(row);
  }

  private startRow(number: number): OpenRow {
    const traits = { isHidden: false, isBold: true, isStruck: true, isSum: false };
    const row = this.held.get(number) ?? { number, cells: [], traits };
    if (this.sortsRows) this.held.set(number, row);
    else if (this.row && this.row.number > number) this.isOutOfOrder = true;
    else if (this.row) this.store(this.row);
    this.row = row;
    return row;
  }

  private store({ number, cells, traits }: OpenRow): void {
    traits.isHidden = this.hiddenRows.delete(number);
    if (!this.isOutOfOrder) this.grid.addRow(number, cells, traits);
  }
}
