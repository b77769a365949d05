// Lays out a Word or PowerPoint table whose cells may be merged, so that each value stands under its headings.

export interface TableCell {
  text: string;
  /** The first of the grid's columns that it covers, from 0, and the one after its last. */
  start: number;
  end: number;
  /** Whether it is the lower part of a cell that is merged over rows. */
  continues?: boolean;
}

export interface TableRow {
  cells: TableCell[];
  /** Whether the file marks it as a row of headings. */
  isHead?: boolean;
}

const MOST_REPEATED_CHARACTERS = 200;

/** A merged cell's text for its further rows and columns. A long text is whole only in its first place. */
export function repeatText(text: string): string {
  if (text.length <= MOST_REPEATED_CHARACTERS) return text;
  const start = text.slice(0, MOST_REPEATED_CHARACTERS / 2).replace(/\s\S*$|\p{Cs}$/u, '');
  const isStruck = start.split('~~').length % 2 === 0;
  return `${start}${isStruck ? '~~' : ''} …`;
}

/**
 * A heading that is merged over columns stands over each of them, and a value stands under each heading that it spans.
 * A title across the table and a row's label, such as "Total", are given once.
 */
export function layOutTable(allRows: TableRow[]): string[][] {
  const rows = allRows.filter(({ cells }) => cells.some(({ text }) => text));
  // Word's grid has a line wherever a cell of any row has an edge. A column in which no cell starts shows nothing.
  const columns = [...listStarts(rows, () => true)].sort((a, b) => a - b);
  const filled = listStarts(rows, ({ text }) => text !== '');
  const headed = new Set<number>();
  let isInHead = true;
  let above: TableRow | undefined;
  return rows.map((row) => {
    const isAlone = row.cells.filter(({ text }) => text).length === 1;
    const isTitle = isAlone && row.cells[0]?.text !== '';
    if (above && !row.isHead && !isSubheading(row, above)) isInHead = false;
    if (row.cells.length > 1) above = row;
    let at = 0;
    return columns.map((column) => {
      while ((row.cells[at]?.end ?? Infinity) <= column) at++;
      const cell = row.cells[at];
      if (!cell?.text || cell.start > column) return '';
      const isRepeated = isInHead ? !isTitle && filled.has(column) : at > 0 && headed.has(column);
      if (cell.start < column) return isRepeated ? repeatText(cell.text) : '';
      if (isInHead) headed.add(column);
      return cell.text;
    });
  });
}

function listStarts(rows: TableRow[], counts: (cell: TableCell) => boolean): Set<number> {
  const starts = new Set<number>();
  for (const { cells } of rows) for (const cell of cells) if (counts(cell)) starts.add(cell.start);
  return starts;
}

/** A row that divides the headings above it, beside a corner that is merged or empty. */
function isSubheading({ cells }: TableRow, above: TableRow): boolean {
  return cells.length > above.cells.length && (cells[0]?.text === '' || cells.some(({ continues }) => continues));
}
