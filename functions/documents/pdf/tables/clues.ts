// What a table's own text and order of drawing say about whether a printed line goes on from the one above.
import { groupRuns, type Span, width } from '../geometry.js';
import { type CellLine, listColumn } from './cells.js';
import { countTurns, type Phrase } from './phrases.js';
import { type ColumnKinds, findColumnKind } from './values.js';

/** How well the text of a cell reads on into the text under it, from worst to best. */
export const LINK = { broken: 0, unknown: 1, likely: 2, sure: 3 };

type Cells = CellLine['cells'];

/** In multiples of the font size. A column of short codes is narrower only because nothing in it is longer. */
const NARROWEST_WRAPPED = 4;
const STARTS_ITEM = /^(?:[•◦▪●‣■]|\d{1,2}(?:\.\d+)*\.?) \p{Lu}/u;
const ENDS_OPEN = /(?:\p{L}[-\ue000,]| &| and| of| for)$/u;

export const isLabel = (cell?: Phrase): boolean => cell?.text.endsWith(':') === true;

const orders = (line: CellLine): number[] => line.phrases.map(({ order }) => order);
const areInterleaved = (a: CellLine, b: CellLine): boolean => Math.min(...orders(b)) < Math.max(...orders(a));

/** Whether another cell is drawn between the text of a column on two lines, which are then not one cell. */
function isCut(above: CellLine, line: CellLine, at: number): boolean {
  const [upper, lower] = [above.cells[at], line.cells[at]];
  if (!upper || !lower) return false;
  return above.cells.some((other) => other && other.order > upper.order && other.order < lower.order);
}

export class Clues {
  readonly kinds: ColumnKinds;
  readonly hasValues: boolean;
  /** Whether the table is drawn row after row, and not column after column. */
  readonly isDrawnByRows: boolean;
  /** Whether each column's cells begin with a capital, so that a small letter shows a line that goes on. */
  private readonly capitals: boolean[];

  /** `columns` give the width that text may take. */
  constructor(
    lines: CellLine[],
    private readonly columns: Span[],
  ) {
    const byColumn = columns.map((_, at) => listColumn(lines, at));
    this.kinds = byColumn.map((cells) => findColumnKind(cells.map(({ kind }) => kind)));
    this.hasValues = this.kinds.some(Boolean);
    this.capitals = byColumn.map(
      (cells) => cells.filter(({ text }) => /^\P{Ll}/u.test(text)).length > 0.2 * cells.length + 1,
    );
    const turns = countTurns(byColumn[0] ?? [], byColumn[1] ?? []);
    this.isDrawnByRows =
      lines.length < 3 ||
      turns > lines.length / 2 ||
      (turns > 4 && groupRuns(lines.slice(1), areInterleaved).length > 1);
  }

  /** A program that draws cell by cell finishes a tall cell before it goes back up for the next. */
  areDrawnTogether(above: CellLine, line: CellLine): boolean {
    return this.isDrawnByRows && areInterleaved(above, line) && !line.cells.some((_, at) => isCut(above, line, at));
  }

  /** A year on its own, in a column of dates, is the rest of a wrapped one. */
  fillsValueColumn(cells: Cells): boolean {
    return cells.some((cell, at) => cell && this.kinds[at] && (this.kinds[at] !== 'date' || cell.kind !== 'year'));
  }

  /** In how many columns both a row and the line after it have a value, or a label. */
  countClashes(row: CellLine[], line: CellLine): number {
    const isValue = (cell: Phrase | undefined, at: number) =>
      cell?.kind !== undefined && this.kinds[at] !== undefined && (this.kinds[at] !== 'date' || cell.kind === 'date');
    const areBoth = (is: typeof isValue, at: number) =>
      is(line.cells[at], at) && row.some(({ cells }) => is(cells[at], at));
    return line.cells.filter((_, at) => areBoth(isValue, at) || areBoth(isLabel, at)).length;
  }

  /** One for each column that has text both above and below. */
  findLinks(above: Cells, below: Cells): number[] {
    const links: number[] = [];
    for (const [at, lower] of below.entries()) {
      const upper = above[at];
      if (upper && lower) links.push(this.findLink(upper, lower, at, above));
    }
    return links;
  }

  private findLink(upper: Phrase, lower: Phrase, at: number, above: Cells): number {
    const isValue = lower.kind !== undefined && lower.kind === this.kinds[at];
    if (at === 0 && STARTS_ITEM.test(lower.text)) return LINK.broken;
    if (isValue || upper.isBold !== lower.isBold || isLabel(upper)) return LINK.broken;
    // A cell wraps only when its next word has no room.
    const hadRoom =
      width(upper) + width(lower.words[0] as Span) + lower.fontSize / 2 <
      Math.max(width(this.columns[at] as Span), NARROWEST_WRAPPED * lower.fontSize);
    if ((this.capitals[at] && /^\p{Ll}/u.test(lower.text)) || ENDS_OPEN.test(upper.text.slice(-4)))
      return hadRoom ? LINK.likely : LINK.sure;
    if (hadRoom) return LINK.broken;
    // A section's title may well be the longest of the labels.
    if (at === 0 && this.hasValues && /^\p{Lu}/u.test(lower.text)) return LINK.unknown;
    const isLong = width(upper) > 10 * upper.fontSize || (upper.words.length > 1 && !this.isDrawnByRows);
    const isLoose = this.hasValues ? !this.fillsValueColumn(above) : !above[0];
    return isLong || isLoose ? LINK.likely : LINK.unknown;
  }
}
