// The grids of an OpenDocument spreadsheet. All its sheets are in one part, so unwanted ones are parsed and passed over.
import { attribute, child, type Handlers, isTrue, type XmlElement } from '../office/xml.js';
import { CHARACTERS, SHAPES } from '../other/odf/inline.js';
import { CellStyles, NUMBERS } from '../other/odf/ods-cells.js';
import { OdsParser, type OdsRow, readFormula } from '../other/odf/ods-parser.js';
import { openOdf } from '../other/odf/package.js';
import { Styles, type TextLook } from '../other/odf/styles.js';
import { tooLarge } from '../refusals.js';
import type { Run } from '../runs.js';
import type { Cell } from '../tables/cell.js';
import { LEAST_CODE_DIGITS, type NumberMeaning } from './formats.js';
import type { FillGrids, GridFiller } from './grid-filler.js';
import { isColumnSum } from './sums.js';
import { areAllStruck, type Calendar, storeIso, storeNumber, storeRuns, storeTruth } from './values.js';

/** A few bytes can repeat a value in billions of cells. */
const MOST_REPEATED_CELLS = 10_000_000;
const MOST_SPACES = 1000;
const ERROR = /^(?:#[A-Z/0]+[!?]|#N\/A|Err:\d+)$/;
const NOT_TEXT = new Set(['annotation', 'ruby-text', ...SHAPES]);

export const fillFromOds: FillGrids = async (bytes, startSheet) => {
  const { file } = await openOdf(bytes);
  const reader = new OdsValues();
  const parser = new OdsParser(reader.styles, { startSheet, addRow: (filler, row) => reader.addRow(filler, row) });
  if (file.has('styles.xml')) await file.read('styles.xml', reader.handlers, true);
  await file.read('content.xml', { ...reader.handlers, ...parser.handlers }, true);
  parser.checkHasSheet();
};

/** The width of a format that only pads a whole number with zeros. */
function interpretNumberStyle(style: XmlElement): NumberMeaning {
  const number = child(style, 'number');
  const digits = Number(attribute(number, 'min-integer-digits'));
  const isBare = !child(style, 'text') && !child(number, 'embedded-text') && !isTrue(attribute(number, 'grouping'));
  return isBare && digits >= LEAST_CODE_DIGITS && !Number(attribute(number, 'decimal-places')) ? digits : 'number';
}

class OdsValues {
  readonly styles = new Styles();
  private readonly cellStyles = new CellStyles(this.styles);
  private readonly meanings = new Map<string | undefined, NumberMeaning>();
  private readonly calendar: Calendar = { start: Date.UTC(1899, 11, 30), hasFalseLeapDay: false };
  private repeated = 0;
  readonly handlers: Handlers = {
    ...this.styles.handlers,
    'number-style': (it) => this.meanings.set(attribute(it, 'name'), interpretNumberStyle(it)),
    'date-style': (it) => this.meanings.set(attribute(it, 'name'), 'date'),
    'time-style': (it) =>
      this.meanings.set(
        attribute(it, 'name'),
        attribute(it, 'truncate-on-overflow') === 'false' ? 'duration' : 'clock',
      ),
    'null-date': (it) => {
      const start = Date.parse(attribute(it, 'date-value')?.slice(0, 10) ?? '');
      if (!Number.isNaN(start)) this.calendar.start = start;
    },
  };

  addRow(filler: GridFiller, { number, count: rows, isHidden, cells }: OdsRow): void {
    const filled = [];
    for (const { element, column, count, styleName } of cells) {
      const { isBold, look, format } = this.cellStyles.find(styleName);
      const { text, isStruck } = this.readText(element, look);
      const formula = readFormula(element);
      const value = this.storeValue(element, text, formula, this.meanings.get(format) ?? 'number');
      if (value === undefined) continue;
      filled.push({ column, count, value, isBold, isStruck, formula });
      this.repeated += count * rows - 1;
    }
    if (this.repeated > MOST_REPEATED_CELLS) {
      throw tooLarge(
        `repeats values in more than ${MOST_REPEATED_CELLS.toLocaleString('en')} cells, the limit for a workbook`,
      );
    }
    for (let row = number; filled.length > 0 && row < number + rows; row++) {
      if (isHidden) filler.hiddenRows.add(row);
      for (const { column, count, value, isBold, isStruck, formula } of filled) {
        for (let at = 0; at < count; at++) filler.addCell(row, column + at, value, isBold, isStruck);
        if (formula && isColumnSum(formula, row, column)) filler.markSum(row);
      }
    }
  }

  private storeValue(
    cell: XmlElement,
    text: string | undefined,
    formula: string | undefined,
    meaning: NumberMeaning,
  ): Cell {
    // LibreOffice gives a type of its own beside the standard one, which is the only place where it names an error.
    if (cell.attributes['calcext:value-type'] === 'error') return { kind: 'error', text: text || '#N/A' };
    const type = attribute(cell, 'value-type');
    if (formula && text && ERROR.test(text)) return { kind: 'error', text };
    const stored = attribute(cell, NUMBERS.has(type) ? 'value' : `${type}-value`);
    if (!stored)
      return formula && text === undefined && stored === undefined
        ? { kind: 'uncalculated', text: formula }
        : text || undefined;
    if (type === 'boolean') return storeTruth(isTrue(stored));
    if (type === 'date' || type === 'time') return storeIso(stored, meaning, this.calendar);
    const number = NUMBERS.has(type) ? Number(stored) : Number.NaN;
    return Number.isNaN(number) ? stored : storeNumber(number, meaning, this.calendar, stored);
  }

  /** The text as it was typed, which `InlineReader` would tidy. There is none if the cell has no paragraph. */
  private readText(cell: XmlElement, look: TextLook): { text?: string; isStruck: boolean } {
    const read = (element: XmlElement, outer: TextLook): Run[] => {
      const { name, text, children } = element;
      if (name === 's') return [{ text: ' '.repeat(Math.min(Number(attribute(element, 'c')) || 1, MOST_SPACES)) }];
      if (NOT_TEXT.has(name)) return [];
      const inner = name === 'span' ? this.styles.apply(outer, 'text', attribute(element, 'style-name')) : outer;
      const own = { text: CHARACTERS.get(name) ?? text, isStruck: outer.isStruck, shift: outer.shift };
      return [own, ...children.flatMap((it) => read(it, inner))];
    };
    const paragraphs = cell.children.filter(({ name }) => name === 'p');
    const runs = paragraphs.flatMap((it, at) => [{ text: at > 0 ? '\n' : '' }, ...read(it, look)]);
    const hasWords = runs.some(({ text }) => text.trim());
    return {
      text: paragraphs.length > 0 ? storeRuns(runs) : undefined,
      isStruck: hasWords ? areAllStruck(runs) : look.isStruck === true,
    };
  }
}
