// Finds text boxes that stand in rows and columns and were made a row at a time, such as three figures over their three
// labels. Read one after the other, no figure would be next to its label.
import { readPlaceholderType } from './pptx-layouts.js';
import type { PlacedShape } from './pptx-positions.js';
import { type Box, isInLine, isOnSameLine } from './shape-order.js';
import { descendants, runText, type XmlElement } from './xml.js';

interface Cell {
  element: XmlElement;
  box: Box;
}

const countParagraphs = (element: XmlElement): number =>
  descendants(element, 'p').filter((it) => runText(it).trim()).length;

/** Takes the shapes that show, in reading order. Gives the rows of each grid. */
export function findGrids(shapes: PlacedShape[]): XmlElement[][][] {
  const grids: Cell[][][] = [];
  for (const row of listRows(shapes)) {
    const grid = grids.at(-1);
    if (grid && goesOn(grid, row)) grid.push(row);
    else grids.push([row]);
  }
  return grids.filter(({ length }) => length > 1).map((rows) => rows.map((row) => row.map(({ element }) => element)));
}

/** Text that cannot be a cell gives an empty row, which ends a grid. Each group has coordinates of its own. */
function listRows(shapes: PlacedShape[]): Cell[][] {
  const rows: Cell[][] = [];
  for (const { element, box } of shapes) {
    if (countParagraphs(element) === 0) continue;
    const last = rows.at(-1)?.at(-1);
    if (!box || element.name !== 'sp' || /^(title|dt|ftr|sldNum)$/.test(readPlaceholderType(element) ?? ''))
      rows.push([]);
    else if (
      last &&
      last.element.parent === element.parent &&
      isOnSameLine(last.box, box) &&
      !isInLine(last.box.x, box.x)
    )
      rows.at(-1)?.push({ element, box });
    else rows.push([{ element, box }]);
  }
  return rows;
}

/** A first row of boxes with several paragraphs is no heading: each of them has its own. */
function goesOn([head = []]: Cell[][], row: Cell[]): boolean {
  if (row.length < 2 || row.length !== head.length) return false;
  return head.every(({ element, box }, at) => {
    const below = row[at];
    return (
      below && below.element.parent === element.parent && isInLine(box.x, below.box.x) && countParagraphs(element) === 1
    );
  });
}
