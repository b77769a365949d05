import { labelled, remark, textCounter } from '../markdown.js';
import { type CellRange, LAST_COLUMN, parseColumn, parseRange } from '../sheets/addresses.js';
import { applyMerges } from '../sheets/merges.js';
import { type Cell, type Row, RowPacker, sortRows } from '../sheets/rows.js';
import type { OfficePackage, Relationships } from './package.js';
import { CellReader, type Workbook } from './xlsx-cells.js';
import { settleZeros } from './xlsx-formulas.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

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

/** A row or a column is also hidden by a size of 0. A filter hides rows in the same way as a user does. */
const isHidden = ({ attributes }: XmlElement, size: string): boolean =>
  isTrue(attributes.hidden) || Number(attributes[size] || 1) === 0;

export async function readSheet(
  file: OfficePackage,
  path: string,
  related: Relationships,
  workbook: Workbook,
): Promise<Sheet> {
  const [reader, packer, count] = [new CellReader(workbook), new RowPacker(), textCounter()];
  const read: Row[] = [];
  const merges: CellRange[] = [];
  const hiddenColumns = new Uint8Array(LAST_COLUMN + 1);
  const extras = new Set<string>();
  let number = 0;
  await file.read(path, {
    col: (it) =>
      isHidden(it, 'width') && hiddenColumns.fill(1, Number(it.attributes.min), Number(it.attributes.max) + 1),
    row: (row) => {
      const written = Number(row.attributes.r) || parseRange(row.children[0]?.attributes.r)?.top || 0;
      number = Number.isSafeInteger(written) && written > 0 ? written : number + 1;
      const cells: Cell[] = [];
      let column = 0;
      for (const element of row.children) {
        column = parseColumn(element.attributes.r ?? '') || column + 1;
        const cell = reader.read(element, number, column);
        if (!cell) continue;
        count(`${cell.text} |`);
        cells.push(cell);
      }
      if (cells.length > 0) read.push(packer.pack({ number, isHidden: isHidden(row, 'ht') }, cells));
    },
    mergeCell: (it) => {
      const range = parseRange(it.attributes.ref);
      if (range) merges.push(range);
    },
    cfRule: (it) => extras.add(describeStrikeRule(it, workbook)),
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
  settleZeros(read, workbook.calculation);
  const rows = sortRows(read);
  for (const covered of applyMerges(rows, merges)) extras.add(covered);
  return {
    rows,
    definedTables: await readDefinedTables(file, related),
    isHiddenColumn: (column) => hiddenColumns[column] === 1,
    hasRounded: reader.formats.hasRounded,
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
