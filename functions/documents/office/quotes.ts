// Divides text into words, for the lines that quote a few of them.

/** Chinese, Japanese and Thai have no spaces, so a few characters count as a word. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
export const WORD = new RegExp(`[${UNSPACED}]{1,3}\\s*|[^\\s${UNSPACED}]+\\s*|\\s+`, 'gu');
export const WORD_END = new RegExp(`[\\s${UNSPACED}]$`, 'u');
const MOST_QUOTED_CHARACTERS = 80;

/** Cuts only between words, so that no figure loses digits. */
export function shorten(text: string): string {
  const words = text.length > MOST_QUOTED_CHARACTERS ? (text.match(WORD) ?? []) : [];
  return words.length > 10 ? `${words.slice(0, 6).join('').trim()} … ${words.slice(-3).join('')}` : text;
}
