// The styles are XML, since the library cannot define a default style or a table's.
import { findEastAsianLanguage } from '../scripts.js';
import { writeWordPart } from '../xml-text.js';
import { CELL_PADDING, INDENT } from './page.js';

const ACCENT = '1F3864';
const LINE = 'BFC5CE';
const TINT = 'F3F4F6';
const BOLD = '<w:b/><w:bCs/>';
const MONOSPACE = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>';
const RAISED = '<w:vertAlign w:val="superscript"/>';

const size = (points: number) => `<w:sz w:val="${points * 2}"/><w:szCs w:val="${points * 2}"/>`;
const color = (rgb: string) => `<w:color w:val="${rgb}"/>`;
const shade = (rgb: string) => `<w:shd w:val="clear" w:color="auto" w:fill="${rgb}"/>`;
/** `line` is in 240ths of a line, and the others are in twips. */
const spacing = (before: number, after: number, line = 240) =>
  `<w:spacing w:before="${before}" w:after="${after}" w:line="${line}" w:lineRule="auto"/>`;
/** `width` is in eighths of a point, and `gap` in points. */
const borders = (sides: string, rgb: string, width: number, gap = 0) =>
  sides
    .split(' ')
    .map((side) => `<w:${side} w:val="single" w:sz="${width}" w:space="${gap}" w:color="${rgb}"/>`)
    .join('');

const toId = (name: string) => name.replace(/(?:^| )(.)/g, (_, first: string) => first.toUpperCase());

/** Word knows its built-in styles by these very names, and takes the properties only in the order of its schema. */
const paragraphStyle = (name: string, paragraph: string, run = '', next = '') =>
  `<w:style w:type="paragraph" w:styleId="${toId(name)}"><w:name w:val="${name}"/><w:basedOn w:val="Normal"/>${next}<w:qFormat/><w:pPr>${paragraph}</w:pPr><w:rPr>${run}</w:rPr></w:style>`;

const characterStyle = (name: string, run: string) =>
  `<w:style w:type="character" w:styleId="${toId(name)}"><w:name w:val="${name}"/><w:rPr>${run}</w:rPr></w:style>`;

const HEADINGS = [20, 15, 13, 12, 11, 11].map((points, level) =>
  paragraphStyle(
    `heading ${level + 1}`,
    `<w:keepNext/><w:keepLines/>${spacing(level < 2 ? 360 : 240, level < 2 ? 120 : 80)}<w:outlineLvl w:val="${level}"/>`,
    (level === 5 ? '<w:i/><w:iCs/>' : BOLD) + color(ACCENT) + size(points),
    '<w:next w:val="Normal"/>',
  ),
);

const cellMargin = (side: string, twips: number) => `<w:${side} w:w="${twips}" w:type="dxa"/>`;
const TABLE = `<w:style w:type="table" w:customStyle="1" w:styleId="DataTable"><w:name w:val="Data Table"/>
<w:tblPr><w:tblBorders>${borders('top left bottom right insideH insideV', LINE, 4)}</w:tblBorders>
<w:tblCellMar>${cellMargin('top', 50)}${cellMargin('left', CELL_PADDING)}${cellMargin('bottom', 50)}${cellMargin('right', CELL_PADDING)}</w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr>${shade('E4E9F2')}</w:tcPr></w:tblStylePr></w:style>`;

const STYLES = [
  '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>',
  ...HEADINGS,
  ...['List Bullet', 'List Number', 'List Paragraph'].map((name) => paragraphStyle(name, spacing(0, 50, 276))),
  paragraphStyle(
    'Quote',
    `<w:pBdr>${borders('left', LINE, 18, 10)}</w:pBdr><w:ind w:left="${INDENT}"/>`,
    color('474F5A'),
  ),
  paragraphStyle(
    'Source Code',
    `<w:pBdr>${borders('top left bottom right', TINT, 4, 4)}</w:pBdr>${shade(TINT)}${spacing(120, 200)}`,
    `${MONOSPACE}<w:noProof/>${size(9)}`,
  ),
  paragraphStyle('Horizontal Rule', `<w:pBdr>${borders('bottom', LINE, 6, 1)}</w:pBdr>${spacing(0, 240)}`, size(4)),
  paragraphStyle('Table Text', spacing(0, 0), size(10)),
  paragraphStyle('Table Heading', `<w:keepNext/>${spacing(0, 0)}`, BOLD + color(ACCENT) + size(10)),
  paragraphStyle('Table Gap', spacing(0, 0), size(8)),
  paragraphStyle('caption', `${spacing(0, 200)}<w:jc w:val="center"/>`, `<w:i/><w:iCs/>${color('474F5A')}${size(9)}`),
  paragraphStyle('footnote text', spacing(0, 40), size(9)),
  paragraphStyle('footer', `${spacing(0, 0)}<w:jc w:val="center"/>`, color('666666') + size(9)),
  characterStyle('Hyperlink', `${color('0B5CAD')}<w:u w:val="single"/>`),
  characterStyle('Inline Code', `${MONOSPACE}<w:noProof/>${shade(TINT)}`),
  characterStyle('footnote reference', RAISED),
  TABLE,
].join('');

/** `text` is the document's, which picks the font and the language for East Asian characters. */
export function writeStyles(text: string): string {
  const { tag, font } = findEastAsianLanguage(text);
  const run = `<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:eastAsia="${font}" w:cs="Arial"/>${size(10.5)}<w:lang w:eastAsia="${tag}"/>`;
  const defaults = `<w:rPrDefault><w:rPr>${run}</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:widowControl/>${spacing(0, 140, 276)}</w:pPr></w:pPrDefault>`;
  return writeWordPart('styles', `<w:docDefaults>${defaults}</w:docDefaults>${STYLES}`);
}
