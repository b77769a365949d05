// Tells documents and images from other files. It loads no converter, so the main thread can ask about every file.

import { type FileKind, kindByName } from '../../common/file-kinds.js';
import { findRefusedFormat, listRefusedFormats } from '../../common/refused-formats.js';
import { listCompoundFile, listZip } from './containers.js';
import { detectMail, startsLikeMail } from './mail-source.js';

type Signs = [RegExp, FileKind][];

const listRefused = (sign: 'start' | 'entry'): Signs =>
  listRefusedFormats().flatMap(([kind, format]): Signs => (format[sign] ? [[format[sign], kind]] : []));

/** The first bytes of each format, read as Latin-1. AVIF starts as HEIC does, and a camera's raw image as TIFF. */
const SIGNATURES: Signs = [
  ...listRefused('start'),
  [/^\x89PNG\r\n/, 'png'],
  [/^\xff\xd8\xff/, 'jpeg'],
  [/^GIF8[79]a/, 'gif'],
  [/^RIFF.{4}WEBP/s, 'webp'],
  [/^(II[*+]\0|MM\0[*+])/, 'tiff'],
  [/^.{4}ftyp(hei[cxms]|hev[cx]|mif1|msf1)/s, 'heic'],
  [/^BM.{12}[\f(48@l|]\0\0\0/s, 'bmp'],
];

const ZIP_ENTRIES: Signs = [
  [/^word[/\\]document\d*\.xml$/im, 'docx'],
  [/^xl[/\\]workbook\.xml$/im, 'xlsx'],
  [/^xl[/\\]workbook\.bin$/im, 'xlsb'],
  [/^ppt[/\\]presentation\.xml$/im, 'pptx'],
];

const MEDIA_TYPES: Signs = [
  [/application\/vnd\.oasis\.opendocument\.text/, 'odt'],
  [/application\/vnd\.oasis\.opendocument\.spreadsheet/, 'ods'],
  [/application\/vnd\.oasis\.opendocument\.presentation/, 'odp'],
  [/application\/vnd\.oasis\.opendocument\./, 'opendocument'],
  [/application\/vnd\.sun\.xml\./, 'staroffice'],
  [/application\/(epub|x-ibooks)\+zip/, 'epub'],
];

const COMPOUND_ENTRIES: Signs = [
  [/^(EncryptedPackage|.DRMContent)$/im, 'encrypted-office'],
  [/^(__properties_version1\.0|__substg1\.0_\w+)$/m, 'msg'],
  [/^PowerPoint Document$/im, 'ppt'],
  [/^WordDocument$/im, 'doc'],
  [/^(Workbook|Book)$/im, 'xls'],
];
const REFUSED_ENTRIES = listRefused('entry');

/** The kinds that are ZIPs. A ZIP with such a name is of that kind, if only a damaged one. */
const ZIPPED_KINDS =
  /^(docx|xlsx|xlsb|pptx|od[tsp]|opendocument|staroffice|epub|pages|numbers|hangul|indesign|olm|xps|visio)$/;
/** Programs and their packages are ZIPs too, but nobody looks for documents in them. */
const PACKAGE_NAME = /\.([jwea]ar|apk|aab|ipa|whl|egg|nupkg|vsix|xpi|oxt|appx|msix|npz|pth?|keras|thmx)$/i;
const PACKAGE_ENTRY = /^(META-INF\/MANIFEST\.MF|AndroidManifest\.xml|[^/\n]+\.dist-info\/WHEEL)$/m;

const PDF_OBJECT = /\d +\d{1,5} +obj\b/;
const HEAD_BYTES = 8192;
/** Servers may put this much in a message's headers. */
export const MAIL_HEAD_BYTES = 128 * 1024;
/** PDF readers allow this much before the header. */
const PDF_PREAMBLE_BYTES = 1024;

const firstMatch = (signs: Signs, text: string) => signs.find(([pattern]) => pattern.test(text))?.[1];

const readHead = (bytes: Uint8Array, length = HEAD_BYTES): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1', 0, length);

const isZip = (head: string) => head.startsWith('PK\x03\x04') || head.startsWith('PK\x05\x06');
const isCompoundFile = (head: string) => head.startsWith('\xd0\xcf\x11\xe0');

/** Whether a file's start leaves its kind open, as that of a container or of mail does. */
export function needsWholeFile(start: Uint8Array): boolean {
  const head = readHead(start);
  return isZip(head) || isCompoundFile(head) || startsLikeMail(head);
}

/**
 * What a file is, or `undefined` for text and for other binary files. The bytes decide. The name counts only where they
 * leave a choice, and for a binary file that they do not identify, which is then reported as a damaged file of that kind.
 */
export function detectKind(bytes: Uint8Array, name: string): FileKind | undefined {
  const head = readHead(bytes);
  if (/^(\xff\xfe|\xfe\xff)/.test(head)) return undefined;
  const isBinary = head.includes('\0');
  if (isBinary) {
    const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (isZip(head)) return detectZipKind(file, name);
    if (isCompoundFile(head)) return detectCompoundKind(file, kindByName(name));
    const kind = firstMatch(SIGNATURES, head);
    if (kind) return kind === 'tiff' && kindByName(name) === 'raw' ? 'raw' : kind;
  }
  if (isRtf(head, name)) return 'rtf';
  if (isPdf(head, /\.pdf$/i.test(name))) return 'pdf';
  const mail = startsLikeMail(head) ? detectMail(readHead(bytes, MAIL_HEAD_BYTES), name) : undefined;
  return mail ?? (isBinary ? kindByName(name) : undefined);
}

/** A note may start by quoting RTF's first word, so under a note's name a control word or a group must follow. */
function isRtf(head: string, name: string): boolean {
  const start = /^(?:\xef\xbb\xbf)?\s*\{\\rtf\w*\s*([\\{])?/.exec(head);
  return start !== null && (start[1] !== undefined || !/\.(md|markdown|mdx|rst|txt)$/i.test(name));
}

/** A PDF may be all ASCII, and a note may quote one, so a header alone is not enough. */
function isPdf(head: string, isNamedPdf: boolean): boolean {
  const start = head.search(/%PDF-\d\.\d[ \t]*[\r\n%\d]/);
  if (start === 0) return isNamedPdf || PDF_OBJECT.test(head);
  return start > 0 && start <= PDF_PREAMBLE_BYTES && isNamedPdf && PDF_OBJECT.test(head);
}

function detectZipKind(zip: Buffer, name: string): FileKind | undefined {
  const named = kindByName(name);
  const directory = listZip(zip);
  const names = directory?.names.join('\n') ?? '';
  // A file that is cut off still has its first entry.
  const mediaType = directory ? directory.mediaType : /^.{30}mimetype(.{0,100})/s.exec(readHead(zip))?.[1];
  const kind =
    firstMatch(MEDIA_TYPES, mediaType ?? '') ??
    firstMatch(ZIP_ENTRIES, names) ??
    (ZIPPED_KINDS.test(named ?? '') ? named : firstMatch(REFUSED_ENTRIES, names));
  if (kind) return kind;
  return named !== 'zip' && (PACKAGE_NAME.test(name) || PACKAGE_ENTRY.test(names)) ? undefined : 'zip';
}

/** Office's older container also holds Outlook's messages, and newer files that have a password. */
function detectCompoundKind(file: Buffer, named: FileKind | undefined): FileKind | undefined {
  const names = listCompoundFile(file).join('\n');
  const found = COMPOUND_ENTRIES.filter(([entry]) => entry.test(names)).map(([, kind]) => kind);
  const refused = findRefusedFormat(named) ? named : firstMatch(REFUSED_ENTRIES, names);
  return found.find((kind) => kind === named) ?? found[0] ?? refused ?? named;
}
