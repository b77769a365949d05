import {
  type CharacterSet,
  escapeText,
  NO_WORD_EDGE,
  parseCharacter,
  parseCharacterSet,
  WORD_EDGE,
} from '../../text/characters.js';

/* Turns what users of JavaScript, grep -E, grep -P, ripgrep and Python write into JavaScript with the `u` flag. */

const ESCAPE =
  /\\(?:[pPxuN]\{[^}]*\}|[pP][CLMNPSZ]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|c[a-zA-Z]|0[0-7]{0,2}|\d+|.)/su;
const POSIX_CLASS = /\[:\^?\w+:\]/;
const QUOTED = /\\Q.*?(?:\\E|$)/;
const BACK_REFERENCE = /\\k<\w+>|\(\?P=\w+\)|\\g\{\d+\}|\\g\d+/;
/** A `]` that comes first is a member, as in POSIX, unless it ends JavaScript's `[^]` before a repeat. */
const BRACKETS = new RegExp(String.raw`\[\^\](?=[*+?{])|\[\^?\]?(?:${POSIX_CLASS.source}|\\.|[^\]\\])*\]`);
const GROUP_START = /\(\?(?:#[^)]*\)|[a-zA-Z]*(?:-[a-zA-Z]+)?[:)]|<?[=!]|>|P?<[^>]*>)/;
const REPEAT = /(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})[?+]?/;

const tokenizer = (...kinds: RegExp[]) => new RegExp(`${kinds.map((kind) => kind.source).join('|')}|.`, 'gsu');
const TOKEN = tokenizer(QUOTED, BACK_REFERENCE, ESCAPE, BRACKETS, GROUP_START, REPEAT);
const MEMBER = tokenizer(POSIX_CLASS, ESCAPE);
const IS_REPEAT = new RegExp(`^${REPEAT.source}$`);

const EQUIVALENTS = new Map(
  Object.entries({
    '\\b': WORD_EDGE,
    '\\B': NO_WORD_EDGE,
    '\\A': '^',
    '\\z': '$',
    '\\Z': '$',
    '\\K': '',
    '\\N': '.',
    '\\R': '[\\n\\r]',
    '\\X': '(?:\\P{M}\\p{M}*)',
    '(?>': '(?:',
  }),
);

export interface Translation {
  source: string;
  /** What flags such as `(?i)` ask for, if any do. One flag that ignores case makes the whole pattern ignore it. */
  ignoreCase?: boolean;
  /** The pattern as it was divided, for the notes about it. */
  tokens: string[];
  /** Escapes that mean nothing in any dialect here, and were read as the letter alone. */
  unknownEscapes: string[];
}

/** Throws a `SyntaxError` for some faults, and leaves the others in `source` for `RegExp` to name. */
export function translate(pattern: string): Translation {
  const tokens = withoutComments(pattern.match(TOKEN) ?? []);
  const result: Translation = { source: '', tokens, unknownEscapes: [] };
  // Plain text is gathered, so that a letter and its accents are composed however each was written.
  let text = '';
  for (const token of tokens) {
    const syntax = translateSyntax(token);
    if (syntax === undefined) text += readPlainText(token, result.unknownEscapes);
    else {
      result.source += escapeText(text.normalize('NFC')) + syntax;
      text = '';
    }
    if (/^\(\?[a-zA-Z]*i[a-zA-Z-]*[:)]$/.test(token)) result.ignoreCase = true;
  }
  result.source += escapeText(text.normalize('NFC'));
  if (/^\(\?[a-z]*-[a-z]*i[a-z]*\)$/.test(tokens[0] ?? '')) result.ignoreCase ??= false;
  return result;
}

/** Leaves out `(?#...)` and, after the flag `x`, white space and what follows `#` on a line. */
function withoutComments(tokens: string[]): string[] {
  let verbose = false;
  let inComment = false;
  return tokens.filter((token) => {
    verbose ||= /^\(\?[a-z]*x[a-z-]*[:)]$/.test(token);
    inComment = verbose && token !== '\n' && (inComment || token === '#');
    return !inComment && !token.startsWith('(?#') && !(verbose && /^\s$/.test(token));
  });
}

/** Gives `undefined` for a token that is plain text. */
function translateSyntax(token: string): string | undefined {
  if (EQUIVALENTS.has(token)) return EQUIVALENTS.get(token);
  // A possessive repeat becomes a plain one, as an atomic group does.
  if (IS_REPEAT.test(token)) return token.replace('{,', '{0,').replace(/(?<=.)\+$/, '');
  if (/^[\\^$.|()[]$/.test(token)) return token;
  if (token.startsWith('[')) return translateBrackets(token);
  if (token.startsWith('\\N{')) throw new SyntaxError('a character cannot be given by name, so write it as it is');
  const [, name] = /^(?:\\k<|\(\?P=)(\w+).$/.exec(token) ?? [];
  if (name) return `\\k<${name}>`;
  const [, number] = /^\\(?:g\{?)?([1-9]\d?)\}?$/.exec(token) ?? [];
  if (number) return `(?:\\${number})`;
  // Within one line, the flags m and s change nothing.
  if (/^\(\?[aimsuxU-]*[:)]$/.test(token)) return token.endsWith(':') ? '(?:' : '';
  if (token.startsWith('(')) return token.replace('(?P<', '(?<');
  const set = parseCharacterSet(token);
  return set && formatSet(set);
}

function readPlainText(token: string, unknownEscapes: string[] = []): string {
  if (token.startsWith('\\Q')) return token.slice(2).replace(/\\E$/, '');
  const character = parseCharacter(token);
  if (character === undefined) unknownEscapes.push(token);
  return character ?? token.slice(1);
}

const formatSet = ({ members, negated }: CharacterSet): string => `[${negated ? '^' : ''}${members}]`;

function translateBrackets(token: string): string {
  const negated = token.startsWith('[^');
  const inside = token.slice(negated ? 2 : 1, -1).replace(/\p{L}\p{M}+/gu, (letter) => letter.normalize('NFC'));
  const parts: string[] = inside.match(MEMBER) ?? [];
  const sets = parts.map(parseCharacterSet);
  const members = parts.map((part, at) => {
    const set = sets[at];
    if (set) return set.negated ? '' : set.members;
    // Beside a set or at an end, a hyphen makes no range.
    if (part === '-' && at > 0 && at < parts.length - 1 && !sets[at - 1] && !sets[at + 1]) return part;
    return part === '\\b' ? '\\x08' : readPlainText(part).replace(/[\\\]^-]/g, '\\$&');
  });
  // A set such as \W cannot be spelled inside other brackets, so it is tested beside them.
  const complements = sets.flatMap((set) => (set?.negated ? formatSet(set) : []));
  if (complements.length === 0) return formatSet({ members: members.join(''), negated });
  return `(?:(?${negated ? '!' : '='}[${members.join('')}]|${complements.join('|')}).)`;
}
