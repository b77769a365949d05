import { listCharacterSpellings } from './spellings.js';

const ESCAPE = /\\(?:[pP]\{[^}]*\}|k<[^>]*>|\d+|.)/;
const CLASS = /\[(?:\\.|[^\]\\])*\]/;
const GROUP_START = /\((?:\?(?:<?[=!]|<[^>]*>|:))?/;
const QUANTIFIER = /(?:[*+?]|\{\d+(?:,\d*)?\})\??/;
const TOKEN = new RegExp(`${[ESCAPE, CLASS, GROUP_START, QUANTIFIER].map((part) => part.source).join('|')}|.`, 'gsu');
const IS_QUANTIFIER = new RegExp(`^${QUANTIFIER.source}$`);

/** A run of characters ends before it has more spellings than this. */
const MOST_SPELLINGS = 16;

/**
 * Strings of which every match of a translated pattern holds at least one. They are made of ASCII and of letters that
 * have no case, so they can be sought in UTF-8 bytes. Whatever is not understood here counts as "could be anything".
 */
export function requiredLiterals(source: string): string[] | undefined {
  return ofAlternatives((source.match(TOKEN) ?? []).reverse());
}

/** Takes tokens off the stack, up to and including the end of the group. */
function ofAlternatives(tokens: string[]): string[] | undefined {
  const branches = [ofSequence(tokens)];
  while (tokens.pop() === '|') branches.push(ofSequence(tokens));
  return branches.every((branch) => branch !== undefined) ? branches.flat() : undefined;
}

const shortest = (literals: string[] | undefined): number => Math.min(...(literals ?? ['']).map((it) => it.length));

function ofSequence(tokens: string[]): string[] | undefined {
  let best: string[] | undefined;
  /** The spellings of the plain characters that came last. */
  let run = [''];
  const offer = (literals: string[] | undefined) => {
    if (shortest(literals) > shortest(best)) best = literals;
  };
  const endRun = () => {
    offer(run);
    run = [''];
  };
  while (tokens.length > 0 && tokens.at(-1) !== '|' && tokens.at(-1) !== ')') {
    const token = tokens.pop() as string;
    const inGroup = token.startsWith('(') ? ofAlternatives(tokens) : undefined;
    const quantifier = IS_QUANTIFIER.test(tokens.at(-1) ?? '') ? tokens.pop() : undefined;
    const optional = /^[*?]|^\{0/.test(quantifier ?? '');
    const spellings = optional ? undefined : spellingsOfToken(token);
    if (spellings && run.length * spellings.length > MOST_SPELLINGS) endRun();
    if (spellings) run = run.flatMap((start) => spellings.map((next) => start + next));
    if (!spellings || quantifier) endRun();
    if (!optional && !token.endsWith('!')) offer(inGroup);
  }
  endRun();
  return best;
}

function spellingsOfToken(token: string): string[] | undefined {
  if (/^\\\W$/.test(token)) return listCharacterSpellings(token.slice(1));
  return '^$.('.includes(token) ? undefined : listCharacterSpellings(token);
}
