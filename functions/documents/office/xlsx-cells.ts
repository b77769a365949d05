import { dateToSerial } from 'numfmt';
import { oneLine } from '../markdown.js';
import { type CellKind, classifyText } from '../sheets/rows.js';
import { CellFormats, type ShownNumber } from './cell-formats.js';
import { DAYS_FROM_1900_TO_1904 } from './number-formats.js';
import { markDoubtful, markUncalculated } from './xlsx-formulas.js';
import type { ParsedCell } from './xlsx-parser.js';
import { type RichText, showRichText, unescapeCell } from './xlsx-strings.js';
import type { CellStyle } from './xlsx-styles.js';
import type { Workbook } from './xlsx-workbook.js';
import { isTrue } from './xml.js';

/** What a cell shows. Its text is empty if that is nothing. */
export interface Value {
  text: string;
  kind: CellKind;
  /** The spaces that were typed before the text. */
  spaces?: number;
}

/** Joined by a space, the numbers on two lines would read as one. */
const BREAK_BETWEEN_DIGITS = /(?<=\d) *\r?\n\s*(?=\d)/g;

/** Says what the cells of one sheet show. */
export class CellReader {
  readonly formats: CellFormats;

  constructor(private readonly workbook: Workbook) {
    this.formats = new CellFormats(workbook.from1904);
  }

  read(cell: ParsedCell): Value {
    const { formula, style, result } = cell;
    const value = this.showValue(cell);
    if (!formula) return value;
    const shown = oneLine(showRichText(formula, { isStruck: style.font.isStruck }));
    return { text: result === 'missing' ? markUncalculated(shown) : markDoubtful(value.text, shown), kind: 'number' };
  }

  private showValue({ text, type, stored, style, hasRichValue }: ParsedCell): Value {
    if (text !== undefined) return this.showText(text, style);
    if (!stored) return { text: '', kind: 'other' };
    if (type === 'b') return applyFont(style, isTrue(stored) ? 'TRUE' : 'FALSE', 'other');
    // For older programs, Excel stores this error in place of what they cannot show.
    const isStandIn = stored === '#VALUE!' && hasRichValue;
    if (type === 'e') return applyFont(style, isStandIn ? '(a picture, linked data or an error)' : stored, 'other');
    const number = type === 'n' ? Number(stored) : type === 'd' && style.pattern ? this.parseDate(stored) : Number.NaN;
    if (!Number.isFinite(number)) return this.showText(unescapeCell(stored), style);
    return styleNumber(this.formats.showNumber(number, style.pattern), style);
  }

  showText(rich: RichText, { font, pattern }: CellStyle): Value {
    const written = showRichText(rich, font);
    const own = oneLine(written.replace(BREAK_BETWEEN_DIGITS, '; '));
    const kind = classifyText(own);
    // One space is a slip, and those before a figure align it.
    const spaces = kind === 'text' ? /^[ \u00a0]{2,40}/.exec(written)?.[0].length : 0;
    return { text: own && this.formats.showText(own, pattern), kind, spaces };
  }

  /** A date in ISO form, as the number that this workbook would store for it. */
  private parseDate(text: string): number {
    const serial = /^\d{4}-/.test(text) ? dateToSerial(text.split(/[-T:Z]/, 6).map(Number)) : undefined;
    return (serial ?? Number.NaN) - (this.workbook.from1904 ? DAYS_FROM_1900_TO_1904 : 0);
  }
}

export function styleNumber({ text, note, isDate }: ShownNumber, style: CellStyle): Value {
  const value = applyFont(style, text, isDate ? 'date' : 'number');
  return note ? { ...value, text: `${value.text} ${note}` } : value;
}

export const applyFont = ({ font }: CellStyle, text: string, kind: CellKind): Value => ({
  text: oneLine(showRichText(text, font)),
  kind,
});
