// Reads an OpenDocument spreadsheet a row at a time.
import { DOCUMENT_LIMITS } from '../../limits.js';
import { labelled, type Markdown, remark } from '../../markdown.js';
import { joinShown } from '../../office/docx-pieces.js';
import { Sheet, startSheet } from '../../office/sheet.js';
import type { StyledCell } from '../../office/xlsx-rows.js';
import { ancestor, attribute, descendants, type Handlers, type XmlElement } from '../../office/xml.js';
import { tooMuchText } from '../../refusals.js';
import { formatAddress, LAST_COLUMN } from '../../sheets/addresses.js';
import type { Cue } from '../cues.js';
import { describeComment, describeShape, InlineReader, readCount, SHAPES } from './inline.js';
import { CellStyles, type OdsStyle, showCell } from './ods-cells.js';
import { OdsChanges } from './ods-changes.js';
import { openOdf } from './package.js';
import { Styles } from './styles.js';

/** A longer run of empty cells is the background of the sheet, and says nothing with its colour. */
const MOST_EMPTY_CELLS = 64;

const isHidden = (element: XmlElement): boolean => (attribute(element, 'visibility') ?? 'visible') !== 'visible';

/** The fields of a printed header, such as the page's number, hold only a sample of their text. */
function describeHeader(header: XmlElement): string {
  const readOwn = (it: XmlElement): string =>
    it.text + it.children.map((inner) => (/^(span|a|#text)$/.test(inner.name) ? readOwn(inner) : ' ')).join('');
  const text = attribute(header, 'display') === 'false' ? '' : descendants(header, 'p').map(readOwn).join(' ');
  return labelled(header.name.startsWith('header') ? 'Header' : 'Footer', text);
}

/** Says whether the workbook has pictures. */
export async function writeOds(bytes: Buffer, out: Markdown): Promise<boolean> {
  const { file } = await openOdf(bytes);
  const reader = new OdsReader(out);
  if (file.has('styles.xml')) await file.read('styles.xml', reader.styleHandlers, true);
  await file.read('content.xml', { ...reader.styleHandlers, ...reader.sheetHandlers }, true);
  if (!reader.endSheet()) throw new Error('The workbook has no sheet.');
  return file.hasMedia();
}

class OdsReader {
  private readonly styles = new Styles();
  private readonly cellStyles = new CellStyles(this.styles);
  private readonly inline = new InlineReader(this.styles, () => {});
  private readonly changes = new OdsChanges();
  private sheetCount = 0;
  /** The sheet that is being read: its element, what it has so far, its last row, and the style of each column. */
  private current?: { table: XmlElement; sheet: Sheet; row: number; columns: (string | undefined)[] };
  /** The elements of each page style's printed headers and footers, by its name. */
  private readonly pages = new Map<string | undefined, XmlElement[]>();
  readonly styleHandlers: Handlers = {
    'master-page': (it) => this.pages.set(attribute(it, 'name'), it.children),
    ...this.styles.handlers,
    ...this.cellStyles.handlers,
    ...this.inline.handlers,
  };
  readonly sheetHandlers: Handlers = {
    ...this.changes.handlers,
    'table-column': (it) => this.readColumn(it),
    'table-row': (it) => this.readRow(it),
    shapes: (it) => this.readShapes(it),
  };

  constructor(private readonly out: Markdown) {}

  /** Says whether there was one. */
  endSheet(): boolean {
    if (!this.current) return false;
    this.current.sheet.write(this.out);
    for (const change of this.changes.listRemarks(this.sheetCount++)) this.out.add(change);
    return true;
  }

  /** Gives nothing for a table that is only the stored answer of a link. */
  private findSheet(element: XmlElement) {
    const table = ancestor(element, 'table');
    if (table?.parent?.name !== 'spreadsheet') return undefined;
    if (table === this.current?.table) return this.current;
    this.endSheet();
    const style = this.styles.find('table', attribute(table, 'style-name'));
    startSheet(attribute(table, 'name') ?? '', style['table-properties display'] === 'false', this.out);
    const calculation = { isDue: false, storesZeros: false, hasValues: false };
    const sheet = new Sheet({
      strings: [],
      styles: { cells: [], conditionalStrikes: [] },
      from1904: false,
      calculation,
    });
    for (const it of this.pages.get(style['style master-page-name']) ?? []) sheet.extras.add(describeHeader(it));
    this.current = { table, sheet, row: 0, columns: [] };
    return this.current;
  }

  private readColumn(column: XmlElement): void {
    const { sheet, columns = [] } = this.findSheet(column) ?? {};
    const first = columns.length;
    columns.length = Math.min(first + readCount(column, 'number-columns-repeated'), LAST_COLUMN);
    columns.fill(attribute(column, 'default-cell-style-name'), first);
    if (isHidden(column)) sheet?.hideColumns(first + 1, columns.length);
  }

  private readRow(row: XmlElement): void {
    const current = this.findSheet(row);
    if (!current) return;
    const { sheet, columns } = current;
    const [first, rows] = [current.row + 1, readCount(row, 'number-rows-repeated')];
    const cells: StyledCell[] = [];
    let [column, length] = [1, 0];
    for (const cell of row.children.filter(({ name }) => name.endsWith('table-cell'))) {
      const count = Math.min(readCount(cell, 'number-columns-repeated'), LAST_COLUMN + 1 - column);
      const style = this.cellStyles.find(
        attribute(cell, 'style-name') ?? attribute(row, 'default-cell-style-name') ?? columns[column - 1],
      );
      const value = showCell(cell, this.readCell(cell, style, sheet, first, column), style, sheet.reader.cells);
      if (value.text) length += count * (value.text.length + 3);
      if (value.text || (style.fill > 0 && count <= MOST_EMPTY_CELLS)) {
        for (let at = 0; at < count; at++) cells.push({ column: column + at, style, value });
      }
      column += count;
    }
    // A few bytes can repeat a row a million times.
    if (length * rows > DOCUMENT_LIMITS.textBytes) throw tooMuchText();
    for (let at = 0; length > 0 && at < rows; at++) sheet.reader.addCells(first + at, isHidden(row), cells);
    current.row += rows;
  }

  /** Gives the pieces of the cell's text, and tells the sheet of all else that the cell has. */
  private readCell(cell: XmlElement, { look }: OdsStyle, sheet: Sheet, top: number, left: number): Cue[] {
    const [rows, columns] = [readCount(cell, 'number-rows-spanned'), readCount(cell, 'number-columns-spanned')];
    if (rows * columns > 1)
      sheet.merges.push({ top, left, bottom: top + rows - 1, right: Math.min(left + columns - 1, LAST_COLUMN) });
    const pieces: Cue[] = [];
    for (const it of cell.children) {
      if (it.name === 'p') {
        if (pieces.length > 0) pieces.push({ text: '\n' });
        this.inline.readParagraph(it, look, pieces);
      } else if (it.name === 'annotation') {
        const { kind, author } = describeComment(it);
        sheet.extras.add(remark(kind, joinShown(this.inline.readFlat(it, {})), author, formatAddress(top, left)));
      } else this.readShape(it, sheet);
    }
    for (const { role, text } of pieces) {
      if (role === 'line') sheet.extras.add(text.replace(':', ` on ${formatAddress(top, left)}:`));
    }
    return pieces.filter(({ role }) => !role);
  }

  private readShapes(shapes: XmlElement): void {
    const sheet = this.findSheet(shapes)?.sheet;
    if (sheet) for (const shape of shapes.children) this.readShape(shape, sheet);
  }

  private readShape(shape: XmlElement, sheet: Sheet): void {
    const pieces: Cue[] = [];
    if (shape.name === 'control') this.inline.read(shape, {}, pieces);
    else if (SHAPES.includes(shape.name)) this.inline.readFlat(shape, {}, pieces, '\n');
    else return;
    sheet.extras.add(joinShown(pieces.filter(({ role }) => !role))).add(describeShape(shape));
  }
}
