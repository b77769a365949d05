// Lists what a ZIP or Office's older container holds, from its directory alone. Its data may hold a whole document.
import { inflateRawSync } from 'node:zlib';

const ZIP_ENTRY = 0x02014b50;
const LONGEST_MEDIA_TYPE = 256;

interface ZipDirectory {
  names: string[];
  /** What the entry `mimetype` says, by which OpenDocument and EPUB name themselves. */
  mediaType?: string;
}

/** Gives nothing if the directory is missing, as it is from a file that is cut off. */
export function listZip(zip: Buffer): ZipDirectory | undefined {
  const end = zip.lastIndexOf('PK\x05\x06', undefined, 'latin1');
  if (end < 0 || end + 22 > zip.length) return undefined;
  const start = zip.readUInt32LE(end + 16);
  const zip64End = start === 0xffffffff ? zip.lastIndexOf('PK\x06\x06', end, 'latin1') : -1;
  let at = zip64End >= 0 && zip64End + 56 <= end ? zip.readUInt32LE(zip64End + 48) : start;
  const directory: ZipDirectory = { names: [] };
  while (at + 46 <= end && zip.readUInt32LE(at) === ZIP_ENTRY) {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const name = zip.toString('latin1', at + 46, nameEnd);
    if (name === 'mimetype') directory.mediaType ??= readMediaType(zip, at);
    directory.names.push(name);
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return directory.names.length > 0 ? directory : undefined;
}

/** The standards want it first and not compressed, but a folder that is zipped again by hand has it anywhere. */
function readMediaType(zip: Buffer, entry: number): string {
  try {
    const header = zip.readUInt32LE(entry + 42);
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const data = zip.subarray(start, start + Math.min(zip.readUInt32LE(entry + 20), LONGEST_MEDIA_TYPE));
    const isStored = zip.readUInt16LE(entry + 10) === 0;
    return (isStored ? data : inflateRawSync(data, { maxOutputLength: LONGEST_MEDIA_TYPE })).toString('latin1');
  } catch {
    return '';
  }
}

const ENTRY_BYTES = 128;
/** The header lists this many sectors of the allocation table. A chain of further sectors lists the rest. */
const LISTED_IN_HEADER = 109;

/**
 * The names at the top of Office's older container, which leave out those of embedded documents. A damaged file gives
 * those that can be reached.
 */
export function listCompoundFile(file: Buffer): string[] {
  const sectorBytes = file[30] === 12 ? 4096 : 512;
  const perSector = sectorBytes / 4;
  const read = (at: number) => (at >= 0 && at + 4 <= file.length ? file.readInt32LE(at) : -1);
  const locate = (sector: number) => (sector < 0 ? -Infinity : (sector + 1) * sectorBytes);
  const followChain = (first: number, findNext: (sector: number) => number) => {
    const chain = new Set<number>();
    for (let it = first; it >= 0 && locate(it) < file.length && !chain.has(it); it = findNext(it)) chain.add(it);
    return [...chain];
  };
  const lists = followChain(read(68), (sector) => read(locate(sector) + sectorBytes - 4));
  const findTableSector = (index: number) => {
    if (index < LISTED_IN_HEADER) return read(76 + index * 4);
    const rest = index - LISTED_IN_HEADER;
    return read(locate(lists[Math.floor(rest / (perSector - 1))] ?? -1) + (rest % (perSector - 1)) * 4);
  };
  const directory = followChain(read(48), (sector) =>
    read(locate(findTableSector(Math.floor(sector / perSector))) + (sector % perSector) * 4),
  );
  const locateEntry = (index: number) =>
    locate(directory[Math.floor((index * ENTRY_BYTES) / sectorBytes)] ?? -1) + ((index * ENTRY_BYTES) % sectorBytes);

  // The root names one child, and each child two siblings. The loop also visits what it adds to the set.
  const entries = new Set([read(locateEntry(0) + 76)]);
  const names: string[] = [];
  for (const index of entries) {
    const at = locateEntry(index);
    if (at < 0 || at + ENTRY_BYTES > file.length) continue;
    names.push(file.toString('utf16le', at, at + 64).replace(/\0.*/s, ''));
    entries.add(read(at + 68)).add(read(at + 72));
  }
  return names;
}
