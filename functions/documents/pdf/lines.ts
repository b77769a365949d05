// The printed lines of a page, with what is needed to tell headings, tables and wrapped sentences.
import { oneLine } from '../markdown.js';
import { type Span, type Turn, turnLevel } from './geometry.js';
import type { Pdf } from './pdfium.js';
import { type Character, hasRightToLeft, inReadingOrder } from './right-to-left.js';

/** A word's place is given as if the page were turned so that the word is level. */
export interface Word extends Span {
  text: string;
  /** That of the text around it, for a word that is raised or lowered. */
  baseline: number;
  fontSize: number;
  isBold: boolean;
}

/** Words that are drawn one after another along a line. Another part of the same line may be drawn at another time. */
export interface PrintedLine {
  /** In the order in which they are read. There is at least one. */
  words: Word[];
  turn: Turn;
  /** Its font does not say which characters it draws, so its text is a guess. */
  isGuessed: boolean;
}

/** A character, and its place among those of the page. */
interface Indexed {
  text: string;
  index: number;
}

/** Stands for a hyphen at the end of a printed line, which may or may not belong to the word. */
export const BREAK_HYPHEN = '\ue000';

/** The bullets of the Symbol and Wingdings fonts. Other private characters mean nothing outside their font. */
const PRIVATE_BULLETS = [0xf0b7, 0xf0a7, 0xf0d8];

function decodeCharacter(code: number): string {
  if (code === 9 || code === 0xa0) return ' ';
  if (code >= 0xe000 && code <= 0xf8ff) return PRIVATE_BULLETS.includes(code) ? '•' : '';
  return code < 32 || code > 0x10ffff ? '' : String.fromCodePoint(code);
}

export function printedLines(pdf: Pdf, page: number): PrintedLine[] {
  const { engine } = pdf;
  const textPage = engine._FPDFText_LoadPage(page);
  const lines: PrintedLine[] = [];
  let pending: Indexed[] = [];
  /** The space or the line end since the last character. */
  let gap: Indexed | undefined;
  const endLine = () => {
    const line = measure(pdf, textPage, pending);
    if (line) lines.push(line);
    pending = [];
  };
  const count = engine._FPDFText_CountChars(textPage);
  for (let index = 0; index < count; index++) {
    const code = engine._FPDFText_GetUnicode(textPage, index);
    // PDFium gives a hyphen that ends a line as U+0002, and no line end after it.
    const isBreak = code === 2 && engine._FPDFText_IsHyphen(textPage, index) === 1;
    const text = isBreak ? BREAK_HYPHEN : decodeCharacter(code);
    if (code === 10) gap = { text: '\n', index };
    else if (text === ' ') gap ??= { text, index };
    else if (text) {
      const last = pending.at(-1);
      if (last && gap) {
        if (startsLine(pdf, textPage, last, { text, index }) ?? gap.text === '\n') endLine();
        else pending.push({ text: ' ', index: gap.index });
      }
      gap = undefined;
      pending.push({ text, index });
      if (isBreak) endLine();
    }
  }
  endLine();
  engine._FPDFText_ClosePage(textPage);
  return lines;
}

/**
 * Whether a word starts a new line, or `undefined` where its position does not settle that. PDFium's own line ends
 * also come at superscripts and vowel signs, and on a sparse page it may take a table's rows for vertical text.
 */
function startsLine(pdf: Pdf, textPage: number, ...characters: [last: Indexed, next: Indexed]): boolean | undefined {
  const [last, next] = characters.map(({ index }) => {
    const [a = 0, b = 0] = pdf.floats((address) => pdf.engine._FPDFText_GetMatrix(textPage, index, address));
    const box = pdf.floats((address) => pdf.engine._FPDFText_GetLooseCharBox(textPage, index, address));
    return Math.abs(a) > Math.abs(b) ? { left: box[0] ?? 0, top: box[1] ?? 0, bottom: box[3] ?? 0 } : undefined;
  });
  if (!last || !next) return undefined;
  const overlap = Math.min(last.top, next.top) - Math.max(last.bottom, next.bottom);
  const height = Math.min(last.top - last.bottom, next.top - next.bottom);
  if (overlap < -0.1 * height) return true;
  return overlap > height / 2 && (next.left > last.left || hasRightToLeft(characters)) ? false : undefined;
}

function measure(pdf: Pdf, textPage: number, raw: Indexed[]): PrintedLine | undefined {
  const { engine } = pdf;
  const visible = raw.filter(({ text }) => text !== ' ');
  // The middle size of three, so that a large initial or a footnote's number does not count.
  const [, sample] = [visible[0], visible[visible.length >> 1], visible.at(-1)]
    .flatMap((it) => it?.index ?? [])
    .map((index) => {
      const [a = 1, b = 0, c = 0, d = 1] = pdf.floats((address) =>
        engine._FPDFText_GetMatrix(textPage, index, address),
      );
      return { index, a, b, fontSize: Math.abs(engine._FPDFText_GetFontSize(textPage, index)) * Math.hypot(c, d) };
    })
    .sort((one, other) => one.fontSize - other.fontSize);
  if (!sample) return undefined;
  const { a, b, fontSize } = sample;
  const turn = Math.abs(a) >= Math.abs(b) ? (a >= 0 ? 0 : 2) : b > 0 ? 1 : 3;
  const readBox = (index: number) => {
    const box = pdf.floats((address) => engine._FPDFText_GetLooseCharBox(textPage, index, address));
    const [left = 0, top = 0, right = 0, bottom = 0] = box;
    return turnLevel({ left, right, top: -top, bottom: -bottom }, turn);
  };
  const characters = raw.map(({ index, text }) => {
    const { left, right } = readBox(index);
    return { text, left, right };
  });
  const origin = pdf.floats((at) => engine._FPDFText_GetCharOrigin(textPage, sample.index, at, at + 8));
  const [x = 0, y = 0] = new Float64Array(origin.buffer, origin.byteOffset, 2);
  const baseline = turnLevel({ left: x, right: x, top: -y, bottom: -y }, turn).top;
  const font = pdf.string((...buffer) => engine._FPDFText_GetFontInfo(textPage, sample.index, ...buffer, 0), 'utf8');
  const isBold = /bold|black|heavy|demi|bx\d/i.test(font);
  const pieces = splitIntoWords(
    hasRightToLeft(characters) ? inReadingOrder(characters, fontSize) : characters,
    fontSize,
  );
  const words = pieces.map(({ text, left, right }) => ({ text, left, right, baseline, fontSize, isBold }));
  if (words.length === 0) return undefined;
  return { words, turn, isGuessed: engine._FPDFText_HasUnicodeMapError(textPage, sample.index) === 1 };
}

function splitIntoWords(characters: Character[], fontSize: number): Character[] {
  const words: Character[] = [];
  let word: Character | undefined;
  for (const { text, left, right } of characters) {
    if (text === '\t' || text === ' ') {
      word = undefined;
      continue;
    }
    if (!word || left - word.right > fontSize / 2) {
      word = { text: '', left, right };
      words.push(word);
    }
    word.text += text;
    word.left = Math.min(word.left, left);
    word.right = Math.max(word.right, right);
  }
  for (const it of words) it.text = oneLine(it.text);
  return words.filter(({ text }) => text);
}
