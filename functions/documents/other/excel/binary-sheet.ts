// A sheet of XLS or XLSB, which store one cell to a record and count rows and columns from 0.
import { Sheet } from '../../office/sheet.js';
import { applyFont, styleNumber, type Value } from '../../office/xlsx-cells.js';
import { markDoubtful, markUncalculated } from '../../office/xlsx-formulas.js';
import type { StyledCell } from '../../office/xlsx-rows.js';
import type { RichText } from '../../office/xlsx-strings.js';
import { type CellStyle, PLAIN_STYLE } from '../../office/xlsx-styles.js';
import { type CellRange, formatAddress, formatRange, LAST_COLUMN } from '../../sheets/addresses.js';

/** A `constant` is a truth value or an error, as it is shown. */
export type Content = number | RichText | { constant: string };

const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};
/** These formats store a formula compiled, and not as its text. */
export const FORMULA = 'a formula';
const scratch = Buffer.alloc(8);

export const readTruth = (code: number) => ({ constant: code ? 'TRUE' : 'FALSE' });
export const readError = (code: number) => ({ constant: ERRORS[code] ?? '#ERROR!' });

/** A number in four bytes is a whole number or the upper part of a double, and may be in hundredths. */
export function unpackNumber(packed: number): number {
  scratch.writeInt32LE(packed & ~3, 4);
  const number = packed & 2 ? packed >> 2 : scratch.readDoubleLE();
  return packed & 1 ? number / 100 : number;
}

/** Reads four numbers: the first and last row, and the first and last column. */
export function readRange(read: () => number): CellRange {
  const readColumn = () => Math.min(read() + 1, LAST_COLUMN);
  return { top: read() + 1, bottom: read() + 1, left: readColumn(), right: readColumn() };
}

export const nameCells = (range: CellRange): string =>
  range.top === range.bottom && range.left === range.right ? formatAddress(range.top, range.left) : formatRange(range);

export class BinarySheet extends Sheet {
  readonly hiddenRows = new Set<number>();
  private row = 0;
  private cells: StyledCell[] = [];

  addCell(row: number, column: number, styleId: number, content: Content, isFormula = false): void {
    if (column >= LAST_COLUMN) throw new Error('A cell lies outside the sheet.');
    if (row !== this.row) this.endRow();
    this.row = row;
    const style = this.workbook.styles.cells[styleId] ?? PLAIN_STYLE;
    const value = this.show(content, style);
    this.cells.push({ column: column + 1, style, value: isFormula ? this.doubt(value, content) : value });
  }

  getSharedString(index: number): RichText {
    const text = this.workbook.strings[index];
    if (text === undefined) throw new Error(`The shared string ${index} is missing.`);
    return text;
  }

  /** Must be called after the last cell. */
  endRow(): void {
    if (this.cells.length > 0) this.reader.addCells(this.row + 1, this.hiddenRows.has(this.row), this.cells);
    this.cells = [];
  }

  private show(content: Content, style: CellStyle): Value {
    const { cells } = this.reader;
    if (typeof content === 'number') return styleNumber(cells.formats.showNumber(content, style.pattern), style);
    if (typeof content === 'object' && 'constant' in content) return applyFont(style, content.constant, 'other');
    return content === '' ? { text: '', kind: 'other' } : cells.showText(content, style);
  }

  /** A script that writes a workbook stores 0 or the empty text in the place of each formula's result. */
  private doubt(value: Value, result: Content): Value {
    const { calculation } = this.workbook;
    if (result !== 0 && result !== '') calculation.hasValues = true;
    if (!calculation.isDue || calculation.hasValues) return value;
    return { text: result === 0 ? markDoubtful(value.text, FORMULA) : markUncalculated(FORMULA), kind: 'number' };
  }
}
