// Symbol, Wingdings and Webdings draw signs in the places of letters, so the same code means another character in each.
import { codePoint } from 'dingbat-to-unicode';

/** A font's name may have a subset's prefix and a suffix, as in `ABCDEF+Wingdings2-Regular`. */
const SYMBOL_FONT = /^(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23])?(?:mt|[-,]regular)?$/i;
/** Programs store such a font's code either as it is or with this added. */
const PRIVATE_OFFSET = 0xf000;
/** Unicode has a character for each weight of these signs, most of them rare. People search for the common one. */
const RARE_FORMS = {
  '☐': '🞏🞎🗆',
  '☑': '🗹',
  '☒': '🗷🗵⮽',
  '✓': '🗸',
  '✗': '🗶🗴🗙',
  '→': '🡪🡺',
  '←': '🡨🡸',
  '↑': '🡩🡹',
  '↓': '🡫🡻',
};
const COMMON_FORMS = new Map(
  Object.entries(RARE_FORMS).flatMap(([common, rare]) => [...rare].map((it) => [it, common])),
);

export const isSymbolFont = (font: string | undefined): boolean => SYMBOL_FONT.test(font ?? '');

/** The characters that a font draws for a text. Any other font's text is given back as it is. */
export function decodeSymbols(text: string, font: string | undefined): string {
  const [, family, number] = SYMBOL_FONT.exec(font ?? '') ?? [];
  if (!family) return text;
  const typeface = number ? `${family} ${number}` : family;
  return text.replace(/[!-\u00ff\uf020-\uf0ff]/g, (character) => {
    const sign = codePoint(typeface, character.charCodeAt(0) % PRIVATE_OFFSET)?.string ?? character;
    return COMMON_FORMS.get(sign) ?? sign;
  });
}
