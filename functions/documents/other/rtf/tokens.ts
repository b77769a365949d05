// RTF is text in groups, with control words such as `\par` and `\fs24` between. Each byte is one character here.

/** A brace, a control word or symbol, or bytes of text. */
export type Token = '{' | '}' | { word: string; value?: number } | { bytes: string };

/** A picture may be one line of many megabytes, for which an unbounded repeat would overflow the pattern's stack. */
const TOKEN = /([{}])|\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([\da-fA-F]{2})|\\(.)|([^\\{}\r\n]{1,65536})|[\r\n]+/sy;

export class Tokens {
  /** Where the next token starts. */
  at = 0;

  constructor(readonly source: string) {}

  /** Throws at the file's end, since the last brace ends the reading of a whole file before that. */
  next(): Token {
    for (;;) {
      TOKEN.lastIndex = this.at;
      const match = TOKEN.exec(this.source);
      if (!match) throw new Error('The file is cut off.');
      this.at = TOKEN.lastIndex;
      const [, brace, word, value, hex, symbol, bytes] = match;
      if (brace) return brace as Token;
      if (bytes) return { bytes };
      if (hex) return { bytes: String.fromCharCode(Number.parseInt(hex, 16)) };
      if (symbol) return '\\{}'.includes(symbol) ? { bytes: symbol } : { word: /[\r\n]/.test(symbol) ? 'par' : symbol };
      if (word === 'bin') this.at += Math.max(0, Number(value ?? 0));
      else if (word) return { word, value: value === undefined ? undefined : Number(value) };
    }
  }

  /** Goes on to just before the brace that ends the present group, and gives what it passed over. */
  skipGroup(): string {
    const start = this.at;
    for (let depth = 1; depth > 0; ) {
      const token = this.next();
      depth += token === '{' ? 1 : token === '}' ? -1 : 0;
    }
    return this.source.slice(start, --this.at);
  }
}
