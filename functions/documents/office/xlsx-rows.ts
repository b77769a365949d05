import { remark, textCounter } from '../markdown.js';
import { type CellRange, formatAddress, parseColumn, parseRange } from '../sheets/addresses.js';
import { type ColoredCell, ColoredCells } from '../sheets/colored-cells.js';
import { type Cell, type Row, RowPacker } from '../sheets/rows.js';
import { CellReader, type Value, type Workbook } from './xlsx-cells.js';
import { type CellStyle, PLAIN_STYLE } from './xlsx-styles.js';
import { isTrue, type XmlElement } from './xml.js';

const MOST_WHITE_CELLS = 100;

/** A row or a column is also hidden by a size of 0. A filter hides rows in the same way as a user does. */
export const isHidden = ({ attributes }: XmlElement, size: string): boolean =>
  isTrue(attributes.hidden) || Number(attributes[size] || 1) === 0;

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

  constructor(private readonly workbook: Workbook) {
    this.cells = new CellReader(workbook);
  }

  add(element: XmlElement): void {
    const written = Number(element.attributes.r) || parseRange(element.children[0]?.attributes.r)?.top || 0;
    this.number = Number.isSafeInteger(written) && written > 0 ? written : this.number + 1;
    let column = 0;
    const cells = element.children.map((it) => {
      column = parseColumn(it.attributes.r ?? '') || column + 1;
      const style = this.workbook.styles.cells[Number(it.attributes.s ?? 0)] ?? PLAIN_STYLE;
      return { column, style, value: this.cells.read(it, style, this.number, column) };
    });
    this.addCells(this.number, isHidden(element, 'ht'), cells);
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
