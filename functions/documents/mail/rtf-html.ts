// Outlook often keeps an HTML body only inside RTF, whose `\htmltag` groups hold the tags.
import { decodeCodePage } from './code-pages.js';

/** A control word with its number, a byte in hex, an escaped sign, a brace, or plain text. */
const TOKEN = /\\([a-z]+)(-?\d+)? ?|\\'([\da-f]{2})|\\(.)|([{}])|([^\\{}\r\n]+)/gis;
const SKIPPED_GROUPS = new Set(['fonttbl', 'colortbl', 'stylesheet', 'info', 'pict', 'pntext', 'listtext']);
const CHARACTERS = new Map(
  Object.entries({
    ...{ par: '\n', line: '\n', tab: '\t', bullet: '•', endash: '–', emdash: '—' },
    ...{ lquote: '‘', rquote: '’', ldblquote: '“', rdblquote: '”' },
    ...{ '~': '\u00a0', _: '-', '\\': '\\', '{': '{', '}': '}' },
  }),
);
/** The code pages of the character sets that a font may name. */
const FONT_PAGES: Record<string, number> = {
  ...{ 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258 },
  ...{ 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250 },
};

interface Group {
  isSkipped?: boolean;
  /** Between `\htmlrtf` and `\htmlrtf0` stands what only a reader of RTF is to see. */
  isRtfOnly?: boolean;
  /** The code page of the present font. */
  page?: number;
  /** How many characters follow each `\u`, for readers that do not know it. */
  standIns: number;
}

/** The HTML that an RTF body was made from, or nothing if it was not made from HTML. `rtf` is read as Latin-1. */
export function extractHtml(rtf: string): string | undefined {
  if (!rtf.slice(0, 200).includes('\\fromhtml1')) return undefined;
  const defaultPage = Number(/\\ansicpg(\d+)/.exec(rtf)?.[1] ?? 1252);
  const fonts = [...rtf.matchAll(/\\f(\d+)(?:\\[a-z]+\d* ?){0,4}?\\fcharset(\d+)/g)];
  const fontPages = new Map(fonts.map(([, font, charset = '']) => [font, FONT_PAGES[charset]]));
  const outer: Group[] = [];
  const html = new Decoder();
  let group: Group = { standIns: 1 };
  let toSkip = 0;
  for (const [, word = '', number, hex, sign, brace, text] of rtf.matchAll(TOKEN)) {
    const isShown = !group.isSkipped && !group.isRtfOnly;
    if (brace) {
      if (brace === '{') outer.push({ ...group });
      else group = outer.pop() ?? group;
      toSkip = 0;
    } else if (hex || text) {
      const bytes = text ?? String.fromCharCode(Number.parseInt(hex ?? '', 16));
      if (isShown) html.addBytes(bytes.slice(toSkip), group.page ?? defaultPage);
      toSkip = Math.max(0, toSkip - bytes.length);
    } else if (word === 'u') {
      if (isShown) html.addText(String.fromCharCode(Number(number)));
      toSkip = group.standIns;
    } else if (word === 'htmltag') group = { standIns: group.standIns };
    else if (word === 'htmlrtf') group.isRtfOnly = number !== '0';
    else if (word === 'uc') group.standIns = Number(number);
    else if (word === 'f') group.page = fontPages.get(number);
    else if (sign === '*' || SKIPPED_GROUPS.has(word)) group.isSkipped = true;
    else if (isShown) html.addText(CHARACTERS.get(sign ?? word) ?? '');
  }
  return html.finish();
}

/** Gathers bytes until their code page changes, since one character may take two of them. */
class Decoder {
  private readonly texts: string[] = [];
  private bytes = '';
  private page = 0;

  addBytes(bytes: string, page: number): void {
    if (page !== this.page) this.flush();
    this.page = page;
    this.bytes += bytes;
  }

  addText(text: string): void {
    if (!text) return;
    this.flush();
    this.texts.push(text);
  }

  finish(): string {
    this.flush();
    return this.texts.join('');
  }

  private flush(): void {
    if (this.bytes) this.texts.push(decodeCodePage(Buffer.from(this.bytes, 'latin1'), this.page));
    this.bytes = '';
  }
}
