// An XLS workbook is a series of records. A long one goes on in further records, which are joined to it here.
import { ByteReader } from '../byte-reader.js';
import type { BinaryStyles, RunStart } from './binary-styles.js';

export const BEGIN = 0x0809;
/** A title or a series' name. */
export const CHART_TEXT = 0x100d;
const END = 0x000a;
const CONTINUE = 0x003c;
const HEAD_BYTES = 4;
const [WIDE, HAS_PHONETICS, HAS_RUNS] = [1, 4, 8];

export class XlsRecord extends ByteReader {
  private joint = 0;

  /** `joints` are the places at which a further record was joined on. */
  constructor(
    readonly type: number,
    bytes: Buffer,
    private readonly joints: number[],
  ) {
    super(bytes);
  }

  /** A text after a byte of flags. Wherever it goes on in a further record, it says again whether it is wide. */
  characters(length: number, flags = this.uint8()): string {
    let text = '';
    for (let isWide = flags & WIDE; ; isWide = this.uint8() & WIDE) {
      while ((this.joints[this.joint] ?? Infinity) < this.at) this.joint++;
      const room = ((this.joints[this.joint] ?? Infinity) - this.at) / (isWide ? 2 : 1);
      text += this.text(Math.min(length - text.length, Math.floor(room)), isWide !== 0);
      if (text.length === length) return text;
    }
  }

  string(): string {
    return this.characters(this.uint16());
  }

  richText(styles: BinaryStyles) {
    const [length, flags] = [this.uint16(), this.uint8()];
    const runCount = flags & HAS_RUNS ? this.uint16() : 0;
    const phoneticBytes = flags & HAS_PHONETICS ? this.uint32() : 0;
    const text = this.characters(length, flags);
    const runs = this.list(runCount, (): RunStart => [this.uint16(), findFont(this.uint16())]);
    this.skip(phoneticBytes);
    return styles.makeRichText(text, runs);
  }
}

/** The place of a font among the workbook's fonts. None has the id 4. */
export const findFont = (id: number): number => (id > 4 ? id - 1 : id);

/** The records of the workbook's head or of one sheet, with only the texts of the charts inside it. */
export function* readRecords(stream: Buffer, start: number): Generator<XlsRecord> {
  if (stream.readUInt16LE(start) !== BEGIN) throw new Error('A sheet is missing.');
  let depth = 0;
  for (const record of readStream(stream, start)) {
    if (record.type === BEGIN) depth++;
    if (record.type === END && --depth === 0) return;
    if (depth === 1 || record.type === CHART_TEXT) yield record;
  }
  throw new Error('A sheet is cut off.');
}

/** Every record from a place to the stream's end. */
export function* readStream(stream: Buffer, start: number): Generator<XlsRecord> {
  let at = start;
  const readType = () => (at + HEAD_BYTES <= stream.length ? stream.readUInt16LE(at) : undefined);
  const takeBody = () => {
    const body = at + HEAD_BYTES;
    at = body + stream.readUInt16LE(at + 2);
    return stream.subarray(body, at);
  };
  for (let type = readType(); type !== undefined; type = readType()) {
    const first = takeBody();
    const parts = [first];
    const joints: number[] = [];
    while (readType() === CONTINUE) {
      joints.push((joints.at(-1) ?? 0) + (parts.at(-1)?.length ?? 0));
      parts.push(takeBody());
    }
    yield new XlsRecord(type, parts.length > 1 ? Buffer.concat(parts) : first, joints);
  }
}
