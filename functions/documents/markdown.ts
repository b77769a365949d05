import { randomBytes } from 'node:crypto';
import { DOCUMENT_LIMITS } from './limits.js';
import { disarm } from './marks.js';
import { replaceRadicals } from './radicals.js';
import { tooMuchText } from './refusals.js';

const LINE_BREAKS = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;
/** Control characters, soft hyphens, zero-width spaces and direction marks: they do not show, but they stop a match. */
const INVISIBLE = /[^\P{Cc}\s\u0085]|[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe\uffff]/gu;
/** Ligatures, Arabic's positional letter forms, and the radicals that some fonts give for Chinese characters. */
const GLYPH_FORMS = /[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+/g;
const WIDE_GAP = /[\t\n\v\r]/;
/** Not the end of a name such as Q1, which a year may follow on the next line. */
const FIGURE_END = /(?<![\p{L}\d])\d+$/u;
const LINES_JOINED = 1000;
const PLAIN = /^[!-~]+(?: [!-~]+)*$/;
/**
 * A remark travels to `Markdown.add` among the document's own lines, and this ending tells it from them. It is random so
 * that no document can hold it, and is made of control characters so that `oneLine` removes it.
 */
const SEAL = String.fromCharCode(...randomBytes(16).map((byte) => 0x10 + (byte % 16)));

/** A tab or a line break between two figures becomes a semicolon. With only a space, 5 and 250 would read as 5 250. */
function partFigures(text: string): string {
  if (!WIDE_GAP.test(text)) return text;
  return text.replace(/(?<=\d)\s+(?=[-−]?\d)/g, (gap, at: number) =>
    WIDE_GAP.test(gap) && FIGURE_END.test(text.slice(Math.max(0, at - 20), at)) ? '; ' : gap,
  );
}

/** Text as one line, in the characters that someone who searches for it would type. */
export function oneLine(text: string): string {
  if (text.length < 2000 && PLAIN.test(text)) return text;
  return replaceRadicals(partFigures(text))
    .replace(INVISIBLE, '')
    .replace(GLYPH_FORMS, (forms) => forms.normalize('NFKC'))
    .replaceAll('\u2011', '-')
    .replace(/[\s\u0085\u2061-\u2064]+/g, ' ')
    .trim()
    .toWellFormed()
    .normalize('NFC');
}

export const heading = (level: number, text: string): string => `${'#'.repeat(Math.min(level, 6))} ${oneLine(text)}`;

export const labelled = (label: string, text: string): string => (oneLine(text) ? oneLine(`${label}: ${text}`) : '');

/**
 * A line that qualifies the paragraph or table before it, such as `> Comment on C4 by Finance: Check this`. It stands
 * apart so that it interrupts no phrase. `place` is a cell's address, where there is one. Pass the line to
 * `Markdown.add` as it is, or it will count as the document's own.
 */
export function remark(kind: string, text: string, author?: string, place?: string): string {
  const label = `> ${kind}${place ? ` on ${place}` : ''}${author?.trim() ? ` by ${oneLine(author)}` : ''}`;
  const line = labelled(label, text);
  return line && line + SEAL;
}

export const comment = (text: string, author?: string, place?: string): string =>
  remark('Comment', text, author, place);

/** The kind of remark for a comment that may answer another, or have been settled. */
export function nameComment(isReply: boolean, isResolved: boolean): string {
  const states = [isReply && 'reply', isResolved && 'resolved'].filter(Boolean);
  return states.length > 0 ? `Comment (${states.join(', ')})` : 'Comment';
}

/** A merged cell's number is given for each row, which would make a sum wrong. */
export const remarkOnMerges = (places: string): string => remark('Merged cells, whose number counts once', places);

export const remarkOnChange = (text: string, authors: string | undefined, place?: string): string =>
  remark('Tracked change (not accepted)', text, authors, place);

/** A table's lines. The first row is its head, and a row leaves out its trailing empty cells. */
function* table(rows: Iterable<string[]>, width = 0, keepsEmptyRows = false): Generator<string> {
  let isHead = true;
  for (const row of rows) {
    const cells = row.map((cell) => oneLine(cell).replaceAll('|', '\\|'));
    while (cells.at(-1) === '') cells.pop();
    if (cells.length === 0 && !keepsEmptyRows) continue;
    while (isHead && cells.length < Math.max(width, row.length)) cells.push('');
    yield `| ${cells.join(' | ')} |`;
    if (isHead) yield `|${'---|'.repeat(cells.length)}`;
    isHead = false;
  }
}

/** Counts text as it is gathered, so that a document past the limit is refused before it fills the memory. */
export function textCounter(): (text: string) => void {
  let bytes = 0;
  return (text) => {
    bytes += Buffer.byteLength(text) + 1;
    if (bytes > DOCUMENT_LIMITS.textBytes) throw tooMuchText();
  };
}

/** Gathers a document's text. Only `mark` can write a mark. */
export class Markdown {
  private readonly lines: string[] = [];
  private readonly count = textCounter();
  private inTable = false;

  mark(location: string): void {
    this.inTable = false;
    this.push(`[${oneLine(location)}]`);
  }

  /** Adds one of `PAGE_NOTES`, or a scan's line. */
  note(line: string): void {
    this.push(line);
  }

  /** Adds a remark, or text of the document's own. Empty lines are dropped, and a list item keeps its indent. */
  add(text: string): void {
    for (const raw of text.split(LINE_BREAKS)) {
      const isRemark = raw.endsWith(SEAL);
      const line = isRemark ? raw.slice(0, -SEAL.length) : oneLine(raw);
      if (!line) continue;
      if (this.inTable) this.push('');
      this.inTable = false;
      const indent = /^ +(?=\S{1,12} )/.exec(raw)?.[0] ?? '';
      this.push(isRemark ? line : disarm(indent + line));
    }
  }

  /** An empty line parts a table from what follows, which would otherwise read as one more row. */
  addTable(rows: Iterable<string[]>, width?: number): void {
    let isFirst = true;
    for (const line of table(rows, width)) {
      if (isFirst && this.inTable) this.push('');
      isFirst = false;
      this.inTable = true;
      this.push(line);
    }
  }

  /** A table of a sheet, after a line that names its cells, such as `(B3:D7)`. Its empty rows count, and so they stay. */
  addCells(range: string, rows: Iterable<string[]>): void {
    if (this.inTable) this.push('');
    this.push(`(${range})`);
    this.inTable = true;
    // Joined, the lines of a long table take a fraction of the memory.
    let batch: string[] = [];
    for (const line of table(rows, 0, true)) {
      this.count(line);
      if (batch.push(line) < LINES_JOINED) continue;
      this.lines.push(batch.join('\n'));
      batch = [];
    }
    this.lines.push(...batch);
  }

  toString(): string {
    return this.lines.length > 0 ? `${this.lines.join('\n')}\n` : '';
  }

  private push(line: string): void {
    this.count(line);
    this.lines.push(line);
  }
}
