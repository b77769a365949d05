// What the cells of an OpenDocument spreadsheet show. The file holds each cell's text beside its value.
import { oneLine } from '../../markdown.js';
import { showPlainly } from '../../office/number-formats.js';
import { applyFont, type CellReader, styleNumber, type Value } from '../../office/xlsx-cells.js';
import { markUncalculated } from '../../office/xlsx-formulas.js';
import { type CellStyle, PLAIN_FONT, PLAIN_STYLE } from '../../office/xlsx-styles.js';
import { attribute, type Handlers, isTrue, type XmlElement } from '../../office/xml.js';
import type { Cue } from '../cues.js';
import { readFormula } from './ods-parser.js';
import { isWhite, type Styles, type TextLook } from './styles.js';

/** `look` is that of the text, which already has it when it is shown. So `font` is always plain. `format` names its number format. */
export type OdsStyle = CellStyle & { look: TextLook; hasReadersDates: boolean; format?: string };

export const NUMBERS = new Set<string | undefined>(['float', 'percentage', 'currency']);
const SPACES_PER_INDENT = 3;

export class CellStyles {
  private readonly known = new Map<string | undefined, OdsStyle>();
  private readonly fills: string[] = [];
  /** The formats of dates whose order is that of the reader's language. */
  private readonly readersDates = new Set<string | undefined>();
  readonly handlers: Handlers = {
    'date-style': (it) => isTrue(attribute(it, 'automatic-order')) && this.readersDates.add(attribute(it, 'name')),
  };

  constructor(private readonly styles: Styles) {}

  find(name: string | undefined): OdsStyle {
    const style = this.known.get(name) ?? this.resolve(name);
    this.known.set(name, style);
    return style;
  }

  private resolve(name: string | undefined): OdsStyle {
    const style = this.styles.find('table-cell', name);
    const color = style['table-cell-properties background-color'] ?? '';
    if (color.startsWith('#') && !isWhite(color) && !this.fills.includes(color)) this.fills.push(color);
    const format = style['style data-style-name'];
    return {
      ...PLAIN_STYLE,
      look: this.styles.apply({}, 'table-cell', name),
      isBold: /bold|[6-9]00/.test(style['text-properties font-weight'] ?? ''),
      // A style that a condition applies may put a colour behind white text.
      isWhite: isWhite(style['text-properties color']) && !style['map condition'],
      fill: this.fills.indexOf(color) + 1,
      indent: SPACES_PER_INDENT * countIndents(style['paragraph-properties margin-left']),
      format,
      hasReadersDates: format === undefined || this.readersDates.has(format),
    };
  }
}

/** A step is about 10 points. */
function countIndents(margin = ''): number {
  const step = margin.endsWith('in') ? 0.139 : margin.endsWith('cm') ? 0.353 : margin.endsWith('mm') ? 3.53 : 10;
  return Math.max(0, Math.min(Math.round(Number.parseFloat(margin) / step) || 0, 15));
}

/** `pieces` are the cell's text. A script may have stored only its value, or only its formula. */
export function showCell(cell: XmlElement, pieces: Cue[], style: OdsStyle, reader: CellReader): Value {
  const type = attribute(cell, 'value-type');
  const struck = pieces.some(({ isStruck }) => isStruck) ? { ...style, font: { isStruck: true } } : style;
  const shown = () => oneLine(pieces.map(({ text }) => text).join(''));
  if (NUMBERS.has(type)) {
    const value = Number(attribute(cell, 'value'));
    const hasText = cell.children.some(({ name }) => name === 'p');
    // A column that is too narrow shows ###.
    const text = hasText && !/^#+$/.test(shown()) ? shown() : showPlainly(value);
    if (Number.isFinite(value)) return styleNumber(reader.formats.checkShownNumber(text, value), struck);
  } else if (type === 'date') {
    const [day, time] = (attribute(cell, 'date-value') ?? '').split('T');
    const isNumeric = style.hasReadersDates && /^\d+[./-]\d+[./-]\d+/.test(shown());
    const text = isNumeric ? shown().replace(/^\S+/, day ?? '') : shown() || `${day} ${time ?? ''}`;
    return applyFont(struck, text, 'date');
  } else if (type === 'time') return applyFont(struck, shown() || (attribute(cell, 'time-value') ?? ''), 'number');
  else if (type === 'boolean')
    return applyFont(struck, shown() || (isTrue(attribute(cell, 'boolean-value')) ? 'TRUE' : 'FALSE'), 'other');
  const formula = readFormula(cell);
  if (formula && !type && !cell.children.some(({ name }) => name === 'p')) {
    return { text: markUncalculated(oneLine(formula)), kind: 'number' };
  }
  if (pieces.length === 0) return reader.showText(attribute(cell, 'string-value') ?? '', style);
  const runs = pieces.map(({ text, isStruck, shift }) => ({
    text,
    font: isStruck || shift ? { isStruck, shift } : PLAIN_FONT,
  }));
  return reader.showText(runs, style);
}
