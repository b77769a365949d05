// The parts of an XLSB workbook are series of records, where those of XLSX are XML.
import type { OfficePackage } from '../../office/package.js';
import type { RichText } from '../../office/xlsx-strings.js';
import { ByteReader } from '../byte-reader.js';
import type { BinaryStyles, RunStart } from './binary-styles.js';

/** Far more than the longest text that a cell can hold. */
const MOST_RECORD_BYTES = 1024 * 1024;
/** A record's type takes up to two bytes, and its length up to four. */
const MOST_HEAD_BYTES = 6;
const NO_TEXT = 0xffff_ffff;

export class XlsbRecord extends ByteReader {
  string(): string {
    const length = this.uint32();
    return length === NO_TEXT ? '' : this.text(length);
  }

  richText(styles: BinaryStyles): RichText {
    const [hasRuns, text] = [this.uint8() & 1, this.string()];
    const runs = this.list(hasRuns ? this.uint32() : 0, (): RunStart => [this.uint16(), this.uint16()]);
    return styles.makeRichText(text, runs);
  }
}

/** By the types of the records that they take. */
export type RecordHandlers = Record<number, (record: XlsbRecord) => unknown>;

/** A number with seven bits in each byte, of which all but the last have the eighth bit set. */
function readPacked(reader: ByteReader, mostBytes: number): number {
  const byte = reader.uint8();
  return byte < 0x80 || mostBytes === 1 ? byte : byte - 0x80 + 0x80 * readPacked(reader, mostBytes - 1);
}

/** Streams parts through the handlers. */
export async function readParts(file: OfficePackage, parts: string[], handlers: RecordHandlers): Promise<void> {
  for (const part of parts) {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of file.stream(part)) {
      rest = readWholeRecords(Buffer.concat([rest, chunk]), MOST_HEAD_BYTES, handlers);
    }
    if (readWholeRecords(rest, 1, handlers).length > 0) throw new Error(`The part ${part} is cut off.`);
  }
}

/** Reads for as long as `leastBytes` are left, and gives the rest. */
function readWholeRecords(bytes: Buffer, leastBytes: number, handlers: RecordHandlers): Buffer {
  const reader = new ByteReader(bytes);
  while (reader.left >= leastBytes) {
    const start = reader.at;
    const [type, length] = [readPacked(reader, 2), readPacked(reader, 4)];
    if (length > MOST_RECORD_BYTES) throw new Error('A record is too long.');
    if (length > reader.left) return bytes.subarray(start);
    handlers[type]?.(new XlsbRecord(bytes.subarray(reader.at, reader.at + length)));
    reader.skip(length);
  }
  return bytes.subarray(reader.at);
}
