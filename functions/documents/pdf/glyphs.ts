// A page's characters with their places, in the order in which PDFium gives them.
import type { Run } from '../runs.js';
import type { Replaced } from './actual-text.js';
import { decodeCharacter, type Font } from './characters.js';
import { type Span, turnLevel } from './geometry.js';
import type { Pdf } from './pdfium.js';
import { readStyle, type Style } from './styles.js';

/** A glyph's place is given as if the page were turned so that its text is level. */
export interface Glyph extends Span, Run {
  /** Where the pen stood. The glyph's ink may reach further left. */
  start: number;
  baseline: number;
  fontSize: number;
  style: Style;
  /** The gap before it: a space that is drawn, one that PDFium infers, one that places must tell, or letter spacing. */
  gap: 'drawn' | 'inferred' | 'unsure' | 'withinWord' | undefined;
  /** PDFium infers that a line ends before it. */
  followsLineEnd: boolean;
}

/** Stands for a hyphen at the end of a printed line, which may or may not belong to the word. */
export const BREAK_HYPHEN = '\ue000';

/** A font may have small figures and signs that stand high or low on their own. They are narrower than this, in ems. */
const WIDEST_SUPERIOR = 0.46;
const FIGURE = /^[\d+−-]$/;
const HAS_WIDTH = /[\p{L}\p{N}]/u;
/** Chinese, Japanese and Korean characters start here. */
const FIRST_WIDE_CODE = 0x2e80;
/** The characters of right-to-left and Indian scripts do not stand side by side in their order. */
const REORDERED = /[\u0590-\u109f\ufb1d-\ufefc]/;

/** A space that the page draws is a glyph too. */
export function* readGlyphs(pdf: Pdf, page: number, replaced: Map<number, Replaced>): Generator<Glyph> {
  const { engine, results } = pdf;
  const textPage = engine._FPDFText_LoadPage(page);
  const count = engine._FPDFText_CountChars(textPage);
  const fonts = new Map<number, Font>();
  let style: Style | undefined;
  let gap: Glyph['gap'];
  let followsLineEnd = false;
  /** Where the characters from `first` to before `end` stand, if they are an actual text. */
  let place: Replaced | undefined;
  let [first, end] = [0, 0];
  for (let index = 0; index < count; index++) {
    let code = engine._FPDFText_GetUnicode(textPage, index);
    const owner = engine._FPDFText_GetTextObject(textPage, index);
    if (code <= 32 && (!owner || engine._FPDFText_IsGenerated(textPage, index) === 1)) {
      followsLineEnd ||= code !== 32;
      if (gap !== 'drawn') gap = followsLineEnd || place?.hasParts ? 'unsure' : 'inferred';
      continue;
    }
    if (style?.handle !== owner) {
      style = readStyle(pdf, textPage, index, fonts);
      place = style.slant === undefined ? replaced.get(owner) : undefined;
      [first, end] = [index, index + 1];
      while (place && end < count && engine._FPDFText_GetTextObject(textPage, end) === owner) end++;
    }
    // A character beyond U+FFFF may come as two halves.
    const low = code >> 10 === 0x36 ? engine._FPDFText_GetUnicode(textPage, index + 1) : 0;
    if (low >> 10 === 0x37) {
      code = String.fromCharCode(code, low).codePointAt(0) as number;
      index++;
    }
    let text = ' ';
    // PDFium gives a hyphen that ends a line as U+0002, and no line end after it.
    if (code === 2 && engine._FPDFText_IsHyphen(textPage, index) === 1) text = BREAK_HYPHEN;
    else if (!isSpace(code)) {
      const isAsked = style.isGuessed === undefined || style.font.isSymbolic;
      const isNamed = !isAsked || engine._FPDFText_HasUnicodeMapError(textPage, index) !== 1;
      style.isGuessed ??= !isNamed;
      text = decodeCharacter(code, style.font, isNamed);
    }

    const { turn, fontSize } = style;
    // The origin that PDFium gives an actual text takes no account of the form that it is drawn in.
    if (place) engine._FPDFText_GetMatrix(textPage, index, results);
    else engine._FPDFText_GetCharOrigin(textPage, index, results, results + 8);
    const origin = place ? pdf.floats.subarray(4) : pdf.doubles;
    const x = origin[0] as number;
    const y = -(origin[1] as number);
    const pen = turnLevel({ left: x, right: x, top: y, bottom: y }, turn);
    engine._FPDFText_GetLooseCharBox(textPage, index, results);
    const box = pdf.floats as unknown as [left: number, top: number, right: number, bottom: number];
    let { left, right } = turnLevel({ left: box[0], right: box[2], top: -box[1], bottom: -box[3] }, turn);
    let start = pen.left;
    if (place) {
      const whole = turnLevel(place, turn);
      // The box is that of the ink, which starts a little after the pen.
      const from = Math.abs(pen.left - whole.left) < 0.3 * fontSize ? Math.min(pen.left, whole.left) : whole.left;
      const step = REORDERED.test(text) ? 0 : (whole.right - from) / (end - first);
      left = start = from + step * (index - first);
      right = step ? left + step : whole.right;
    }
    // PDFium gives no width to a glyph whose shape it lacks.
    if (left === right && HAS_WIDTH.test(text)) right += (code < FIRST_WIDE_CODE ? 0.5 : 1) * fontSize;
    yield {
      text,
      left,
      right,
      start,
      baseline: pen.top,
      fontSize,
      style,
      gap,
      followsLineEnd,
      isStruck: false,
      shift:
        right - left < WIDEST_SUPERIOR * fontSize && FIGURE.test(text)
          ? findShift(pdf, textPage, index, pen.top, style)
          : undefined,
    };
    gap = text === ' ' ? 'drawn' : undefined;
    followsLineEnd &&= text === ' ';
  }
  engine._FPDFText_ClosePage(textPage);
}

/** Only the ink of such a figure tells, since its size and its baseline are those of the text around it. */
function findShift(
  pdf: Pdf,
  textPage: number,
  index: number,
  baseline: number,
  { turn, fontSize }: Style,
): Glyph['shift'] {
  const at = pdf.results;
  pdf.engine._FPDFText_GetCharBox(textPage, index, at, at + 8, at + 16, at + 24);
  const { 0: left = 0, 1: right = 0, 2: bottom = 0, 3: top = 0 } = pdf.doubles;
  const ink = turnLevel({ left, right, top: -top, bottom: -bottom }, turn);
  const [high, low] = [(baseline - ink.top) / fontSize, (baseline - ink.bottom) / fontSize];
  const isFigure = high - low > 0.25 && high - low < 0.5;
  if (high < 1 && low > (isFigure ? 0.2 : 0.45)) return 'raised';
  return isFigure && high < 0.38 && low < -0.05 ? 'lowered' : undefined;
}

const isSpace = (code: number): boolean =>
  code === 32 || code === 9 || code === 10 || code === 0xa0 || (code >= 0x2000 && code <= 0x200a) || code === 0x3000;
