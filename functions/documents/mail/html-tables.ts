// Mail uses tables for its layout as well as for data. Only those with data are written as tables.
import { DomUtils } from 'htmlparser2';
import type { Markdown } from '../markdown.js';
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

interface Content {
  characters: number;
  /** Whether it is or holds a row with texts side by side. */
  hasDataRow: boolean;
}

const contents = new WeakMap<Element, Content>();

/** Measures each element once, from the inside out, since tables for layout lie many deep. */
function measure(root: Element): Content {
  const known = contents.get(root);
  if (known) return known;
  const elements = [root];
  for (const { children } of elements) for (const child of children) if (DomUtils.isTag(child)) elements.push(child);
  for (const element of elements.reverse()) {
    const content = { characters: 0, hasDataRow: element.name === 'tr' && hasTextsSideBySide(element) };
    for (const child of element.children) {
      if (DomUtils.isText(child)) content.characters += child.data.trim().length;
      if (!DomUtils.isTag(child)) continue;
      content.characters += measure(child).characters;
      content.hasDataRow ||= measure(child).hasDataRow;
    }
    contents.set(element, content);
  }
  return measure(root);
}

const hasTextsSideBySide = (row: Element): boolean =>
  listCells(row).filter((cell) => measure(cell).characters > 0).length > 1;

/** Whether a table or a row has texts side by side, all of its text in cells, and no such row within a cell. */
function holdsData(element: Element, rows: Element[]): boolean {
  const { characters, hasDataRow } = measure(element);
  const parts = hasDataRow ? [...listChildren(element, /^caption$/), ...rows.flatMap(listCells)].map(measure) : [];
  if (parts.length === 0 || parts.some((part) => part.hasDataRow)) return false;
  const isPageColumns = rows.length === 1 && parts.some((part) => part.characters > LONGEST_CELL);
  return !isPageColumns && parts.reduce((sum, part) => sum + part.characters, 0) === characters;
}

/** Writes a table, or one row of a table that is otherwise layout, if it holds data. Says whether it did. */
export function writeHtmlTable(element: Element, style: Style, readCell: CellReader, out: Markdown): boolean {
  const rows = element.name === 'tr' ? [element] : listRows(element);
  if (!holdsData(element, rows)) return false;
  for (const caption of listChildren(element, /^caption$/)) out.add(readCell(caption, readStyle(caption, style)));
  const read = readRows(rows, style, readCell);
  const [only] = read;
  // One row has no headings, and is often just a bullet or an icon beside its text.
  if (read.length === 1 && only) out.add(only.map(({ text }) => text).join(' | '));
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
