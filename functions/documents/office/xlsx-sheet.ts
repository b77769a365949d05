import { type Markdown, remark } from '../markdown.js';
import type { OfficePackage, Relationships } from './package.js';
import { Sheet } from './sheet.js';
import { RowParser } from './xlsx-parser.js';
import { handleLayout, readDefinedTables, type Workbook } from './xlsx-workbook.js';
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
  const parser = new RowParser(workbook);
  await file.read(path, {
    ...handleLayout(sheet),
    row: (it) => sheet.reader.add(parser.parse(it)),
    cfRule: (it) => {
      sheet.extras.add(describeStrikeRule(it, workbook));
      sheet.mayHaveColor = true;
    },
    headerFooter: ({ children }) => {
      for (const { name, text } of children) sheet.addHeader(name.endsWith('Header') ? 'Header' : 'Footer', text);
    },
    hyperlink: (it) => sheet.addLink(`${attribute(it, 'ref')}`, related.link(prefixedAttribute(it, 'id'))),
  });
  // A table without a heading row takes its headings from whatever stands above it.
  const tables = (await readDefinedTables(file, related)).flatMap(({ range, hasHeader }) => (hasHeader ? range : []));
  sheet.write(out, tables);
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
