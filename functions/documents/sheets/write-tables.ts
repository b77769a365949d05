// Writes a sheet's tables so that every cell's address can be told: a line such as `(B3:D7)` comes before each, and
// its empty rows and columns are either kept or named in that line.
import { type Markdown, remarkOnMerges } from '../markdown.js';
import { formatAddress, formatColumn, formatRange } from './addresses.js';
import type { Block } from './find-tables.js';
import { countHeadingRows } from './headings.js';
import { listIndents, markIndents } from './indents.js';
import { repeatMerged } from './merges.js';
import { listColumns, type Row, type Slot } from './rows.js';

/** Longer runs of empty rows and columns are left out, so that a far cell costs no more than a near one. */
const MOST_EMPTY_ROWS = 5;
const MOST_EMPTY_COLUMNS = 2;

/** Bounds the work on each row of a very wide merge. */
const WIDEST_REPEATED = 64;

const HIDDEN_ROW = '(hidden row)';
const HIDDEN_COLUMN = '(hidden column)';

type IsHidden = (column: number) => boolean;

export function writeBlocks(blocks: Block[], isHiddenColumn: IsHidden, out: Markdown): void {
  for (const { kind, rows } of blocks) {
    if (kind === 'table') writeTable(rows, isHiddenColumn, out);
    else for (const row of rows) writeLine(row, isHiddenColumn, out);
  }
}

function writeLine({ number, isHidden, slots, texts }: Row, isHiddenColumn: IsHidden, out: Markdown): void {
  const { column, width } = slots[0] as Slot;
  const mark = isHidden ? HIDDEN_ROW : width === 1 && isHiddenColumn(column) ? HIDDEN_COLUMN : '';
  out.add(`(${formatAddress(number, column)}) ${texts} ${mark}`);
}

function writeTable(rows: Row[], isHiddenColumn: IsHidden, out: Markdown): void {
  const used = listColumns(rows);
  const columns = used.flatMap((column, at) => {
    const gap = column - (used[at - 1] ?? column - 1) - 1;
    return gap > MOST_EMPTY_COLUMNS ? column : Array.from({ length: gap + 1 }, (_, it) => column - gap + it);
  });
  const positions = new Map(columns.map((column, position) => [column, position]));
  const headingRows = countHeadingRows(rows);
  const [isUsed, isHeaded] = [new Set(used), new Set(listColumns(rows.slice(0, Math.max(1, headingRows))))];
  const isHead = ({ slots }: Row, at: number) => at < headingRows && (slots.length > 1 || at === 0);
  const indents = listIndents(rows.filter((row, at) => !isHead(row, at)));
  const repeatedNumbers: string[] = [];

  /** A merged heading shows over each of its columns, and a merged value under each of its headings. */
  const spreadRow = (row: Row, at: number): string[] => {
    const { number, slots } = row;
    const texts = isHead(row, at) ? row.texts.split('\n') : markIndents(row, indents);
    const cells: string[] = [];
    const isHeading = at < headingRows;
    for (const [index, text] of texts.entries()) {
      const { column, kind, width, height } = slots[index] as Slot;
      const position = positions.get(column) ?? 0;
      while (cells.length < position) cells.push('');
      cells.push(text);
      if (width === 1 && height === 1) continue;
      // A title, or a label such as "Total", is no value of the columns that it runs over.
      const isLabel = position === 0 && kind === 'text' && (!isHeading || slots.length === 1);
      const end = column + (isLabel ? 1 : isHeading ? width : Math.min(width, WIDEST_REPEATED));
      for (let next = position + 1; (columns[next] ?? end) < end; next++) {
        if (!(isHeading ? isUsed : isHeaded).has(columns[next] ?? 0)) continue;
        while (cells.length < next) cells.push('');
        cells.push(repeatMerged(text, number, column));
      }
      const isRepeated = cells.length > position + 1 || (rows[at + 1]?.number ?? number + height) < number + height;
      if (kind !== 'number' || isHeading || height === 0 || !isRepeated) continue;
      repeatedNumbers.push(
        formatRange({ top: number, left: column, bottom: number + height - 1, right: column + width - 1 }),
      );
    }
    return cells;
  };

  function* spreadRows(): Generator<string[]> {
    for (const [at, row] of rows.entries()) {
      const gap = row.number - (rows[at - 1]?.number ?? row.number) - 1;
      for (let empty = 0; gap <= MOST_EMPTY_ROWS && empty < gap; empty++) yield [];
      const cells = spreadRow(row, at);
      if (row.isHidden) cells[positions.get(row.slots[0]?.column ?? 0) ?? 0] += ` ${HIDDEN_ROW}`;
      yield at > 0 ? cells : columns.map(markHidden(cells));
    }
  }
  const markHidden = (head: string[]) => (column: number, position: number) =>
    `${head[position] ?? ''} ${isUsed.has(column) && isHiddenColumn(column) ? HIDDEN_COLUMN : ''}`;

  out.addCells(describeCells(rows, used), spreadRows());
  out.add(remarkOnMerges(repeatedNumbers.join(', ')));
}

/** Such as `B3:D7`, or `A1:Z90, without the empty rows 8-88 and columns C-Y`. */
function describeCells(rows: Row[], columns: number[]): string {
  const numbers = rows.map(({ number }) => number);
  const [top = 0, left = 0] = [numbers[0], columns[0]];
  const range = formatRange({ top, left, bottom: numbers.at(-1) ?? top, right: columns.at(-1) ?? left });
  const leftOut = [
    listGaps('rows', numbers, MOST_EMPTY_ROWS, String),
    listGaps('columns', columns, MOST_EMPTY_COLUMNS, formatColumn),
  ].filter(Boolean);
  return leftOut.length > 0 ? `${range}, without the empty ${leftOut.join(' and ')}` : range;
}

function listGaps(label: string, used: number[], most: number, format: (index: number) => string): string {
  const gaps: string[] = [];
  for (const [at, index] of used.entries()) {
    const first = (used[at - 1] ?? index) + 1;
    if (index - first > most) gaps.push(`${format(first)}-${format(index - 1)}`);
  }
  return gaps.length > 0 ? `${label} ${gaps.join(', ')}` : '';
}
