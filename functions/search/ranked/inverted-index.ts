import { extractRunTerms, RUN } from './words.js';

/** A table of numbers may have millions of runs that each come once. */
const RUNS_REMEMBERED = 100_000;

/** A list of 32-bit numbers that grows. It takes half the memory of an array, and none of the garbage collector's time. */
export class Numbers {
  length = 0;
  private items = new Uint32Array(1024);

  push(value: number): void {
    if (this.length === this.items.length) {
      const items = new Uint32Array(this.length * 2);
      items.set(this.items);
      this.items = items;
    }
    this.items[this.length++] = value;
  }

  get all(): Uint32Array {
    return this.items.subarray(0, this.length);
  }
}

/** Gathers the terms of numbered passages, and then lists the passages of each term as `segment.ts` describes. */
export class InvertedIndex {
  private readonly ids = new Map<string, number>();
  /** Most runs have been seen before, and to find their terms again would take most of the time. */
  private readonly idsByRun = new Map<string, number[]>();
  /** The id of each term of each passage, in the order of the text. */
  private readonly occurrences = new Numbers();
  /** Where each passage ends in `occurrences`. */
  private readonly ends = new Numbers();

  get passageCount(): number {
    return this.ends.length;
  }

  /** Adds one passage, and gives how many terms it has. */
  add(...texts: string[]): number {
    const { occurrences } = this;
    const start = occurrences.length;
    for (const text of texts) {
      for (const run of text.match(RUN) ?? []) {
        for (const id of this.idsByRun.get(run) ?? this.learn(run)) occurrences.push(id);
      }
    }
    this.ends.push(occurrences.length);
    return occurrences.length - start;
  }

  encode() {
    const terms = [...this.ids.keys()].sort();
    const { passages, starts } = this.byTerm();
    const termStarts = new Uint32Array(terms.length + 1);
    const postingStarts = new Uint32Array(terms.length + 1);
    // A gap takes at most four bytes, and a count no more than the repeats that it stands for.
    const bytes = new Uint8Array(passages.length * 4);
    let length = 0;
    const write = (value: number) => {
      let rest = value;
      for (; rest > 127; rest >>>= 7) bytes[length++] = (rest & 127) | 128;
      bytes[length++] = rest;
    };
    for (const [number, term] of terms.entries()) {
      const id = this.ids.get(term) as number;
      const end = starts[id + 1] as number;
      for (let at = starts[id] as number, previous = 0; at < end; ) {
        const passage = passages[at] as number;
        let count = 0;
        for (; at < end && passages[at] === passage; at++) count++;
        write((passage - previous) * 2 + Number(count > 1));
        if (count > 1) write(count);
        previous = passage;
      }
      termStarts[number + 1] = (termStarts[number] as number) + term.length + 1;
      postingStarts[number + 1] = length;
    }
    const parts = [termStarts, postingStarts, bytes.subarray(0, length)];
    return { terms: terms.length > 0 ? `\n${terms.join('\n')}\n` : '\n', termCount: terms.length, parts };
  }

  /** A counting sort: the passage of each occurrence, grouped by the term's id, and where each group starts. */
  private byTerm(): { passages: Uint32Array; starts: Uint32Array } {
    const occurrences = this.occurrences.all;
    const starts = new Uint32Array(this.ids.size + 1);
    for (const id of occurrences) (starts[id + 1] as number)++;
    for (let id = 1; id < starts.length; id++) (starts[id] as number) += starts[id - 1] as number;
    const next = starts.slice();
    const passages = new Uint32Array(occurrences.length);
    let at = 0;
    for (const [passage, end] of this.ends.all.entries()) {
      for (; at < end; at++) passages[(next[occurrences[at] as number] as number)++] = passage;
    }
    return { passages, starts };
  }

  private learn(run: string): number[] {
    const ids = extractRunTerms(run).map((term) => {
      if (!this.ids.has(term)) this.ids.set(term, this.ids.size);
      return this.ids.get(term) as number;
    });
    if (this.idsByRun.size < RUNS_REMEMBERED) this.idsByRun.set(run, ids);
    return ids;
  }
}
