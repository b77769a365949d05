// The styles and rich texts of XLS and XLSB, which hold the same facts in records of different shapes.
import { builtInFormat } from '../../office/number-formats.js';
import type { RichText } from '../../office/xlsx-strings.js';
import { type CellStyle, PLAIN_FONT } from '../../office/xlsx-styles.js';
import { isSymbolFont } from '../../symbol-fonts.js';

interface StoredFont {
  name: string;
  flags: number;
  weight: number;
  /** 1 is raised, and 2 lowered. */
  script: number;
  isWhite: boolean;
}

interface StoredStyle {
  font: number;
  format: number;
  /** As in `CellStyle`. */
  fill: number;
  alignment: number;
  indent: number;
}

/** Where a run starts in its text, and its font. */
export type RunStart = [start: number, font: number];

const STRUCK = 0x08;
const BOLD_WEIGHT = 600;
const SHIFTS = [undefined, 'raised', 'lowered'] as const;
const [LEFT, CENTERED_ACROSS] = [1, 6];
const SPACES_PER_INDENT = 3;

export class BinaryStyles {
  /** The number formats that the workbook defines, by their ids. */
  readonly patterns = new Map<number, string>();
  readonly fonts: Pick<CellStyle, 'font' | 'isBold' | 'isWhite'>[] = [];
  readonly cells: CellStyle[] = [];
  readonly conditionalStrikes = [];

  addFont({ name, flags, weight, script, isWhite }: StoredFont): void {
    const [isStruck, shift, symbols] = [(flags & STRUCK) !== 0, SHIFTS[script], isSymbolFont(name) ? name : undefined];
    const font = isStruck || shift || symbols ? { isStruck, shift, symbols } : PLAIN_FONT;
    this.fonts.push({ font, isBold: weight >= BOLD_WEIGHT, isWhite });
  }

  /** Its font and its number format must have been added. */
  addStyle({ font, format, fill, alignment, indent }: StoredStyle): void {
    this.cells.push({
      ...(this.fonts[font] ?? { font: PLAIN_FONT, isBold: false, isWhite: false }),
      pattern: this.patterns.get(format) ?? builtInFormat(format),
      formatId: format,
      fill,
      indent: alignment <= LEFT ? indent * SPACES_PER_INDENT : 0,
      isCenteredAcross: alignment === CENTERED_ACROSS,
    });
  }

  /** The text before the first run has its cell's font. */
  makeRichText(text: string, runs: RunStart[]): RichText {
    if (runs.length === 0) return text;
    let end = 0;
    return [[0, -1] as const, ...runs].map(([, font], at) => {
      const start = end;
      end = Math.max(start, runs[at]?.[0] ?? text.length);
      return { text: text.slice(start, end), font: this.fonts[font]?.font };
    });
  }
}
