import { counted } from '../../common/counted.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { countLines, linesOf, safeCut } from './lines.js';

/** Leaves room in a tool's text for the note that says how to go on. */
const PAGE_BYTES = LIMITS.pagedTextBytes - 2048;
const PAGE_LINES = LIMITS.pagedTextLines - 2;

/** The longest start of `text` that fits in so many bytes of UTF-8, cut between characters. */
export function fitBytes(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text.slice(0, maxBytes + 1), new Uint8Array(maxBytes));
  return text.slice(0, safeCut(text, read));
}

interface TextPage {
  content: string;
  /** Offsets count UTF-16 code units, as JavaScript does. */
  offset: number;
  nextOffset?: number;
  totalCharacters: number;
}

/** One page from `offset`. It ends at a line end where there is one. */
export function pageAt(text: string, offset = 0): TextPage {
  if (offset > text.length) {
    throw new AfsError(
      'invalid_request',
      `The offset ${offset} is past the end: the file has ${counted(text.length, 'character')}. Give 0 to read from the start.`,
    );
  }
  const start = (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
  const fitting = fitBytes(text.slice(start), PAGE_BYTES);
  const reachesEnd = start + fitting.length === text.length;
  let length = 0;
  for (const line of linesOf(fitting)) {
    // A line that does not fit waits for the next page, unless it is so long that it must be cut anyway.
    const waits = line.next === line.end && !reachesEnd && line.start > fitting.length / 2;
    if (line.number > PAGE_LINES || waits) break;
    length = line.next;
  }
  const end = start + length;
  return {
    content: text.slice(start, end),
    offset: start,
    nextOffset: end < text.length ? end : undefined,
    totalCharacters: text.length,
  };
}

export interface LinePage {
  /** Each row is the number, a tab, and the line with its own line end. */
  content: string;
  startLine: number;
  endLine: number;
  totalLines: number;
  nextLine?: number;
  /** Set when the one line shown was too long: the character offset at which it goes on. */
  nextOffset?: number;
}

/** Lines `startLine` to `endLine`, both included, or as many as fit on a page. */
export function pageOfLines(text: string, startLine: number, endLine = Number.POSITIVE_INFINITY): LinePage {
  const totalLines = countLines(text);
  if (endLine < startLine) {
    throw new AfsError(
      'invalid_request',
      `The last line, ${endLine}, comes before the first, ${startLine}. Swap them.`,
    );
  }
  if (startLine > Math.max(1, totalLines)) {
    throw new AfsError(
      'invalid_request',
      `There is no line ${startLine}: the file has ${totalLines}. Start at an earlier line.`,
    );
  }
  const page: LinePage = { content: '', startLine, endLine: startLine - 1, totalLines };
  let room = PAGE_BYTES;
  for (const { number, start, next } of linesOf(text, startLine)) {
    if (number > endLine || number - startLine >= PAGE_LINES) break;
    const line = text.slice(start, next);
    const shown = fitBytes(line, Math.max(0, room - `${number}\t`.length));
    if (shown.length < line.length && number > startLine) break;
    page.content += `${number}\t${shown}`;
    page.endLine = number;
    room -= Buffer.byteLength(`${number}\t${shown}`);
    if (shown.length < line.length) {
      page.nextOffset = start + shown.length;
      break;
    }
  }
  return page.endLine < totalLines ? { ...page, nextLine: page.endLine + 1 } : page;
}
