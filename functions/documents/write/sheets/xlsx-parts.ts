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
const FORMAT_SHIFT = 65;
/** Without it LibreOffice shows 1 and 0. The library gives a boolean no format, so those cells are known by being centred. */
const BOOLEAN_FORMAT = { id: 164, code: escapeXml('"TRUE";"TRUE";"FALSE"') };
const PLAIN_STYLE = { fontId: 0, fillId: 0, borderId: 0, xfId: 0, applyAlignment: 1 };

const writeFont = (weight: string) => `<font>${weight}<sz val="11"/><name val="Calibri"/><family val="2"/></font>`;

/** Each cell's text starts at the top of its row, which a wrapped one may make high. */
function completeStyle(_: string, given: string, alignment = ''): string {
  const numFmtId = alignment.includes('center') ? BOOLEAN_FORMAT.id : 0;
  const missing = Object.entries({ numFmtId, ...PLAIN_STYLE }).filter(([name]) => !given.includes(`${name}=`));
  const attributes = missing.map(([name, id]) => `${name}="${id}"`).join(' ');
  return `<xf ${attributes} ${given}><alignment vertical="top"${alignment}/>`;
}

const addBooleanFormat = (_: string, count = '0', others = ''): string =>
  `<numFmts count="${Number(count) + 1}"><numFmt numFmtId="${BOOLEAN_FORMAT.id}" formatCode="${BOOLEAN_FORMAT.code}"/>${others}</numFmts>`;

/** The library's fonts have no name or size, unless every cell is given a style. Its second font is the bold one. */
const completeStyles = (xml: string): string =>
  xml
    .replace(/<fonts.*<\/fonts>/, `<fonts count="2">${writeFont('')}${writeFont('<b/>')}</fonts>`)
    .replace(/numFmtId="(\d+)"/g, (_, id) => `numFmtId="${Number(id) + FORMAT_SHIFT}"`)
    .replace(/(?:<numFmts count="(\d+)">(.*)<\/numFmts>)?(?=<fonts)/, addBooleanFormat)
    .replace(/<xf ([^>]*)>(?:<alignment( [^/]*)\/>)?/g, completeStyle)
    .replace(
      '<cellXfs',
      '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"><alignment vertical="top"/></xf></cellStyleXfs>$&',
    )
    .replace('</cellXfs>', '$&<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>');

function fitToPages(xml: string, width = 0): string {
  const orientation = width > PAGE_WIDTH.portrait ? 'landscape' : 'portrait';
  const across = Math.ceil(width / PAGE_WIDTH.most);
  const margins = '<pageMargins left="0.6" right="0.6" top="0.75" bottom="0.75" header="0.3" footer="0.3"/>';
  const setup = `<pageSetup paperSize="9" orientation="${orientation}" fitToWidth="${across}" fitToHeight="0"/>`;
  return xml
    .replace('<cols>', '<sheetFormatPr defaultRowHeight="15"/>$&')
    .replace(/<worksheet[^>]*>/, '$&<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>')
    .replace('activePane="bottomRight"', 'activePane="bottomLeft"')
    .replace('</sheetData>', `$&<printOptions gridLines="1"/>${margins}${setup}`);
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
