import { describeFont, type Font } from './characters.js';
import type { Turn } from './geometry.js';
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
  /** Its font does not say which characters it draws. Its first character that is not a space tells. */
  isGuessed: boolean | undefined;
}

/** In radians. The text of a scan that was fed in askew stays below this. */
const LEAST_SLANT = 0.15;
const QUARTER_TURN = Math.PI / 2;
const FILLED_AND_STROKED = 2;

/** The style of the character at `index`. `fonts` keeps the page's fonts by their handles. */
export function readStyle(pdf: Pdf, textPage: number, index: number, fonts: Map<number, Font>): Style {
  const { engine } = pdf;
  const object = engine._FPDFText_GetTextObject(textPage, index);
  const handle = engine._FPDFTextObj_GetFont(object);
  const font =
    fonts.get(handle) ?? describeFont(pdf.string((...to) => engine._FPDFFont_GetBaseFontName(handle, ...to), 'utf8'));
  fonts.set(handle, font);
  const size = engine._FPDFText_GetFontSize(textPage, index);
  engine._FPDFText_GetMatrix(textPage, index, pdf.results);
  const matrix = pdf.floats;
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
    isGuessed: undefined,
  };
}
