// Reads Excel's binary workbook, as Microsoft's [MS-XLSB] specifies it. Its drawings are XML, as those of XLSX are.
import { comment, type Markdown } from '../../markdown.js';
import { OfficePackage } from '../../office/package.js';
import { startSheet } from '../../office/sheet.js';
import { writeOverlays } from '../../office/xlsx.js';
import { showRichText } from '../../office/xlsx-strings.js';
import { locateSheet, type Workbook } from '../../office/xlsx-workbook.js';
import { formatAddress } from '../../sheets/addresses.js';
import { BinarySheet } from './binary-sheet.js';
import { BinaryStyles } from './binary-styles.js';
import { readParts, type XlsbRecord } from './xlsb-records.js';
import { readSheet } from './xlsb-sheet.js';

const RECORD = {
  sharedString: 19,
  font: 43,
  numberFormat: 44,
  fill: 45,
  style: 47,
  settings: 153,
  sheet: 156,
  beginCellStyles: 617,
  author: 632,
  comment: 635,
  commentText: 637,
};
const SOLID = 1;
const [INDEXED, RGB, THEME] = [1, 2, 3];

/** Says whether the workbook has pictures. */
export async function writeXlsb(bytes: Buffer, out: Markdown): Promise<boolean> {
  const { file, workbook, sheets } = await openXlsb(bytes);
  for (const { isHidden, path, name } of sheets) {
    startSheet(name, isHidden, out);
    if (!path) continue;
    const related = await file.relationships(path);
    const sheet = new BinarySheet(workbook);
    await readSheet(file, path, related, workbook, sheet);
    sheet.endRow();
    sheet.write(out);
    await writeOverlays(file, related, out, () => writeComments(file, related.parts('comments'), workbook.styles, out));
  }
  return file.hasMedia();
}

/** Reads all but the sheets' own parts. */
export async function openXlsb(bytes: Buffer) {
  const file = await OfficePackage.open(bytes);
  const [main = ''] = (await file.relationships('')).parts('officeDocument');
  const relationships = await file.relationships(main);
  const styles = await readStyles(file, relationships.parts('styles'));
  const calculation = { isDue: false, storesZeros: false, hasValues: false };
  const workbook: Workbook & { styles: BinaryStyles } = { styles, strings: [], from1904: false, calculation };
  await readParts(file, relationships.parts('sharedStrings'), {
    [RECORD.sharedString]: (it) => workbook.strings.push(it.richText(styles)),
  });
  const sheets: { isHidden: boolean; id: string; name: string }[] = [];
  await readParts(file, [main], {
    [RECORD.settings]: (it) => {
      workbook.from1904 = (it.uint8() & 1) === 1;
    },
    [RECORD.sheet]: (it) => sheets.push({ isHidden: it.uint32() !== 0, id: it.skip(4).string(), name: it.string() }),
  });
  if (sheets.length === 0) throw new Error('The workbook has no sheet.');
  return { file, workbook, sheets: sheets.map((it) => ({ ...it, ...locateSheet(it.id, relationships) })) };
}

function isWhite(color: XlsbRecord): boolean {
  const [kind, index, tint, rgb] = [color.uint8() >> 1, color.uint8(), color.uint16(), color.uint32() & 0xffffff];
  const isDarkened = tint >= 0x8000;
  if (kind === INDEXED) return !isDarkened && (index === 1 || index === 9);
  return !isDarkened && (kind === THEME ? index === 0 : kind === RGB && rgb === 0xffffff);
}

async function readStyles(file: OfficePackage, parts: string[]): Promise<BinaryStyles> {
  const styles = new BinaryStyles();
  const colored: boolean[] = [];
  await readParts(file, parts, {
    [RECORD.numberFormat]: (it) => styles.patterns.set(it.uint16(), it.string()),
    [RECORD.font]: (it) => {
      const [flags, weight, script] = [it.skip(2).uint16(), it.uint16(), it.uint16()];
      styles.addFont({ flags, weight, script, isWhite: isWhite(it.skip(4)), name: it.skip(1).string() });
    },
    [RECORD.fill]: (it) => {
      const pattern = it.uint32();
      colored.push(pattern !== 0 && !(pattern === SOLID && isWhite(it)));
    },
    // The named styles come before those of the cells, in records of the same type.
    [RECORD.beginCellStyles]: () => styles.cells.splice(0),
    [RECORD.style]: (it) => {
      const [format, font, fill, indent] = [it.skip(2).uint16(), it.uint16(), it.uint16(), it.skip(3).uint8()];
      styles.addStyle({ format, font, indent, fill: colored[fill] ? fill : 0, alignment: it.uint8() & 7 });
    },
  });
  return styles;
}

function writeComments(file: OfficePackage, parts: string[], styles: BinaryStyles, out: Markdown): Promise<void> {
  const authors: string[] = [];
  let next: { author?: string; cell?: string } = {};
  return readParts(file, parts, {
    [RECORD.author]: (it) => authors.push(it.string()),
    [RECORD.comment]: (it) => {
      next = { author: authors[it.uint32()], cell: formatAddress(it.uint32() + 1, it.skip(4).uint32() + 1) };
    },
    [RECORD.commentText]: (it) => out.add(comment(showRichText(it.richText(styles)), next.author, next.cell)),
  });
}
