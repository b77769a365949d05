import type { Markdown } from '../../markdown.js';
import { getSharedString, type Workbook } from '../../office/xlsx-workbook.js';
import {
  type BinaryTarget,
  type Content,
  nameCells,
  readError,
  readRange,
  readTruth,
  unpackNumber,
} from './binary-cells.js';
import { BinarySheet } from './binary-sheet.js';
import { XlsObjects } from './xls-objects.js';
import { BEGIN, type XlsRecord } from './xls-records.js';

const RECORD = {
  formula: 0x0006,
  header: 0x0014,
  footer: 0x0015,
  columns: 0x007d,
  packedNumbers: 0x00bd,
  blanks: 0x00be,
  richLabel: 0x00d6,
  merges: 0x00e5,
  sharedString: 0x00fd,
  rule: 0x01b1,
  link: 0x01b8,
  blank: 0x0201,
  number: 0x0203,
  label: 0x0204,
  constant: 0x0205,
  formulaText: 0x0207,
  row: 0x0208,
  packedNumber: 0x027e,
  sharedFormula: 0x04bc,
  table: 0x0872,
};
const CHART_SHEET = 0x20;
const HIDDEN_ROW = 0x20;
/** Where a record has the length of its formula, which the tokens follow. */
const [TOKENS_OF_CELL, SHARED_TOKENS] = [20, 8];
/** The id that stands before the address in a link to the web. */
const WEB_ADDRESS = Buffer.from('e0c9ea79f9bace118c8200aa004ba90b', 'hex');

/** How to read each record of one cell, after its row, column and style. */
const CELLS: Record<number, (record: XlsRecord, workbook: Workbook) => Content> = {
  [RECORD.blank]: () => '',
  [RECORD.number]: (it) => it.double(),
  [RECORD.packedNumber]: (it) => unpackNumber(it.uint32()),
  [RECORD.sharedString]: (it, workbook) => getSharedString(workbook, it.uint32()),
  [RECORD.label]: (it) => it.string(),
  [RECORD.richLabel]: (it) => it.string(),
  [RECORD.constant]: (it) => (it.bytes[7] ? readError : readTruth)(it.uint8()),
};

export function writeSheet(records: Iterable<XlsRecord>, workbook: Workbook, out: Markdown): void {
  const sheet = new BinarySheet(workbook);
  const objects = new XlsObjects();
  readSheet(records, workbook, sheet, objects);
  sheet.endRow();
  sheet.write(out);
  for (const line of objects.describe()) out.add(line);
}

export function readSheet(
  records: Iterable<XlsRecord>,
  workbook: Workbook,
  sheet: BinaryTarget,
  objects?: XlsObjects,
): void {
  /** The cell of the last formula. If its result is a text, that follows in a record of its own. */
  let formula: [row: number, column: number, style: number] | undefined;
  let isChart = false;
  for (const it of records) {
    // A sheet that is one chart keeps a copy of its data in records of cells.
    if (it.type === BEGIN) isChart = it.bytes.readUInt16LE(2) === CHART_SHEET;
    const readCell = isChart ? undefined : CELLS[it.type];
    if (readCell) sheet.addCell(it.uint16(), it.uint16(), it.uint16(), readCell(it, workbook));
    else if (it.type === RECORD.packedNumbers || it.type === RECORD.blanks) readNeighbours(it, sheet);
    else if (it.type === RECORD.formula) {
      formula = [it.uint16(), it.uint16(), it.uint16()];
      const result = readResult(it);
      if (result === undefined) continue;
      sheet.addCell(...formula, result, true);
      sheet.addFormula?.(readTokens(it, TOKENS_OF_CELL));
    } else if (it.type === RECORD.formulaText && formula) sheet.addCell(...formula, it.string(), true);
    else {
      readLayout(it, sheet);
      objects?.read(it);
    }
  }
}

const readTokens = ({ bytes }: XlsRecord, at: number): Buffer =>
  bytes.subarray(at + 2, at + 2 + bytes.readUInt16LE(at));

function readNeighbours(record: XlsRecord, sheet: BinaryTarget): void {
  const row = record.uint16();
  // The record ends with its last column.
  for (let column = record.uint16(); record.left > 2; column++) {
    sheet.addCell(row, column, record.uint16(), record.type === RECORD.blanks ? '' : unpackNumber(record.uint32()));
  }
}

/** A result other than a number ends in two bytes that no number has. It gives nothing for a text that follows. */
function readResult(record: XlsRecord): Content | undefined {
  if (record.bytes.readUInt16LE(record.at + 6) !== 0xffff) return record.double();
  const [kind, code] = [record.uint16() & 0xff, record.uint8()];
  return [undefined, readTruth(code), readError(code), ''][kind];
}

function readLayout(it: XlsRecord, sheet: BinaryTarget): void {
  const { type, bytes } = it;
  if (type === RECORD.row && bytes.readUInt8(12) & HIDDEN_ROW) sheet.hideRow(it.uint16());
  else if (type === RECORD.columns) {
    const [first, last, width, flags] = [it.uint16(), it.uint16(), it.uint16(), it.skip(2).uint8()];
    if (flags & 1 || width === 0) sheet.hideColumns(first + 1, last + 1);
  } else if (type === RECORD.merges) {
    for (it.skip(2); it.left >= 8; ) sheet.merges.push(readRange(() => it.uint16()));
  } else if ((type === RECORD.header || type === RECORD.footer) && it.left > 2) {
    sheet.addHeader?.(type === RECORD.header ? 'Header' : 'Footer', it.string());
  } else if (type === RECORD.link && bytes.includes(WEB_ADDRESS)) {
    const range = readRange(() => it.uint16());
    it.at = bytes.indexOf(WEB_ADDRESS) + WEB_ADDRESS.length;
    const [address] = it.text(it.uint32() >> 1).split('\0');
    sheet.addLink?.(nameCells(range), address);
  } else if (type === RECORD.sharedFormula && sheet.shareFormula) {
    // Its columns take one byte each.
    sheet.shareFormula(
      readRange(() => (it.at < 4 ? it.uint16() : it.uint8())),
      readTokens(it, SHARED_TOKENS),
    );
  } else if (type === RECORD.table && sheet.addTable) {
    const count = it.skip(19).uint16();
    const [range] = it.skip(6).list(count, () => readRange(() => it.uint16()));
    if (range) sheet.addTable(range, it.skip(8).uint32(), it.uint32());
  } else if (type === RECORD.rule) sheet.mayHaveColor = true;
}
