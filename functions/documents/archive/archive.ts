// A ZIP's text is the list of its files. What they hold is read only once they are unpacked.
import { counted } from '../../../common/counted.js';
import { formatBytes } from '../../../common/limits.js';
import { Markdown } from '../markdown.js';
import { damaged } from '../refusals.js';
import { readZipDirectory, type ZipEntry, type ZipSource } from './zip-directory.js';
import { decodeNames, isDirectoryEntry, isFinderData, isLinkEntry, type NameEncodings } from './zip-names.js';

const LISTED_ENTRIES = 20_000;
const SHOWN_NAME_LENGTH = 800;

export async function archiveText(bytes: Uint8Array): Promise<string> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = await listArchive({ size: zip.length, read: async (start, end) => zip.subarray(start, end) });
  if (text === undefined) throw damaged('a ZIP');
  return text;
}

/** Gives nothing if the file does not end as a ZIP does. */
export async function listArchive(source: ZipSource, encodings: NameEncodings = {}): Promise<string | undefined> {
  const directory = await readZipDirectory(source, LISTED_ENTRIES);
  if (!directory) return undefined;
  const { names, encoding, otherReadings } = await decodeNames(directory.entries, encodings);
  const named = directory.entries.map((entry, at) => ({ entry, name: names[at] as string }));
  const all = named.filter(({ entry, name }) => !isDirectoryEntry(entry, name));
  const files = all.filter(({ name }) => !isFinderData(name));
  const bytes = files.reduce((sum, { entry }) => sum + entry.size, 0);
  const count = `${counted(files.length, 'file')} (${formatBytes(bytes)} unpacked)`;

  const text = new Markdown();
  text.add(directory.hasMore ? `A ZIP that is too long to list whole. It begins with ${count}.` : `A ZIP of ${count}.`);
  text.add('Only their names are shown. To read or search them, unpack it with file_access_unzip or afs unzip.');
  if (files.length < all.length) text.add("The Finder's own files (__MACOSX, .DS_Store) are not listed.");
  if (otherReadings)
    text.add(`Some names below are garbled, since their encoding is unknown. One is ${otherReadings}.`);
  else if (encoding) text.add(`The names are not Unicode, and were read as ${encoding}.`);
  const rows = files.map(({ entry, name }) => [
    name.slice(0, SHOWN_NAME_LENGTH),
    String(entry.size),
    describeOddity(entry),
  ]);
  const head = ['Name', 'Bytes', ...(rows.some(([, , note]) => note) ? ['Note'] : [])];
  if (rows.length > 0) text.addTable([head, ...rows]);
  return text.toString();
}

const describeOddity = (entry: ZipEntry): string =>
  entry.hasPassword ? 'has a password' : isLinkEntry(entry) ? 'symbolic link' : '';
