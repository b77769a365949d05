// The text of a sheet of XLS or XLSB.
import { Sheet } from '../../office/sheet.js';
import { applyFont, styleNumber, type Value } from '../../office/xlsx-cells.js';
import { markDoubtful, markUncalculated } from '../../office/xlsx-formulas.js';
import type { StyledCell } from '../../office/xlsx-rows.js';
import { type CellStyle, PLAIN_STYLE } from '../../office/xlsx-styles.js';
import { LAST_COLUMN } from '../../sheets/addresses.js';
import { type BinaryTarget, type Content, FORMULA } from './binary-cells.js';

export class BinarySheet extends Sheet implements BinaryTarget {
  private readonly hiddenRows = new Set<number>();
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

  hideRow(row: number): void {
    this.hiddenRows.add(row);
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
