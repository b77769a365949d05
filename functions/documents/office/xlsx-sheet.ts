import { type Markdown, remark } from '../markdown.js';
import { type CellRange, parseRange } from '../sheets/addresses.js';
import type { OfficePackage, Relationships } from './package.js';
import { Sheet } from './sheet.js';
import type { Workbook } from './xlsx-cells.js';
import { isHidden } from './xlsx-rows.js';
import { attribute, child, descendants, prefixedAttribute, type XmlElement } from './xml.js';

export async function writeCells(
  file: OfficePackage,
  path: string,
  related: Relationships,
  workbook: Workbook,
  out: Markdown,
): Promise<void> {
  const sheet = new Sheet(workbook);
  sheet.mayHaveColor = related.parts('table', 'pivotTable').length > 0;
  await file.read(path, {
    col: (it) => isHidden(it, 'width') && sheet.hideColumns(Number(it.attributes.min), Number(it.attributes.max)),
    row: (it) => sheet.reader.add(it),
    mergeCell: (it) => {
      const range = parseRange(it.attributes.ref);
      if (range) sheet.merges.push(range);
    },
    cfRule: (it) => {
      sheet.extras.add(describeStrikeRule(it, workbook));
      sheet.mayHaveColor = true;
    },
    headerFooter: ({ children }) => {
      for (const { name, text } of children) sheet.addHeader(name.endsWith('Header') ? 'Header' : 'Footer', text);
    },
    hyperlink: (it) => sheet.addLink(`${attribute(it, 'ref')}`, related.link(prefixedAttribute(it, 'id'))),
  });
  sheet.write(out, await readDefinedTables(file, related));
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
