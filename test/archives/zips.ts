import { crc32, deflateRawSync } from 'node:zlib';

/* Writes ZIPs field by field, since a library would not write the faulty and old-fashioned ones. */

export interface TestEntry {
  /** Text is marked as UTF-8, and bytes are not. */
  name: string | Uint8Array;
  content?: string | Uint8Array;
  /** Makes it an entry from Unix. */
  mode?: number;
  /** Adds Info-ZIP's field for a Unicode name. */
  unicodeName?: string;
  /** Default: deflated. */
  method?: number;
  flags?: number;
  /** What the directory claims, in place of the truth. */
  claims?: { size?: number; crc?: number; offset?: number };
}

/** Little-endian numbers, each with its width in bytes. */
function pack(...fields: [width: number, value: number][]): Buffer {
  return Buffer.concat(
    fields.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}

const field = (id: number, data: Buffer) => Buffer.concat([pack([2, id], [2, data.length]), data]);

export function makeZip(entries: TestEntry[], { zip64 = false, count = entries.length } = {}): Buffer {
  const [body, directory]: Buffer[][] = [[], []];
  const small = (value: number) => (zip64 ? 0xffffffff : value);
  let position = 0;
  for (const { name, content = '', mode, unicodeName, method = 8, flags = 0, claims } of entries) {
    const [raw, bytes] = [Buffer.from(name), Buffer.from(content)];
    const data = method === 8 ? deflateRawSync(bytes) : bytes;
    const { size = bytes.length, crc = crc32(bytes), offset = position } = claims ?? {};
    const extra = Buffer.concat([
      ...(zip64 ? [field(1, pack([8, size], [8, data.length], [8, offset]))] : []),
      ...(unicodeName ? [field(0x7075, Buffer.concat([pack([1, 1], [4, crc32(raw)]), Buffer.from(unicodeName)]))] : []),
    ]);
    const allFlags = flags | (typeof name === 'string' ? 0x800 : 0);
    const shared = Buffer.concat([
      pack([2, 45], [2, allFlags], [2, method], [4, 0x210000], [4, crc]),
      pack([4, small(data.length)], [4, small(size)], [2, raw.length], [2, extra.length]),
    ]);
    const local = Buffer.concat([pack([4, 0x04034b50]), shared, raw, extra, data]);
    const ending = pack([6, 0], [4, (mode ?? 0) * 0x10000], [4, small(offset)]);
    directory.push(Buffer.concat([pack([4, 0x02014b50], [2, mode ? 0x31e : 20]), shared, ending, raw, extra]));
    body.push(local);
    position += local.length;
  }
  const { length } = Buffer.concat(directory);
  const end64 = Buffer.concat([
    pack([4, 0x06064b50], [8, 44], [4, 0x2d002d], [8, 0], [8, count], [8, count], [8, length], [8, position]),
    pack([4, 0x07064b50], [4, 0], [8, position + length], [4, 1]),
  ]);
  const end = pack([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, length], [4, small(position)], [2, 0]);
  return Buffer.concat([...body, ...directory, ...(zip64 ? [end64] : []), end]);
}

/** A ZIP of these files, by name. */
export const zipFiles = (files: Record<string, string | Uint8Array>): Buffer =>
  makeZip(Object.entries(files).map(([name, content]) => ({ name, content })));
