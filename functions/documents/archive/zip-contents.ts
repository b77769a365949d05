// Decides from a ZIP's directory what it unpacks to, and refuses one that cannot be unpacked whole and safely.
import { counted } from '../../../common/counted.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { ancestorsOf, normalizeDirectory, normalizePath } from '../../../common/paths.js';
import { listNames, quote } from '../../../common/quote.js';
import { createYielder } from '../../core/yielder.js';
import { passwordProtected, tooLarge, unreadable } from '../refusals.js';
import type { Contents, PackedFile } from './contents.js';
import { LOCAL_HEADER_BYTES } from './zip-data.js';
import { readZipDirectory, type ZipDirectory, type ZipEntry, type ZipSource } from './zip-directory.js';
import { decodeNames, isDirectoryEntry, isFinderData, isLinkEntry, type NameEncodings } from './zip-names.js';

const STORED = 0;
const DEFLATED = 8;
const OTHER_METHODS: Record<number, string> = {
  9: 'Deflate64, which Windows uses for very large files',
  12: 'BZip2',
  14: 'LZMA',
  93: 'Zstandard',
  95: 'XZ',
  98: 'PPMd',
};
const OWNER_MAY_RUN = 0o100;

const tooMany = (what: string) =>
  tooLarge(`holds more than ${LIMITS.jobFiles} ${what}, the most for one ZIP. Split it`);

/** Gives nothing if the file does not end as a ZIP does. */
export async function readZipContents(source: ZipSource, encodings: NameEncodings): Promise<Contents | undefined> {
  const directory = await readZipDirectory(source, LIMITS.zipEntries);
  if (!directory) return undefined;
  if (directory.hasMore) {
    const limit =
      directory.entries.length < LIMITS.zipEntries ? 'its own count says' : `the limit of ${LIMITS.zipEntries}`;
    throw tooLarge(`has more entries than ${limit}. Split it`);
  }
  const entries = directory.entries.toSorted((a, b) => a.offset - b.offset);
  const { names, encoding, otherReadings } = await decodeNames(entries, encodings);
  if (otherReadings)
    throw unreadable(`does not say how its names are encoded. One is ${otherReadings}. Give the right one as encoding`);

  const files: PackedFile[] = [];
  const directories: string[] = [];
  const links: string[] = [];
  let finderFiles = 0;
  const pause = createYielder();
  for (const [at, entry] of entries.entries()) {
    const name = names[at] as string;
    const isDirectory = isDirectoryEntry(entry, name);
    if (isFinderData(name)) finderFiles += isDirectory ? 0 : 1;
    else if (isLinkEntry(entry)) links.push(quote(name));
    else if (!isDirectory) files.push(toFile(entry, toPath(name, normalizePath), entries[at + 1] ?? directory));
    // Dropbox gives the top of the ZIP an entry of its own.
    else if (!/^\.?\/*$/.test(name)) directories.push(toPath(name, normalizeDirectory));
    await pause();
  }
  checkLimits(files, directories, source.size);
  const notes = [
    encoding && !encodings.encoding && `The names are not Unicode, and were read as ${encoding}.`,
    finderFiles > 0 && `Left out ${counted(finderFiles, 'file')} that macOS adds (__MACOSX, .DS_Store).`,
    links.length > 0 && `Left out ${counted(links.length, 'symbolic link')}: ${listNames(links)}.`,
  ].filter((note): note is string => Boolean(note));
  return { files, emptyDirectories: await checkNames(files, directories), notes };
}

function toPath(name: string, normalize: (path: string) => string): string {
  if (/^(\/|[a-z]:\/)|(^|\/)\.\.(\/|$)/i.test(name))
    throw new AfsError('invalid_path', `The ZIP holds ${quote(name)}, which would lie outside the directory.`);
  try {
    return normalize(name.replace(/(?<=\/)\.\//g, ''));
  } catch (cause) {
    throw new AfsError('invalid_path', `The ZIP holds a name that no file can have. ${(cause as Error).message}`);
  }
}

/** `next` is what follows the entry in the ZIP. */
function toFile(entry: ZipEntry, name: string, next: ZipEntry | ZipDirectory): PackedFile {
  const { method, size, packedSize, offset, crc, mode } = entry;
  if (entry.hasPassword) throw passwordProtected();
  if (method !== STORED && method !== DEFLATED) {
    const how = OTHER_METHODS[method] ?? `method ${method}`;
    throw unreadable(`holds ${quote(name)}, which is compressed with ${how}. Make the ZIP again with plain Deflate`);
  }
  if (offset + LOCAL_HEADER_BYTES + packedSize > next.offset)
    throw unreadable(`is damaged or is a zip bomb: the data of ${quote(name)} overlaps what follows it`);
  const place = { offset, end: next.offset, packedSize, isDeflated: method === DEFLATED && packedSize > 0 };
  return { name, size, packed: { place, crc, executable: mode ? (mode & OWNER_MAY_RUN) !== 0 : undefined } };
}

/** The sizes can be trusted, since an entry is never inflated past its own. */
function checkLimits(files: PackedFile[], directories: string[], zipBytes: number): void {
  if (files.length > LIMITS.jobFiles) throw tooMany('files');
  if (directories.length > LIMITS.jobFiles) throw tooMany('directories');
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  const unpacks = `unpacks to ${formatBytes(bytes)}`;
  if (bytes > LIMITS.unzippedBytes)
    throw tooLarge(`${unpacks}, and the most for one ZIP is ${formatBytes(LIMITS.unzippedBytes)}. Split it`);
  if (bytes > Math.max(LIMITS.anyRatioBytes, zipBytes * LIMITS.zipRatio))
    throw tooLarge(`${unpacks}, over ${LIMITS.zipRatio} times its size, as a zip bomb does. Upload its files instead`);
}

/** Refuses names that would become one, and gives the directories that nothing lies in. */
async function checkNames(files: PackedFile[], directories: string[]): Promise<string[]> {
  const clash = (name: string, how: string) =>
    new AfsError('conflict', `The ZIP holds ${quote(name)} ${how}. Make it again with distinct names.`);
  const pause = createYielder();
  const parents = new Set<string>();
  for (const path of [...files.map(({ name }) => name), ...directories]) {
    for (const parent of ancestorsOf(path)) parents.add(parent);
    if (parents.size > LIMITS.jobFiles) throw tooMany('directories');
    await pause();
  }
  const listed = new Set(directories);
  const seen = new Set<string>();
  for (const { name } of files) {
    if (seen.has(name)) throw clash(name, 'twice');
    if (parents.has(name) || listed.has(name)) throw clash(name, 'both as a file and as a directory');
    seen.add(name);
  }
  return [...listed].filter((path) => !parents.has(path));
}
