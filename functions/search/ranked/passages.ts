import { crc32 } from 'node:zlib';
import { markedLocation } from '../../documents/locations.js';

/** Some whole lines of a file, or a piece of a very long one. `start` and `end` are offsets in the text. */
interface Span {
  start: number;
  end: number;
  startLine: number;
  endLine: number;
}

/** Passages in a row that have the same headings and location. */
interface Section {
  /** The headings that it stands under, outermost first, its own included. */
  headings: string[];
  location?: string;
  passages: Span[];
}

/** A passage aims at a length between these, in characters. */
const SHORTEST = 200;
const LONGEST = 450;
/** A longer line is cut into pieces. */
const LONGEST_LINE = 2000;
const LONGEST_HEADING = 200;
/** A section may have millions of lines, so only this many are held. Choosing a passage's end looks at under half. */
const UNITS_HELD = 8192;

const LINE = /([^\r\n]*)(?:\r\n|\n|\r|$)/g;
const HEADING = /^(#{1,6})[ \t]+\S/;
const FENCE = /^ {0,3}(```|~~~)/;
/** In other files, such as scripts, `#` starts a comment. */
const PROSE_NAME = /(\.(md|mdx|markdown|txt)|(^|\/)[^./]+)$/i;
/** Where a very long line may be cut, best first: after a sentence, or after any word. */
const BREAKS = [/[.!?]\s+|[。！？]/g, /[\s,;、，]+/g];

/** What passages are put together from: a line that is not blank, or a piece of one. */
interface Unit {
  start: number;
  end: number;
  line: number;
  /** How good a place its end is for the end of a passage. */
  rank: number;
  isPiece?: boolean;
}

/** Divides a file into passages. None runs across a heading, or from one page, sheet or slide to the next. */
export function* splitIntoSections(text: string, name: string, isDocument: boolean): Generator<Section> {
  const hasHeadings = isDocument || PROSE_NAME.test(name);
  let headings: string[] = [];
  let location: string | undefined;
  let units: Unit[] = [];
  let hasBody = false;
  let inFence = false;
  let line = 0;
  /** Takes the passages that start before an offset. */
  const take = (before = text.length): Section => {
    const passages = groupIntoPassages(units).filter(({ start }) => start < before);
    const end = passages.at(-1)?.end ?? 0;
    units = units.filter(({ start }) => start >= end);
    return { headings: headings.filter(Boolean), location, passages };
  };
  for (const { 1: content = '', index: start } of text.matchAll(LINE)) {
    line++;
    if (!/\S/.test(content)) {
      const last = units.at(-1);
      // The end of a paragraph outranks every checksum.
      if (last?.line === line - 1) last.rank += 2 ** 32;
      continue;
    }
    const mark = isDocument ? markedLocation(content) : undefined;
    if (hasHeadings && !isDocument && FENCE.test(content)) inFence = !inFence;
    const level = hasHeadings && !inFence ? HEADING.exec(content)?.[1]?.length : undefined;
    if (mark || (level && hasBody)) {
      yield take();
      hasBody = false;
    } else if (units.length >= UNITS_HELD) yield take(units.at(-UNITS_HELD / 2)?.start);
    if (mark) {
      location = mark;
      // A sheet's name is its heading. The other marks are not the author's words.
      if (!mark.startsWith('page')) headings = mark.startsWith('sheet ') ? [mark.slice('sheet '.length)] : [];
      continue;
    }
    if (level) {
      headings = headings.slice(0, level);
      headings[level] = content.slice(level, LONGEST_HEADING);
    } else hasBody = true;
    if (content.length <= LONGEST_LINE) units.push({ start, end: start + content.length, line, rank: crc32(content) });
    else
      for (const [from, to] of splitLongLine(content))
        units.push({ start: start + from, end: start + to, line, rank: 0, isPiece: true });
  }
  yield take();
}

/**
 * Each passage ends at the line of highest rank that gives it a fair length. A rank comes from the line's own text, so
 * after an edit the boundaries soon fall where they fell before, and the later passages keep their vectors.
 */
function groupIntoPassages(units: Unit[]): Span[] {
  const passages: Span[] = [];
  for (let from = 0; from < units.length; ) {
    const first = units[from] as Unit;
    const lengthTo = (at: number) => (units[at] as Unit).end - first.start;
    let best = from;
    for (let at = from + 1; !first.isPiece && at < units.length; at++) {
      const unit = units[at] as Unit;
      const isShort = lengthTo(best) < SHORTEST;
      if (unit.isPiece || lengthTo(at) > (isShort ? LONGEST_LINE + SHORTEST : LONGEST)) break;
      if (isShort || at === units.length - 1 || unit.rank >= (units[best] as Unit).rank) best = at;
    }
    const last = units[best] as Unit;
    passages.push({ start: first.start, end: last.end, startLine: first.line, endLine: last.line });
    from = best + 1;
  }
  return passages;
}

function* splitLongLine(line: string): Generator<[start: number, end: number]> {
  let start = 0;
  while (line.length - start > LONGEST + SHORTEST) {
    const window = line.slice(start + SHORTEST, start + LONGEST);
    const breaks = BREAKS.map((pattern) => [...window.matchAll(pattern)]).find((found) => found.length > 0) ?? [];
    const ranks = breaks.map(({ index }) => crc32(line.slice(start + SHORTEST + index - 16, start + SHORTEST + index)));
    const best = breaks[ranks.indexOf(Math.max(...ranks))];
    let end = start + (best ? SHORTEST + best.index + best[0].length : LONGEST);
    // A surrogate pair stays whole.
    if ((line.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    yield [start, end];
    start = end;
  }
  yield [start, line.length];
}
