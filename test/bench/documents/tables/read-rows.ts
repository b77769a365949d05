// Reads a converter's text as a reader would: which of the true rows is this, and what heading is each cell under?

export interface ReadRow {
  /** The index of the true row that it shares most with. */
  index: number;
  /** How much it shares. */
  weight: number;
  cells: { text: string; heading?: string }[];
}

export const splitWords = (text: string) => text.split(/\s+/).filter(Boolean);
export const dropSpaces = (text: string) => text.replace(/\s+/g, '');

/** The cells of every line that is a row of a Markdown table, without Markdown's own marks. */
function parseRows(text: string): string[][] {
  const unmark = (cell: string) => cell.replace(/<br\s*\/?>/g, ' ').replace(/<\/?[a-z]+>|[*\\]/g, '');
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^\|.*\|$/.test(line) && !/^(\|\s*:?-{3,}:?\s*)+\|$/.test(line))
    .map((line) => line.slice(1, -1).split(/(?<!\\)\|/))
    .map((cells) => cells.map((cell) => splitWords(unmark(cell)).join(' ')));
}

/** The headings that `rows` give to their columns, unless they are no heading rows. */
function findHeadings(rows: string[][], headings: string[]): (string | undefined)[] | undefined {
  const columns = Array.from({ length: rows.at(-1)?.length ?? 0 }, (_, column) =>
    rows.map((cells) => dropSpaces(cells[column] ?? '')).filter(Boolean),
  );
  const whole = columns.map((pieces) => {
    for (let end = pieces.length; end > 0; end--) {
      for (let start = Math.max(0, end - 5); start < end; start++) {
        const found = headings.find((heading) => dropSpaces(heading) === pieces.slice(start, end).join(''));
        if (found) return found;
      }
    }
    return undefined;
  });
  const named = columns.map((pieces, column) => {
    const piece = pieces.at(-1) ?? '';
    const owners = headings.filter((heading) => piece.length >= 3 && dropSpaces(heading).includes(piece));
    const text = pieces.slice(-3).join('');
    const isFused = headings.some((heading) => heading !== owners[0] && text.includes(dropSpaces(heading)));
    return whole[column] ?? (owners.length === 1 && !isFused ? owners[0] : undefined);
  });
  return whole.some(Boolean) || named.filter(Boolean).length >= 2 ? named : undefined;
}

/** Gives a function that tells the true row from a row's cells. A word counts for less the more rows have it. */
function makeMatcher(truth: string[][], headings: string[]) {
  const rowsByWord = new Map<string, Set<number>>();
  for (const [index, values] of truth.entries()) {
    for (const word of values.flatMap(splitWords)) rowsByWord.set(word, (rowsByWord.get(word) ?? new Set()).add(index));
  }
  const headingWords = new Set(headings.flatMap(splitWords));
  return (cells: string[]) => {
    const words = [...new Set(cells.flatMap(splitWords))];
    if (words.every((word) => headingWords.has(word))) return undefined;
    const weights = truth.map(() => 0);
    for (const rows of words.map((word) => rowsByWord.get(word) ?? new Set<number>())) {
      for (const index of rows) weights[index] = (weights[index] ?? 0) + 1 / rows.size;
    }
    const weight = Math.max(...weights);
    return weight >= 0.5 ? { index: weights.indexOf(weight), weight } : undefined;
  };
}

export function readRows(text: string, truth: string[][], headings: string[]): ReadRow[] {
  const match = makeMatcher(truth, headings);
  const read: ReadRow[] = [];
  let current: (string | undefined)[] = [];
  let above: string[][] = [];
  for (const cells of parseRows(text)) {
    const found = match(cells);
    if (!found) {
      above.push(cells);
      continue;
    }
    current = findHeadings(above, headings) ?? current;
    above = [];
    read.push({ ...found, cells: cells.map((text, column) => ({ text, heading: current[column] })) });
  }
  return read;
}
