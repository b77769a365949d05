// Office's older container is a small file system. A table gives the next sector of each, and short streams lie inside
// one long stream, which has smaller sectors and a table of its own. A damaged file makes these functions throw.

const HEADER_TABLE_SECTORS = 109;
/** Higher numbers end a chain, or stand for no sector or entry at all. */
const LAST_SECTOR = 0xffff_fffa;
const ENTRY_BYTES = 128;
const SHORT_SECTOR_BYTES = 64;
const SHORT_STREAM_BYTES = 4096;

/** Gives a stream of the top folder, or `undefined` if there is none of that name. Names ignore case. */
export type ReadStream = (name: string) => Buffer | undefined;

const listNumbers = (bytes: Buffer): number[] =>
  Array.from({ length: bytes.length >> 2 }, (_, at) => bytes.readUInt32LE(4 * at));

function readChain(sectors: Buffer, sectorBytes: number, table: Buffer, first: number, size = Infinity): Buffer {
  const parts: Buffer[] = [];
  for (let at = first; at <= LAST_SECTOR && parts.length * sectorBytes < size; at = table.readUInt32LE(4 * at)) {
    if (Math.max(at, parts.length) * sectorBytes >= sectors.length)
      throw new Error('A chain leaves the file, or loops.');
    parts.push(sectors.subarray(at * sectorBytes, (at + 1) * sectorBytes));
  }
  const stream = Buffer.concat(parts);
  if (size !== Infinity && stream.length < size) throw new Error('A stream is cut off.');
  return stream.subarray(0, size);
}

function readSectorTable(file: Buffer, sectors: Buffer, sectorBytes: number): Buffer {
  const readSector = (at: number) => sectors.subarray(at * sectorBytes, (at + 1) * sectorBytes);
  const count = Math.min(file.readUInt32LE(44), Math.ceil(sectors.length / sectorBytes));
  const places = listNumbers(file.subarray(76, 76 + 4 * HEADER_TABLE_SECTORS));
  for (let next = file.readUInt32LE(68); places.length < count && next <= LAST_SECTOR; ) {
    places.push(...listNumbers(readSector(next).subarray(0, -4)));
    next = readSector(next).readUInt32LE(sectorBytes - 4);
  }
  return Buffer.concat(places.slice(0, count).map(readSector));
}

/** The entries of a folder form a tree, in which each names the one to its left and the one to its right. */
function listTopEntries(directory: Buffer): Map<string, Buffer> {
  const entries = new Map<string, Buffer>();
  const ids = new Set([directory.readUInt32LE(76)]);
  for (const id of ids) {
    if (id > LAST_SECTOR) continue;
    const entry = directory.subarray(id * ENTRY_BYTES, (id + 1) * ENTRY_BYTES);
    entries.set(entry.toString('utf16le', 0, Math.min(entry.readUInt16LE(64), 64) - 2).toLowerCase(), entry);
    ids.add(entry.readUInt32LE(68)).add(entry.readUInt32LE(72));
  }
  return entries;
}

export function openCompoundFile(file: Buffer): ReadStream {
  const sectorBytes = 2 ** file.readUInt16LE(30);
  if (file.readUInt32BE(0) !== 0xd0cf11e0 || ![512, 4096].includes(sectorBytes)) throw new Error('No compound file.');
  const sectors = file.subarray(sectorBytes);
  const table = readSectorTable(file, sectors, sectorBytes);
  const read = (first: number, size?: number) => readChain(sectors, sectorBytes, table, first, size);
  const directory = read(file.readUInt32LE(48));
  const entries = listTopEntries(directory);
  return (name) => {
    const entry = entries.get(name.toLowerCase());
    if (!entry) return undefined;
    const [first, size] = [entry.readUInt32LE(116), entry.readUInt32LE(120)];
    if (size >= SHORT_STREAM_BYTES) return read(first, size);
    return readChain(read(directory.readUInt32LE(116)), SHORT_SECTOR_BYTES, read(file.readUInt32LE(60)), first, size);
  };
}
