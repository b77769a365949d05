import { labelled, remark } from '../markdown.js';
import { type CellRange, LAST_COLUMN, parseRange } from '../sheets/addresses.js';
import { applyMerges } from '../sheets/merges.js';
import { type Row, sortRows } from '../sheets/rows.js';
import type { OfficePackage, Relationships } from './package.js';
import type { Workbook } from './xlsx-cells.js';
import { settleZeros } from './xlsx-formulas.js';
import { isHidden, RowReader } from './xlsx-rows.js';
import { attribute, child, descendants, prefixedAttribute, type XmlElement } from './xml.js';

export interface Sheet {
  rows: Row[];
  /** The ranges that were made tables with Excel's "Format as Table". */
  definedTables: CellRange[];
  isHiddenColumn(column: number): boolean;
  hasRounded: boolean;
  /** Lines on the sheet's links, its printed header and footer, and what qualifies its cells. */
  extras: Set<string>;
}

/** The codes for sections, fonts, colours and fields in a printed header, such as `&C`, `&"Arial,Bold"` and `&P`. */
const HEADER_CODES = /&("[^"]*"|K[\dA-F+-]{6}|\d+|.)/gi;

export async function readSheet(
  file: OfficePackage,
  path: string,
  related: Relationships,
  workbook: Workbook,
): Promise<Sheet> {
  const reader = new RowReader(workbook);
  const merges: CellRange[] = [];
  const hiddenColumns = new Uint8Array(LAST_COLUMN + 1);
  const extras = new Set<string>();
  let hasRules = false;
  await file.read(path, {
    col: (it) =>
      isHidden(it, 'width') && hiddenColumns.fill(1, Number(it.attributes.min), Number(it.attributes.max) + 1),
    row: (it) => reader.add(it),
    mergeCell: (it) => {
      const range = parseRange(it.attributes.ref);
      if (range) merges.push(range);
    },
    cfRule: (it) => {
      extras.add(describeStrikeRule(it, workbook));
      hasRules = true;
    },
    headerFooter: ({ children }) => {
      for (const { name, text } of children) {
        const shown = text.replace(HEADER_CODES, (_, code) => (code === '&' ? '&' : /^[LCR]$/.test(code) ? ' ' : ''));
        extras.add(labelled(name.endsWith('Header') ? 'Header' : 'Footer', shown));
      }
    },
    hyperlink: (it) => {
      extras.add(labelled(`Link on ${attribute(it, 'ref')}`, related.link(prefixedAttribute(it, 'id')) ?? ''));
    },
  });
  settleZeros(reader.rows, workbook.calculation);
  const rows = sortRows(reader.rows);
  for (const covered of applyMerges(rows, [...merges, ...reader.centered])) extras.add(covered);
  for (const color of reader.colored.describe(rows)) extras.add(color);
  // A rule, or the style of a table or of a pivot table, may put a colour behind white text.
  const mayHaveColor = hasRules || related.parts('table', 'pivotTable').length > 0;
  if (!mayHaveColor) extras.add(reader.describeWhiteText());
  return {
    rows,
    definedTables: await readDefinedTables(file, related),
    isHiddenColumn: (column) => hiddenColumns[column] === 1,
    hasRounded: reader.cells.formats.hasRounded,
    extras,
  };
}

/** No formula is calculated here, so a rule that strikes cells out is given in words. */
function describeStrikeRule(rule: XmlElement, { styles }: Workbook): string {
  const { dxfId, type = '', operator = '' } = rule.attributes;
  if (!styles.conditionalStrikes[Number(dxfId)]) return '';
  const formulas = descendants(rule, 'formula').map(({ text }) => text);
  const words = (type === 'cellIs' ? operator : type).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const condition =
    type !== 'cellIs' && child(rule, 'formula') ? `=${formulas[0]}` : `${words} ${formulas.join(' and ')}`;
  return remark('Rule', `struck out if ${condition}`, undefined, attribute(rule.parent, 'sqref'));
}

async function readDefinedTables(file: OfficePackage, related: Relationships): Promise<CellRange[]> {
  const parts = related.parts('table').filter((part) => file.has(part));
  const tables = await file.elements(parts, 'table');
  // One without a heading row takes its headings from whatever stands above it.
  return tables.flatMap(({ attributes }) => (attributes.headerRowCount !== '0' && parseRange(attributes.ref)) || []);
}
