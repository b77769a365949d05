import type { OfficePackage, Relationships } from '../../office/package.js';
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
import type { BinaryStyles } from './binary-styles.js';
import { type RecordHandlers, readParts, type XlsbRecord } from './xlsb-records.js';

const RECORD = { row: 0, columns: 60, merge: 176, table: 343, sharedFormula: 427, rule: 463, headers: 479, link: 494 };
const HIDDEN_ROW = 0x10;

export async function readSheet(
  file: OfficePackage,
  path: string,
  related: Relationships,
  workbook: Workbook & { styles: BinaryStyles },
  sheet: BinaryTarget,
): Promise<void> {
  sheet.mayHaveColor = related.parts('table', 'pivotTable').length > 0;
  let [row, column] = [0, -1];
  const handlers: RecordHandlers = {
    [RECORD.row]: (it) => {
      [row, column] = [it.uint32(), -1];
      if (it.skip(7).uint8() & HIDDEN_ROW) sheet.hideRow(row);
    },
    [RECORD.columns]: (it) => {
      const [first, last, width, flags] = [it.uint32(), it.uint32(), it.uint32(), it.skip(4).uint8()];
      if (flags & 1 || width === 0) sheet.hideColumns(first + 1, last + 1);
    },
    [RECORD.merge]: (it) => sheet.merges.push(readRange(() => it.uint32())),
    [RECORD.sharedFormula]: (it) =>
      sheet.shareFormula?.(
        readRange(() => it.uint32()),
        readTokens(it),
      ),
    [RECORD.rule]: () => {
      sheet.mayHaveColor = true;
    },
    [RECORD.headers]: (it) => {
      // Those of the odd pages, the even pages and the first page.
      it.skip(2);
      for (let at = 0; sheet.addHeader && it.left >= 4; at++)
        sheet.addHeader(at % 2 === 0 ? 'Header' : 'Footer', it.string());
    },
    [RECORD.link]: (it) => sheet.addLink?.(nameCells(readRange(() => it.uint32())), related.link(it.string())),
  };
  // Each kind of cell has a record of its own, one that leaves out the column, and maybe one for a formula's result.
  const kinds: [own: number, short: number | undefined, result: number | undefined, (it: XlsbRecord) => Content][] = [
    [1, 12, undefined, () => ''],
    [2, 13, undefined, (it) => unpackNumber(it.uint32())],
    [3, 14, 11, (it) => readError(it.uint8())],
    [4, 15, 10, (it) => readTruth(it.uint8())],
    [5, 16, 9, (it) => it.double()],
    [6, 17, 8, (it) => it.string()],
    [7, 18, undefined, (it) => getSharedString(workbook, it.uint32())],
    [62, undefined, undefined, (it) => it.richText(workbook.styles)],
  ];
  for (const [own, short, result, readContent] of kinds) {
    const readCell = (it: XlsbRecord, itsColumn: number) => {
      column = itsColumn;
      sheet.addCell(row, column, it.uint32() & 0xffffff, readContent(it));
    };
    handlers[own] = (it) => readCell(it, it.uint32());
    if (result) {
      handlers[result] = (it) => {
        readCell(it, it.uint32());
        sheet.addFormula?.(readTokens(it.skip(2)));
      };
    }
    if (short) handlers[short] = (it) => readCell(it, column + 1);
  }
  await readParts(file, [path], handlers);
  const tables = sheet.addTable ? related.parts('table').filter((part) => file.has(part)) : [];
  await readParts(file, tables, {
    [RECORD.table]: (it) =>
      sheet.addTable?.(
        readRange(() => it.uint32()),
        it.skip(8).uint32(),
        it.uint32(),
      ),
  });
}

function readTokens(record: XlsbRecord): Buffer {
  const length = record.uint32();
  return record.bytes.subarray(record.at, record.at + length);
}
