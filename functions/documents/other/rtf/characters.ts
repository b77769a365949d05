// The characters of an RTF file, and what its control words do to their meaning.
import iconv from 'iconv-lite';
import { unreadable } from '../../refusals.js';
import { decodeSymbols } from '../../symbol-fonts.js';
import type { Look } from '../cues.js';

/** What `\plain` puts back. Authors are places in the file's list of them. */
export interface Format {
  font?: number;
  color?: number;
  /** Whether each word that can shade characters does, by its name. */
  shadings?: Record<string, boolean>;
  isStruck?: boolean;
  isHidden?: boolean;
  shift?: Look['shift'];
  isInserted?: boolean;
  isDeleted?: boolean;
  inserter?: number;
  deleter?: number;
}

/** A word with no value switches something on. */
export const FORMAT_WORDS = new Map<string, (value: number | undefined) => Format>([
  ['f', (font) => ({ font })],
  ['cf', (color) => ({ color })],
  ['strike', (value) => ({ isStruck: value !== 0 })],
  ['striked', (value) => ({ isStruck: value !== 0 })],
  ['v', (value) => ({ isHidden: value !== 0 })],
  ['super', (value) => ({ shift: value === 0 ? undefined : 'raised' })],
  ['up', (value) => ({ shift: value === 0 ? undefined : 'raised' })],
  ['sub', (value) => ({ shift: value === 0 ? undefined : 'lowered' })],
  ['dn', (value) => ({ shift: value === 0 ? undefined : 'lowered' })],
  ['nosupersub', () => ({ shift: undefined })],
  ['revised', (value) => ({ isInserted: value !== 0 })],
  ['deleted', (value) => ({ isDeleted: value !== 0 })],
  ['revauth', (inserter) => ({ inserter })],
  ['revauthdel', (deleter) => ({ deleter })],
]);

export const CHARACTER_WORDS = new Map(
  Object.entries({
    tab: '\t',
    line: '\n',
    page: '\n',
    column: '\n',
    emdash: '—',
    endash: '–',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
    bullet: '•',
    enspace: ' ',
    emspace: ' ',
    qmspace: ' ',
    zwj: '\u200d',
    zwnj: '\u200c',
    '~': ' ',
    _: '-',
  }),
);

/** The code page of each of Windows' character sets. */
// biome-ignore format: a table
const CODE_PAGES: Record<number, number> = {
  0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
  177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
};
const FILE_CODE_PAGES = new Map(Object.entries({ mac: 10000, pc: 437, pca: 850 }));
const NAMED_PAGES: Record<number, string> = { 10000: 'macintosh', 65001: 'utf8' };

/** What the head of a file says of its fonts and of the authors of its changes. */
export class Head {
  authors: string[] = [];
  private codePage = 1252;
  private usualFont?: number;
  private readonly fonts = new Map<number | undefined, { name: string; codePage?: number }>();

  /** `font` is the one that is being described, if the word is in the table of fonts. */
  readWord(word: string, value: number | undefined, font: number | undefined): void {
    if (word === 'deff') this.usualFont = value;
    else if (word === 'fcharset') this.findFont(font).codePage = CODE_PAGES[value ?? 0];
    else if (word === 'cpg') this.findFont(font).codePage = value;
    else this.codePage = (word === 'ansicpg' ? value : FILE_CODE_PAGES.get(word)) || this.codePage;
  }

  nameFont(font: number | undefined, text: string): void {
    this.findFont(font).name += text.replace(';', '');
  }

  decode(bytes: string, { font = this.usualFont }: Format): string {
    const { name, codePage = this.codePage } = this.fonts.get(font) ?? {};
    const signs = decodeSymbols(bytes, name?.trim());
    if (signs !== bytes || /^[ -~]*$/.test(bytes)) return signs;
    const encoding = NAMED_PAGES[codePage] ?? `cp${codePage}`;
    if (!iconv.encodingExists(encoding)) throw unknownCodePage(codePage);
    return iconv.decode(Buffer.from(bytes, 'latin1'), encoding);
  }

  /** One UTF-16 unit, which the file writes as a signed number. */
  decodeUnit(value: number, { font = this.usualFont }: Format): string {
    return decodeSymbols(String.fromCharCode(value), this.fonts.get(font)?.name.trim());
  }

  describe({ isStruck, isHidden, shift, isInserted, isDeleted, inserter = -1, deleter = inserter }: Format): Look {
    const insertedBy = isInserted ? (this.authors[inserter] ?? '') : undefined;
    return { isStruck, isHidden, shift, insertedBy, deletedBy: isDeleted ? (this.authors[deleter] ?? '') : undefined };
  }

  private findFont(id: number | undefined) {
    const font = this.fonts.get(id) ?? { name: '' };
    this.fonts.set(id, font);
    return font;
  }
}

const unknownCodePage = (page: number) =>
  unreadable(`is in the code page ${page}, which cannot be read. Save it as .docx`);
