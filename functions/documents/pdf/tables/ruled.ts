// Reads the tables whose cells are drawn as a grid.
import { centre, groupRuns, overlap, type Span, spanAround } from '../geometry.js';
import type { CellLine } from './columns.js';
import type { Grid, GridCell } from './grids.js';
import { countHeadingRows, isBold } from './headings.js';
import { areAligned, groupLines, type Line, mergePhrases, middleHeight, type Phrase } from './phrases.js';
import { type Row, RowFinder, rowText } from './rows.js';
import { boxAround, type Table } from './table.js';

/** A strip between two level rules, with the phrases that stand in it. */
interface Band {
  index: number;
  cells: GridCell[];
  phrases: Phrase[];
}

type Contents = Map<GridCell, Phrase[]>;

/** A merged cell's text is given for each row or column that it covers, unless it is longer than this. */
const LONGEST_REPEAT = 200;
/** A box with more lines of prose than this is a frame around part of the page. */
const TALLEST_CELL = 30;
/** A guess at the room between a cell's text and its rules, in points. */
const PADDING = 7;

export function readGrid({ xs, ys, cells }: Grid, phrases: Phrase[]): Table[] {
  const bands: Band[] = cells.map((row, index) => ({ index, cells: row, phrases: [] }));
  const contents: Contents = new Map();
  for (const phrase of phrases) {
    const band = bands[ys.findLastIndex((y) => y < middleHeight(phrase))];
    const cell = band?.cells[xs.findLastIndex((x) => x < centre(phrase))];
    if (!band || !cell) continue;
    band.phrases.push(phrase);
    if (!contents.has(cell)) contents.set(cell, []);
    contents.get(cell)?.push(phrase);
  }
  const used = bands.filter((band) => band.phrases.length > 0);
  return findSections(used).flatMap((section) => readSection(section, contents, xs) ?? []);
}

const isOneCell = ({ cells }: Band): boolean => cells[0] === cells.at(-1);
const startsOf = ({ cells }: Band): number[] => cells.map(({ firstColumn }) => firstColumn);

/** One frame may hold a title, notes, and tables with different columns. A band of one cell stays only within a table. */
function findSections(bands: Band[]): Band[][] {
  const holds = (a: Band, b: Band) => startsOf(b).every((start) => startsOf(a).includes(start));
  const belong = (a: Band, b: Band) => {
    const isNext = bands.indexOf(b) === bands.indexOf(a) + 1;
    return isNext || holds(a, b) || holds(b, a);
  };
  return groupRuns(
    bands.filter((band) => !isOneCell(band)),
    belong,
  ).map((run) => bands.slice(bands.indexOf(run[0] as Band), bands.indexOf(run.at(-1) as Band) + 1));
}

/** Whether a cell is really several, with only gaps between them. */
function hasColumnsInside(phrases: Phrase[]): boolean {
  const lines = groupLines(phrases).filter((line) => line.phrases.length > 1);
  const isRow = ({ phrases: [first, ...rest] }: Line, at: number) => {
    const below = lines[at + 1]?.phrases.slice(1) ?? [];
    const last = rest.at(-1) as Phrase;
    const isFarAmount =
      last.kind === 'amount' &&
      (first?.kind === 'amount' || -overlap(last, rest.at(-2) ?? (first as Phrase)) > 2 * last.fontSize);
    const isCell = (it: Phrase) => it.kind || (rest.length > 1 && lines.length > 2 && !/^\p{Ll}/u.test(it.text));
    return isFarAmount || rest.every((it) => isCell(it) && below.some((other) => areAligned(it, other)));
  };
  return lines.some(isRow);
}

