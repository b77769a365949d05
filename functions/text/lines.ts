/** The one rule for lines: each ends at CRLF, LF or a lone CR, and a closing line end starts no further line. */
const LINE_END = /\r\n|\n|\r/g;

interface Line {
  /** From 1. */
  number: number;
  start: number;
  /** Where its line end starts. */
  end: number;
  /** Where the next line starts. */
  next: number;
}

type Place = Pick<Line, 'number' | 'start'>;

const TOP: Place = { number: 1, start: 0 };

/** Goes on to line `number`, or to the line that holds `offset`. It makes nothing for the millions that it may pass. */
function advance(text: string, from: Place, number: number, offset = text.length): Place {
  let [reached, start] = [from.number, from.start];
  for (let at = start; at < offset && reached < number; at++) {
    const code = text.charCodeAt(at);
    if (code !== 10 && (code !== 13 || text.charCodeAt(at + 1) === 10)) continue;
    reached++;
    start = at + 1;
  }
  return { number: reached, start };
}

function lineAt(text: string, { number, start }: Place): Line {
  const lineEnd = new RegExp(LINE_END);
  lineEnd.lastIndex = start;
  const end = lineEnd.exec(text)?.index;
  return { number, start, end: end ?? text.length, next: end === undefined ? text.length : lineEnd.lastIndex };
}

/** The lines from number `first` on. */
export function* linesOf(text: string, first = 1): Generator<Line> {
  let { number, start } = advance(text, TOP, first);
  if (number < first) return;
  const lineEnds = new RegExp(LINE_END);
  lineEnds.lastIndex = start;
  for (const match of text.matchAll(lineEnds)) {
    const next = match.index + match[0].length;
    yield { number: number++, start, end: match.index, next };
    start = next;
  }
  if (start < text.length) yield { number, start, end: text.length, next: text.length };
}

/** Those of the lines with these numbers that the text has, in rising order. */
export function* linesNumbered(text: string, numbers: number[]): Generator<Line> {
  let place = TOP;
  for (const number of numbers.toSorted((a, b) => a - b)) {
    place = advance(text, place, number);
    if (place.number < number || place.start === text.length) return;
    if (place.number === number) yield lineAt(text, place);
  }
}

export function countLines(text: string): number {
  const { number, start } = advance(text, TOP, Number.POSITIVE_INFINITY);
  return start < text.length ? number : number - 1;
}

/** The numbers of the lines that hold these offsets, which are in rising order. */
export function lineNumbersAt(text: string, offsets: number[]): number[] {
  let place = TOP;
  return offsets.map((offset) => {
    place = advance(text, place, Number.POSITIVE_INFINITY, offset);
    return place.number;
  });
}

/** Whether a line end stands just before the offset. */
export const endsLine = (text: string, offset = text.length): boolean => /[\r\n]/.test(text.charAt(offset - 1));

/** A text after an edit. */
export interface Edited {
  text: string;
  /** Where what used to start a line now stands, in rising order. Without a line end before it, two lines were joined. */
  lineStarts?: number[];
}

export const lineEndsIn = (text: string): string[] => text.match(LINE_END) ?? [];

/** `replace` would take 100 bytes for each of what may be millions of line ends, so this copies code units. */
export function withLf(text: string): string {
  if (!text.includes('\r')) return text;
  const codes = new Uint16Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 13 && text.charCodeAt(at + 1) === 10) continue;
    codes[length++] = code === 13 ? 10 : code;
  }
  return Buffer.from(codes.buffer, 0, length * 2).toString('utf16le');
}

/** The kind of line end that the text mostly has. Beside LFs, a lone CR is a progress bar's or the like, and does not count. */
export function usualLineEnd(text: string): string {
  if (!text.includes('\r')) return '\n';
  if (!text.includes('\n')) return '\r';
  let lead = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lead += text[at - 1] === '\r' ? 1 : -1;
  return lead > 0 ? '\r\n' : '\n';
}

/** Gives each bare LF in `text` the line end that `endFor` picks for its position among them. */
export function adaptLineEnds(text: string, endFor: (index: number) => string): string {
  let index = 0;
  return text.replace(/(?<!\r)\n/g, () => endFor(index++));
}

/** Moves an offset back if it would part a surrogate pair or a CRLF. */
export function safeCut(text: string, offset: number): number {
  const parts = (text.codePointAt(offset - 1) ?? 0) > 0xffff || (text[offset - 1] === '\r' && text[offset] === '\n');
  return parts ? offset - 1 : offset;
}
