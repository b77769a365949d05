import { quote } from '../../../common/quote.js';
import { parseCharacter } from '../../text/characters.js';
import type { Translation } from './dialects.js';

/** Sentences on the ways in which a pattern may not mean what its writer thinks. */
export interface PatternNotes {
  always: string[];
  /** The pattern is probably meant as it is read, so these are given only when nothing matched. */
  ifNoMatch: string[];
}

const ONE_LINE_AT_A_TIME =
  'Lines are matched one at a time, without their line ends, so nothing matches across a line break. Search for a part that lies on one line.';

const only = (notes: (string | false | undefined)[]): string[] => notes.flatMap((note) => note || []);

/** Word processors and phones curl quotes as they are typed, and a model seldom does. */
const quotesNote = (pattern: string): string | false =>
  /\p{L}['’]\p{L}|[‘’“”]/u.test(pattern) &&
  "Straight and curly quotes are different characters. A regular expression finds either apostrophe with ['’].";

/**
 * Whether the pattern may be text whose operators were not meant as such, as in `f(x)`, `1+1` or `$5`. An escape, a
 * bar, a range or `.*` shows that its writer meant a regular expression, unless an anchor stands where it cannot match.
 */
function looksPasted(tokens: string[]): boolean {
  const isMisplaced = (token: string, at: number) =>
    (token === '$' && /^[\p{L}\d_{(]$/u.test(tokens[at + 1] ?? '')) ||
    (token === '^' && /^[\p{L}\d_ ]$/u.test(tokens[at - 1] ?? ''));
  const pattern = tokens.join('');
  if (tokens.some(isMisplaced) || /\w(\([\w ,.'"]*\)|\[\d?\])(?![*+?{])/.test(pattern)) return true;
  return /[([+*?]/.test(pattern) && !/[\\|\n]|\.[*+]|\(\?|\+\+|\[[:^]|\[[^\]]*\w-\w/.test(pattern);
}

export const notesOnLiteral = (text: string): PatternNotes => ({
  always: only([/[\r\n]/.test(text) && ONE_LINE_AT_A_TIME]),
  ifNoMatch: only([quotesNote(text)]),
});

export function notesOn({ tokens, unknownEscapes }: Translation, ignoresCase: boolean): PatternNotes {
  const has = (kind: RegExp) => tokens.some((token) => kind.test(token));
  const pattern = tokens.join('');
  const breaksLine = tokens.some((token) => token === '\\R' || /[\r\n]/.test(parseCharacter(token) ?? ''));
  const [unknown] = unknownEscapes;
  return {
    always: only([
      breaksLine && ONE_LINE_AT_A_TIME,
      unknown && `${quote(unknown)} is not a known escape, and was read without its backslash. Double a literal one.`,
      has(/^([*+?]|\{.*\})\+$|^\(\?>$/) &&
        'A possessive repeat such as ++, or an atomic group, was read as a plain one. Write \\+ for a plus sign.',
      ignoresCase &&
        has(/^\(\?[a-z]*-[a-z]*i/) &&
        'Case cannot be set for a part of a pattern, so it was ignored throughout. Start with (?-i) to match case.',
      has(/^\[.+(&&|--\[|~~|\[[=.^])/s) &&
        'Brackets cannot be nested or combined with && or --. For [a-z] without x, write (?!x)[a-z].',
      has(/^\[:\w+:\]$/) && 'A class such as [:digit:] goes inside brackets of its own: [[:digit:]].',
      /\\b\{[a-z]|\[\[:[<>]:\]\]/.test(pattern) && 'Write \\b alone for the start or end of a word.',
    ]),
    ifNoMatch: only([
      !breaksLine && has(/^\[(?!\^).*(\\[nr]|[\r\n])|^\[(\\s\\S|\\S\\s|\^)\]$|^\(\?[a-z]*s/s) && ONE_LINE_AT_A_TIME,
      (has(/^\\[|+?{]$/) || (has(/^\\\($/) && has(/^\\\)$/))) &&
        'With a backslash, | + ? { and ( are plain characters here, unlike in basic grep. As operators they take none: (a|b)+.',
      has(/^\\[<>]$/) && '\\< and \\> are plain < and > here. For the edge of a word, write \\b.',
      looksPasted(tokens) &&
        'In a regular expression, $ ^ ( [ + * and ? are operators. To find them as text, put a backslash before each.',
      /^\/.+\/[gimsu]*$/s.test(pattern) && 'The slashes around the pattern were sought as text. They are not needed.',
      quotesNote(pattern),
    ]),
  };
}
