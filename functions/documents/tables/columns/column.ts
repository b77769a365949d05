import type { Data } from 'apache-arrow';
import { nameSome, quote } from '../../../../common/quote.js';
import type { FoundColumn, FoundTable } from '../found-table.js';
import type { Kind } from '../values/kinds.js';

/** The cells of one column, with one for each record. */
export interface Cells {
  name: string;
  length: number;
  getKind(at: number): Kind;
  getText(at: number): string;
  /** The row's number in the file. */
  getNumber(at: number): number;
}

export type Value = FoundTable['sample'][number][number];

/** A column whose values have been read. */
export interface TypedColumn extends Omit<FoundColumn, 'name'> {
  /** Each goes on from the column's name, as in `is text.` Columns with an equal note share it. */
  notes: string[];
  /** The argument that would settle its doubt. */
  needs?: FoundTable['needs'][number];
  getValue(at: number): Value;
  toArrow(from: number, to: number): Data;
}

/** As in `"n/a" (row 7)`. */
export const describeCell = (cells: Cells, at: number): string =>
  `${quote(cells.getText(at), 40)} (row ${cells.getNumber(at)})`;

/** The different texts of some cells, each with its first row. */
export function describeCells(cells: Cells, places: number[]): string {
  const firsts = new Map<string, number>();
  for (const at of places) if (!firsts.has(cells.getText(at))) firsts.set(cells.getText(at), at);
  return nameSome([...firsts.values()].map((at, index) => (index < 3 ? describeCell(cells, at) : '')));
}

/** Arrow's bitmap of the values that are not null. */
export function markPresent(from: number, to: number, isPresent: (at: number) => boolean) {
  const nullBitmap = new Uint8Array(Math.ceil((to - from) / 8));
  let nullCount = 0;
  for (let at = 0; at < to - from; at++) {
    if (isPresent(from + at)) nullBitmap[at >> 3] = (nullBitmap[at >> 3] as number) | (1 << (at & 7));
    else nullCount++;
  }
  return { length: to - from, nullBitmap, nullCount };
}
