// Decides which printed lines of a table are one row. Rules say it best, then spacing, and then the text itself.
import { groupRuns, type Span, width } from '../geometry.js';
import type { CellLine } from './columns.js';
import { dropBetween, middleHeight, type Phrase } from './phrases.js';
import { findColumnKind, type ValueKind } from './values.js';

export type Row = CellLine[];

/** These distances between baselines are in multiples of the font size. */
const DROP = { staggered: 0.78, wrapped: 1.65, afterEmptyLine: 2 };

/** How well the text of one line reads on into the next. */
enum Link {
  Broken,
  Unknown,
  Likely,
  Sure,
}

const orders = (line: CellLine): number[] => line.phrases.map(({ order }) => order);
/** A program that draws cell by cell finishes a tall cell before it goes back up for the next. */
const areInterleaved = (a: CellLine, b: CellLine): boolean => Math.min(...orders(b)) < Math.max(...orders(a));

export class RowFinder {
  readonly kinds: (ValueKind | undefined)[];
  /** Whether each column's cells begin with a capital, so that a small letter shows a line that goes on. */
  private readonly capitals: boolean[];
  private readonly isDrawnByRows: boolean;

  /** `columns` give the width that text may take. */
  constructor(
    lines: CellLine[],
    private readonly columns: Span[],
  ) {
    const byColumn = columns.map((_, at) => lines.flatMap(({ cells }) => cells[at] ?? []));
    this.kinds = byColumn.map((cells) => findColumnKind(cells.map(({ kind }) => kind)));
    this.capitals = byColumn.map(
      (cells) => cells.filter(({ text }) => /^\P{Ll}/u.test(text)).length > 0.2 * cells.length + 1,
    );
    const returns = groupRuns(lines.slice(1), areInterleaved).length;
    const [first = [], second = []] = byColumn;
    const drawn = [...first, ...second].sort((a, b) => a.order - b.order);
    const turns = groupRuns(drawn, (a, b) => first.includes(a) === first.includes(b)).length;
    this.isDrawnByRows = lines.length < 3 || (returns > 1 && turns > 4) || turns > lines.length / 2;
  }

  /** `edges` are the heights of the rules and the edges of shading that cross the table. */
  findRows(lines: CellLine[], edges: number[]): Row[] {
    const isRuled = (a: CellLine, b: CellLine) => edges.some((y) => y > middleHeight(a) && y < middleHeight(b));
    const bands = groupRuns(lines, (a, b) => !isRuled(a, b));
    const drops = bands.flatMap((band) => band.slice(1).map((line, at) => dropBetween(band[at] as CellLine, line)));
    const leading = Math.min(DROP.wrapped, 1.08 * Math.min(...drops.filter((drop) => drop > DROP.staggered)));
    const spaced = bands.flatMap((band) => groupRuns(band, (a, b) => dropBetween(a, b) <= leading));
    for (const groups of [bands, spaced]) {
      const several = groups.filter((group) => this.holdsSeveralRows(group, groups === bands));
      const areRows =
        groups.length > 2 &&
        several.flat().length < 0.25 * lines.length &&
        groups.every((it) => it.length < 0.7 * lines.length);
      if (areRows) return groups.flatMap((group) => (several.includes(group) ? this.splitByText(group) : [group]));
    }
    return bands.flatMap((band) => this.splitByText(band));
  }

  /** A cell may have a line break of its own, but hardly two amounts, and seldom do two cells break at one place. */
  holdsSeveralRows(lines: CellLine[], isRuled = true): boolean {
    let doubts = 0;
    return lines.some((line, at) => {
      const above = lines[at - 1];
      if (!above) return false;
      const isSameRow = this.isDrawnByRows && areInterleaved(above, line);
      if (
        this.countClashes(lines.slice(0, at), line) > Number(isSameRow) ||
        this.startsAfresh(lines.slice(0, at), line)
      )
        return true;
      const links = this.linksBetween(above, line);
      if (links.length < 2 || links.includes(Link.Sure)) return false;
      if (!isSameRow && (this.isDrawnByRows || links.filter((link) => link < Link.Likely).length > 1)) return true;
      return links.includes(Link.Broken) && ++doubts > (isRuled ? 3 : 1);
    });
  }

  /** Whether, after an empty line, there is a new label with text beside it. */
  private startsAfresh(row: Row, line: CellLine): boolean {
    const isLabelled = line.cells[0] && line.phrases.length > 1 && row.some(({ cells }) => cells[0]);
    return Boolean(isLabelled) && dropBetween(row.at(-1) as CellLine, line) > DROP.afterEmptyLine;
  }

