import type { SearchAnswer, SearchOptions } from '../../../common/contract/search.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { runInThread, warmUpThread } from '../../core/threads/pool.js';
import { type Block, type FileText, measureText } from '../corpus/blocks.js';
import { mayHoldAny } from '../corpus/ngram-filter.js';
import type { MatchInput, matchLines } from './match-lines.js';
import type { Pattern } from './pattern.js';

/** Allows for decompressing, which is not the pattern's doing. */
const SLACK_MS = 500;

/** Gathers one search's results, within its caps and its time for matching. */
export class Matcher {
  readonly results: SearchAnswer['results'] = [];
  /** There are more matches than `results` can take. */
  overflowed = false;
  private room: MatchInput['room'];
  private readonly context: number;
  private readonly mayMatch: (filter: Uint8Array) => boolean;
  private spentMs = 0;

  constructor(
    private readonly pattern: Pattern,
    { context, output, limit }: SearchOptions,
    private readonly budgetMs: number,
  ) {
    this.context = context ?? 0;
    // Context counts toward the cap, which is there to bound the answer's size.
    const lines = Math.floor(LIMITS.searchLines / (1 + 2 * this.context));
    const files = Math.min(limit ?? LIMITS.searchFiles, LIMITS.searchFiles);
    this.room = (output ?? 'lines') === 'lines' ? { files, lines } : { files };
    this.mayMatch = mayHoldAny(pattern.literals);
    warmUpThread();
  }

  /** Takes the next files in path order. One call must end before the next. */
  async match(files: FileText[], signal: AbortSignal): Promise<void> {
    const input = this.buildInput(files);
    if (!input) return;
    const output = await runInThread<typeof matchLines>('matchLines', input, {
      timeoutMs: this.budgetMs - this.spentMs + SLACK_MS,
      transfer: [input.data.buffer as ArrayBuffer],
      signal,
    });
    this.spentMs += output?.ms ?? 0;
    if (!output || output.gaveUp || this.spentMs > this.budgetMs) {
      const fault = output?.gaveUp ? 'backtracks too deeply' : `took more than ${this.budgetMs / 1000} s to match`;
      throw new AfsError(
        'pattern_timeout',
        `The pattern ${fault}. Avoid nested repeats such as (a+)+, add some literal text, or narrow the directory or glob.`,
      );
    }
    this.results.push(...output.results);
    this.room = output.room;
    this.overflowed = output.overflowed;
  }

  /** Copies the blocks that may hold a match into one buffer, which the thread takes over. */
  private buildInput(candidates: FileText[]): MatchInput | undefined {
    const chosen = [...new Set(candidates.map(({ block }) => block))].filter(
      ({ filter }) => !filter || this.mayMatch(filter),
    );
    if (chosen.length === 0) return undefined;
    const numbers = new Map<Block, number>(chosen.map((block, number) => [block, number]));
    const data = new Uint8Array(chosen.reduce((sum, block) => sum + block.data.length, 0));
    let end = 0;
    const blocks = chosen.map((block) => {
      const start = end;
      data.set(block.data, start);
      end += block.data.length;
      return { start, end, textSize: block.filter && measureText(block) };
    });
    const files = candidates.flatMap(({ entry, block, start }) => {
      const number = numbers.get(block);
      if (number === undefined) return [];
      return { name: entry.key, block: number, start, end: start + entry.length, isDocument: Boolean(entry.document) };
    });
    const { source, flags, literals } = this.pattern;
    return { source, flags, literals, data, blocks, files, room: this.room, context: this.context };
  }
}
