import type { Box, Span } from '../geometry.js';
import { isRightToLeft } from '../right-to-left.js';
import type { Phrase } from './phrases.js';

/** A table as it was found on a page. */
export interface Table extends Box {
  /** Each cell's printed lines, with a line break between them. Cells run from left to right. */
  rows: string[][];
  /** Where the text of each column stands. Without them, the rows are whole but their columns are in doubt. */
  columns?: Span[];
  /** Whether it reads better as lines, unless it turns out to go on from a table with a heading. */
  isPlain?: boolean;
  /** Whether the first row is a heading, or `undefined` where nothing shows. */
  hasHeading?: boolean;
  /** Whether the first row is in bold type. */
  startsBold: boolean;
  phrases: Phrase[];
  /** Each amount that is merged over rows, with how many, as in `300 (3 rows)`. */
  mergedAmounts?: string[];
}

export function boxAround(phrases: Phrase[]): Box {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { left, right, baseline, fontSize } of phrases) {
    box.left = Math.min(box.left, left);
    box.right = Math.max(box.right, right);
    box.top = Math.min(box.top, baseline - 0.7 * fontSize);
    box.bottom = Math.max(box.bottom, baseline);
  }
  return box;
}

export function runsRightToLeft(phrases: Phrase[]): boolean {
  const worded = phrases.filter(({ kind }) => !kind);
  return worded.filter((phrase) => isRightToLeft(phrase)).length > worded.length / 2;
}
