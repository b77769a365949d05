// Takes the rows of an XLSX sheet apart, and leaves it to the caller how their values read.
import { parseColumn, parseRange } from '../sheets/addresses.js';
import { Formulas } from './xlsx-formulas.js';
import { type RichText, readRichText } from './xlsx-strings.js';
import { type CellStyle, PLAIN_STYLE } from './xlsx-styles.js';
import { getSharedString, isHidden, type Workbook } from './xlsx-workbook.js';
import type { XmlElement } from './xml.js';

export interface ParsedCell {
  column: number;
  style: CellStyle;
  /** Its `t` attribute, such as `n` for a number. */
  type: string;
  /** Its value as the file writes it, or the empty text. */
  stored: string;
  /** Its shared or inline string. */
  text: RichText | undefined;
  /** Its value lies in another part, as a picture in a cell does. */
  hasRichValue: boolean;
  formula: string | undefined;
  /** A `doubtful` result of a formula is a 0 that may only stand in the place of one. */
  result: 'present' | 'missing' | 'doubtful';
}

export interface ParsedRow {
  number: number;
  isHidden: boolean;
  cells: ParsedCell[];
}

/** It must be given the rows of one sheet in order. */
export class RowParser {
  private readonly formulas = new Formulas();
  private number = 0;

  /** Without `wantsEveryFormula`, a cell has its formula only if its result is missing or doubtful. */
  constructor(
    private readonly workbook: Workbook,
    private readonly wantsEveryFormula = false,
  ) {}

  parse(row: XmlElement): ParsedRow {
    const written = Number(row.attributes.r) || parseRange(row.children[0]?.attributes.r)?.top || 0;
    this.number = Number.isSafeInteger(written) && written > 0 ? written : this.number + 1;
    let column = 0;
    const cells = row.children.map((it) => {
      column = parseColumn(it.attributes.r ?? '') || column + 1;
      return this.parseCell(it, column);
    });
    return { number: this.number, isHidden: isHidden(row, 'ht'), cells };
  }

  private parseCell({ attributes, children }: XmlElement, column: number): ParsedCell {
    const { calculation, styles } = this.workbook;
    const cell: ParsedCell = {
      column,
      style: styles.cells[Number(attributes.s ?? 0)] ?? PLAIN_STYLE,
      type: attributes.t ?? 'n',
      stored: '',
      text: undefined,
      hasRichValue: attributes.vm !== undefined,
      formula: undefined,
      result: 'present',
    };
    let own: XmlElement | undefined;
    let stored: string | undefined;
    for (const part of children) {
      if (part.name === 'f') own = part;
      else if (part.name === 'v') stored = part.text;
      else if (part.name === 'is') {
        cell.text = readRichText(part);
        return cell;
      }
    }
    const { type } = cell;
    cell.stored = stored ?? '';
    if (stored && type === 's') cell.text = getSharedString(this.workbook, Number(stored));
    // A formula's result may be the empty text.
    if (type === 'str' ? stored === undefined : !stored) cell.result = 'missing';
    else if (calculation.isDue && stored === '0' && (type === 'n' || type === 'str')) cell.result = 'doubtful';
    const isPresent = cell.result === 'present';
    if (own) this.formulas.add(own, this.number, column, isPresent);
    if (own && stored && isPresent) calculation.hasValues = true;
    if (!isPresent || (own && this.wantsEveryFormula)) cell.formula = this.formulas.find(own, this.number, column);
    return cell;
  }
}
