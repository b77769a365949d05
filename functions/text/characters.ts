/* What "a letter" and "the edge of a word" mean, as parts of a regular expression that has the `u` flag. */

/** The inside of a bracket expression, and whether it is negated. */
export interface CharacterSet {
  members: string;
  negated?: boolean;
}

const WORD_MEMBERS = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\u200c\\u200d';
const WORD = `[${WORD_MEMBERS}]`;

/** In these scripts no space marks where a word ends (Korean attaches its particles), so one may end anywhere. */
const UNSPACED_SCRIPTS = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
const UNSPACED = `[ー${UNSPACED_SCRIPTS.map((script) => `\\p{sc=${script}}`).join('')}]`;
const BESIDE_UNSPACED = `(?<=${UNSPACED})|${UNSPACED}`;

// Each is one lookahead, so that a failed match does not try the alternatives again.
export const NO_WORD_BEFORE = `(?=(?<!${WORD})|${BESIDE_UNSPACED})`;
export const NO_WORD_AFTER = `(?=(?!${WORD})|${BESIDE_UNSPACED})`;
export const WORD_EDGE = `(?=(?<=${WORD})(?!${WORD})|(?<!${WORD})${WORD}|${BESIDE_UNSPACED})`;
export const NO_WORD_EDGE = `(?=(?<=${WORD})${WORD}|(?<!${WORD})(?!${WORD}))`;

const SHORTHANDS = new Map(Object.entries({ w: WORD_MEMBERS, d: '\\p{Nd}', s: '\\s\\x85', h: '\\t\\p{Zs}' }));

const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: '\\p{Alphabetic}\\p{Nd}',
    alpha: '\\p{Alphabetic}',
    ascii: '\\p{ASCII}',
    blank: '\\t\\p{Zs}',
    cntrl: '\\p{Cc}',
    digit: '0-9',
    graph: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}',
    lower: '\\p{Lowercase}',
    print: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Zs}',
    punct: '\\p{P}\\p{S}',
    space: '\\s\\x85',
    upper: '\\p{Uppercase}',
    word: WORD_MEMBERS,
    xdigit: '0-9A-Fa-f',
  }),
);

export function isValid(source: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(source, flags));
  } catch {
    return false;
  }
}

/** The set that `\w`, `\PL`, `\p{Greek}` or `[:alpha:]` names. Throws a `SyntaxError` for an unknown name. */
export function parseCharacterSet(token: string): CharacterSet | undefined {
  const [, not, posix] = /^\[:(\^?)(\w+):\]$/.exec(token) ?? [];
  if (posix) {
    const members = POSIX_CLASSES.get(posix);
    if (!members) throw new SyntaxError(`there is no class ${token}`);
    return { members, negated: not === '^' };
  }
  const [, letter, caret, name] = /^\\([pP])\{?(\^?)([^}]+)\}?$/.exec(token) ?? [];
  if (name) {
    // JavaScript wants `Script=Greek`, where others take `Greek` or `greek`.
    const capitalized = name.replace(/^./, (first) => first.toUpperCase());
    const members = [name, capitalized, `sc=${capitalized}`].map((it) => `\\p{${it}}`).find((it) => isValid(it, 'u'));
    if (!members) throw new SyntaxError(`there is no Unicode property ${token}`);
    return { members, negated: (letter === 'P') !== (caret === '^') };
  }
  const members = /^\\\w$/.test(token) && SHORTHANDS.get(token.slice(1).toLowerCase());
  return members ? { members, negated: token !== token.toLowerCase() } : undefined;
}

const CONTROLS = new Map(Object.entries({ a: '\x07', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }));

/** The one character that a token stands for: `a`, `\.`, `\t`, `\x41`, `\x{e9}`, `\U0001F600` or `\012`. */
export function parseCharacter(token: string): string | undefined {
  if (/^.$/su.test(token)) return token;
  if (/^\\[^a-zA-Z\d]$/u.test(token)) return token.slice(1);
  const hex = /^\\[xuU]\{?([\da-fA-F]+)\}?$/.exec(token)?.[1];
  if (hex && Number.parseInt(hex, 16) > 0x10ffff) throw new SyntaxError(`${token} is past the end of Unicode`);
  if (hex) return String.fromCodePoint(Number.parseInt(hex, 16));
  if (/^\\(0[0-7]*|[1-3][0-7]{2})$/.test(token)) return String.fromCharCode(Number.parseInt(token.slice(1), 8));
  if (/^\\c[a-zA-Z]$/.test(token)) return String.fromCharCode(token.charCodeAt(2) % 32);
  return token.startsWith('\\') ? CONTROLS.get(token.slice(1)) : undefined;
}

export const escapeText = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
