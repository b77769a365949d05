// Reads a workbook of Excel 97 to 2003, as Microsoft's [MS-XLS] specifies it.
import type { Markdown } from '../../markdown.js';
import { startSheet } from '../../office/sheet.js';
import type { Workbook } from '../../office/xlsx-workbook.js';
import { passwordProtected } from '../../refusals.js';
import { openCompoundFile } from '../compound-file.js';
import { tooOld } from '../refusals.js';
import { BinaryStyles } from './binary-styles.js';
import { readChanges } from './xls-changes.js';
import { BEGIN, findFont, readRecords, type XlsRecord } from './xls-records.js';
import { writeSheet } from './xls-sheet.js';

const RECORD = {
  dateMode: 0x0022,
  password: 0x002f,
  font: 0x0031,
  sheet: 0x0085,
  palette: 0x0092,
  style: 0x00e0,
  sharedStrings: 0x00fc,
  drawings: 0x00eb,
  sheetIds: 0x013d,
  calculatedBy: 0x01c1,
  numberFormat: 0x041e,
};
const EXCEL_97 = 0x0600;
export const WORKSHEET = 0;
const MACRO_MODULE = 6;
const SOLID = 1;
const FIRST_OF_PALETTE = 8;
/** The kind of drawing record that holds a picture, as its two bytes. */
const PICTURE = Buffer.from([0x07, 0xf0]);

/** Says whether the workbook has pictures. */
export function writeXls(file: Buffer, out: Markdown): boolean {
  const { workbook, styles, sheets, read, list } = openXls(file);
  // The log stays when tracking is switched off, but the list of users goes.
  const changes = readChanges(read?.('User Names') && read('Revision Log'), styles);
  const ids = list(RECORD.sheetIds).flatMap((it) => it.list(it.left >> 1, () => it.uint16()));
  for (const [at, { name, isHidden, type, records }] of sheets.entries()) {
    startSheet(name, isHidden, out);
    if (type !== MACRO_MODULE) writeSheet(records, workbook, out);
    for (const change of changes.listRemarks(ids[at] ?? at + 1)) out.add(change);
  }
  return list(RECORD.drawings).some(({ bytes }) => bytes.includes(PICTURE));
}

/** Reads the workbook's head. A sheet's `records` are read only as they are asked for. */
export function openXls(file: Buffer) {
  // Before Excel 5, the records had no container around them.
  const read = file[0] === (BEGIN & 0xff) ? undefined : openCompoundFile(file);
  const stream = read ? (read('Workbook') ?? read('Book')) : file;
  if (!stream) throw new Error('The workbook is missing.');
  if (stream.readUInt16LE(0) !== BEGIN || stream.readUInt16LE(4) < EXCEL_97) throw tooOld('Excel 95', '.xlsx');
  const head = new Map<number, XlsRecord[]>(Object.values(RECORD).map((type) => [type, []]));
  for (const record of readRecords(stream, 0)) {
    if (record.type === RECORD.password) throw passwordProtected();
    head.get(record.type)?.push(record);
  }
  const list = (type: number) => head.get(type) ?? [];
  const styles = readStyles(list);
  const workbook: Workbook = {
    styles,
    strings: list(RECORD.sharedStrings).flatMap((it) => readSharedStrings(it, styles)),
    from1904: list(RECORD.dateMode)[0]?.uint16() === 1,
    calculation: { isDue: list(RECORD.calculatedBy).length === 0, storesZeros: false, hasValues: false },
  };
  const sheets = list(RECORD.sheet).map((it) => {
    const [start, visibility, type] = [it.uint32(), it.uint8(), it.uint8()];
    return {
      name: it.characters(it.uint8()),
      isHidden: (visibility & 3) !== 0,
      type,
      records: readRecords(stream, start),
    };
  });
  return { workbook, styles, sheets, read, list };
}

/** Some writers give a wrong count, so the strings are read to the record's end. */
function readSharedStrings(record: XlsRecord, styles: BinaryStyles): Workbook['strings'] {
  const strings: Workbook['strings'] = [];
  for (record.skip(8); record.left > 2; ) strings.push(record.richText(styles));
  return strings;
}

function readStyles(list: (type: number) => XlsRecord[]): BinaryStyles {
  const styles = new BinaryStyles();
  const palette = list(RECORD.palette).flatMap((it) => it.list(it.uint16(), () => it.uint32() & 0xffffff));
  const isWhite = (color: number) => {
    const own = palette[color - FIRST_OF_PALETTE];
    return own === undefined ? color === 1 || color === 9 : own === 0xffffff;
  };
  for (const it of list(RECORD.numberFormat)) styles.patterns.set(it.uint16(), it.string());
  for (const it of list(RECORD.font)) {
    const [flags, color, weight, script] = [it.skip(2).uint16(), it.uint16(), it.uint16(), it.uint16()];
    styles.addFont({ flags, weight, script, isWhite: isWhite(color), name: it.characters(it.skip(4).uint8()) });
  }
  for (const it of list(RECORD.style)) {
    const [font, format] = [findFont(it.uint16()), it.uint16()];
    const [alignment, indent] = [it.skip(2).uint8() & 7, it.skip(1).uint8() & 15];
    const [pattern, color] = [it.skip(5).uint32() >>> 26, it.uint16() & 0x7f];
    const isPlain = pattern === 0 || (pattern === SOLID && isWhite(color));
    styles.addStyle({ font, format, alignment, indent, fill: isPlain ? 0 : pattern * 0x80 + color });
  }
  return styles;
}
