// Decides whether a hyphen at the end of a printed line belongs to its word.
import { BREAK_HYPHEN } from './lines.js';

const WORD = new RegExp(`[\\p{L}${BREAK_HYPHEN}-]+`, 'gu');
const LONGEST_WORD = 60;

export class Hyphens {
  /** The document's unbroken words in lower case, with hyphenated compounds whole. Most documents never need them. */
  private words?: Set<string>;
  private doubtful = new Set<string>();

  constructor(private readonly listLines: () => string[]) {}

  /** Whether the hyphen stays between a line's text, given without it, and the next line. */
  stays(stem: string, next: string): boolean {
    const before = /\p{L}*$/u.exec(stem.slice(-LONGEST_WORD))?.[0] ?? '';
    const after = /^\p{L}*/u.exec(next)?.[0] ?? '';
    if (!before || !after) return true;
    this.words ??= gatherWords(this.listLines());
    const { words } = this;
    const isKnown = (word: string) => words.has(word.toLowerCase());
    if (isKnown(before + after)) return false;
    if (isKnown(`${before}-${after}`) || /^\p{Lu}/u.test(after) !== /\p{Lu}$/u.test(before)) return true;
    if (before.length > 1 && after.length > 2) this.doubtful.add(`${before}-${after}`);
    return false;
  }

  /** The words joined without evidence since the last call, with their hyphens, so that either spelling is found. */
  takeDoubtful(): string[] {
    const words = [...this.doubtful];
    this.doubtful = new Set();
    return words;
  }
}

function gatherWords(lines: string[]): Set<string> {
  const words = new Set<string>();
  let startsInWord = false;
  for (const line of lines) {
    for (const word of line.toLowerCase().match(WORD)?.slice(Number(startsInWord)) ?? []) words.add(word);
    startsInWord = line.endsWith(BREAK_HYPHEN);
  }
  return words;
}
