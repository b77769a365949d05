// A page's characters with their places, in the order in which PDFium gives them.
import type { Run } from '../runs.js';
import { decodeCharacter, describeFont, type Font } from './characters.js';
import { type Span, type Turn, turnLevel } from './geometry.js';
import type { Pdf } from './pdfium.js';

/** What the characters that are drawn in one go share. Each such text has an object of its own. */
export interface Style {
  /** PDFium's handle of the text. */
  handle: number;
  font: Font;
  fontSize: number;
  isBold: boolean;
  turn: Turn;
  /** The angle of a text that is neither level nor upright, anticlockwise in radians. Its `turn` is 0. */
  slant: number | undefined;
  /** Its font does not say which characters it draws. */
  isGuessed: boolean;
}

/** A glyph's place is given as if the page were turned so that its text is level. */
export interface Glyph extends Span, Run {
  /** Where the pen stood. The glyph's ink may reach further left. */
  start: number;
  baseline: number;
  fontSize: number;
  style: Style;
  /** The space before it: one that the page draws, one that PDFium infers, or one that only the places can tell. */
  gap: 'drawn' | 'inferred' | 'unsure' | undefined;
  /** PDFium infers that a line ends before it. */
  followsLineEnd: boolean;
}

/** Stands for a hyphen at the end of a printed line, which may or may not belong to the word. */
export const BREAK_HYPHEN = '\ue000';

/** In radians. The text of a scan that was fed in askew stays below this. */
const LEAST_SLANT = 0.15;
const QUARTER_TURN = Math.PI / 2;
const HAS_WIDTH = /[\p{L}\p{N}]/u;
/** Chinese, Japanese and Korean characters start here. */
const FIRST_WIDE_CODE = 0x2e80;
const FILLED_AND_STROKED = 2;

/** A space that the page draws is a glyph too. */
export function* readGlyphs(pdf: Pdf, page: number): Generator<Glyph> {
  const { engine } = pdf;
  const textPage = engine._FPDFText_LoadPage(page);
  const count = engine._FPDFText_CountChars(textPage);
  const fonts = new Map<number, Font>();
  let index = 0;
  let style: Style | undefined;
  let gap: Glyph['gap'];
  let followsLineEnd = false;
  const fillBox = (at: number) => engine._FPDFText_GetLooseCharBox(textPage, index, at);
  const fillOrigin = (at: number) => engine._FPDFText_GetCharOrigin(textPage, index, at, at + 8);
  for (; index < count; index++) {
    let code = engine._FPDFText_GetUnicode(textPage, index);
    if (code <= 32 && engine._FPDFText_IsGenerated(textPage, index) === 1) {
      followsLineEnd ||= code !== 32;
      if (gap !== 'drawn') gap = followsLineEnd ? 'unsure' : 'inferred';
      continue;
    }
    const owner = engine._FPDFText_GetTextObject(textPage, index);
    if (style?.handle !== owner) style = readStyle(pdf, textPage, index, fonts);
    // A character beyond U+FFFF may come as two halves.
    const low = code >> 10 === 0x36 ? engine._FPDFText_GetUnicode(textPage, index + 1) : 0;
    if (low >> 10 === 0x37) {
      code = String.fromCharCode(code, low).codePointAt(0) as number;
      index++;
    }
    let text = ' ';
    // PDFium gives a hyphen that ends a line as U+0002, and no line end after it.
    if (code === 2 && engine._FPDFText_IsHyphen(textPage, index) === 1) text = BREAK_HYPHEN;
    else if (!isSpace(code)) text = decodeCharacter(code, style.font, !style.isGuessed);

    const { turn, fontSize } = style;
    const origin = pdf.doubles(fillOrigin);
    const [x, y] = [origin[0] as number, -(origin[1] as number)];
    const pen = turnLevel({ left: x, right: x, top: y, bottom: y }, turn);
    const box = pdf.floats(fillBox) as unknown as [left: number, top: number, right: number, bottom: number];
    let { left, right } = turnLevel({ left: box[0], right: box[2], top: -box[1], bottom: -box[3] }, turn);
    // PDFium gives no width to a glyph whose shape it lacks.
    if (left === right && HAS_WIDTH.test(text)) right += (code < FIRST_WIDE_CODE ? 0.5 : 1) * fontSize;
    yield {
      text,
      left,
      right,
      start: pen.left,
      baseline: pen.top,
      fontSize,
      style,
      gap,
      followsLineEnd,
      isStruck: false,
      shift: undefined,
    };
    gap = text === ' ' ? 'drawn' : undefined;
    followsLineEnd &&= text === ' ';
  }
  engine._FPDFText_ClosePage(textPage);
}

const isSpace = (code: number): boolean =>
  code === 32 || code === 9 || code === 10 || code === 0xa0 || (code >= 0x2000 && code <= 0x200a) || code === 0x3000;

function readStyle(pdf: Pdf, textPage: number, index: number, fonts: Map<number, Font>): Style {
  const { engine } = pdf;
  const object = engine._FPDFText_GetTextObject(textPage, index);
  const handle = engine._FPDFTextObj_GetFont(object);
  const font =
    fonts.get(handle) ?? describeFont(pdf.string((...to) => engine._FPDFFont_GetBaseFontName(handle, ...to), 'utf8'));
  fonts.set(handle, font);
  const size = engine._FPDFText_GetFontSize(textPage, index);
  const matrix = pdf.floats((at) => engine._FPDFText_GetMatrix(textPage, index, at));
  const [a, b, c, d] = [matrix[0] ?? 1, matrix[1] ?? 0, matrix[2] ?? 0, matrix[3] ?? 1];
  const area = a * d - b * c;
  // Some programs mirror their text, and the font or the line mirrors it back.
  const angle = area < 0 && b === 0 ? 0 : Math.atan2(b * size, a * size);
  const turns = Math.round(angle / QUARTER_TURN);
  const isSlanted = Math.abs(angle - turns * QUARTER_TURN) > LEAST_SLANT;
  return {
    handle: object,
    font,
    fontSize: Math.abs(size * area) / Math.sqrt(a * a + b * b) || 1,
    isBold: font.isBold || engine._FPDFTextObj_GetTextRenderMode(object) === FILLED_AND_STROKED,
    turn: isSlanted ? 0 : ((turns & 3) as Turn),
    slant: isSlanted ? angle : undefined,
    isGuessed: engine._FPDFText_HasUnicodeMapError(textPage, index) === 1,
  };
}
