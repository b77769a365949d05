import { inflateRawSync } from 'node:zlib';
import type { FileSearchMatch, SearchAnswer } from '../../../common/contract/search.js';
import { lineLocator } from '../../documents/locations.js';
import { escapeText } from '../../text/characters.js';
import { matchText } from './match-text.js';
import type { Pattern } from './pattern.js';

/* This runs in a worker thread, where a pattern that takes too long can be stopped. */

export interface MatchInput extends Omit<Pattern, 'notes'> {
  /** The blocks' bytes, end to end. */
  data: Uint8Array;
  /** Where each block lies in `data`. `textSize` is given only if the block is compressed. */
  blocks: { start: number; end: number; textSize?: number }[];
  /** In path order. Each is a span of a block's UTF-8 text. */
  files: { name: string; block: number; start: number; end: number; isDocument?: boolean }[];
  /** How many more files and matching lines the answer can take. Without `lines`, lines are only counted. */
  room: { files: number; lines?: number };
  context: number;
}

interface MatchOutput {
  results: SearchAnswer['results'];
  /** The room that is left in the answer after these results. */
  room: MatchInput['room'];
  /** A match was found that there was no room for. */
  overflowed: boolean;
  /** The regular expression engine ran out of stack. */
  gaveUp?: boolean;
  /** The time spent on matching alone. */
  ms: number;
}

export function matchLines({ source, flags, literals, data, blocks, files, room, context }: MatchInput): MatchOutput {
  // Without the u flag, V8 wrongly merges alternatives such as `ask|aſk` when it ignores case.
  const query = {
    regex: new RegExp(source, flags),
    context,
    literal: literals && compileAlternatives(literals, 'giu'),
  };
  // Read as Latin-1, bytes become a string at almost no cost, so a file without a literal is never decoded.
  const inBytes = literals && compileAlternatives(literals.map(asLatin1), 'i');
  const texts = blocks.map(({ start, end, textSize }) => {
    const bytes = Buffer.from(data.buffer, start, end - start);
    return textSize === undefined ? bytes : inflateRawSync(bytes, { chunkSize: textSize + 64 });
  });
  const started = performance.now();
  const output: Omit<MatchOutput, 'ms'> = { results: [], room, overflowed: false };
  try {
    for (const { name, block, start, end, isDocument } of files) {
      const bytes = (texts[block] as Buffer).subarray(start, end);
      if (inBytes && !inBytes.test(bytes.toString('latin1'))) continue;
      const text = bytes.toString();
      const found = matchText(text, query, room.lines ?? 0);
      if (found.count === 0) continue;
      if (isDocument) found.matchingLines = located(found.matchingLines, text);
      const isFull = room.files === 0 || room.lines === 0;
      if (!isFull) output.results.push({ fileName: name, ...found });
      output.overflowed = isFull || found.count > (room.lines ?? found.count);
      if (output.overflowed) break;
      room.files--;
      if (room.lines !== undefined) room.lines -= found.count;
    }
  } catch (error) {
    if (!(error instanceof RangeError || error instanceof SyntaxError)) throw error;
    output.gaveUp = true;
  }
  return { ...output, ms: performance.now() - started };
}

function located(matches: FileSearchMatch[], text: string): FileSearchMatch[] {
  const locate = lineLocator(text);
  return matches.map((match) => {
    const location = locate(match.lineNumber);
    return location ? { ...match, location } : match;
  });
}

const asLatin1 = (text: string): string => Buffer.from(text).toString('latin1');

const compileAlternatives = (literals: string[], flags: string): RegExp =>
  new RegExp(literals.map(escapeText).join('|'), flags);
