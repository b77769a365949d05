import type { Run } from '../runs.js';
import { isSymbolFont } from '../symbol-fonts.js';
import { builtInFormat } from './number-formats.js';
import type { OfficePackage } from './package.js';
import { attribute, child, isTrue, valueAt, type XmlElement } from './xml.js';

/** What a font does to the meaning of its text. */
export interface Font extends Omit<Run, 'text'> {
  /** The name of a font that draws signs in the places of letters. */
  symbols?: string;
}

export interface CellStyle {
  /** The number format. */
  pattern?: string;
  font: Font;
  isBold: boolean;
  fill: number;
}

export interface Styles {
  cells: CellStyle[];
  /** Whether each of the styles that conditional formats apply strikes text out. */
  conditionalStrikes: boolean[];
}

/** Nearly every font is this one object. */
export const PLAIN_FONT: Font = {};
export const PLAIN_STYLE: CellStyle = { font: PLAIN_FONT, isBold: false, fill: 0 };

const SHIFTS: Record<string, Run['shift']> = { superscript: 'raised', subscript: 'lowered' };

const isOn = (font: XmlElement | undefined, name: string): boolean =>
  child(font, name) !== undefined && isTrue(valueAt(font, name) ?? '1');

/** Reads a style's `font`, or the `rPr` of a run. */
export function readFont(element: XmlElement | undefined): Font {
  const name = valueAt(element, 'name') ?? valueAt(element, 'rFont');
  const symbols = isSymbolFont(name) ? name : undefined;
  const [isStruck, shift] = [isOn(element, 'strike'), SHIFTS[valueAt(element, 'vertAlign') ?? '']];
  return isStruck || shift || symbols ? { isStruck, shift, symbols } : PLAIN_FONT;
}

export async function readStyles(file: OfficePackage, parts: string[]): Promise<Styles> {
  const custom = new Map<number, string | undefined>();
  const fonts: Pick<CellStyle, 'font' | 'isBold'>[] = [];
  const cells: { format: number; font: number; fill: number }[] = [];
  const conditionalStrikes: boolean[] = [];
  const readId = (element: XmlElement, name: string) => Number(attribute(element, name) ?? 0);
  for (const part of parts) {
    await file.read(part, {
      numFmt: (it) => it.parent?.name === 'numFmts' && custom.set(readId(it, 'numFmtId'), attribute(it, 'formatCode')),
      font: (it) => fonts.push({ font: readFont(it), isBold: isOn(it, 'b') }),
      xf: (it) =>
        it.parent?.name === 'cellXfs' &&
        cells.push({ format: readId(it, 'numFmtId'), font: readId(it, 'fontId'), fill: readId(it, 'fillId') }),
      dxf: (it) => conditionalStrikes.push(isOn(child(it, 'font'), 'strike')),
    });
  }
  return {
    cells: cells.map(({ format, font, fill }) => ({
      ...PLAIN_STYLE,
      ...fonts[font],
      fill,
      pattern: custom.get(format) ?? builtInFormat(format),
    })),
    conditionalStrikes,
  };
}
