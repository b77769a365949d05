// The character that a glyph shows, where the code that its font gives is another one.
import { decodeSymbols } from '../symbol-fonts.js';

export interface Font {
  name: string;
  isBold: boolean;
  /** Its letters' places hold signs, as in Symbol and Wingdings. */
  isSymbolic: boolean;
  /** It is one of TeX's fonts of mathematical signs, which have no digits and no small letters. */
  isTexSymbols: boolean;
}

const SOFT_HYPHEN = 0xad;
/** What Wingdings draws as a list's bullets, and Symbol's own bullet. */
const PRIVATE_BULLETS = [0xf0b7, 0xf0a7, 0xf0d8];
/** The ticks, crosses and boxes of Wingdings. They keep their codes when a program renames or replaces the font. */
const PRIVATE_TICKS = [0xf0a8, 0xf0fb, 0xf0fc, 0xf0fd, 0xf0fe];
/** Adobe's fonts keep old-style digits and small capitals this far above the plain characters. */
const ADOBE_VARIANTS = 0xf700;
/** The signs that PDFium gives as their bare codes, so that 5′ would read as 50. */
const TEX_SYMBOLS: Record<string, string> = {
  0: '′',
  1: '∞',
  2: '∈',
  3: '∋',
  4: '△',
  5: '▽',
  6: '/',
  7: '|',
  k: '‖',
  p: '√',
};

export const describeFont = (name: string): Font => ({
  name,
  isBold: /bold|black|heavy|demi|bx\d/i.test(name),
  isSymbolic: decodeSymbols('a', name) !== 'a',
  isTexSymbols: /(?:^|\+)(?:CMB?SY\d|[tp]xsys?$|LMMathSymbols)/.test(name),
});

/** It is empty for a code that means nothing outside its font. `isNamed` is false if PDFium passed on the bare code. */
export function decodeCharacter(code: number, font: Font, isNamed: boolean): string {
  if (code < 32 || code > 0x10ffff) return '';
  const character = String.fromCodePoint(code);
  if (code >= 0xe000 && code <= 0xf8ff) return decodePrivate(code, font);
  // PDFium has often decoded Symbol already, and its × must not be decoded twice. That font has no Latin letters.
  if (font.isSymbolic && (!isNamed || !/symbol/i.test(font.name) || /[a-z]/i.test(character))) {
    return decodeSymbols(character, font.name);
  }
  if (font.isTexSymbols) return TEX_SYMBOLS[character] ?? character;
  // Many fonts name their hyphen so, and it may be a number's minus sign.
  return code === SOFT_HYPHEN ? '-' : character;
}

function decodePrivate(code: number, { name, isSymbolic }: Font): string {
  if (PRIVATE_BULLETS.includes(code) && !(isSymbolic && /symbol|[23]/i.test(name))) return '•';
  if (code > ADOBE_VARIANTS + 32 && code < ADOBE_VARIANTS + 127) return String.fromCharCode(code - ADOBE_VARIANTS);
  const character = String.fromCharCode(code);
  const decoded = decodeSymbols(character, !isSymbolic && PRIVATE_TICKS.includes(code) ? 'Wingdings' : name);
  return decoded === character ? '' : decoded;
}
