// Lays out a Word or PowerPoint table whose cells may be merged, so that each value stands under its headings.
import { type Markdown, remarkOnMerges } from '../markdown.js';

export interface TableCell {
  text: string;
  /** The first of the grid's columns that it covers, from 0, and the one after its last. */
  start: number;
  end: number;
  /** Whether it is the lower part of a cell that is merged over rows. */
  continues?: boolean;
}

/** A row in which each cell has the next column is kept as its texts, so that a long table takes little memory. */
export type TableRow = string[] | { cells: TableCell[]; isHead?: boolean };

/** `isHead` says whether the file marks it as a row of headings. */
export function makeRow(cells: TableCell[], isHead?: boolean): TableRow {
  const isPlain =
    !isHead && cells.every(({ start, end, continues }, at) => start === at && end === at + 1 && !continues);
  if (isPlain) return cells.map(({ text }) => text);
  return { cells: cells.map(({ text, start, end, continues }) => ({ text, start, end, continues })), isHead };
}

const listCells = (row: TableRow = []): TableCell[] =>
  Array.isArray(row) ? row.map((text, start) => ({ text, start, end: start + 1 })) : row.cells;

const MOST_REPEATED_CHARACTERS = 200;

/** A merged cell's text for its further rows and columns. A long text is whole only in its first place. */
export function repeatText(text: string): string {
  if (text.length <= MOST_REPEATED_CHARACTERS) return text;
  const start = text.slice(0, MOST_REPEATED_CHARACTERS / 2).replace(/\s\S*$|\p{Cs}$/u, '');
  const isStruck = start.split('~~').length % 2 === 0;
  return `${start}${isStruck ? '~~' : ''} …`;
}

/** One number, with at most a currency or a unit of a few letters. */
const FIGURE = /^(?:[A-Z]{3} ?)?[^\p{L}\d]*\d[\d.,' ]*(?:[\p{Sc})]|\p{L}{1,3})?$/u;

/** A figure that is repeated is named after the table, so that nobody adds it up twice. */
export function writeTable(rows: TableRow[], out: Markdown): void {
  const figures: { text: string; first: number; last: number }[] = [];
  const latest = new Map<number, (typeof figures)[number]>();
  const noteRepeat = ({ text, start, continues }: TableCell, row: number) => {
    const above = continues ? latest.get(start) : undefined;
    if (above?.last === row - 1) above.last = row;
    else if (FIGURE.test(text)) {
      const figure = { text, first: continues ? row - 1 : row, last: row };
      latest.set(start, figure);
      figures.push(figure);
    }
  };
  out.addTable(layOutTable(rows, noteRepeat));
  const places = figures.map(
    ({ text, first, last }) => `${text} in ${first < last ? `rows ${first}-` : 'row '}${last}`,
  );
  out.add(remarkOnMerges(places.join('; ')));
}

/**
 * A heading that is merged over columns stands over each of them, and a value stands under each heading that it spans.
 * A title across the table and a row's label, such as "Total", are given once. So is a cell that does not line up with
 * the headings, as in a form whose rows have nothing to do with each other. Every row must have some text.
 * `noteRepeat` is told of each repeated cell that is neither a heading nor a row's label, with its row from 1.
 */
function* layOutTable(rows: TableRow[], noteRepeat: (value: TableCell, row: number) => void): Generator<string[]> {
  const { findColumn, width, narrowest } = measureGrid(rows);
  const headingEdges = new Set([width]);
  let isInHead = true;
  let cellsAbove = 0;
  for (const [at, row] of rows.entries()) {
    const cells = listCells(row);
    // The head goes on for as long as each row divides the one above it further.
    if (cellsAbove > 1 && cells.length <= cellsAbove && (Array.isArray(row) || !row.isHead)) isInHead = false;
    cellsAbove = Math.max(cellsAbove, cells.length);
    const below = Array.isArray(rows[at + 1]) ? [] : listCells(rows[at + 1]);
    const isHeading = isInHead || (below.length > cells.length && below.some(({ continues }) => continues));
    const isTitle = cells.every(({ text }, index) => index === 0 || !text);
    const line: string[] = Array(at === 0 ? width : findColumn(cells.at(-1)?.end ?? 0)).fill('');
    for (const cell of cells) {
      const [start, end] = [findColumn(cell.start), findColumn(cell.end)];
      if (isHeading) headingEdges.add(start);
      const spansHeadings = start > 0 && headingEdges.has(start) && headingEdges.has(end);
      line[start] = cell.text;
      let isRepeated = cell.continues;
      for (let column = start + 1; column < end; column++) {
        const isOverValues = !isTitle && (narrowest.get(column) ?? Infinity) <= end;
        if (!(isHeading ? isOverValues : spansHeadings && headingEdges.has(column))) continue;
        line[column] = repeatText(cell.text);
        isRepeated = true;
      }
      if (isRepeated && !isHeading && start > 0) noteRepeat(cell, at + 1);
    }
    yield line;
  }
}

/** Word's grid has a line wherever a cell of any row has an edge. A column in which no cell starts is left out. */
function measureGrid(rows: TableRow[]) {
  const [starts, edges] = [new Set<number>(), new Set<number>()];
  const textEnds = new Map<number, number>();
  for (const row of rows) {
    for (const { text, start, end } of listCells(row)) {
      starts.add(start);
      edges.add(start).add(end);
      if (text && end < (textEnds.get(start) ?? Infinity)) textEnds.set(start, end);
    }
  }
  const columns = new Map<number, number>();
  let width = 0;
  for (const edge of [...edges].sort((a, b) => a - b)) columns.set(edge, starts.has(edge) ? width++ : width);
  const findColumn = (edge: number) => columns.get(edge) ?? 0;
  /** For each column, where the narrowest text that starts in it ends. */
  const narrowest = new Map([...textEnds].map(([start, end]) => [findColumn(start), findColumn(end)]));
  return { findColumn, width, narrowest };
}
