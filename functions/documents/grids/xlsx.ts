import { OfficePackage } from '../office/package.js';
import { type ParsedCell, type ParsedRow, RowParser } from '../office/xlsx-parser.js';
import { unescapeCell } from '../office/xlsx-strings.js';
import { handleLayout, openXlsx, readDefinedTables, type Workbook } from '../office/xlsx-workbook.js';
import { isTrue } from '../office/xml.js';
import type { Cell } from '../tables/cell.js';
import { interpretFormat } from './formats.js';
import { type FillGrids, type GridFiller, isStruckOut } from './grid-filler.js';
import { nameGroup, type Placeholders } from './placeholders.js';
import { isColumnSum } from './sums.js';
import { type Calendar, chooseCalendar, storeIso, storeNumber, storeText, storeTruth } from './values.js';

export const fillFromXlsx: FillGrids = async (bytes, startSheet, placeholders) => {
  const file = await OfficePackage.open(bytes);
  const [main = ''] = (await file.relationships('')).parts('officeDocument');
  const { workbook, sheets } = await openXlsx(file, main);
  if (sheets.length === 0) throw new Error('The workbook has no sheet.');
  for (const { name, isHidden, path, isWorksheet } of sheets) {
    const filler = isWorksheet && startSheet(name, isHidden);
    if (!filler || !path) continue;
    const parser = new RowParser(workbook, true);
    await file.read(path, {
      ...handleLayout(filler),
      row: (it) => addRow(parser.parse(it), filler, workbook, placeholders),
    });
    filler.grid.definedTables.push(...(await readDefinedTables(file, await file.relationships(path))));
  }
};

function addRow(row: ParsedRow, filler: GridFiller, workbook: Workbook, placeholders: Placeholders): void {
  const { number } = row;
  const { calculation, from1904 } = workbook;
  if (row.isHidden) filler.hiddenRows.add(number);
  for (const cell of row.cells) {
    const { column, style, formula, result } = cell;
    let value = storeValue(cell, chooseCalendar(from1904));
    if (formula && result === 'missing') value = { kind: 'uncalculated', text: formula };
    else if (formula && calculation.isDue && cell.stored) {
      const group = nameGroup(calculation, filler.grid.sheet, formula, number, column);
      if (result === 'present') placeholders.addResult(group);
      else if (!placeholders.trustZero(group)) value = { kind: 'uncalculated', text: formula };
    }
    filler.addCell(number, column, value, style.isBold, isStruckOut(style, cell.text));
    if (formula && isColumnSum(formula, number, column)) filler.markSum(number);
  }
}

function storeValue({ text, type, stored, style }: ParsedCell, calendar: Calendar): Cell {
  if (text !== undefined) return storeText(text);
  if (stored === '') return undefined;
  if (type === 'b') return storeTruth(isTrue(stored));
  if (type === 'e') return { kind: 'error', text: stored };
  if (type === 'd') return storeIso(stored, interpretFormat(style), calendar);
  const number = type === 'n' && stored.trim() !== '' ? Number(stored) : Number.NaN;
  return Number.isNaN(number) ? unescapeCell(stored) : storeNumber(number, interpretFormat(style), calendar, stored);
}
