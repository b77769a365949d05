// Writes an HTML body as the text that a mail program shows of it.
import { DomUtils, parseDocument } from 'htmlparser2';
import { type Markdown, oneLine, remark } from '../markdown.js';
import { writeNumeral } from '../office/numerals.js';
import { joinRuns, type Run } from '../runs.js';
import { type Element, type Node, readPageStyle, readStyle, type Style } from './html-styles.js';
import { writeHtmlTable } from './html-tables.js';

const UNSHOWN = new Set(['style', 'script', 'title', 'template', 'xml']);
const BLOCK =
  /^(p|div|br|hr|h[1-6]|[uod]l|li|d[td]|blockquote|pre|table|caption|t[rdh]|center|address|section|article|header|footer|aside|nav|main|figure|figcaption|form|fieldset|details|summary)$/;
const NUMERALS = new Map(Object.entries({ a: 'lowerLetter', A: 'upperLetter', i: 'lowerRoman', I: 'upperRoman' }));
/** Deeper elements are read as their bare text, so that the stack holds. */
const MOST_DEPTH = 500;
/** A longer address is there to track the reader, and would crowd out the text. */
const LONGEST_LINK = 300;

export function writeHtml(html: string, out: Markdown): void {
  const writer = new HtmlWriter(out);
  writer.writeNodes(parseDocument(html).children, readPageStyle(html), 0);
  writer.endLine();
}

class HtmlWriter {
  private runs: Run[] = [];
  /** A list item's bullet or a heading's signs, which wait for the first line that has text. */
  private prefix = '';
  /** The sign that plain mail puts before the lines that it quotes. */
  private quotes = '';
  private hidden = '';
  /** Links and hidden text follow their paragraph or table, so that they interrupt no phrase. */
  private readonly notes = new Set<string>();
  /** Is set while a table's cell is read, and takes its lines. */
  private cellLines?: string[];

  constructor(private readonly out: Markdown) {}

  writeNodes(nodes: Node[], style: Style, depth: number): void {
    for (const node of nodes) {
      if (DomUtils.isText(node)) this.addText(node.data, style);
      if (!DomUtils.isTag(node) || UNSHOWN.has(node.name)) continue;
      const isBlock = BLOCK.test(node.name);
      const own = readStyle(node, style);
      const part = () => (own.isHidden ? this.addText(' ', own) : this.endLine());
      if (isBlock) part();
      if (node.name === 'li' && !own.isHidden) this.prefix = labelItem(node, own);
      const { quotes } = this;
      if (node.name === 'blockquote') this.quotes = '> ';
      if (depth < MOST_DEPTH) this.writeElement(node, own, depth + 1);
      else for (const text of DomUtils.filter(DomUtils.isText, node)) this.writeNodes([text], own, depth);
      if (isBlock) part();
      this.quotes = quotes;
      if (/^(li|h\d)$/.test(node.name)) this.prefix = '';
    }
  }

  endLine(): void {
    const text = joinRuns(this.runs).trim();
    this.runs = [];
    for (const line of text ? text.split('\n') : []) {
      if (this.cellLines) this.cellLines.push(this.prefix + line);
      else this.out.add(this.quotes + this.prefix + line);
      this.prefix = '';
    }
    if (this.cellLines || (!this.hidden && this.notes.size === 0)) return;
    // Newsletters pad their hidden preview with characters that have no width.
    if (/[\p{L}\d]/u.test(this.hidden))
      this.out.add(remark('Hidden text', this.hidden.replace(/\s[\u034f\u200c]+/g, '')));
    for (const note of this.notes) this.out.add(note);
    this.hidden = '';
    this.notes.clear();
  }

  private writeElement(element: Element, style: Style, depth: number): void {
    const { name, attribs, children } = element;
    const isAtTop = !this.cellLines && !style.isHidden;
    const readCell = (cell: Element, cellStyle: Style) => this.readCell(cell, cellStyle, depth);
    if (isAtTop && (name === 'table' || name === 'tr') && writeHtmlTable(element, style, readCell, this.out)) return;
    if (isAtTop && /^h[1-6]$/.test(name)) this.prefix = `${'#'.repeat(Number(name[1]))} `;
    if (name === 'img' && !style.isHidden && attribs.alt?.trim()) this.notes.add(oneLine(`Image: ${attribs.alt}`));
    const start = this.runs.length;
    this.writeNodes(children, style, depth);
    const address = name === 'a' && !style.isHidden ? (attribs.href ?? '') : '';
    if (!/^(https?|ftp|mailto):/i.test(address) || address.length > LONGEST_LINK) return;
    const label = joinRuns(this.runs.slice(start));
    if (!label.includes(address.replace(/^\w+:\/*|\/$/g, ''))) this.notes.add(oneLine(`Link: ${address}`));
  }

  private readCell(cell: Element, style: Style, depth: number): string {
    const lines: string[] = [];
    this.cellLines = lines;
    this.writeNodes(cell.children, style, depth);
    this.endLine();
    this.cellLines = undefined;
    return oneLine(lines.join('\n'));
  }

  private addText(text: string, style: Style): void {
    const { isHidden, hasNoSize, isWhite, isOnPaper, keepsLines, isStruck, shift } = style;
    if (isHidden || ((hasNoSize || (isWhite && isOnPaper)) && text.trim())) this.hidden += text;
    else this.runs.push({ text: keepsLines ? text : text.replace(/[\t\n\r]+/g, ' '), isStruck, shift });
  }
}

function labelItem({ attribs }: Element, { list }: Style): string {
  if (!list) return '- ';
  list.last = Number(attribs.value) || list.last + 1;
  return `${writeNumeral(list.last, NUMERALS.get(list.type))}. `;
}