  splitByText(lines: CellLine[]): Row[] {
    const pieces: Row[] = [];
    for (const line of lines) {
      const piece = pieces.at(-1);
      if (piece && this.isBound(piece, line)) piece.push(line);
      else pieces.push([line]);
    }
    const cuts = new Set<Row>();
    // Each run is a whole row's core, the loose lines after it, and then the core of the next.
    const cores = pieces.flatMap((piece, at) => (this.isCore(piece) ? at : []));
    const sinks = cores.length > 0 && cores[0] !== 0 && cores.at(-1) === pieces.length - 1;
    for (const [index, start] of [0, ...cores].entries()) {
      const run = pieces.slice(start, (cores[index] ?? pieces.length) + 1);
      const links = run.slice(1).map((piece, at) => this.linkPieces(run[at] as Row, piece, sinks));
      const weakest = Math.min(...links);
      const isBetweenCores = index > 0 && index < cores.length;
      for (const [at, link] of links.entries()) {
        const isWeakest = isBetweenCores && at === (sinks ? links.indexOf(weakest) : links.lastIndexOf(weakest));
        const continues =
          links.length === 1 && link === Link.Sure && !this.kinds.some(Boolean) && !this.isFull(run[1] as Row);
        if (link < Link.Likely || (isWeakest && !continues)) cuts.add(run[at + 1] as Row);
      }
    }
    return groupRuns(pieces, (_, piece) => !cuts.has(piece)).map((row) => row.flat());
  }

  private isBound(piece: Row, line: CellLine): boolean {
    const above = piece.at(-1) as CellLine;
    const isSameRow = this.isDrawnByRows && piece.some((it) => areInterleaved(it, line));
    const drop = dropBetween(above, line);
    const links = this.linksBetween(above, line);
    const isNewRow = links.length > 1 && line.cells[0] && links[0] === Link.Broken && !links.includes(Link.Sure);
    return (
      this.countClashes(piece, line) <= Number(isSameRow) &&
      (drop < DROP.staggered || (isSameRow && !isNewRow && drop < DROP.afterEmptyLine))
    );
  }

  /** Whether lines can be a row on their own: they have a value, or else the first cell and another. */
  private isCore(piece: Row): boolean {
    const filled = this.columns.map((_, at) => piece.some(({ cells }) => cells[at]));
    if (!this.kinds.some(Boolean)) return filled[0] === true && filled.lastIndexOf(true) > 0;
    return piece.some(({ cells }) =>
      cells.some((cell, at) => this.kinds[at] && cell && (this.kinds[at] !== 'date' || cell.kind !== 'year')),
    );
  }

  private isFull(piece: Row): boolean {
    return this.columns.every((_, at) => piece.some(({ cells }) => cells[at]));
  }

  /** `sinks` says that a row's values stand on its last line. */
  private linkPieces(upper: Row, lower: Row, sinks: boolean): Link {
    const [above, line] = [upper.at(-1) as CellLine, lower[0] as CellLine];
    if (dropBetween(above, line) > DROP.wrapped) return Link.Broken;
    const links = this.linksBetween(above, line);
    // A statement gives a payment's reference on lines of its own, under the payee.
    const isDetail = !sinks && !this.isCore(lower) && lower.every(({ cells }) => !cells[0]) && links.length === 1;
    // Two cells that go on would have been drawn each in one piece, unless the page is drawn line by line.
    if (this.isDrawnByRows && links.length > 1 && !links.includes(Link.Sure)) return Link.Broken;
    if (links.includes(Link.Broken) || links.length === 0) return isDetail ? Link.Likely : Link.Broken;
    return Math.max(...links, isDetail ? Link.Likely : Link.Broken);
  }

  /** In how many columns of values both the row so far and the line have one. */
  private countClashes(row: Row, line: CellLine): number {
    const isValue = (cell: Phrase | undefined, at: number) =>
      cell?.kind !== undefined && this.kinds[at] !== undefined && (this.kinds[at] !== 'date' || cell.kind === 'date');
    return line.cells.filter((cell, at) => isValue(cell, at) && row.some(({ cells }) => isValue(cells[at], at))).length;
  }

  /** One for each column in which both lines have text. */
  private linksBetween(above: CellLine, line: CellLine): Link[] {
    return line.cells.flatMap((cell, at) => {
      const upper = above.cells[at];
      if (!cell || !upper) return [];
      if (upper.isBold !== cell.isBold || upper.text.endsWith(':')) return Link.Broken;
      if (this.kinds[at] && cell.kind === this.kinds[at]) return Link.Broken;
      const wouldFit =
        width(upper) + width(cell.words[0] as Span) + cell.fontSize / 2 < width(this.columns[at] as Span);
      if (
        (this.capitals[at] && /^\p{Ll}/u.test(cell.text)) ||
        /(?:\p{L}[-\ue000,]| &| and| of| for)$/u.test(upper.text)
      )
        return wouldFit ? Link.Likely : Link.Sure;
      if (wouldFit) return Link.Broken;
      const isLong = width(upper) > 10 * upper.fontSize || (upper.words.length > 1 && !this.isDrawnByRows);
      return isLong || !this.isCore([above]) ? Link.Likely : Link.Unknown;
    });
  }
}

/** The printed lines of each cell, with a line break between them. */
export const rowText = (row: Row): string[] =>
  (row[0]?.cells ?? []).map((_, at) => row.flatMap(({ cells }) => cells[at]?.text ?? []).join('\n'));
