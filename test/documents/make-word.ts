// Pieces of a Word file's XML, for `makeDocx`.
import { linesIn } from './convert.js';
import { escapeXml, makeDocx, paragraph, part, type Related } from './make-office.js';

export const readDocx = (blocks: string[], related?: Related): Promise<string[]> => linesIn(makeDocx(blocks, related));

export const styled = (text: string, properties: string): string =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t>${escapeXml(text)}</w:t></w:r>`;

export const inserted = (text: string, author = 'Legal'): string =>
  `<w:ins w:author="${author}">${text.startsWith('<') ? text : styled(text, '')}</w:ins>`;

export const deleted = (text: string, author = 'Legal'): string =>
  `<w:del w:author="${author}">${text.startsWith('<') ? text : `<w:r><w:delText>${text}</w:delText></w:r>`}</w:del>`;

/** `content` is plain text, or XML if it starts with `<`. */
export const cell = (content: string, properties = ''): string =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${/^<w:(p|tbl)>/.test(content) ? content : paragraph(content)}</w:tc>`;

/** Each of `cells` is a whole cell, or its content. */
export const row = (cells: string[], properties = ''): string =>
  `<w:tr><w:trPr>${properties}</w:trPr>${cells.map((it) => (it.startsWith('<w:tc>') ? it : cell(it))).join('')}</w:tr>`;

export const table = (...rows: string[]): string => `<w:tbl>${rows.join('')}</w:tbl>`;

export const withStyles = (xml: string): Related => ({ styles: part('styles', 'w:styles', xml) });

export const listLevel = (at: number, format: string, text: string, more = ''): string =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;

/** One list, whose items have the properties `inList(level)`. */
export const withList = (...levels: string[]): Related => ({
  numbering: part(
    'numbering',
    'w:numbering',
    `<w:abstractNum w:abstractNumId="0">${levels.join('')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`,
  ),
});

export const inList = (level = 0): string => `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`;
