// Finds where the cells of a Word row stand in their table's grid.
import { attribute, child, descendants, valueAt, type XmlElement } from './xml.js';

export interface PlacedCell {
  element: XmlElement;
  /** The first of the grid's columns that it covers, from 0, and the one after its last. */
  start: number;
  end: number;
  /** Its part in a cell that is merged over rows. */
  merge?: 'starts' | 'continues';
}

const MOST_SPAN = 64;
/** In twentieths of a point. A narrower column is only the gap between two edges that almost line up. */
const LEAST_WIDTH = 200;

const readCount = (value: string | undefined, least: number): number =>
  Math.max(least, Math.min(Math.trunc(Number(value)) || 0, MOST_SPAN));

export const readColumnWidths = (table: XmlElement | undefined): number[] =>
  child(table, 'tblGrid')?.children.map((it) => Number(attribute(it, 'w')) || Infinity) ?? [];

export function placeCells(row: XmlElement, widths: number[]): PlacedCell[] {
  const cells: PlacedCell[] = [];
  let end = readCount(valueAt(row, 'trPr', 'gridBefore'), 0);
  for (const element of descendants(row, 'tc')) {
    const properties = child(element, 'tcPr');
    let start = end;
    end += readCount(valueAt(properties, 'gridSpan'), 1);
    while (start < end - 1 && (widths[start] ?? Infinity) < LEAST_WIDTH) start++;
    const before = cells.at(-1);
    // Older programs merge columns by marking each further cell.
    const joinsBefore =
      readMerge(child(properties, 'hMerge')) === 'continues' && descendants(element, 't').length === 0;
    if (before && joinsBefore) before.end = end;
    else cells.push({ element, start, end, merge: readMerge(child(properties, 'vMerge')) });
  }
  return cells;
}

const readMerge = (mark: XmlElement | undefined): PlacedCell['merge'] =>
  mark && (attribute(mark, 'val') === 'restart' ? 'starts' : 'continues');
