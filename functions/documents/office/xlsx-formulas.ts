// A workbook that a script wrote has formulas that nothing has calculated yet. They have no value, or a 0 in its place.
import { type CellRange, contains, formatAddress, formatColumn, parseColumn, parseRange } from '../sheets/addresses.js';
import type { Row } from '../sheets/rows.js';
import { attribute, isTrue, type XmlElement } from './xml.js';

/** What a workbook's settings say of the zeros that its formulas have. */
export interface Calculation {
  /** It asks to be calculated when it is opened, and Excel has not done so yet. */
  isDue: boolean;
  /** It has the settings of XlsxWriter and its ports, which store 0 for each formula that is not given a value. */
  storesZeros: boolean;
  /** Is set once a formula with another value than 0 has been read. */
  hasValues: boolean;
}

const XLSXWRITER_CALCULATION_ID = '124519';
const MOST_OPEN_ARRAYS = 256;

/** Text in quotes or brackets, which holds no references; or a cell, or a range of whole columns or rows. */
const REFERENCE =
  /"[^"]*"?|'[^']*'?|\[[^\]]*\]?|(?<![\p{L}\d_.$])(\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d+:\$?\d+)(?![\p{L}\d_.(![])/gu;

export function readCalculation(settings: XmlElement | undefined, hasCalculationChain: boolean): Calculation {
  const isAsked = isTrue(attribute(settings, 'fullCalcOnLoad')) || attribute(settings, 'calcOnSave') === '0';
  const storesZeros = attribute(settings, 'calcId') === XLSXWRITER_CALCULATION_ID;
  return { isDue: isAsked && !hasCalculationChain, storesZeros, hasValues: false };
}

export const markUncalculated = (formula: string): string => `${formula} (not calculated)`;

/** Whether a zero is a result is known only when the sheet's other formulas have been read. `settleZeros` decides. */
export const markDoubtful = (zero: string, formula: string): string => `${zero}\0${formula}`;

export function settleZeros(rows: Row[], { storesZeros, hasValues }: Calculation): void {
  const settle = (zero: string, formula: string) => {
    if (storesZeros && !hasValues) return markUncalculated(formula);
    return !storesZeros && hasValues ? zero : `${zero} (or not calculated: ${formula})`;
  };
  for (const row of rows) {
    if (!row.texts.includes('\0')) continue;
    const texts = row.texts.split('\n').map((text) => text.split('\0'));
    row.texts = texts.map(([text = '', formula]) => (formula ? settle(text, formula) : text)).join('\n');
  }
}

/** A formula as it reads when it is copied so many rows down and columns to the right. */
export function shiftFormula(formula: string, rows: number, columns: number): string {
  const shift = (part: string) => {
    if (part.startsWith('$')) return part;
    return /\d/.test(part) ? String(Number(part) + rows) : formatColumn(parseColumn(part) + columns);
  };
  return formula.replace(
    REFERENCE,
    (all, reference?: string) => reference?.replace(/\$?(?:[A-Z]+|\d+)/g, shift) ?? all,
  );
}

/** The formulas of one sheet, of which a shared one and an array's are written only in their first cell. */
export class Formulas {
  private readonly shared = new Map<string | undefined, { text: string; row: number; column: number }>();
  private arrays: CellRange[] = [];

  /** Must see every formula, in order, and learn whether its cell has a result. */
  add({ attributes, text }: XmlElement, row: number, column: number, hasResult: boolean): void {
    if (attributes.t === 'shared' && text) this.shared.set(attributes.si, { text, row, column });
    const range = attributes.t === 'array' && !hasResult && parseRange(attributes.ref);
    if (!range) return;
    this.arrays = [...this.arrays.filter(({ bottom }) => bottom >= row).slice(-MOST_OPEN_ARRAYS), range];
  }

  /** The formula that fills a cell, if there is one. `own` is the cell's `f` element. */
  find(own: XmlElement | undefined, row: number, column: number): string | undefined {
    if (!own?.text && own?.attributes.t !== 'shared') {
      const array = this.arrays.find((range) => contains(range, row, column));
      return array && `Part of the array formula in ${formatAddress(array.top, array.left)}`;
    }
    const first = own.text ? undefined : this.shared.get(own.attributes.si);
    const text = first ? shiftFormula(first.text, row - first.row, column - first.column) : own.text;
    // The file has a prefix before each newer function, which Excel does not show.
    return text ? `=${text.replace(/^=|_xl(?:fn|ws|pm)\./g, '')}` : undefined;
  }
}
