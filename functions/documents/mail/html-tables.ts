// Mail uses tables for its layout as well as for data. Only those with data are written as tables.
import { DomUtils } from 'htmlparser2';
import { type Markdown, oneLine } from '../markdown.js';
import { makeRow, repeatText, type TableCell, writeTable } from '../office/merged-cells.js';
import { type Element, readStyle, type Style } from './html-styles.js';

type CellReader = (cell: Element, style: Style) => string;

/** Browsers allow no wider span either. */
const MOST_COLUMNS = 1000;
/** A lone row with more text than this in one cell is a page's columns. */
const LONGEST_CELL = 2000;

const listChildren = (parent: Element, names: RegExp): Element[] =>
  parent.children.filter(DomUtils.isTag).filter(({ name }) => names.test(name));
const listCells = (row: Element) => listChildren(row, /^t[dh]$/);
const listRows = (table: Element): Element[] =>
  listChildren(table, /^(tr|thead|tbody|tfoot)$/).flatMap((it) => (it.name === 'tr' ? it : listChildren(it, /^tr$/)));

/** The words within an element. The library's walk needs no stack, however deep the element is. */
const gatherText = (element: Element): string =>
  DomUtils.filter(DomUtils.isText, element)
    .map((node) => (DomUtils.isText(node) ? node.data.trim() : ''))
    .join('');

function hasTextsSideBySide(row: Element): boolean {
  const cells = listCells(row);
  return cells.length > 1 && cells.filter(gatherText).length > 1;
}

/** Whether a table or a row has texts side by side, all of its text in cells, and no such row within a cell. */
function holdsData(element: Element, rows: Element[]): boolean {
  if (!rows.some(hasTextsSideBySide)) return false;
  const cells = rows.flatMap(listCells);
  if (DomUtils.getElementsByTagName('tr', cells).some(hasTextsSideBySide)) return false;
  const lengths = [...listChildren(element, /^caption$/), ...cells].map((part) => gatherText(part).length);
  const isPageColumns = rows.length === 1 && lengths.some((length) => length > LONGEST_CELL);
  return !isPageColumns && lengths.reduce((sum, length) => sum + length, 0) === gatherText(element).length;
}

/** Writes a table, or one row of a table that is otherwise layout, if it holds data. Says whether it did. */
export function writeHtmlTable(element: Element, style: Style, readCell: CellReader, out: Markdown): boolean {
  const rows = element.name === 'tr' ? [element] : listRows(element);
  if (!holdsData(element, rows)) return false;
  for (const caption of listChildren(element, /^caption$/)) out.add(readCell(caption, readStyle(caption, style)));
  const read = readRows(rows, style, readCell);
  const [only] = read;
  // One row has no headings, and is often just a bullet or an icon beside its text.
  if (read.length === 1 && only) out.add(only.map(({ text }) => oneLine(text)).join(' | '));
  else
    writeTable(
      read.map((cells) => makeRow(cells)),
      out,
    );
  return true;
}

function readRows(elements: Element[], style: Style, readCell: CellReader): TableCell[][] {
  const rows: TableCell[][] = [];
  /** The cells that reach down into later rows, by their first column. */
  const reaching = new Map<number, { cell: TableCell; lastRow: number }>();
  for (const [at, row] of elements.entries()) {
    const cells: TableCell[] = [];
    const findEnd = () => cells.at(-1)?.end ?? 0;
    const continueCells = () => {
      for (let above = reaching.get(findEnd()); above && above.lastRow >= at; above = reaching.get(findEnd()))
        cells.push({ ...above.cell, text: repeatText(above.cell.text), continues: true });
    };
    for (const element of listCells(row)) {
      const cellStyle = readStyle(element, readStyle(row, style));
      const text = readCell(element, cellStyle);
      if (cellStyle.isHidden) continue;
      continueCells();
      const start = findEnd();
      const cell = { text, start, end: start + Math.min(readSpan(element.attribs.colspan), MOST_COLUMNS) };
      cells.push(cell);
      reaching.set(start, { cell, lastRow: at + readSpan(element.attribs.rowspan) - 1 });
    }
    continueCells();
    if (cells.some(({ text }) => text)) rows.push(cells);
  }
  return rows;
}

const readSpan = (value = ''): number => Math.max(1, Number.parseInt(value, 10) || 1);
