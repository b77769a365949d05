// A chapter as the XHTML that the library is given: its headings, lists and tables, and codes for its text.
import { Parser } from 'htmlparser2';
import { labelled } from '../../markdown.js';
import { addText, type Cue, type Cues, type Look } from '../cues.js';
import { TextBuffer } from '../text-buffer.js';
import { escapeXml, writeAttributes } from '../write-xml.js';
import { findLook, type Rules, readRules } from './style-sheet.js';

type Attributes = Record<string, string>;

const KEPT = /^(h[1-6]|[ou]l|li|table|caption|t(head|body|foot|[rdh]))$/;
/** The library drops text that stands directly in these. */
const HOLDS_NO_TEXT = /^([ou]l|table|t(head|body|foot|r))$/;
const BLOCKS =
  /^(p|div|pre|blockquote|d[ltd]|hr|section|article|aside|nav|header|footer|main|fig(ure|caption)|address|center|details|summary|text)$/;
/** A phonetic guide, in `rt` and `rp`, spells out the text before it. */
const UNSEEN = /^(title|script|style|template|r[tp])$/;
const KEPT_ATTRIBUTES = /^(start|reversed|type|value|colspan|rowspan|open|close|separators)$/;
const MOST_DEPTH = 200;

interface OpenElement {
  tag: string;
  look: Look;
  /** The innermost element that is kept. */
  within: string;
  mode?: 'unseen' | 'pre' | 'math';
  /** What closes it in the copy. */
  end: string;
}

export class Chapter {
  hasPictures = false;
  private readonly copy = new TextBuffer();
  private readonly open: OpenElement[] = [];
  private readonly pieces: Cue[] = [];
  /** The paragraph so far, if it holds an equation. */
  private inline = '';
  private css = '';
  /** Books are meant to be XML, but many have HTML's entities or unclosed tags. */
  readonly parser = new Parser(
    {
      onopentag: (tag, attributes) => this.start(tag.slice(tag.indexOf(':') + 1), attributes),
      ontext: (text) => this.addText(text),
      onclosetag: () => this.end(),
    },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  );
  private readonly sheets: Rules[] = [];

  constructor(
    private readonly cues: Cues,
    private readonly findSheet: (address: string) => Rules | undefined,
  ) {}

  finish(): Buffer {
    this.parser.end();
    this.endParagraph();
    return Buffer.concat([Buffer.from('<html><body>'), this.copy.toBytes(), Buffer.from('</body></html>')]);
  }

  private get current(): OpenElement {
    return this.open.at(-1) ?? { tag: '', look: {}, within: '', end: '' };
  }

  private start(tag: string, attributes: Attributes): void {
    const outer = this.current;
    const look = findLook(outer.look, tag, attributes, this.sheets);
    const element = { ...outer, tag, look, end: '' };
    const kept = () =>
      writeAttributes(Object.fromEntries(Object.entries(attributes).filter(([it]) => KEPT_ATTRIBUTES.test(it))));
    if (UNSEEN.test(tag)) element.mode = 'unseen';
    else if (tag === 'math' || outer.mode === 'math') {
      const namespace = tag === 'math' ? ' xmlns="http://www.w3.org/1998/Math/MathML"' : '';
      this.inline += `${this.takeCode()}<${tag}${namespace}${kept()}>`;
      element.mode = 'math';
    } else if (KEPT.test(tag)) {
      this.endParagraph();
      const needsItem = /^[ou]l$/.test(outer.within) && tag !== 'li';
      this.copy.add(`${needsItem ? '<li>' : ''}<${tag}${kept()}>`);
      Object.assign(element, { within: tag, end: `</${tag}>${needsItem ? '</li>' : ''}` });
    } else if (BLOCKS.test(tag)) {
      this.endParagraph();
      if (tag === 'pre') element.mode = 'pre';
    } else this.readInline(tag, attributes, look);
    if (this.open.push(element) > MOST_DEPTH) throw new Error('The elements are nested too deeply.');
  }

  private readInline(tag: string, { href = '', alt = '' }: Attributes, look: Look): void {
    const addLine = (line: string) => addText(this.pieces, line, { ...look, role: 'line' });
    const sheet = tag === 'link' && this.findSheet(href);
    if (sheet) this.sheets.push(sheet);
    else if (tag === 'br') addText(this.pieces, '\n', look);
    else if (tag === 'a' && /^[a-z]+:/i.test(href)) addLine(labelled('Link', href));
    else if (tag === 'img' || tag === 'image') {
      this.hasPictures = true;
      addLine(labelled('Image', alt));
    }
  }

  private addText(text: string): void {
    const { tag, mode, look } = this.current;
    if (tag === 'style') this.css += text;
    else if (mode === 'math') this.inline += escapeXml(text);
    else if (mode !== 'unseen') addText(this.pieces, mode === 'pre' ? text : text.replace(/[ \t\r\n]+/g, ' '), look);
  }

  private end(): void {
    const { tag, mode, end } = this.current;
    if (mode === 'math') this.inline += `</${tag}>`;
    else if (tag === 'style') {
      this.sheets.push(readRules(this.css));
      this.css = '';
    } else if (end || BLOCKS.test(tag)) this.endParagraph();
    this.copy.add(end);
    this.open.pop();
  }

  private endParagraph(): void {
    if (!this.inline && this.pieces.every(({ text }) => text.trim() === '')) this.pieces.length = 0;
    else if (!HOLDS_NO_TEXT.test(this.current.within)) {
      this.copy.add(`<p>${this.inline}${this.takeCode()}</p>`);
      this.inline = '';
    }
  }

  private takeCode(): string {
    return this.pieces.length > 0 ? this.cues.encode(this.pieces.splice(0)) : '';
  }
}
