// Tells documents and images from other files. It loads no converter, so the main thread can ask about every file.

import { type FileKind, type ImageKind, kindByName } from '../../common/file-kinds.js';

/** The first bytes of each image format, read as Latin-1. */
const IMAGE_SIGNATURES: [RegExp, ImageKind][] = [
  [/^\x89PNG\r\n/, 'png'],
  [/^\xff\xd8\xff/, 'jpeg'],
  [/^GIF8[79]a/, 'gif'],
  [/^RIFF.{4}WEBP/s, 'webp'],
  [/^(II\*\0|MM\0\*)/, 'tiff'],
  [/^.{4}ftyp(hei[cxms]|hev[cx]|mif1|msf1)/s, 'heic'],
  [/^BM.{12}[\f(48@l|]\0\0\0/s, 'bmp'],
];

const MAIN_PARTS: [RegExp, FileKind][] = [
  [/^word[/\\]document\d*\.xml$/i, 'docx'],
  [/^xl[/\\]workbook\.xml$/i, 'xlsx'],
  [/^xl[/\\]workbook\.bin$/i, 'xlsb'],
  [/^ppt[/\\]presentation\.xml$/i, 'pptx'],
];

const COMPOUND_STREAMS: [string, FileKind][] = [
  ['EncryptedPackage', 'encrypted-office'],
  ['__properties_version1.0', 'msg'],
  ['PowerPoint Document', 'ppt'],
  ['WordDocument', 'doc'],
  ['Workbook', 'xls'],
  ['Book', 'xls'],
];

/** The first entry of these ZIPs is not compressed, and names the format. */
const MEDIA_TYPES: [RegExp, FileKind][] = [
  [/^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\.text/s, 'odt'],
  [/^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\.spreadsheet/s, 'ods'],
  [/^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\.presentation/s, 'odp'],
  [/^PK.{28}mimetypeapplication\/vnd\.oasis\.opendocument\./s, 'opendocument'],
  [/^PK.{28}mimetypeapplication\/epub\+zip/s, 'epub'],
];
const PDF_OBJECT = /\d +\d{1,5} +obj\b/;
const HEAD_BYTES = 8192;
/** PDF readers allow this much before the header. */
const PDF_PREAMBLE_BYTES = 1024;

const firstMatch = <Kind>(table: [RegExp, Kind][], text: string) => table.find(([pattern]) => pattern.test(text))?.[1];

/** Whether a file starts as a ZIP or as Office's older container does. */
export const isContainer = (bytes: Uint8Array): boolean =>
  ['504b0304', 'd0cf11e0'].includes(Buffer.from(bytes.subarray(0, 4)).toString('hex'));

/**
 * What a file is, or `undefined` for text and for other binary files. The bytes decide. The name counts only for a
 * binary file that they do not identify, which is then reported as a damaged file of that kind.
 */
export function detectKind(bytes: Uint8Array, name: string): FileKind | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const head = buffer.toString('latin1', 0, HEAD_BYTES);
  const named = kindByName(name);
  if (/^(\xff\xfe|\xfe\xff)/.test(head)) return undefined;
  const isBinary = head.includes('\0');
  if (isBinary) {
    if (head.startsWith('PK\x03\x04')) return firstMatch(MEDIA_TYPES, head) ?? zipKind(buffer) ?? named ?? 'zip';
    if (head.startsWith('\xd0\xcf\x11\xe0')) return compoundKind(buffer, named);
    const image = firstMatch(IMAGE_SIGNATURES, head);
    if (image) return image;
  }
  if (head.startsWith('{\\rtf')) return 'rtf';
  if (isPdf(head, named === 'pdf')) return 'pdf';
  return isBinary ? named : undefined;
}

/** A PDF may be all ASCII, and a note may quote one, so a header alone is not enough. */
function isPdf(head: string, isNamedPdf: boolean): boolean {
  const start = head.search(/%PDF-\d\.\d[ \t]*[\r\n%\d]/);
  if (start === 0) return isNamedPdf || PDF_OBJECT.test(head);
  return start > 0 && start <= PDF_PREAMBLE_BYTES && isNamedPdf && PDF_OBJECT.test(head);
}

/** Looks for a main part in the ZIP's directory, and not in its data, which may hold a whole document. */
function zipKind(zip: Buffer): FileKind | undefined {
  const end = zip.lastIndexOf('PK\x05\x06', undefined, 'latin1');
  if (end < 0 || end + 22 > zip.length) return undefined;
  const start = zip.readUInt32LE(end + 16);
  const zip64End = start === 0xffffffff ? zip.lastIndexOf('PK\x06\x06', end, 'latin1') : -1;
  let at = zip64End >= 0 && zip64End + 56 <= end ? zip.readUInt32LE(zip64End + 48) : start;
  while (at + 46 <= end && zip.readUInt32LE(at) === 0x02014b50) {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const kind = firstMatch(MAIN_PARTS, zip.toString('latin1', at + 46, nameEnd));
    if (kind) return kind;
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return undefined;
}

/** Office's older container also holds files with a password. Its directory has an entry every 128 bytes. */
function compoundKind(file: Buffer, named: FileKind | undefined): FileKind | undefined {
  const hasStream = (stream: string) => {
    const entry = Buffer.from(`${stream}\0`, 'utf16le');
    let at = file.indexOf(entry);
    while (at >= 0 && at % 128 !== 0) at = file.indexOf(entry, at + 128 - (at % 128));
    return at >= 0;
  };
  const found = COMPOUND_STREAMS.filter(([stream]) => hasStream(stream)).map(([, kind]) => kind);
  // One document may embed another, and then the name tells which is the outer one.
  return found.find((kind) => kind === named) ?? found[0] ?? named;
}
