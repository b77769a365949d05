// GitHub's Markdown with footnotes, changed wherever it would drop or alter what an author has typed.
import { Marked, type Token, Tokenizer, type TokenizerExtension, type TokenizerObject } from 'marked';
import { AfsError } from '../../../../common/errors.js';
import { quote } from '../../../../common/quote.js';

const FOOTNOTE = /^ {0,3}\[\^([^\]\s]{1,100})\]:[ \t]*(.*(?:\n(?! {0,3}(?:\[\^|[#>|]|```)).+|\n+(?: {4}|\t).*)*)\n*/;
/** One dollar sign opens a formula only before a letter or a command, so prices are left alone. */
const FORMULA = /^(?:\$\$[^$]{1,2000}\$\$|\$(?=[a-z\\{(])(?=[^$\n]*[\\^_=])[^$\n]{1,500}(?<!\s)\$(?!\d))/i;
/** The same brackets are also Markdown's escapes, so they must hold a command or a power. */
const BRACKETED_FORMULA = /^\\[([](?=((?:(?!\\[)\]]).){1,2000})\\[)\]])(?=(?:(?!\\[)\]]).)*?(?:\\[a-z]|\^))\1../is;
const SPACED_IMAGE = /^!\[([^\]\n]*)\]\(([^<>()"'\n]+ [^<>()"'\n]+\.\w{3,4})\)/;
/** A backslash before a letter escapes nothing, so the others in its word, a Windows path, were not meant to either. */
const WINDOWS_PATH = /^(?=[^\s<[`]{0,260}?(?<!\\)\\[\p{L}\d])\\[^\s<[`]{1,260}/u;
/** `__init__.py`, `__call__()`, and the star of `count(*)` or `logs/*.txt`. */
const NAME_IN_CODE = /^(?:__[a-z_]{1,40}__(?=\.[a-z]|\()|\*(?=[)/]|\.\w))/;
/** A star after one of these is a product or a power, as in `price*qty*rate`, unless it begins bold words. */
const OPERAND = /[\p{sc=Latin}\d)%*]/u;
const PLAIN_BOLD = /^\*\*(?!\s)([^*\n`<[\\]{1,500})(?<!\s)\*\*(?!\*)/;

/** The last is tried first. */
const EXTENSIONS: TokenizerExtension[] = [
  {
    name: 'literal',
    level: 'inline',
    tokenizer(source) {
      const [raw] = (source[0] === '\\' ? WINDOWS_PATH : NAME_IN_CODE).exec(source) ?? [];
      return raw ? { type: 'literal', raw } : undefined;
    },
  },
  {
    name: 'footnote',
    level: 'block',
    tokenizer(source) {
      const [raw, label, text = ''] = FOOTNOTE.exec(source) ?? [];
      if (!raw) return undefined;
      return { type: 'footnote', raw, label, tokens: this.lexer.blockTokens(text.replace(/^( {4}|\t)/gm, ''), []) };
    },
  },
  {
    name: 'footnoteMark',
    level: 'inline',
    tokenizer(source) {
      const [raw, label] = /^\[\^([^\]\s]{1,100})\](?!\()/.exec(source) ?? [];
      return raw ? { type: 'footnoteMark', raw, label } : undefined;
    },
  },
  {
    name: 'formula',
    level: 'inline',
    // Markdown's own text ends at the next of its signs, so there is no need to look further.
    start: (source) => /^[^$*[`<\\\n]*(?=\$)/.exec(source)?.[0].length,
    tokenizer(source) {
      const [raw] = FORMULA.exec(source) ?? BRACKETED_FORMULA.exec(source) ?? [];
      return raw ? { type: 'formula', raw } : undefined;
    },
  },
  {
    // Markdown wants a path with spaces in angle brackets, which few authors know.
    name: 'spacedImage',
    level: 'inline',
    tokenizer(source) {
      const [raw, text = '', href = ''] = SPACED_IMAGE.exec(source) ?? [];
      return raw ? { type: 'image', raw, href: href.trim(), tokens: [{ type: 'text', raw: text, text }] } : undefined;
    },
  },
];

function refuseExtraCells(table: string, columns: number): void {
  for (const line of table.split('\n').slice(2)) {
    const cells = line.trim().replace(/\\./g, 'x').replace(/^\|/, '').split('|');
    if (cells.slice(columns).join('').trim() === '') continue;
    throw new AfsError(
      'invalid_request',
      `The table row ${quote(line.trim(), 120)} has more cells than its header, which has ${columns}. Add the missing heading, or write a "|" within a cell as "\\|".`,
    );
  }
}

const normalizeLabel = (label: string): string => label.trim().toLowerCase().replace(/\s+/g, ' ');

/** Each method gives `false` to let the library decide, and `undefined` to leave the source as text. */
function createTokenizer(markdown: string): TokenizerObject {
  const usedLabels = new Set(markdown.match(/(?<=\[)[^[\]]+(?=\](?!:))/g)?.map(normalizeLabel));
  return {
    // "[Note]: urgent" defines a link, and would not be shown.
    def(source) {
      const token = Tokenizer.prototype.def.call(this, source);
      return token && usedLabels.has(token.tag) && !this.lexer.tokens.links[token.tag] ? token : undefined;
    },
    // "3~5 or 7~9" has two ranges.
    del: (source) => (source.startsWith('~~') ? false : undefined),
    emStrong(source, _, before = '') {
      if (OPERAND.test(before)) return /^\*(?!\*)|^\*\*\d/.test(source) ? undefined : false;
      // Markdown would show the stars of "**Note:**text", and Chinese and Japanese have no space to put there.
      const [raw, text = ''] = PLAIN_BOLD.exec(source) ?? [];
      return raw ? { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) } : false;
    },
    table(source) {
      const token = Tokenizer.prototype.table.call(this, source);
      if (token) refuseExtraCells(token.raw, token.header.length);
      return token;
    },
  };
}

export function lexMarkdown(markdown: string): Token[] {
  const source = markdown
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    // Front matter would be read as a rule and a heading.
    .replace(/^---\n([\w-]+:.*\n(?:.+\n){0,100}?)---(?=\n|$)/, '~~~~~~\n$1~~~~~~');
  return new Marked({ extensions: EXTENSIONS, tokenizer: createTokenizer(source) }).lexer(source);
}
