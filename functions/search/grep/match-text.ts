import type { FileSearchMatch } from '../../../common/contract/search.js';

interface TextQuery {
  regex: RegExp;
  /** Only the lines that hold this are tested. It has the `g` flag. */
  literal?: RegExp;
  /** How many lines to give on each side of a match. */
  context: number;
}

const SNIPPET_MARGIN = 50;
const LONGEST_LINE = 1000;
/** How much of a line that is cut is shown before its first match. */
const LEAD = 200;

/**
 * Counts the lines that match, and gives the first `maxLines` of them. A line ends at CRLF, LF or a lone CR, as it does
 * for reads and edits; a property test holds the two to the same numbers.
 */
export function matchText(text: string, { regex, literal, context }: TextQuery, maxLines: number) {
  const find = (character: string, from: number) => {
    const at = text.indexOf(character, from);
    return at < 0 ? text.length : at;
  };
  const isComposed = text.normalize('NFC') === text;
  const matchingLines: FileSearchMatch[] = [];
  let snippet = '';
  let count = 0;
  let [nextLf, nextCr, nextLiteral] = [-1, -1, -1];
  for (let start = 0, lineNumber = 1; start < text.length; lineNumber++) {
    if (literal && nextLiteral < start) {
      literal.lastIndex = start;
      const found = literal.exec(text);
      if (!found) break;
      nextLiteral = found.index;
    }
    if (nextLf < start) nextLf = find('\n', start);
    if (nextCr < start) nextCr = find('\r', start);
    const end = Math.min(nextLf, nextCr);
    const line = nextLiteral <= end ? text.slice(start, end) : undefined;
    const span = line !== undefined && (findSpan(line, regex) ?? (!isComposed && spanInComposed(line, regex)));
    if (span && ++count <= maxLines) {
      if (count === 1) snippet = cutSnippet(text, start + span.start, span.end - span.start);
      matchingLines.push({ lineNumber, line: cutAround(line, span.start) });
    }
    start = end + (end === nextCr && nextLf === nextCr + 1 ? 2 : 1);
  }
  return { snippet, matchingLines: context > 0 ? withContext(text, matchingLines, context) : matchingLines, count };
}

function findSpan(line: string, regex: RegExp): { start: number; end: number } | undefined {
  const match = regex.exec(line);
  return match ? { start: match.index, end: match.index + match[0].length } : undefined;
}

/** Matches the line with its accents composed, and gives the place in the line as it is stored. */
function spanInComposed(line: string, regex: RegExp): ReturnType<typeof findSpan> {
  const span = findSpan(line.normalize('NFC'), regex);
  const storedOffset = (composedOffset: number) => {
    let [low, high] = [0, line.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (line.slice(0, middle).normalize('NFC').length <= composedOffset) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  return span && { start: storedOffset(span.start), end: storedOffset(span.end) };
}

function withContext(text: string, matches: FileSearchMatch[], context: number): FileSearchMatch[] {
  const last = matches.at(-1);
  if (!last) return matches;
  const lines = text.replace(/(\r\n|\n|\r)$/, '').split(/\r\n|\n|\r/, last.lineNumber + context);
  const between = (start: number, end: number) => lines.slice(Math.max(0, start), end).map((it) => cutAround(it, 0));
  return matches.map((match) => ({
    ...match,
    before: between(match.lineNumber - 1 - context, match.lineNumber - 1),
    after: between(match.lineNumber, match.lineNumber + context),
  }));
}

/** Widens the span rather than split a surrogate pair. */
function slice(text: string, start: number, end: number): string {
  const whole = (at: number, step: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + step : at);
  return text.slice(whole(Math.max(0, start), -1), whole(end, 1));
}

function cutAround(line: string, at: number): string {
  if (line.length <= LONGEST_LINE) return line;
  const start = Math.max(0, Math.min(at - LEAD, line.length - LONGEST_LINE));
  const end = start + LONGEST_LINE;
  return (start > 0 ? '…' : '') + slice(line, start, end) + (end < line.length ? '…' : '');
}

function cutSnippet(text: string, at: number, length: number): string {
  if (length > LONGEST_LINE) return `${slice(text, at - SNIPPET_MARGIN, at + LONGEST_LINE)}…`;
  return slice(text, at - SNIPPET_MARGIN, at + length + SNIPPET_MARGIN);
}
