// A workbook stores a date, a time and a postal code as numbers. Only the cell's format tells them apart.
import type { CellStyle } from '../office/xlsx-styles.js';

/** A `clock` starts again each day, and a `duration` does not. A number is the width to which zeros pad a code. */
export type NumberMeaning = 'number' | 'date' | 'clock' | 'duration' | number;

export const LEAST_CODE_DIGITS = 4;

/** Text in quotes, an escaped character, a space or a filling, a colour, condition or locale, and fixed words. */
const LITERALS = /"[^"]*"?|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|standard|G\/[^;]*|AM\/PM|A\/P/gi;

/** The formats that only the Thai edition of Excel defines, by their ids. */
const THAI: Record<number, NumberMeaning> = {
  ...Object.fromEntries([71, 72, 73, 74, 77, 81].map((id) => [id, 'date'])),
  ...Object.fromEntries([75, 76, 78, 80].map((id) => [id, 'clock'])),
  79: 'duration',
};

/** It also takes the patterns that `numfmt` refuses, such as those with unquoted words of other languages. */
function interpretPattern(pattern: string): NumberMeaning {
  const zeros = /^(0+)(?:;@)?$/.exec(pattern)?.[1]?.length ?? 0;
  if (zeros >= LEAST_CODE_DIGITS) return zeros;
  const codes = pattern.replace(LITERALS, '').replace(/(s\]?)[.,]0+/gi, '$1');
  if (/\[[hms]+\]/i.test(codes)) return 'duration';
  // A script may leave a unit unquoted, as in `0.00 USD`.
  const dated = codes
    .split(';')
    .filter((section) => !/[0#?]/.test(section))
    .join(';');
  if (/[yd]|mmm/i.test(dated)) return 'date';
  if (/[hs]/i.test(dated)) return 'clock';
  // These are a month, the year of an era, and a weekday in Japanese.
  return /m|ge|ee|aaa/i.test(dated) ? 'date' : 'number';
}

const meanings = new WeakMap<CellStyle, NumberMeaning>();

export function interpretFormat(style: CellStyle): NumberMeaning {
  if (style.pattern === undefined) return THAI[style.formatId ?? 0] ?? 'number';
  let meaning = meanings.get(style);
  if (meaning === undefined) {
    meaning = interpretPattern(style.pattern);
    meanings.set(style, meaning);
  }
  return meaning;
}
