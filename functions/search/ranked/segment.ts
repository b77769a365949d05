import { crc32 } from 'node:zlib';
import { decodeFrame } from '../../storage/cache/frame.js';
import { RecordKind } from '../../storage/records.js';
import type { FileText } from '../corpus/blocks.js';
import type { Corpus } from '../corpus/corpus.js';
import { hasForms, isInnerWord, likeness, SHORTEST_ROOT } from './words.js';

/*
 * A segment is an inverted index of some files, and never changes. It holds no totals: a search counts only the files
 * that it may read. The body of its frame has four parts:
 *
 * 1. For each passage, the 32-bit numbers that `FIELDS` names.
 * 2. For each term, and once more for the end, where it starts in the header's `terms`.
 * 3. Likewise, where its postings start.
 * 4. The postings, as varints. Each is twice the gap to the term's previous passage, plus one if a count follows.
 */

/** `start` and `end` are offsets in the file's UTF-8 text. `checksum` is the CRC-32 of the passage's text. */
export const FIELDS = ['start', 'end', 'startLine', 'endLine', 'termCount', 'checksum'] as const;
export type PassageRow = Record<(typeof FIELDS)[number], number>;
const TERM_COUNT = FIELDS.indexOf('termCount');

export interface IndexedFile {
  key: string;
  /** What `getTextVersion` gave for the text that was indexed. */
  version: string;
  /** The number of its first passage in the segment. */
  first: number;
  count: number;
  /** It was not indexed, and so has no passages. */
  hasTooManyWords?: true;
  /** For a document, the line of the first passage in each of its parts. */
  locations?: [line: number, location: string][];
}

interface SegmentHeader {
  files: IndexedFile[];
  passageCount: number;
  termCount: number;
  /** In order, each with a line feed before it, and one more at the end. */
  terms: string;
}

export const segmentHeaders = new RecordKind<SegmentHeader>('word index', 1);

/**
 * Changes whenever a file's text does, also if only its decoding has. A store that keeps no packs may have ETags that
 * miss a change. There a block is one file's text, just read, so its checksum takes their place.
 */
export function getTextVersion({ store }: Corpus, { entry, block }: FileText): string {
  const { etag, length, encoding = '', extractor = 0, document } = entry;
  const unread = document?.unreadPages ? ` ${document.unreadPages}` : '';
  return `${store.keepsPacks ? etag : crc32(block.data)} ${length} ${encoding} ${extractor}${unread}`;
}

export class Segment {
  readonly files: IndexedFile[];
  readonly passageCount: number;
  /** About how much memory it takes. */
  readonly size: number;
  private readonly terms: string;
  private readonly rows: Uint32Array;
  private readonly termStarts: Uint32Array;
  private readonly postingStarts: Uint32Array;
  private readonly postings: Uint8Array;

  /** Gives `undefined` for a segment that is damaged, or of another format. */
  static decode(bytes: Uint8Array): Segment | undefined {
    const frame = decodeFrame(segmentHeaders, bytes);
    return frame && new Segment(frame.header, frame.body);
  }

  private constructor({ files, passageCount, termCount, terms }: SegmentHeader, body: Uint8Array) {
    let at = 0;
    const take = (count: number) => {
      at += count * 4;
      return new Uint32Array(body.buffer, body.byteOffset + at - count * 4, count);
    };
    this.files = files;
    this.passageCount = passageCount;
    this.terms = terms;
    this.rows = take(passageCount * FIELDS.length);
    this.termStarts = take(termCount + 1);
    this.postingStarts = take(termCount + 1);
    this.postings = body.subarray(at);
    this.size = body.buffer.byteLength + terms.length * 2 + files.length * 400;
  }

  holdsAny(keys: ReadonlySet<string>): boolean {
    return this.files.some(({ key }) => keys.has(key));
  }

  row(passage: number): PassageRow {
    const numbers = this.rows.subarray(passage * FIELDS.length);
    const [start = 0, end = 0, startLine = 0, endLine = 0, termCount = 0, checksum = 0] = numbers;
    return { start, end, startLine, endLine, termCount, checksum };
  }

  countTerms(passage: number): number {
    return this.rows[passage * FIELDS.length + TERM_COUNT] as number;
  }

  /** The number of each term that is a form of `asked`, in order and with its likeness. That of `asked` itself is 1. */
  findForms(asked: string): [term: number, likeness: number][] {
    const inflects = hasForms(asked);
    const start = inflects ? asked.slice(0, SHORTEST_ROOT) : `${asked}\n`;
    const candidates = new Set<number>();
    let next = this.findFirstTerm((term) => this.readTerm(term) >= (inflects ? start : asked));
    while (this.terms.startsWith(start, (this.termStarts[next] as number) + 1)) candidates.add(next++);
    if (inflects && isInnerWord(asked)) {
      for (let at = this.terms.indexOf(asked); at >= 0; at = this.terms.indexOf(asked, at + 1)) {
        candidates.add(this.findFirstTerm((term) => (this.termStarts[term + 1] as number) > at));
      }
    }
    const forms: [number, number][] = [];
    for (const number of candidates) {
      const term = this.readTerm(number);
      const weight = term === asked ? 1 : likeness(asked, term);
      if (weight > 0) forms.push([number, weight]);
    }
    return forms.sort(([a], [b]) => a - b);
  }

  /** Calls `visit` for each passage that has a term, with how often it has it. */
  eachPosting(term: number, visit: (passage: number, count: number) => void): void {
    const { postings } = this;
    let at = this.postingStarts[term] as number;
    const end = this.postingStarts[term + 1] as number;
    const next = () => {
      let value = 0;
      for (let shift = 0; ; shift += 7) {
        const byte = postings[at++] ?? 0;
        value |= (byte & 127) << shift;
        if (byte < 128) return value;
      }
    };
    for (let passage = 0; at < end; ) {
      const value = next();
      passage += value >>> 1;
      visit(passage, value & 1 ? next() : 1);
    }
  }

  private readTerm(term: number): string {
    return this.terms.slice((this.termStarts[term] as number) + 1, this.termStarts[term + 1]);
  }

  /** A binary search, for a test that holds from some term on. It gives the count of the terms if it holds for none. */
  private findFirstTerm(test: (term: number) => boolean): number {
    let [low, high] = [0, this.termStarts.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (test(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
