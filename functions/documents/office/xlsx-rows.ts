import { remark, textCounter } from '../markdown.js';
import { type CellRange, formatAddress } from '../sheets/addresses.js';
import { type ColoredCell, ColoredCells } from '../sheets/colored-cells.js';
import { type Cell, type Row, RowPacker } from '../sheets/rows.js';
import { CellReader, type Value } from './xlsx-cells.js';
import type { ParsedRow } from './xlsx-parser.js';
import type { CellStyle } from './xlsx-styles.js';
import type { Workbook } from './xlsx-workbook.js';

const MOST_WHITE_CELLS = 100;

export interface StyledCell {
  column: number;
  style: CellStyle;
  value: Value;
}

/** Gathers the rows of one sheet, and what their styles say. It must be given them in order. */
export class RowReader {
  readonly rows: Row[] = [];
  readonly cells: CellReader;
  readonly colored = new ColoredCells();
  /** The ranges that a value is centred across. */
  readonly centered: CellRange[] = [];
  private readonly whiteCells: string[] = [];
  private readonly packer = new RowPacker();
  private readonly count = textCounter();
  private number = 0;

  constructor(workbook: Workbook) {
    this.cells = new CellReader(workbook);
  }

  add({ number, isHidden, cells }: ParsedRow): void {
    const styled = cells.map((cell) => ({ column: cell.column, style: cell.style, value: this.cells.read(cell) }));
    this.addCells(number, isHidden, styled);
  }

  addCells(number: number, isHidden: boolean, styled: StyledCell[]): void {
    this.number = number;
    const { whiteCells } = this;
    const cells: Cell[] = [];
    const empty: ColoredCell[] = [];
    for (const { column, style, value } of styled) {
      const { text, kind, spaces = 0 } = value;
      const { isBold, fill, indent } = style;
      if (style.isCenteredAcross) this.centerAcross(column, text !== '');
      if (!text) {
        if (fill > 0) empty.push({ column, fill });
        continue;
      }
      this.count(`${text} |`);
      cells.push({ text, slot: { column, kind, isBold, fill, indent: indent + spaces, width: 1, height: 1 } });
      const isUnseen = style.isWhite && style.fill === 0;
      if (isUnseen && whiteCells.length <= MOST_WHITE_CELLS) whiteCells.push(formatAddress(number, column));
    }
    if (cells.length === 0) return;
    const row = this.packer.pack({ number, isHidden }, cells);
    this.rows.push(row);
    this.colored.add(row, empty);
  }

  /** A remark on the cells whose text is white with no colour of their own behind it, if there are any. */
  describeWhiteText(): string {
    const more = this.whiteCells.length > MOST_WHITE_CELLS ? ' and more' : '';
    return remark('Cells hidden by white text', this.whiteCells.slice(0, MOST_WHITE_CELLS).join(', ') + more);
  }

  private centerAcross(column: number, hasValue: boolean): void {
    const { number, centered } = this;
    const last = centered.at(-1);
    if (!hasValue) {
      if (last?.top === number && last.right === column - 1) last.right = column;
      return;
    }
    if (last && last.left === last.right) centered.pop();
    centered.push({ top: number, left: column, bottom: number, right: column });
  }
}
