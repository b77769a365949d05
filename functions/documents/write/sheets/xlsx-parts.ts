// Completes the XML that the library writes, where a spreadsheet program would otherwise have to guess.
import { escapeXml } from '../xml-text.js';

export interface PrintedSheet {
  name: string;
  /** Of all its columns, in characters. */
  width: number;
}

/** The characters across an upright page, and the most that are shrunk to fit one that lies on its side. */
const PAGE_WIDTH = { portrait: 90, most: 220 };
/** The library numbers its formats from 100, and Excel keeps all below 164 for its own. */
const FORMAT_SHIFT = 64;
const PLAIN_STYLE = { numFmtId: 0, fontId: 0, fillId: 0, borderId: 0, xfId: 0 };

const writeFont = (weight: string) => `<font>${weight}<sz val="11"/><name val="Calibri"/><family val="2"/></font>`;

function completeStyle(_: string, given: string): string {
  const missing = Object.entries(PLAIN_STYLE).filter(([name]) => !given.includes(`${name}=`));
  return `<xf ${missing.map(([name, id]) => `${name}="${id}"`).join(' ')} ${given}>`;
}

/** The library's fonts have no name or size, unless every cell is given a style. Its second font is the bold one. */
const completeStyles = (xml: string): string =>
  xml
    .replace(/<fonts.*<\/fonts>/, `<fonts count="2">${writeFont('')}${writeFont('<b/>')}</fonts>`)
    .replace(/numFmtId="(\d+)"/g, (_, id) => `numFmtId="${Number(id) + FORMAT_SHIFT}"`)
    .replace(/<xf ([^>]*)>/g, completeStyle)
    .replace(
      '<cellXfs',
      '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>$&',
    )
    .replace('</cellXfs>', '$&<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>');

function fitToPages(xml: string, width = 0): string {
  const orientation = width > PAGE_WIDTH.portrait ? 'landscape' : 'portrait';
  const across = Math.ceil(width / PAGE_WIDTH.most);
  const margins = '<pageMargins left="0.6" right="0.6" top="0.75" bottom="0.75" header="0.3" footer="0.3"/>';
  const setup = `<pageSetup paperSize="9" orientation="${orientation}" fitToWidth="${across}" fitToHeight="0"/>`;
  return xml
    .replace(/<worksheet[^>]*>/, '$&<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>')
    .replace('activePane="bottomRight"', 'activePane="bottomLeft"')
    .replace('</sheetData>', `$&${margins}${setup}`);
}

function repeatHeaders(xml: string, sheets: PrintedSheet[]): string {
  const names = sheets.map(({ name }, at) => {
    const range = `'${escapeXml(name.replaceAll("'", "''"))}'!$1:$1`;
    return `<definedName name="_xlnm.Print_Titles" localSheetId="${at}">${range}</definedName>`;
  });
  return xml.replace('<definedNames/>', () => `<definedNames>${names.join('')}</definedNames>`);
}

/** A "feature", as the library calls a change to its files. */
export const completeParts = (sheets: PrintedSheet[]) => ({
  files: {
    transform: {
      'xl/styles.xml': { transform: completeStyles },
      'xl/workbook.xml': { transform: (xml: string) => repeatHeaders(xml, sheets) },
      'xl/worksheets/sheet{id}.xml': {
        transform: (xml: string, _: unknown, { sheetIndex }: { sheetIndex: number }) =>
          fitToPages(xml, sheets[sheetIndex]?.width),
      },
    },
  },
});
