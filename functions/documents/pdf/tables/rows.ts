// Decides which printed lines of a table are one row. Rules say it best, then spacing, and then the text itself.
import { groupRuns } from '../geometry.js';
import type { CellLine } from './cells.js';
import { type Clues, LINK } from './clues.js';
import { dropBetween, middleHeight } from './phrases.js';

export type Row = CellLine[];

/** These distances between baselines are in multiples of the font size. */
const DROP = { staggered: 0.78, wrapped: 1.65, afterEmptyLine: 2 };
/** In characters. A size or a grade has no details under it. */
const LONGEST_CODE = 2;
/** No row has more printed lines than this. */
const TALLEST_ROW = 150;

/** The highest text in each column. */
const findFirstCells = (row: Row): CellLine['cells'] =>
  (row[0]?.cells ?? []).map((_, at) => row.find(({ cells }) => cells[at])?.cells[at]);

export const countCells = (row: Row): number => findFirstCells(row).filter(Boolean).length;

/** The printed lines of each cell, with a line break between them. */
export function rowText(row: Row): string[] {
  const texts = (row[0]?.cells ?? []).map(() => '');
  for (const { cells } of row)
    for (const [at, cell] of cells.entries()) if (cell) texts[at] += texts[at] ? `\n${cell.text}` : cell.text;
  return texts;
}

/** `edges` are the heights of the rules and the edges of shading that cross the table. */
export function findRows(lines: CellLine[], edges: number[], clues: Clues): Row[] {
  const bands = groupRuns(lines, (a, b) => !edges.some((y) => y > middleHeight(a) && y < middleHeight(b)));
  const drops = bands.flatMap((band) => band.slice(1).map((line, at) => dropBetween(band[at] as CellLine, line)));
  // The lines of a cell stand closest. Whatever is further apart than that may be another row.
  const leading = Math.min(DROP.wrapped, 1.08 * Math.min(...drops.filter((drop) => drop > DROP.staggered)));
  const spaced = bands.flatMap((band) => groupRuns(band, (a, b) => dropBetween(a, b) <= leading));
  for (const groups of [bands, spaced]) {
    if (groups.length < 3 || groups.some((group) => group.length >= 0.7 * lines.length)) continue;
    const several = new Set(groups.filter((group) => holdsSeveralRows(group, clues, groups === bands)));
    if ([...several].flat().length < 0.25 * lines.length)
      return groups.flatMap((group) => (several.has(group) ? splitByText(group, clues) : [group]));
  }
  return bands.flatMap((band) => splitByText(band, clues));
}

/** A cell may have a line break of its own, but hardly two amounts, and seldom do two cells break at one place. */
export function holdsSeveralRows(lines: CellLine[], clues: Clues, isRuled = true): boolean {
  if (lines.length > TALLEST_ROW) return true;
  let doubts = 0;
  return lines.slice(1).some((line, at) => {
    const [upper, above] = [lines.slice(0, at + 1), lines[at] as CellLine];
    const isTogether = clues.areDrawnTogether(above, line);
    if (clues.countClashes(upper, line) > Number(isTogether)) return true;
    const isLabelled = line.cells[0] && line.phrases.length > 1 && upper.some(({ cells }) => cells[0]);
    if (isLabelled && dropBetween(above, line) > DROP.afterEmptyLine) return true;
    const lastCells = findFirstCells(upper.reverse());
    const isCut = clues.isDrawnByRows && !isTogether;
    const broken = clues
      .findLinks(lastCells, isCut ? findFirstCells(lines.slice(at + 1)) : line.cells)
      .filter((link) => link === LINK.broken);
    if (!isTogether && broken.length > 1) return true;
    const links = clues.findLinks(lastCells, line.cells);
    if (links.length < 2 || links.includes(LINK.sure)) return false;
    if (isCut || (!isTogether && links.filter((link) => link < LINK.likely).length > 1)) return true;
    return broken.length > 0 && ++doubts > (isRuled ? 3 : 1);
  });
}

/**
 * Rows where neither rules nor spacing show them. Lines that must be one row form a piece. A piece with a value is the
 * core of a row, and the loose pieces between two cores are cut where their text reads on least well.
 */
export function splitByText(lines: CellLine[], clues: Clues): Row[] {
  const pieces: Row[] = [];
  for (const line of lines) {
    const piece = pieces.at(-1);
    if (piece && isBound(piece, line, clues)) piece.push(line);
    else pieces.push([line]);
  }
  const cores = pieces.flatMap((piece, at) => (isCore(piece, clues) ? at : []));
  const hasValuesLast = cores[0] !== 0 && cores.at(-1) === pieces.length - 1;
  const rowStarts = new Set<Row | undefined>();
  for (const [index, start] of [0, ...cores].entries()) {
    const run = pieces.slice(start, (cores[index] ?? pieces.length) + 1);
    const links = run.slice(1).map((piece, at) => linkPieces(run[at] as Row, piece, hasValuesLast, clues));
    for (const [at, link] of links.entries()) if (link < LINK.likely) rowStarts.add(run[at + 1]);
    // In a table of text alone, the second lines of two wrapped cells look like a core.
    const isWrapped =
      !clues.hasValues &&
      links.length === 1 &&
      links[0] === LINK.sure &&
      countCells(run[1] as Row) < clues.kinds.length;
    if (index === 0 || index === cores.length || isWrapped) continue;
    const weakest = Math.min(...links);
    rowStarts.add(run[1 + (hasValuesLast ? links.indexOf(weakest) : links.lastIndexOf(weakest))]);
  }
  return groupRuns(pieces, (_, piece) => !rowStarts.has(piece)).map((row) => row.flat());
}

function isBound(piece: Row, line: CellLine, clues: Clues): boolean {
  const above = piece.at(-1) as CellLine;
  const isTogether = piece.some((it) => clues.areDrawnTogether(it, line));
  if (piece.length >= TALLEST_ROW || clues.countClashes(piece, line) > Number(isTogether)) return false;
  const drop = dropBetween(above, line);
  if (drop < DROP.staggered) return true;
  const links = clues.findLinks(above.cells, line.cells);
  const isNewRow = links.length > 1 && line.cells[0] && links[0] === LINK.broken && !links.includes(LINK.sure);
  return isTogether && !isNewRow && drop < DROP.afterEmptyLine;
}

/** Whether lines can be a row on their own: they have a value, or else the first cell and another. */
function isCore(piece: Row, clues: Clues): boolean {
  if (clues.hasValues) return piece.some(({ cells }) => clues.fillsValueColumn(cells));
  return piece.some(({ cells }) => cells[0]) && countCells(piece) > 1;
}

function linkPieces(upper: Row, lower: Row, hasValuesLast: boolean, clues: Clues): number {
  const [above, line] = [upper.at(-1) as CellLine, lower[0] as CellLine];
  const links = clues.findLinks(above.cells, line.cells);
  if (links.length === 0 || dropBetween(above, line) > DROP.wrapped) return LINK.broken;
  // Two cells that go on would have been drawn each in one piece, unless the page is drawn line by line.
  if (clues.isDrawnByRows && links.length > 1 && !links.includes(LINK.sure)) return LINK.broken;
  // A statement gives a payment's reference on lines of its own, under the payee.
  const isDetail =
    !hasValuesLast &&
    links.length === 1 &&
    !isCore(lower, clues) &&
    lower.every(({ cells }) => !cells[0]) &&
    above.cells.some((cell, at) => line.cells[at] && cell && cell.text.length > LONGEST_CODE);
  return Math.max(links.includes(LINK.broken) ? LINK.broken : Math.max(...links), isDetail ? LINK.likely : LINK.broken);
}
