// Puts a page's text into the cells of a grid, and decides which parts of the grid are tables.
import { centre, groupRuns, overlap } from '../geometry.js';
import type { Grid, GridCell } from './grids.js';
import { areAligned, groupLines, hasAmounts, type Line, middleHeight, type Phrase } from './phrases.js';

/** A cell of the grid, with the text in it. */
export interface FilledCell extends GridCell {
  phrases: Phrase[];
}

/** A strip between two level rules. A merged cell is among its cells once for each column that it covers. */
export interface Band {
  cells: FilledCell[];
  /** The phrases that stand in the strip, each with its cell. */
  phrases: Map<Phrase, FilledCell>;
}

/** The bands of each table in a grid. It is empty if the rules are not what parts the cells. */
export function findTableBands({ xs, ys, cells }: Grid, phrases: Phrase[]): Band[][] {
  const filled = new Map(cells.flat().map((cell): [GridCell, FilledCell] => [cell, { ...cell, phrases: [] }]));
  const bands: Band[] = cells.map((row) => ({
    cells: row.map((cell) => filled.get(cell) as FilledCell),
    phrases: new Map(),
  }));
  const outside: Phrase[] = [];
  for (const phrase of phrases) {
    const band = bands[ys.findLastIndex((y) => y < middleHeight(phrase))];
    const column = xs.findLastIndex((x) => x < centre(phrase));
    const cell = band?.cells[column];
    if (band && cell) {
      band.phrases.set(phrase, cell);
      cell.phrases.push(phrase);
    } else if (column >= 0 && column < xs.length - 1) outside.push(phrase);
  }
  const used = bands.filter((band) => band.phrases.size > 0);
  if (used.length === 0 || goesOnOutside(used, outside, ys)) return [];
  return findSections(used).filter(arePartedByRules);
}

export const phrasesIn = (bands: Band[]): Phrase[] => bands.flatMap((band) => [...band.phrases.keys()]);

export const filledCellsIn = (bands: Band[]): FilledCell[] =>
  [...new Set(bands.flatMap(({ cells }) => cells))].filter(({ phrases }) => phrases.length > 0);

/** A table may have a grid around its heading alone, or around all but the years at its top. */
function goesOnOutside(bands: Band[], outside: Phrase[], ys: number[]): boolean {
  const [top = 0, bottom = 0] = [ys[0], ys.at(-1)];
  const above = outside.filter(({ baseline, fontSize }) => baseline < top + 1 && top - baseline < fontSize);
  const below = outside.filter(({ baseline, fontSize }) => baseline > bottom && baseline - bottom < 1.8 * fontSize);
  const isHeading = bands.length <= 3 && !hasAmounts({ phrases: phrasesIn(bands) });
  return (
    (above.length > 1 && above.every(({ kind }) => kind === 'year')) ||
    (isHeading && below.length > 2 && hasAmounts({ phrases: below }))
  );
}

/** One frame may hold a title, notes, and tables with different columns. A band of one cell stays only within a table. */
function findSections(bands: Band[]): Band[][] {
  const holds = (a: number, b: number) => {
    const [sides, others] = [a, b].map((at) => bands[at]?.cells.map(({ firstColumn }) => firstColumn) ?? []);
    return others?.every((side) => sides?.includes(side)) === true;
  };
  const divided = bands.flatMap(({ cells }, at) => (cells[0] === cells.at(-1) ? [] : at));
  const runs = groupRuns(divided, (a, b) => b === a + 1 || holds(a, b) || holds(b, a));
  return runs.map((run) => bands.slice(run[0], (run.at(-1) as number) + 1));
}

/** The lines of a chart or a diagram run through its labels. */
const isCut = (cell: FilledCell): boolean =>
  cell.phrases.some(({ left, right }) => left < cell.left - 3 || right > cell.right + 3);

function arePartedByRules(bands: Band[]): boolean {
  const cells = filledCellsIn(bands);
  if (cells.filter(isCut).length > 0.25 * cells.length) return false;
  const holdsHeadings = (cell: FilledCell) =>
    cell.endColumn - cell.firstColumn > 2 && groupLines(cell.phrases).some((it) => it.phrases.length > 1);
  if (filledCellsIn(bands.slice(0, 1)).some(holdsHeadings)) return false;
  return cells.filter(hasColumnsInside).flatMap(({ phrases }) => phrases).length <= 0.2 * phrasesIn(bands).length;
}

/** Whether a cell is really several, with only gaps between them. */
function hasColumnsInside({ phrases }: FilledCell): boolean {
  if (phrases.length < 2) return false;
  const lines = groupLines(phrases).filter((line) => line.phrases.length > 1);
  return lines.some((line: Line, at) => {
    const [previous, last] = line.phrases.slice(-2) as [Phrase, Phrase];
    if (last.kind === 'amount' && (previous.kind === 'amount' || -overlap(last, previous) > 2 * last.fontSize))
      return true;
    const [rest, below] = [line.phrases.slice(1), lines[at + 1]?.phrases.slice(1) ?? []];
    // The words of a narrow, justified cell line up too.
    const isCell = (it: Phrase) => it.kind || (rest.length > 1 && lines.length > 2 && !/^\p{Ll}/u.test(it.text));
    return rest.every((it) => isCell(it) && below.some((other) => areAligned(it, other)));
  });
}
