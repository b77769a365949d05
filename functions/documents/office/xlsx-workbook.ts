// What an XLSX workbook says outside its sheets' cells. Both its text and its grids start from here.
import { type CellRange, parseRange } from '../sheets/addresses.js';
import type { DefinedTable } from '../tables/grid.js';
import type { OfficePackage, Relationships } from './package.js';
import { type Calculation, readCalculation } from './xlsx-formulas.js';
import { type RichText, readSharedStrings, unescapeCell } from './xlsx-strings.js';
import { readStyles, type Styles } from './xlsx-styles.js';
import { attribute, type Handlers, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

/** What the sheets of a workbook share. */
export interface Workbook {
  strings: RichText[];
  styles: Styles;
  from1904: boolean;
  calculation: Calculation;
}

/** Is told how the cells of a sheet in any format are arranged. */
export interface SheetLayout {
  readonly merges: CellRange[];
  hideColumns(first: number, last: number): void;
}

/** A sheet as XLSX and XLSB list it. `id` is that of its relationship. A module of macros has no part. */
export function locateSheet(id: string | undefined, relationships: Relationships) {
  const path = id ? (relationships.part(id) ?? id) : undefined;
  const others = relationships.parts('chartsheet', 'dialogsheet', 'xlMacrosheet', 'xlIntlMacrosheet');
  return { path, isWorksheet: path !== undefined && !others.includes(path) };
}

export async function openXlsx(file: OfficePackage, main: string) {
  const relationships = await file.relationships(main);
  const elements = await file.elements([main], 'workbookPr', 'sheet', 'calcPr');
  const settings = elements.find(({ name }) => name === 'calcPr');
  const workbook: Workbook = {
    strings: await readSharedStrings(file, relationships.parts('sharedStrings')),
    styles: await readStyles(file, relationships.parts('styles')),
    from1904: elements.some((it) => isTrue(attribute(it, 'date1904'))),
    calculation: readCalculation(settings, relationships.parts('calcChain').length > 0),
  };
  const sheets = elements
    .filter(({ name }) => name === 'sheet')
    .map((it) => ({
      name: unescapeCell(attribute(it, 'name') ?? ''),
      isHidden: /hidden/i.test(attribute(it, 'state') ?? ''),
      sheetId: attribute(it, 'sheetId'),
      ...locateSheet(prefixedAttribute(it, 'id'), relationships),
    }));
  return { workbook, sheets, relationships };
}

export function getSharedString({ strings }: Workbook, index: number): RichText {
  const text = strings[index];
  if (text === undefined) throw new Error(`The shared string ${index} is missing.`);
  return text;
}

/** A row or a column is also hidden by a size of 0. A filter hides rows in the same way as a user does. */
export const isHidden = ({ attributes }: XmlElement, size: string): boolean =>
  isTrue(attributes.hidden) || Number(attributes[size] || 1) === 0;

export const handleLayout = (sheet: SheetLayout): Handlers => ({
  col: (it) => isHidden(it, 'width') && sheet.hideColumns(Number(it.attributes.min), Number(it.attributes.max)),
  mergeCell: (it) => {
    const range = parseRange(it.attributes.ref);
    if (range) sheet.merges.push(range);
  },
});

export async function readDefinedTables(file: OfficePackage, related: Relationships): Promise<DefinedTable[]> {
  const parts = related.parts('table').filter((part) => file.has(part));
  return (await file.elements(parts, 'table')).flatMap(({ attributes: { ref, headerRowCount, totalsRowCount } }) => {
    const range = parseRange(ref);
    return range ? { range, hasHeader: headerRowCount !== '0', hasTotals: Number(totalsRowCount) > 0 } : [];
  });
}
