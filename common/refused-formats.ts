// The formats that are recognised only so that a refusal can name them, and say what to save them as.

export interface RefusedFormat {
  noun: string;
  advice: string;
  /** Endings that no other binary format uses, parted by `|`. */
  endings?: string;
  /** Its first bytes, read as Latin-1. */
  start?: RegExp;
  /** A name that it has within its container, which is a ZIP or Office's older one. The names are one to a line. */
  entry?: RegExp;
  isPicture?: boolean;
}

const AS_PDF = 'Save it as PDF';
const AS_DOCX = 'Save it as .docx or PDF';
const AS_MAIL = 'Export its messages as .mbox, .eml or .msg';
const AS_TABLES = 'Export its tables as .xlsx or .csv';

const archive = (noun: string, endings: string, start: RegExp): RefusedFormat => ({
  noun,
  advice: 'Unpack it, or pack its files as a ZIP',
  endings,
  start,
});

const picture = (noun: string, endings: string, start?: RegExp): RefusedFormat => ({
  noun,
  advice: 'Save it as JPEG or PNG',
  endings,
  start,
  isPicture: true,
});

/** Where a file fits several rows, the first counts. */
const REFUSED_FORMATS = {
  pages: { noun: 'an Apple Pages document', advice: AS_DOCX, endings: 'pages' },
  numbers: { noun: 'an Apple Numbers workbook', advice: 'Save it as .xlsx', endings: 'numbers' },
  keynote: {
    noun: 'an Apple Keynote presentation',
    advice: 'Save it as .pptx or PDF',
    entry: /^(Index\/\w*Slide.*\.iwa|index\.apxl)$/m,
  },
  iwork: {
    noun: 'an Apple Pages, Numbers or Keynote file',
    advice: 'Save it as PDF, .docx, .xlsx or .pptx',
    entry: /^(Index\/Document\.iwa|buildVersionHistory\.plist|[^/\n]+\.key\/Index\.zip)$/m,
  },
  opendocument: { noun: 'an OpenDocument drawing, formula or database', advice: AS_PDF, endings: 'odg|otg|odf' },
  staroffice: {
    noun: 'a StarOffice or OpenOffice 1 file',
    advice: 'Save it as OpenDocument or PDF',
    endings: 'sxw|sxc|sxi|sxd',
    entry: /^Star(Writer|Calc|Draw)Document\d?$/m,
  },
  pst: { noun: 'an Outlook data file (PST or OST)', advice: AS_MAIL, endings: 'pst|ost', start: /^!BDN/ },
  olm: { noun: 'an archive of Outlook for Mac', advice: AS_MAIL, endings: 'olm' },
  tnef: {
    noun: "Outlook's wrapping of a message (winmail.dat)",
    advice: 'Open the message in Outlook, and save it as .msg',
    start: /^x\x9f>"/,
  },
  onenote: { noun: 'a OneNote section', advice: AS_DOCX, endings: 'onepkg', start: /^\xe4R\\\{\x8c\xd8\xa7M/ },
  publisher: { noun: 'a Publisher file', advice: AS_PDF, entry: /^Quill$/m },
  visio: {
    noun: 'a Visio drawing',
    advice: AS_PDF,
    endings: 'vsd[xm]?',
    entry: /^(VisioDocument|visio\/document\.xml)$/m,
  },
  project: { noun: 'a Microsoft Project plan', advice: 'Save it as .xlsx or PDF', endings: 'mpp' },
  works: { noun: 'a Microsoft Works or Write document', advice: AS_DOCX, endings: 'wps|wri', entry: /^MatOST$/m },
  access: { noun: 'an Access database', advice: AS_TABLES, endings: 'accdb', start: /^.{4}Standard (Jet|ACE) DB/s },
  wordperfect: {
    noun: 'a WordPerfect document',
    advice: AS_DOCX,
    endings: 'wpd',
    start: /^\xffWPC/,
    entry: /^PerfectOffice_MAIN$/m,
  },
  lotus: { noun: 'a Lotus 1-2-3 or Quattro Pro workbook', advice: 'Save it as .xlsx', endings: 'wk[134]|qpw|wb[123]' },
  hangul: { noun: 'a Hangul (HWP) document', advice: AS_DOCX, endings: 'hwpx?', start: /^HWP Document File/ },
  indesign: { noun: 'an InDesign document', advice: AS_PDF, endings: 'indd|idml' },
  xps: { noun: 'an XPS document', advice: AS_PDF, endings: 'o?xps', entry: /^[^/\n]+\.fdseq(\/.*)?$/m },
  djvu: { noun: 'a DjVu document', advice: AS_PDF, endings: 'djvu?', start: /^AT&TFORM/ },
  mobi: {
    noun: 'a Kindle or MOBI book',
    advice: 'Save it as EPUB or PDF',
    endings: 'mobi|azw3?',
    start: /^.{60}BOOKMOBI/s,
  },
  chm: { noun: 'a Windows help file (CHM)', advice: AS_PDF, endings: 'chm', start: /^ITSF/ },
  rar: archive('a RAR archive', 'rar', /^Rar!.{1,3}\0/s),
  '7z': archive('a 7z archive', '7z', /^7z\xbc\xaf'/),
  tar: archive('a tar archive', 'tar', /^.{257}ustar[\0 ]/s),
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the signature has them.
  gzip: archive('a gzip archive', 't?gz', /^\x1f\x8b\x08/),
  bzip2: archive('a bzip2 archive', 't?bz2', /^BZh\d1AY&SY/),
  xz: archive('an xz archive', 't?xz', /^\xfd7zXZ\0/),
  zstd: archive('a Zstandard archive', 'zst', /^\(\xb5\/\xfd/),
  cab: archive('a Windows cabinet archive', 'cab', /^MSCF\0{4}/),
  avif: picture('an AVIF image', 'avif', /^.{4}ftyp(?:.{4}){0,6}avi[fs]/s),
  jxl: picture('a JPEG XL image', 'jxl', /^\0\0\0\fJXL /),
  jpeg2000: picture('a JPEG 2000 image', 'jp2|j2k|jpf', /^\0\0\0\fjP {2}/),
  psd: picture('a Photoshop image', 'ps[db]', /^8BPS\0/),
  raw: picture(
    "a camera's raw image",
    'cr[23w]|nef|nrw|arw|dng|orf|rw2|raf|pef|srw',
    /^(II\*\0.{4}CR|.{4}ftypcrx |FUJIFILMCCD|IIR[OS]|IIU\0)/s,
  ),
} satisfies Record<string, RefusedFormat>;

export type RefusedKind = keyof typeof REFUSED_FORMATS;

export const listRefusedFormats = () => Object.entries(REFUSED_FORMATS) as [RefusedKind, RefusedFormat][];

export const findRefusedFormat = (kind: string | undefined): RefusedFormat | undefined =>
  listRefusedFormats().find(([it]) => it === kind)?.[1];
