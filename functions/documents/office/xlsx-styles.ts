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
  /** The id by which the file names that format. */
  formatId?: number;
  font: Font;
  isBold: boolean;
  isWhite: boolean;
  /** Styles with the same background have the same number. It is 0 for none and for white. */
  fill: number;
  /** In spaces. */
  indent: number;
  /** "Center Across Selection", which looks like a merge with the empty cells to the right that have it too. */
  isCenteredAcross: boolean;
}

export interface Styles {
  cells: CellStyle[];
  /** Whether each of the styles that conditional formats apply strikes text out. */
  conditionalStrikes: boolean[];
}

/** Nearly every font is this one object. */
export const PLAIN_FONT: Font = {};
export const PLAIN_STYLE: CellStyle = {
  font: PLAIN_FONT,
  isBold: false,
  isWhite: false,
  fill: 0,
  indent: 0,
  isCenteredAcross: false,
};

const SPACES_PER_INDENT = 3;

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

/** A colour is given by its code, or by its place in the theme or in the old palette. */
function isWhite(color: XmlElement | undefined): boolean {
  const { rgb = '', theme, indexed, tint = '0' } = color?.attributes ?? {};
  return Number(tint) >= 0 && (/F{6}$/i.test(rgb) || theme === '0' || indexed === '1' || indexed === '9');
}

function hasColor(fill: XmlElement): boolean {
  const pattern = child(fill, 'patternFill');
  if (!pattern) return child(fill, 'gradientFill') !== undefined;
  const type = attribute(pattern, 'patternType') ?? 'none';
  return type !== 'none' && !(type === 'solid' && isWhite(child(pattern, 'fgColor')));
}

function readAlignment(element: XmlElement | undefined): Pick<CellStyle, 'indent' | 'isCenteredAcross'> {
  const { horizontal = 'general', indent } = element?.attributes ?? {};
  const steps = horizontal === 'left' || horizontal === 'general' ? Number(indent) || 0 : 0;
  return { indent: steps * SPACES_PER_INDENT, isCenteredAcross: horizontal === 'centerContinuous' };
}

export async function readStyles(file: OfficePackage, parts: string[]): Promise<Styles> {
  const custom = new Map<number, string | undefined>();
  const fonts: Pick<CellStyle, 'font' | 'isBold' | 'isWhite'>[] = [];
  const colored: boolean[] = [];
  const cells: { format: number; font: number; fill: number; alignment: Partial<CellStyle> }[] = [];
  const conditionalStrikes: boolean[] = [];
  const readId = (element: XmlElement, name: string) => Number(attribute(element, name) ?? 0);
  for (const part of parts) {
    await file.read(part, {
      numFmt: (it) => it.parent?.name === 'numFmts' && custom.set(readId(it, 'numFmtId'), attribute(it, 'formatCode')),
      font: (it) => fonts.push({ font: readFont(it), isBold: isOn(it, 'b'), isWhite: isWhite(child(it, 'color')) }),
      fill: (it) => colored.push(hasColor(it)),
      xf: (it) =>
        it.parent?.name === 'cellXfs' &&
        cells.push({
          format: readId(it, 'numFmtId'),
          font: readId(it, 'fontId'),
          fill: readId(it, 'fillId'),
          alignment: readAlignment(child(it, 'alignment')),
        }),
      dxf: (it) => conditionalStrikes.push(isOn(child(it, 'font'), 'strike')),
    });
  }
  return {
    cells: cells.map(({ format, font, fill, alignment }) => ({
      ...PLAIN_STYLE,
      ...fonts[font],
      ...alignment,
      fill: colored[fill] ? fill : 0,
      pattern: custom.get(format) ?? builtInFormat(format),
      formatId: format,
    })),
    conditionalStrikes,
  };
}
