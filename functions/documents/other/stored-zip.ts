import { crc32 } from 'node:zlib';

/** Little-endian numbers of four bytes each. */
function pack(...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(4 * numbers.length);
  for (const [at, number] of numbers.entries()) bytes.writeUInt32LE(number, 4 * at);
  return bytes;
}

/** A ZIP with no compression, which only ever goes to the library. Its names are ASCII, and its parts under 65,536. */
export function makeStoredZip(parts: Record<string, Buffer | string>): Buffer {
  const [contents, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(parts)) {
    const [name, data] = [Buffer.from(path), typeof content === 'string' ? Buffer.from(content) : content];
    // Both headers have the version needed, flags, method and time, and then the checksum and the lengths.
    const facts = Buffer.concat([Buffer.from([20, 0]), pack(0, 0, crc32(data), data.length, data.length, name.length)]);
    contents.push(pack(0x04034b50), facts, name, data);
    directory.push(pack(0x02014b50), Buffer.from([20, 0]), facts, Buffer.alloc(10), pack(offset), name);
    offset += 4 + facts.length + name.length + data.length;
  }
  const [listing, count] = [Buffer.concat(directory), Object.keys(parts).length];
  const end = pack(0x06054b50, 0, count * 0x10001, listing.length, offset);
  return Buffer.concat([...contents, listing, end, Buffer.alloc(2)]);
}
