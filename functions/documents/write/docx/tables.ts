import { Paragraph, Table, TableCell, TableRow } from 'docx';
import { AfsError } from '../../../../common/errors.js';
import type { TableBlock } from '../markdown/blocks.js';
import { joinSpans, type Span } from '../markdown/spans.js';
import { isRightToLeft, measureLongestWord, measureText } from '../scripts.js';
import type { DocxContext } from './context.js';
import { type Area, CELL_PADDING } from './page.js';
import { writeRuns } from './runs.js';

const WORD_COLUMNS = 63;
/** The size of a table's text, and the least that it shrinks to, in half-points. */
const FONT_SIZE = { usual: 20, least: 12 };
/** The width of a character at the usual size. It is that of a digit, with a little to spare. */
const CHARACTER_TWIPS = 114;
/** A longer word, such as an address, is broken. */
const LONGEST_WORD = 22;
const IMAGE_CHARACTERS = 24;
const FIGURE = /^[-+−(]?\p{Sc}? ?[-−]?\d[\d.,' ]*(?: ?[%\p{Sc}kKMB])?\)?$/u;
const NO_FIGURE = /^([-–—]|n\/a)?$/i;
const LINE = { style: 'single', size: 4, color: 'BFC5CE' } as const;
const BORDERS = { top: LINE, left: LINE, bottom: LINE, right: LINE, insideHorizontal: LINE, insideVertical: LINE };

/** Capitals and a few other signs are wider than a digit by about a third, and some letters by more. */
const widen = (text: string) => text.replace(/[mwMW%@]|\p{Lu}{1,3}|[\u0400-\u04ff]{5}/gu, '$&_');
const sum = (numbers: number[]) => numbers.reduce((total, it) => total + it, 0);
const getText = (cell: Span[] = []) => joinSpans(cell.filter(({ image }) => !image));

/** For each column, the width of its longest word and of its longest line, in twips. */
function measureColumns({ rows, align }: TableBlock): { least: number[]; most: number[] } {
  const measure = (measureCell: (cell: Span[]) => number) =>
    align.map((_, at) => rows.reduce((most, row) => Math.max(most, measureCell(row[at] ?? [])), 2) * CHARACTER_TWIPS);
  const imageWidth = (cell: Span[]) => (cell.some(({ image }) => image) ? IMAGE_CHARACTERS : 0);
  return {
    least: measure((cell) =>
      Math.min(LONGEST_WORD, Math.max(imageWidth(cell) / 3, measureLongestWord(widen(getText(cell))))),
    ),
    most: measure((cell) => Math.max(imageWidth(cell), measureText(widen(getText(cell))))),
  };
}

/** Whether a table can be this narrow without breaking its words. */
export const fitsWidth = (table: TableBlock, width: number): boolean =>
  sum(measureColumns(table).least) + table.align.length * 2 * CELL_PADDING <= width;

/** Each column gets its longest word. What is left goes to those that want more, and the narrowest are served first. */
function fitColumns(table: TableBlock, width: number): { widths: number[]; scale: number } {
  const { least, most } = measureColumns(table);
  const room = Math.max(least.length, width - least.length * 2 * CELL_PADDING);
  const scale = Math.min(1, room / sum(least));
  const wants = most.map((it, at) => Math.max(0, it - (least[at] ?? 0)));
  const extras = wants.map(() => 0);
  // The root keeps a column of long sentences from starving the others.
  let [spare, weights] = [room - sum(least) * scale, sum(wants.map(Math.sqrt))];
  for (const [at, want] of [...wants.entries()].sort((a, b) => a[1] - b[1])) {
    if (want === 0) continue;
    extras[at] = Math.min(want, (spare * Math.sqrt(want)) / weights);
    [spare, weights] = [spare - extras[at], weights - Math.sqrt(want)];
  }
  const widths = least.map((it, at) => it * scale + (extras[at] ?? 0) + spare / least.length + 2 * CELL_PADDING);
  return { widths: widths.map(Math.floor), scale };
}

function holdsFigures({ rows }: TableBlock, column: number): boolean {
  const texts = rows.slice(1).map((row) => getText(row[column]));
  return texts.some((text) => FIGURE.test(text)) && texts.every((text) => FIGURE.test(text) || NO_FIGURE.test(text));
}

export function writeTable(table: TableBlock, area: Area, indent: number, context: DocxContext): Table {
  if (table.align.length > WORD_COLUMNS) {
    const cause = `A table has ${table.align.length} columns, and Word takes at most ${WORD_COLUMNS}`;
    throw new AfsError('invalid_request', `${cause}. Use fewer, or make an .xlsx file.`);
  }
  const { widths, scale } = fitColumns(table, area.width - indent);
  const size = scale < 1 ? Math.max(FONT_SIZE.least, Math.floor(FONT_SIZE.usual * scale)) : undefined;
  const alignments = table.align.map((given, at) => given ?? (at > 0 && holdsFigures(table, at) ? 'right' : undefined));
  const isMirrored = isRightToLeft(table.rows[0]?.map(getText).join(' ') ?? '');

  const writeCell = (spans: Span[], column: number, isHeader: boolean) => {
    const width = widths[column] ?? 0;
    const text = getText(spans);
    const paragraph = new Paragraph({
      style: isHeader ? 'TableHeading' : 'TableText',
      alignment: alignments[column],
      bidirectional: isMirrored || isRightToLeft(text) || undefined,
      children: writeRuns(spans, { width: width - 2 * CELL_PADDING, height: area.height / 2, size }, context),
    });
    return new TableCell({ width: { size: width, type: 'dxa' }, children: [paragraph] });
  };
  const writeRow = (cells: Span[][], at: number) =>
    new TableRow({
      tableHeader: at === 0 || undefined,
      // Word cuts off a row that may not be split and is higher than a page.
      cantSplit: cells.every((cell) => getText(cell).length < 200 && !/(\n.*){10}/.test(getText(cell))) || undefined,
      children: cells.map((spans, column) => writeCell(spans, column, at === 0)),
    });
  // A table without headings needs an empty header in Markdown.
  const hasHeader = table.rows.length === 1 || table.rows[0]?.some((cell) => cell.length > 0);
  return new Table({
    style: 'DataTable',
    tableLook: { firstRow: hasHeader, noHBand: true, noVBand: true },
    borders: BORDERS,
    layout: 'fixed',
    width: { size: sum(widths), type: 'dxa' },
    columnWidths: widths,
    indent: indent > 0 ? { size: indent, type: 'dxa' } : undefined,
    visuallyRightToLeft: isMirrored || undefined,
    rows: table.rows.map(writeRow).slice(hasHeader ? 0 : 1),
  });
}
