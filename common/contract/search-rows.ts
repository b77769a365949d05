import type { FileSearchResult } from './search.js';

interface SearchRow {
  fileName: string;
  lineNumber: number;
  line: string;
  /** False for a line of context. */
  isMatch: boolean;
  /** Where a matching line is in a document. */
  location?: string;
}

/** The lines of some results in order, each once, although the context of two matches may overlap. */
export function toRows(results: FileSearchResult[]): SearchRow[] {
  return results.flatMap(({ fileName, matchingLines }) => {
    const rows = new Map<number, SearchRow>();
    for (const { lineNumber: matched, line, location, before = [], after = [] } of matchingLines) {
      for (const [at, text] of [...before, line, ...after].entries()) {
        const lineNumber = matched - before.length + at;
        const isMatch = lineNumber === matched;
        const row = { fileName, lineNumber, line: text, isMatch };
        if (isMatch) rows.set(lineNumber, { ...row, location });
        else if (!rows.has(lineNumber)) rows.set(lineNumber, row);
      }
    }
    return [...rows.values()];
  });
}

/** A row's line, after its location if it has one. */
export const locatedLine = ({ line, location }: Pick<SearchRow, 'line' | 'location'>): string =>
  location ? `[${location}] ${line}` : line;
