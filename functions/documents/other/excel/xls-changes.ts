// The tracked changes of an XLS workbook, which lie in a stream of their own.
import { ChangeLog, describeLineChange, describeNewValue, quoteValue } from '../../office/change-log.js';
import { showPlainly } from '../../office/number-formats.js';
import { showRichText } from '../../office/xlsx-strings.js';
import { formatAddress } from '../../sheets/addresses.js';
import { FORMULA, nameCells, readError, readRange, readTruth, unpackNumber } from './binary-cells.js';
import type { BinaryStyles } from './binary-styles.js';
import { readStream, type XlsRecord } from './xls-records.js';

const RECORD = { line: 0x0137, author: 0x0138, cell: 0x013b, move: 0x0140 };
const VALUE = { blank: 0, packed: 1, number: 2, text: 3, constant: 4, formula: 5 };
const [OF_COLUMN, DELETES] = [1, 2];
const ACCEPTED_OR_REJECTION = 3;
/** By a change's flags, the bytes of the formats that stand before its values. Other formats have no fixed length. */
const FORMAT_BYTES: Record<number, number> = { 0: 0, 17: 16, 19: 8 };

interface Revision {
  record: XlsRecord;
  action: number;
  isReviewed: boolean;
  sheet: number;
  author: string;
  /** The cells that a deletion or a move destroys. They follow it, as changes that have no number. */
  lost: XlsRecord[];
}

/** The changes that nobody has reviewed, by their sheet's id. */
export function readChanges(stream: Buffer | undefined, styles: BinaryStyles): ChangeLog<number> {
  const changes = new ChangeLog<number>();
  for (const { record, action, isReviewed, sheet, author, lost } of stream ? listRevisions(stream) : []) {
    if (record.type !== RECORD.cell) changes.noteMove(sheet);
    if (isReviewed) continue;
    const readCells = () => nameCells(readRange(() => record.uint16()));
    if (record.type === RECORD.cell) {
      const { cell, values } = readCellChange(record, styles);
      changes.add(sheet, { words: values ? describeNewValue(...values) : 'changes the cell', cell, author });
    } else if (record.type === RECORD.line) {
      record.skip(2);
      const values = lost.map((it) => readCellChange(it, styles).values?.find(Boolean) ?? '');
      const words = describeLineChange(!(action & DELETES), !(action & OF_COLUMN), readCells(), values);
      changes.add(sheet, { words, author });
    } else changes.add(sheet, { words: `moves ${readCells()} to ${readCells()}`, author });
  }
  return changes;
}

function listRevisions(stream: Buffer): Revision[] {
  const revisions: Revision[] = [];
  let author = '';
  for (const record of readStream(stream, 0)) {
    if (record.type === RECORD.author) author = record.skip(32).string();
    else if (Object.values(RECORD).includes(record.type)) {
      const [number, action, flags, sheet] = [
        record.skip(4).uint32(),
        record.uint16(),
        record.uint16(),
        record.uint16(),
      ];
      const isReviewed = (flags & ACCEPTED_OR_REJECTION) !== 0;
      if (number > 0) revisions.push({ record, action, isReviewed, sheet, author, lost: [] });
      else if (record.type === RECORD.cell) revisions.at(-1)?.lost.push(record);
    }
  }
  return revisions;
}

/** Gives the old value and the new one only if it is sure where they lie, which it is not after a formula. */
function readCellChange(record: XlsRecord, styles: BinaryStyles): { cell: string; values?: [string, string] } {
  const [kinds, formatBytes] = [record.uint8(), FORMAT_BYTES[record.uint8()]];
  const cell = formatAddress(record.skip(2).uint16() + 1, (record.uint16() & 0x3fff) + 1);
  const [before, after] = [(kinds >> 3) & 7, kinds & 7];
  if (formatBytes === undefined || before === VALUE.formula) return { cell };
  record.skip(6 + formatBytes);
  try {
    const values: [string, string] = [readValue(record, before, styles), readValue(record, after, styles)];
    return after === VALUE.formula || record.left === 0 ? { cell, values } : { cell };
  } catch {
    return { cell };
  }
}

function readValue(record: XlsRecord, kind: number, styles: BinaryStyles): string {
  if (kind === VALUE.packed) return quoteValue(showPlainly(unpackNumber(record.uint32())));
  if (kind === VALUE.number) return quoteValue(showPlainly(record.double()));
  if (kind === VALUE.text) return quoteValue(showRichText(record.richText(styles)));
  if (kind !== VALUE.constant) return kind === VALUE.blank ? '' : FORMULA;
  const [code, isError] = [record.uint8(), record.uint8()];
  return quoteValue((isError ? readError : readTruth)(code).constant);
}
