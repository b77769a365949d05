// A whole sheet must be in memory before its tables can be found, so its rows are packed: the texts of a row are one
// string, and rows that look alike share everything else.
import { groupBy } from '../../core/group-by.js';

/** `other` tells nothing of its column: an error, a truth value, or a stand-in such as `n/a`. */
export type CellKind = 'text' | 'number' | 'date' | 'other';

/** All that is known of a cell besides its text. */
export interface Slot {
  column: number;
  kind: CellKind;
  isBold: boolean;
  /** Cells with the same background have the same number, and 0 is none. */
  fill: number;
  /** How far its text stands from its left edge, in spaces. */
  indent: number;
  /** The columns that it is merged over. */
  width: number;
  /** The rows that it is merged over. It is 0 in the later rows of such a merge, which hold a copy. */
  height: number;
}

export interface Cell {
  slot: Slot;
  /** One line, never empty. */
  text: string;
}

/** A row with at least one cell that is not empty. */
export interface Row {
  number: number;
  isHidden: boolean;
  /** From left to right. They are shared, and must not be changed. */
  slots: Slot[];
  texts: string;
}

const MOST_SHARED_SLOTS = 50_000;

const isSameSlot = (a: Slot, b: Slot | undefined): b is Slot =>
  a.column === b?.column &&
  a.kind === b.kind &&
  a.isBold === b.isBold &&
  a.fill === b.fill &&
  a.indent === b.indent &&
  a.width === b.width &&
  a.height === b.height;

export class RowPacker {
  private readonly shared = new Map<number, Slot>();
  private previous: Slot[] = [];

  pack({ number, isHidden }: Pick<Row, 'number' | 'isHidden'>, cells: Cell[]): Row {
    const { previous } = this;
    if (cells.length !== previous.length || !cells.every(({ slot }, at) => isSameSlot(slot, previous[at]))) {
      this.previous = cells.map(({ slot }, at) => (isSameSlot(slot, previous[at]) ? previous[at] : this.share(slot)));
    }
    return { number, isHidden, slots: this.previous, texts: cells.map(({ text }) => text).join('\n') };
  }

  private share(slot: Slot): Slot {
    if (this.shared.size >= MOST_SHARED_SLOTS) this.shared.clear();
    // Slots that differ may have one key, which costs only their sharing.
    const { column, kind, isBold, fill, indent, width, height } = slot;
    const traits = [column, kind.charCodeAt(0), Number(isBold), fill, indent, width, height];
    const key = traits.reduce((hash, trait) => (hash * 131 + trait) % 1_000_000_007);
    const known = this.shared.get(key);
    if (isSameSlot(slot, known)) return known;
    this.shared.set(key, slot);
    return slot;
  }
}

export function unpackRow({ slots, texts }: Row): Cell[] {
  const parts = texts.split('\n');
  return slots.map((slot, at) => ({ slot, text: parts[at] ?? '' }));
}

/** Puts rows and cells in order, for the few writers that do not. Of two cells with one address, the later stays. */
export function sortRows(rows: Row[]): Row[] {
  const isSorted = ({ number, slots }: Row, at: number) =>
    number > (rows[at - 1]?.number ?? 0) && slots.every(({ column }, it) => column > (slots[it - 1]?.column ?? 0));
  if (rows.every(isSorted)) return rows;
  const packer = new RowPacker();
  return [...groupBy(rows, ({ number }) => number)]
    .sort(([a], [b]) => a - b)
    .map(([number, parts]) => {
      const byColumn = new Map(parts.flatMap(unpackRow).map((cell) => [cell.slot.column, cell]));
      const cells = [...byColumn.values()].sort((a, b) => a.slot.column - b.slot.column);
      return packer.pack({ number, isHidden: parts.some(({ isHidden }) => isHidden) }, cells);
    });
}

/** The columns in which any of these rows has a cell, in order. */
export function listColumns(rows: Row[]): number[] {
  const columns = new Set<number>();
  let previous: Slot[] | undefined;
  for (const { slots } of rows) {
    if (slots !== previous) for (const { column } of slots) columns.add(column);
    previous = slots;
  }
  return [...columns].sort((a, b) => a - b);
}

const STAND_IN = /^(?:[-–—?.*x]+|n\/?a|n\.a\.|nil|null|nan|none|tb[acd]|unknown|pending)$/i;
const FIGURE = /^[-+(<>~]?[$€£¥]? ?\d[\d.,/: -]*[%$€£)]?$/;

/** Many sheets hold their numbers as text. */
export function classifyText(text: string): CellKind {
  if (text.length > 24) return 'text';
  return FIGURE.test(text) ? 'number' : STAND_IN.test(text) ? 'other' : 'text';
}