function readSection(bands: Band[], contents: Contents, xs: number[]): Table | undefined {
  const phrases = bands.flatMap((band) => band.phrases);
  const filled = [...new Set(bands.flatMap(({ cells }) => cells))].filter((cell) => contents.has(cell));
  const inside = (cell: GridCell) => contents.get(cell) ?? [];
  const starts = [...new Set(filled.map(({ firstColumn }) => firstColumn))].sort((a, b) => a - b);
  if (starts.length < 2 || filled.map(inside).filter(hasColumnsInside).flat().length > 0.2 * phrases.length)
    return undefined;
  // The lines of a chart or a diagram run through its labels, or have few between them.
  const isCut = (cell: GridCell) =>
    inside(cell).some(({ left, right }) => left < cell.left - 3 || right > cell.right + 3);
  if (filled.filter(isCut).length > 0.25 * filled.length) return undefined;

  const slots = starts.map((start, at) => ({ left: xs[start] ?? 0, right: xs[starts[at + 1] ?? xs.length - 1] ?? 0 }));
  const linesIn = new Map(bands.map((band) => [band, placeInCells(band, starts, xs)]));
  const room = slots.map(({ left, right }) => ({ left: left + PADDING, right: right - PADDING }));
  const finder = new RowFinder([...linesIn.values()].flat(), room);
  const covers = (cell: GridCell) =>
    starts.filter((start) => start >= cell.firstColumn && start < cell.endColumn).length;
  const headingBands = countHeadingBands(bands, (cell) => contents.has(cell) && covers(cell) > 1);
  const rows = bands.flatMap((band, at) => {
    const lines = linesIn.get(band) as Row;
    const isSeveral = (at >= headingBands || bands.length === 1) && finder.holdsSeveralRows(lines);
    return (isSeveral ? finder.splitByText(lines) : [lines]).map((row) => ({ band, row }));
  });
  if (rows.some(({ row }) => row.length > TALLEST_CELL) && bands.length < 4) return undefined;

  const table = { ...boxAround(phrases), phrases, startsBold: isBold(rows[0]?.row ?? []) };
  const spanning = filled.filter(
    (cell) => cell.firstBand >= (bands[headingBands]?.index ?? 0) && covers(cell) > 1 && covers(cell) < starts.length,
  );
  // The boxes of a form keep to no columns.
  if (spanning.length > 0.3 * filled.length) return { ...table, rows: rows.map(({ row }) => rowText(row)) };

  const texts = rows.map(({ band, row }, at) =>
    rowText(row).map((own, column) => {
      const cell = band.cells[starts[column] ?? 0] as GridCell;
      const isFirst = cell.firstColumn === starts[column];
      const isTall = cell.endBand - cell.firstBand > 1;
      if (isFirst && !isTall) return own;
      const lines = groupLines(inside(cell)).map((line) => mergePhrases(line.phrases));
      const text = lines.map((it) => it.text).join('\n');
      const isShared =
        isFirst ||
        at < headingBands ||
        (cell.firstColumn > (starts[0] ?? 0) && !lines.some(({ kind }) => kind === 'amount'));
      return isShared && (!isTall || (cell.isClosed && isOneText(lines))) && text.length <= LONGEST_REPEAT ? text : own;
    }),
  );
  const heading = starts.map((_, at) =>
    [...new Set(texts.slice(0, headingBands).map((row) => row[at]))].filter(Boolean).join(' '),
  );
  const headingRows =
    headingBands > 1
      ? 1
      : countHeadingRows(
          rows.map(({ row }) => row),
          finder.kinds,
          [],
        );
  const hasHeading = headingRows === undefined ? undefined : headingRows > 0;
  const columns = slots.map((slot, at): Span => {
    const texts = rows
      .flatMap(({ row }) => row.flatMap(({ cells }) => cells[at] ?? []))
      .filter(({ right }) => right < slot.right);
    return texts.length > 0 ? spanAround(texts) : slot;
  });
  return { ...table, columns, hasHeading, rows: [heading, ...texts.slice(headingBands)] };
}

/** The lines of a merged cell follow closely on each other. Otherwise only the rules between its rows are left out. */
const isOneText = (lines: Phrase[]): boolean =>
  lines.every((line, at) => {
    const above = lines[at - 1];
    return !above || (line.baseline - above.baseline < 1.45 * line.fontSize && !(line.kind && above.kind));
  });

/** A heading goes on into the next band while one of its cells stands over several. */
function countHeadingBands(bands: Band[], isWide: (cell: GridCell) => boolean): number {
  let count = 1;
  for (; count < Math.min(4, bands.length - 1); count++) {
    const [above, band] = bands.slice(count - 1) as [Band, Band];
    const isDivided = above.cells.some((cell, at) => isWide(cell) && band.cells[at]?.endColumn !== cell.endColumn);
    const hasAmounts = band.phrases.filter(({ kind }) => kind === 'amount').length > band.phrases.length / 2;
    if (!isDivided || (hasAmounts && band.cells[0] !== above.cells[0])) break;
  }
  return count;
}

function placeInCells(band: Band, starts: number[], xs: number[]): CellLine[] {
  return groupLines(band.phrases).map((line) => {
    const parts: Phrase[][] = starts.map(() => []);
    for (const phrase of line.phrases) {
      const cell = band.cells[xs.findLastIndex((x) => x < centre(phrase))] as GridCell;
      parts[starts.indexOf(cell.firstColumn)]?.push(phrase);
    }
    return { ...line, cells: parts.map((it) => (it.length > 0 ? mergePhrases(it) : undefined)) };
  });
}
