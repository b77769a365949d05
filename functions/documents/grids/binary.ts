// The grids of XLS and XLSB.
import { PLAIN_STYLE } from '../office/xlsx-styles.js';
import type { Workbook } from '../office/xlsx-workbook.js';
import type { BinaryTarget, Content } from '../other/excel/binary-cells.js';
import { openXls, WORKSHEET } from '../other/excel/xls.js';
import { readSheet as readXlsSheet } from '../other/excel/xls-sheet.js';
import { openXlsb } from '../other/excel/xlsb.js';
import { readSheet as readXlsbSheet } from '../other/excel/xlsb-sheet.js';
import { type CellRange, contains } from '../sheets/addresses.js';
import type { Cell } from '../tables/cell.js';
import { decompileSum, pointsToShared, SHEET_SIZES, type SheetSize } from './compiled-formulas.js';
import { interpretFormat } from './formats.js';
import { type FillGrids, type GridFiller, isStruckOut } from './grid-filler.js';
import { nameGroup, type Placeholders } from './placeholders.js';
import { isColumnSum } from './sums.js';
import { chooseCalendar, storeNumber, storeText, storeTruth } from './values.js';

export const fillFromXls: FillGrids = (bytes, startSheet, placeholders) => {
  const { workbook, sheets } = openXls(bytes);
  for (const { name, isHidden, type, records } of sheets) {
    const filler = type === WORKSHEET && startSheet(name, isHidden);
    if (filler) readXlsSheet(records, workbook, new BinaryGrid(filler, workbook, placeholders, SHEET_SIZES.xls));
  }
};

export const fillFromXlsb: FillGrids = async (bytes, startSheet, placeholders) => {
  const { file, workbook, sheets } = await openXlsb(bytes);
  for (const { name, isHidden, path, isWorksheet } of sheets) {
    const filler = isWorksheet && startSheet(name, isHidden);
    if (!filler || !path) continue;
    const target = new BinaryGrid(filler, workbook, placeholders, SHEET_SIZES.xlsb);
    await readXlsbSheet(file, path, await file.relationships(path), workbook, target);
  }
};

const MOST_OPEN_FORMULAS = 256;

class BinaryGrid implements BinaryTarget {
  readonly merges: CellRange[];
  /** The last cell, counted from 0. */
  private row = 0;
  private column = 0;
  /** The shared formulas that reach down to that row. */
  private shared: { range: CellRange; tokens: Buffer }[] = [];

  constructor(
    private readonly filler: GridFiller,
    private readonly workbook: Workbook,
    private readonly placeholders: Placeholders,
    private readonly size: SheetSize,
  ) {
    this.merges = filler.merges;
  }

  addCell(row: number, column: number, styleId: number, content: Content, isFormula = false): void {
    this.row = row;
    this.column = column;
    const style = this.workbook.styles.cells[styleId] ?? PLAIN_STYLE;
    let value: Cell;
    if (isFormula && this.isPlaceholder(content)) value = { kind: 'uncalculated', text: '' };
    else if (typeof content === 'number') {
      value = storeNumber(content, interpretFormat(style), chooseCalendar(this.workbook.from1904));
    } else if (typeof content === 'string' || Array.isArray(content)) value = storeText(content);
    else if (content.constant.startsWith('#')) value = { kind: 'error', text: content.constant };
    else value = storeTruth(content.constant === 'TRUE');
    const isStruck = isStruckOut(style, Array.isArray(content) ? content : undefined);
    this.filler.addCell(row + 1, column + 1, value, style.isBold, isStruck);
  }

  addFormula(own: Buffer): void {
    const { row, column } = this;
    const tokens = pointsToShared(own)
      ? this.shared.findLast(({ range }) => contains(range, row + 1, column + 1))?.tokens
      : own;
    if (tokens && isColumnSum(decompileSum(tokens, row, column, this.size), row + 1, column + 1)) {
      this.filler.markSum(row + 1);
    }
  }

  shareFormula(range: CellRange, tokens: Buffer): void {
    this.shared = this.shared.filter((it) => it.range.bottom > this.row).slice(-MOST_OPEN_FORMULAS);
    this.shared.push({ range, tokens });
    if (contains(range, this.row + 1, this.column + 1)) this.addFormula(tokens);
  }

  addTable(range: CellRange, headerRows: number, totalsRows: number): void {
    this.filler.grid.definedTables.push({ range, hasHeader: headerRows > 0, hasTotals: totalsRows > 0 });
  }

  hideRow(row: number): void {
    this.filler.hiddenRows.add(row + 1);
  }

  hideColumns(first: number, last: number): void {
    this.filler.hideColumns(first, last);
  }

  /** A script stores 0 or the empty text in the place of each formula's result. */
  private isPlaceholder(result: Content): boolean {
    const { calculation } = this.workbook;
    if (!calculation.isDue) return false;
    if (result === 0 || result === '') return !this.placeholders.trustZero(nameGroup(calculation));
    this.placeholders.addResult(nameGroup(calculation));
    return false;
  }
}
