import { listNames, quote } from '../../../common/quote.js';
import { remember } from '../../core/remember.js';

/** Collects what the answer must say about a document. Each sentence is said once, with a few of its cases. */
export class Notes {
  private readonly cases = new Map<string, Set<string>>();

  /** The sentence has no full stop. */
  add(sentence: string, example?: string): void {
    const examples = remember(this.cases, sentence, () => new Set());
    if (example !== undefined) examples.add(example);
  }

  list(): string[] {
    return [...this.cases].map(([sentence, examples]) =>
      examples.size === 0 ? `${sentence}.` : `${sentence}: ${listNames([...examples].map((it) => quote(it, 80)))}.`,
    );
  }
}
