// Divides text into words, for the lines that quote a few of them.
import { UNSPACED_SCRIPTS } from '../scripts.js';

/** Chinese, Japanese and Thai have no spaces, so a few characters count as a word. */
export const WORD = new RegExp(`[${UNSPACED_SCRIPTS}]{1,3}\\s*|[^\\s${UNSPACED_SCRIPTS}]+\\s*|\\s+`, 'gu');
export const WORD_END = new RegExp(`[\\s${UNSPACED_SCRIPTS}]$`, 'u');
const MOST_QUOTED_CHARACTERS = 80;

/** Cuts only between words, so that no figure loses digits. */
export function shorten(text: string): string {
  const words = text.length > MOST_QUOTED_CHARACTERS ? (text.match(WORD) ?? []) : [];
  return words.length > 10 ? `${words.slice(0, 6).join('').trim()} … ${words.slice(-3).join('')}` : text;
}
