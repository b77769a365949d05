// What XLS and XLSB have in common. They store one cell to a record, and count rows and columns from 0.
import type { RichText } from '../../office/xlsx-strings.js';
import type { SheetLayout } from '../../office/xlsx-workbook.js';
import { type CellRange, formatAddress, formatRange, LAST_COLUMN } from '../../sheets/addresses.js';

/** Is told what the records of a sheet hold. The sheet's text is one such target, and its grid is another. */
export interface BinaryTarget extends SheetLayout {
  mayHaveColor?: boolean;
  addCell(row: number, column: number, styleId: number, content: Content, isFormula?: boolean): void;
  hideRow(row: number): void;
  addHeader?(label: 'Header' | 'Footer', coded: string): void;
  addLink?(cells: string, address?: string): void;
  /** The compiled formula of the last cell. */
  addFormula?(tokens: Buffer): void;
  /** The formula that the last cell shares with later ones, whose own formulas only point to it. */
  shareFormula?(range: CellRange, tokens: Buffer): void;
  addTable?(range: CellRange, headerRows: number, totalsRows: number): void;
}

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
