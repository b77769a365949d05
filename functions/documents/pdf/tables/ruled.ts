// Reads the tables whose cells are drawn as a grid.

import type { Span } from '../geometry.js';
import { type Band, type FilledCell, filledCellsIn, findTableBands, phrasesIn } from './bands.js';
import { type CellLine, fillCells } from './cells.js';
import { Clues } from './clues.js';
import type { Grid } from './grids.js';
import { mergeHeading } from './heading-groups.js';
import { countHeadingRows, isBold } from './headings.js';
import { groupLines, hasAmounts, mergePhrases, type Phrase } from './phrases.js';
import { countCells, holdsSeveralRows, type Row, rowText, splitByText } from './rows.js';
import { boxAround, type Table } from './table.js';

/** A merged cell's text is given for each row or column that it covers, unless it is longer than this. */
const LONGEST_REPEAT = 200;
/** A box with more lines than this is a frame around part of the page. */
const TALLEST_CELL = 30;
const MOST_HEADING_BANDS = 4;
/** In points: the least room between a cell's text and its rules, and a guess at the usual room. */
const PADDING = { least: 2, usual: 7 };

export const readGrid = (grid: Grid, phrases: Phrase[]): Table[] =>
  findTableBands(grid, phrases).flatMap((bands) => readBands(bands, grid.xs) ?? []);

function readBands(bands: Band[], xs: number[]): Table | undefined {
  const filled = filledCellsIn(bands);
  // A column of the grid counts only if some text begins in it.
  const starts = [...new Set(filled.map(({ firstColumn }) => firstColumn))].sort((a, b) => a - b);
  if (starts.length < 2) return undefined;
  const countCovered = (cell: FilledCell) =>
    starts.filter((it) => it >= cell.firstColumn && it < cell.endColumn).length;
  const columnsWithin = (padding: number): Span[] =>
    starts.map((start) => {
      const sides = filled.filter(({ firstColumn }) => firstColumn === start).map(({ right }) => right);
      return {
        left: (xs[start] ?? 0) + padding,
        right: Math.min(...sides, xs[starts.find((it) => it > start) ?? xs.length - 1] ?? 0) - padding,
      };
    });

  const lines = bands.map((band) => placeInCells(band, starts));
  const clues = new Clues(lines.flat(), columnsWithin(PADDING.usual));
  const headingBands = countHeadingBands(bands, (cell) => cell.phrases.length > 0 && countCovered(cell) > 1);
  // A statement may rule its columns and not its rows.
  const rowsByBand = lines.map((row, at) =>
    (at >= headingBands || bands.length === 1) && holdsSeveralRows(row, clues) ? splitByText(row, clues) : [row],
  );
  const rows = rowsByBand.flat();
  const [first = []] = rows;
  const isFrame = bands.length < 4 && rows.some((row) => row.length > TALLEST_CELL);
  const isChart =
    countCells(lines.slice(0, headingBands).flat()) < 0.6 * starts.length &&
    rows.filter((row) => countCells(row) > 1).length < rows.length / 2;
  const isStackedBars = filled.filter((cell) => isTall(cell) && hasAmounts(cell)).length > filled.length / 2;
  if (isFrame || isChart || isStackedBars) return undefined;

  const phrases = phrasesIn(bands);
  const table = { ...boxAround(phrases), phrases, startsBold: isBold(first) };
  // The boxes of a form keep to no columns.
  const wide = filledCellsIn(bands.slice(headingBands)).filter(
    (cell) => countCovered(cell) > 1 && countCovered(cell) < starts.length,
  );
  if (wide.length > 0.3 * filled.length) return { ...table, rows: rows.map(rowText) };

  const texts = bands.flatMap(({ cells }, at) =>
    (rowsByBand[at] as Row[]).map((row) =>
      rowText(row).map((own, column) => {
        const start = starts[column] as number;
        return readMergedCell(cells[start] as FilledCell, start, at < headingBands, starts[0] as number) ?? own;
      }),
    ),
  );
  const columns = columnsWithin(PADDING.least);
  const headingRows = headingBands > 1 ? 1 : countHeadingRows(rows, clues.kinds, []);
  const tiers = texts.slice(0, headingBands);
  // Shading may hide the rules that run through a heading over several columns.
  const isTiered =
    headingRows && headingBands === 1 && bands[0]?.cells.every((cell) => countCovered(cell) < 2 && !isTall(cell));
  const heading = isTiered
    ? mergeHeading(first, columns, { level: [], upright: [], shadeEdges: [] })
    : starts.map((_, at) => [...new Set(tiers.map((row) => row[at]))].join(' ').trim());
  const hasHeading = headingRows === undefined ? undefined : headingRows > 0;
  const mergedAmounts = filledCellsIn(bands.slice(headingBands)).flatMap((cell) => {
    // The first column's numbers name its rows.
    const isAmount = cell.firstColumn !== starts[0] && isTall(cell) && hasAmounts(cell);
    const text = isAmount && readMergedCell(cell, cell.firstColumn, false, 0);
    const count = bands.filter(({ cells }) => cells[cell.firstColumn] === cell).length;
    return text && count > 1 ? `${text} (${count} rows)` : [];
  });
  return { ...table, columns, hasHeading, mergedAmounts, rows: [heading, ...texts.slice(headingBands)] };
}

const isTall = (cell: FilledCell): boolean => cell.endBand - cell.firstBand > 1;

/**
 * The text of a merged cell, where it stands for `column` too. A label that starts its row is not repeated along it,
 * and nor is an amount, which would then count twice in that row.
 */
function readMergedCell(cell: FilledCell, column: number, inHeading: boolean, firstColumn: number): string | undefined {
  const isOwnColumn = cell.firstColumn === column;
  if (isOwnColumn ? !isTall(cell) : !inHeading && (cell.firstColumn <= firstColumn || hasAmounts(cell)))
    return undefined;
  const lines = groupLines(cell.phrases).map((line) => mergePhrases(line.phrases));
  const text = lines.map((line) => line.text).join('\n');
  return text.length <= LONGEST_REPEAT && (!isTall(cell) || (cell.isClosed && isOneText(lines))) ? text : undefined;
}

/** The lines of a merged cell follow closely on each other. Otherwise only the rules between its rows are left out. */
const isOneText = (lines: Phrase[]): boolean =>
  lines.every((line, at) => {
    const above = lines[at - 1];
    return !above || (line.baseline - above.baseline < 1.45 * line.fontSize && !(line.kind && above.kind));
  });

/** A heading goes on into the next band while one of its cells stands over several. */
function countHeadingBands(bands: Band[], isWide: (cell: FilledCell) => boolean): number {
  let count = 1;
  for (; count < Math.min(MOST_HEADING_BANDS, bands.length - 1); count++) {
    const [above, band] = bands.slice(count - 1) as [Band, Band];
    const isDivided = above.cells.some((cell, at) => isWide(cell) && band.cells[at]?.endColumn !== cell.endColumn);
    const isData = phrasesIn([band]).filter(({ kind }) => kind === 'amount').length >= band.phrases.size / 2;
    if (!isDivided || (isData && band.cells[0] !== above.cells[0])) break;
  }
  return count;
}

function placeInCells(band: Band, starts: number[]): CellLine[] {
  const locate = (phrase: Phrase) => starts.indexOf(band.phrases.get(phrase)?.firstColumn ?? -1);
  return groupLines([...band.phrases.keys()]).map((line) => fillCells(line, line.phrases, starts.length, locate));
}
