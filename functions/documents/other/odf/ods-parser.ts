// Finds the sheets, rows and cells of an OpenDocument spreadsheet, and leaves it to a target how they read.
import type { SheetLayout } from '../../office/xlsx-workbook.js';
import { ancestor, attribute, type Handlers, type XmlElement } from '../../office/xml.js';
import { LAST_COLUMN } from '../../sheets/addresses.js';
import { readCount } from './inline.js';
import type { Styles } from './styles.js';

/** A cell that stands `count` times in a row, from `column` on. */
export interface OdsCell {
  element: XmlElement;
  column: number;
  count: number;
  styleName: string | undefined;
}

/** A row that stands `count` times, from `number` on. */
export interface OdsRow {
  number: number;
  count: number;
  isHidden: boolean;
  cells: OdsCell[];
}

export interface OdsTarget<Sheet> {
  /** It gives nothing for a sheet that is to be skipped. `pageStyle` names its printed header and footer. */
  startSheet(name: string, isHidden: boolean, pageStyle: string | undefined): Sheet | undefined;
  addRow(sheet: Sheet, row: OdsRow): void;
}

const isHidden = (element: XmlElement): boolean => (attribute(element, 'visibility') ?? 'visible') !== 'visible';

/** The file has `of:=SUM([.B2:.B3])` for `=SUM(B2:B3)`. */
export const readFormula = (cell: XmlElement): string | undefined =>
  attribute(cell, 'formula')?.replace(/^\w+:|\[\.?|\]|(?<=:)\./g, '');

export class OdsParser<Sheet extends SheetLayout> {
  /** The sheet that is being read: its element, its target, its last row, and the style of each column. */
  private current?: { table: XmlElement; sheet?: Sheet; row: number; columns: (string | undefined)[] };
  /** For `OfficePackage.read`. */
  readonly handlers: Handlers = {
    'table-column': (it) => this.readColumn(it),
    'table-row': (it) => this.readRow(it),
  };

  constructor(
    private readonly styles: Styles,
    private readonly target: OdsTarget<Sheet>,
  ) {}

  /** Must be called after the last row. */
  checkHasSheet(): void {
    if (!this.current) throw new Error('The workbook has no sheet.');
  }

  /** The sheet that an element lies in. It gives nothing for a table that is only the stored answer of a link. */
  findSheet(element: XmlElement) {
    const table = ancestor(element, 'table');
    if (table?.parent?.name !== 'spreadsheet') return undefined;
    if (table === this.current?.table) return this.current;
    const style = this.styles.find('table', attribute(table, 'style-name'));
    const [name = '', isHidden] = [attribute(table, 'name'), style['table-properties display'] === 'false'];
    const sheet = this.target.startSheet(name, isHidden, style['style master-page-name']);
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
    if (!current?.sheet) return;
    const { sheet, columns } = current;
    const [top, rowStyle] = [current.row + 1, attribute(row, 'default-cell-style-name')];
    const cells: OdsCell[] = [];
    let column = 1;
    for (const element of row.children.filter(({ name }) => name.endsWith('table-cell'))) {
      const count = Math.min(readCount(element, 'number-columns-repeated'), LAST_COLUMN + 1 - column);
      const [height, width] = [readCount(element, 'number-rows-spanned'), readCount(element, 'number-columns-spanned')];
      if (height * width > 1) {
        sheet.merges.push({
          top,
          left: column,
          bottom: top + height - 1,
          right: Math.min(column + width - 1, LAST_COLUMN),
        });
      }
      cells.push({
        element,
        column,
        count,
        styleName: attribute(element, 'style-name') ?? rowStyle ?? columns[column - 1],
      });
      column += count;
    }
    const count = readCount(row, 'number-rows-repeated');
    this.target.addRow(sheet, { number: top, count, isHidden: isHidden(row), cells });
    current.row += count;
  }
}
