// A plan or a rota often says all that it has to say by the colour of cells that are empty.
import { remark } from '../markdown.js';
import { type CellRange, formatAddress, formatRange } from './addresses.js';
import { listColumns, type Row, type Slot } from './rows.js';

/** For one colour. The remark says if there are more. */
const MOST_RANGES = 1000;

export type ColoredCell = Pick<Slot, 'column' | 'fill'>;

interface Color {
  ranges: CellRange[];
  /** The latest of the ranges that start in each column. */
  latest: Map<number, CellRange>;
  hasMore: boolean;
}

export class ColoredCells {
  private readonly colors = new Map<number, Color>();

  /** Must be given the rows in order. A colour that the row's values have too is a band, and says nothing. */
  add(row: Row, empty: ColoredCell[]): void {
    if (empty.length === 0) return;
    const bands = new Set(row.slots.map(({ fill }) => fill));
    let left = 0;
    for (const [at, { column, fill }] of empty.entries()) {
      left ||= column;
      if (empty[at + 1]?.column === column + 1 && empty[at + 1]?.fill === fill) continue;
      if (!bands.has(fill)) this.addRange(fill, { top: row.number, left, bottom: row.number, right: column });
      left = 0;
    }
  }

  private addRange(fill: number, range: CellRange): void {
    const color: Color = this.colors.get(fill) ?? { ranges: [], latest: new Map(), hasMore: false };
    this.colors.set(fill, color);
    const above = color.latest.get(range.left);
    if (above?.bottom === range.top - 1 && above.right === range.right) above.bottom++;
    else if (color.ranges.length === MOST_RANGES) color.hasMore = true;
    else {
      color.ranges.push(range);
      color.latest.set(range.left, range);
    }
  }

  /**
   * A remark for each colour, unless it only lies in margins or runs down columns whose values have it too. The rows
   * must have their merges applied, since the lower cells of a merge are empty and have its colour.
   */
  describe(rows: Row[]): string[] {
    const values = new Map<number, { first: string; slots: Set<Slot> }>();
    for (const { number, slots } of rows) {
      for (const slot of slots.filter(({ fill }) => this.colors.has(fill))) {
        const known = values.get(slot.fill) ?? { first: formatAddress(number, slot.column), slots: new Set() };
        values.set(slot.fill, known);
        known.slots.add(slot);
      }
    }
    const used = listColumns(rows);
    return [...this.colors].flatMap(([fill, { ranges, hasMore }]) => {
      const { first, slots = [] } = values.get(fill) ?? {};
      const spans = [...slots];
      const plain = used.filter((it) => !spans.some(({ column, width }) => it >= column && it < column + width));
      if (!ranges.some(({ left, right }) => plain.some((column) => column >= left && column <= right))) return [];
      const kind = first ? `Empty cells with the colour of ${first}` : 'Empty cells with one colour';
      return remark(kind, ranges.map(formatRange).join(', ') + (hasMore ? ' and more' : ''));
    });
  }
}
