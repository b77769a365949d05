// The pictures of a PPT file lie in a stream of their own, and the presentation lists where.
import { inflateSync } from 'node:zlib';
import { readMetafile } from './metafile.js';
import { findAll, type PptRecord, readRecord, TYPE } from './records.js';

const ID_BYTES = 16;
const METAFILE_HEAD_BYTES = 34;
/** A larger drawing holds a photo. Drawings are read only until they have unpacked to the second size. */
const [MOST_BYTES, MOST_BYTES_IN_ALL] = [8 * 1024 * 1024, 256 * 1024 * 1024];

export class Pictures {
  private readonly listed: PptRecord[];
  private readonly known = new Map<number, string>();
  private unpackedBytes = 0;

  constructor(
    document: PptRecord,
    private readonly stream: Buffer = Buffer.alloc(0),
  ) {
    this.listed = findAll([document], TYPE.listedPicture);
  }

  get exist(): boolean {
    return this.stream.length > 0;
  }

  /** The words that a picture draws as text. Pictures are counted from 1. */
  readWords(number = 0): string {
    const words = this.known.get(number) ?? this.readLines(this.listed[number - 1]).join('; ');
    this.known.set(number, words);
    return words;
  }

  private readLines(entry: PptRecord | undefined): string[] {
    if (!entry || this.unpackedBytes > MOST_BYTES_IN_ALL) return [];
    try {
      const { type, instance, body } = readRecord(this.stream, entry.body.readUInt32LE(28));
      if (type !== TYPE.emf && type !== TYPE.wmf) return [];
      const start = ID_BYTES * (1 + (instance & 1)) + METAFILE_HEAD_BYTES;
      const data = body.subarray(start);
      const drawing = body[start - 2] === 0 ? inflateSync(data, { maxOutputLength: MOST_BYTES }) : data;
      this.unpackedBytes += drawing.length;
      return readMetafile(drawing, type === TYPE.emf);
    } catch {
      // A picture that is damaged or too large is like any other that has no words.
      this.unpackedBytes += MOST_BYTES;
      return [];
    }
  }
}
