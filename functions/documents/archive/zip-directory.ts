// Reads the list of entries at the end of a ZIP. It needs only ranges of the file, so the ZIP may have any size.
import { type Entry, fromRandomAccessReaderPromise, getFileNameLowLevel, RandomAccessReader } from 'yauzl';
import { isAfsError } from '../../../common/errors.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { createYielder } from '../../core/yielder.js';
import { damaged, passwordProtected, tooLarge, unreadable } from '../refusals.js';

export interface ZipSource {
  size: number;
  /** The bytes from `start` up to, but without, `end`. Both lie within the file. */
  read(start: number, end: number): Promise<Buffer>;
}

export interface ZipEntry {
  /** The name as text if the ZIP says that it is Unicode, and otherwise its bytes. */
  name: string | Buffer;
  /** The Unix mode, if the ZIP was made on a system that has one. */
  mode?: number;
  hasDirectoryFlag: boolean;
  hasPassword: boolean;
  method: number;
  crc: number;
  size: number;
  packedSize: number;
  /** Where its header lies, which its data follows. */
  offset: number;
}

export interface ZipDirectory {
  entries: ZipEntry[];
  /** The ZIP has further entries, which were not read. */
  hasMore: boolean;
  /** Where the directory lies, and so where the entries' data ends. */
  offset: number;
}

const END_RECORD = Buffer.from('PK\x05\x06', 'latin1');
const END_RECORD_BYTES = 22;
const ENTRY_START = Buffer.from('PK\x03\x04', 'latin1');
const MOST_PREFIX_BYTES = 1024 * 1024;
/** The longest comment, and as much again for the padding that a server or mail program may have added. */
const TAIL_BYTES = 128 * 1024;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_LOCATOR_BYTES = 20;
const DIRECTORY_HEADER = 0x02014b50;
const UTF8_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
const UNIX_SYSTEMS = [3, 19];
const DOS_DIRECTORY = 0x10;

/**
 * Where a ZIP ends, given the bytes from `tailStart` on. An end counts only if the directory leads up to it, so a ZIP
 * that is cut off is not mistaken for another that it holds.
 */
export function findZipEnd(tail: Buffer, tailStart = 0): number | undefined {
  for (let at = tail.lastIndexOf(END_RECORD); at >= 0; at = at > 0 ? tail.lastIndexOf(END_RECORD, at - 1) : -1) {
    if (at + END_RECORD_BYTES > tail.length) continue;
    const locator = at - ZIP64_LOCATOR_BYTES;
    const isZip64 = locator >= 0 && tail.readUInt32LE(locator) === ZIP64_LOCATOR;
    if (isZip64 || tail.readUInt32LE(at + 16) + tail.readUInt32LE(at + 12) === tailStart + at)
      return tailStart + Math.min(tail.length, at + END_RECORD_BYTES + tail.readUInt16LE(at + 20));
  }
  return undefined;
}

/** Reads up to `most` entries. It gives nothing if the file does not end as a ZIP does. */
export async function readZipDirectory(source: ZipSource, most: number): Promise<ZipDirectory | undefined> {
  const tailStart = Math.max(0, source.size - TAIL_BYTES);
  const tail = await source.read(tailStart, source.size);
  const prefix = findZipEnd(tail, tailStart) === undefined ? await measurePrefix(source, tail, tailStart) : 0;
  const size = findZipEnd(tail, tailStart - prefix);
  if (size === undefined) return undefined;
  const read = (start: number, end: number) => source.read(prefix + start, prefix + end);
  const directory = await readEntries({ size, read }, most).catch((error) => {
    if (isAfsError(error)) throw error;
    if (/multi-disk/.test(error.message)) throw unreadable('is one part of a split ZIP. Save it as a single ZIP');
    if (/strong encryption/.test(error.message)) throw passwordProtected();
    throw damaged('a ZIP', error);
  });
  for (const it of [directory, ...directory.entries]) it.offset += prefix;
  return directory;
}

/**
 * How many bytes a download script has put before a ZIP, whose offsets do not count them. Bytes that
 * start an entry are no such prefix, but an outer ZIP that is cut off.
 */
async function measurePrefix(source: ZipSource, tail: Buffer, tailStart: number): Promise<number> {
  const at = tail.lastIndexOf(END_RECORD);
  if (at < 0 || at + END_RECORD_BYTES > tail.length) return 0;
  const length = tailStart + at - tail.readUInt32LE(at + 16) - tail.readUInt32LE(at + 12);
  if (length <= 0 || length > MOST_PREFIX_BYTES) return 0;
  const start = await source.read(0, length + ENTRY_START.length);
  return start.indexOf(ENTRY_START) === length ? length : 0;
}

async function readEntries(source: ZipSource, most: number): Promise<ZipDirectory> {
  const options = { decodeStrings: false, validateEntrySizes: false };
  const zip = await fromRandomAccessReaderPromise(new SourceReader(source), source.size, options);
  const readPosition = () => Number(zip.readEntryCursor);
  const offset = readPosition();
  const entries: ZipEntry[] = [];
  const pause = createYielder();
  for await (const entry of zip.eachEntry()) {
    if (entries.length === most) return { entries, hasMore: true, offset };
    if (readPosition() - offset > LIMITS.zipDirectoryBytes)
      throw tooLarge(`has more than ${formatBytes(LIMITS.zipDirectoryBytes)} of names, the limit for a ZIP. Split it`);
    entries.push(toEntry(entry));
    await pause();
  }
  // macOS lets the count of entries wrap around at 65,536, and the rest would be lost unnoticed.
  const hasMore = (await source.read(readPosition(), readPosition() + 4)).readUInt32LE() === DIRECTORY_HEADER;
  return { entries, hasMore, offset };
}

function toEntry(entry: Entry): ZipEntry {
  const isUnix = UNIX_SYSTEMS.includes(entry.versionMadeBy >> 8);
  return {
    name: readName(entry),
    mode: isUnix ? entry.externalFileAttributes >>> 16 : undefined,
    hasDirectoryFlag: (entry.externalFileAttributes & DOS_DIRECTORY) !== 0,
    hasPassword: entry.isEncrypted(),
    method: entry.compressionMethod,
    crc: entry.crc32,
    size: entry.uncompressedSize,
    packedSize: entry.compressedSize,
    offset: entry.relativeOffsetOfLocalHeader,
  };
}

function readName({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string | Buffer {
  const hasField = extraFields.some(({ id }) => id === UNICODE_PATH_FIELD);
  if (!hasField && !(generalPurposeBitFlag & UTF8_FLAG)) return fileNameRaw;
  // This takes the Unicode path field if that is up to date, and otherwise reads the name itself as UTF-8.
  const name = getFileNameLowLevel(UTF8_FLAG, fileNameRaw, extraFields, true);
  // The field may be out of date, and some programs set the flag on a name that is not UTF-8.
  return name.includes('\ufffd') && name === fileNameRaw.toString() ? fileNameRaw : name;
}

class SourceReader extends RandomAccessReader {
  constructor(private readonly source: ZipSource) {
    super();
  }

  override read(buffer: Buffer, offset: number, length: number, start: number, done: (error: Error | null) => void) {
    if (start + length > this.source.size) return done(new Error('The directory lies past the end of the file.'));
    this.source
      .read(start, start + length)
      .then((bytes) => {
        bytes.copy(buffer, offset);
        done(null);
      })
      .catch(done);
  }
}
