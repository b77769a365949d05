import { dateToSerial } from 'numfmt';
import { oneLine } from '../markdown.js';
import { type CellKind, classifyText } from '../sheets/rows.js';
import { CellFormats, type ShownNumber } from './cell-formats.js';
import { DAYS_FROM_1900_TO_1904 } from './number-formats.js';
import { type Calculation, Formulas, markDoubtful, markUncalculated } from './xlsx-formulas.js';
import { type RichText, readRichText, showRichText, unescapeCell } from './xlsx-strings.js';
import type { CellStyle, Styles } from './xlsx-styles.js';
import { isTrue, type XmlElement } from './xml.js';

/** What the sheets of a workbook share. */
export interface Workbook {
  strings: RichText[];
  styles: Styles;
  from1904: boolean;
  calculation: Calculation;
}

/** What a cell shows. Its text is empty if that is nothing. */
export interface Value {
  text: string;
  kind: CellKind;
  /** The spaces that were typed before the text. */
  spaces?: number;
}

/** Joined by a space, the numbers on two lines would read as one. */
const BREAK_BETWEEN_DIGITS = /(?<=\d) *\r?\n\s*(?=\d)/g;

/** Says what the cells of one sheet show. It must be given them in order. */
export class CellReader {
  readonly formats: CellFormats;
  private readonly formulas = new Formulas();

  constructor(private readonly workbook: Workbook) {
    this.formats = new CellFormats(workbook.from1904);
  }

  read(cell: XmlElement, style: CellStyle, row: number, column: number): Value {
    const { calculation } = this.workbook;
    let own: XmlElement | undefined;
    let stored: string | undefined;
    for (const part of cell.children) {
      if (part.name === 'f') own = part;
      else if (part.name === 'v') stored = part.text;
      else if (part.name === 'is') return this.showText(readRichText(part), style);
    }
    const type = cell.attributes.t ?? 'n';
    // A formula's result may be the empty text.
    const isMissing = type === 'str' ? stored === undefined : !stored;
    const isDoubtful = calculation.isDue && stored === '0' && (type === 'n' || type === 'str');
    if (own) this.formulas.add(own, row, column, !isMissing && !isDoubtful);
    if (own && stored && !isDoubtful) calculation.hasValues = true;
    const formula = (isMissing || isDoubtful) && this.formulas.find(own, row, column);
    const value: Value = stored ? this.showValue(cell, type, stored, style) : { text: '', kind: 'other' };
    if (!formula) return value;
    const shown = oneLine(showRichText(formula, { isStruck: style.font.isStruck }));
    return { text: isMissing ? markUncalculated(shown) : markDoubtful(value.text, shown), kind: 'number' };
  }

  private showValue(cell: XmlElement, type: string, stored: string, style: CellStyle): Value {
    if (type === 's') return this.showText(this.workbook.strings[Number(stored)] ?? missingString(stored), style);
    if (type === 'b') return applyFont(style, isTrue(stored) ? 'TRUE' : 'FALSE', 'other');
    // For older programs, Excel stores this error in place of what they cannot show.
    const isStandIn = stored === '#VALUE!' && cell.attributes.vm !== undefined;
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

function missingString(index: string): never {
  throw new Error(`The shared string ${index} is missing.`);
}
