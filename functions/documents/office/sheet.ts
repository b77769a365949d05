// One sheet of a workbook in any format. A format's reader fills it, and it writes itself.
import { labelled, type Markdown, oneLine } from '../markdown.js';
import { type CellRange, LAST_COLUMN } from '../sheets/addresses.js';
import { findTables } from '../sheets/find-tables.js';
import { applyMerges } from '../sheets/merges.js';
import { sortRows } from '../sheets/rows.js';
import { writeBlocks } from '../sheets/write-tables.js';
import { settleZeros } from './xlsx-formulas.js';
import { RowReader } from './xlsx-rows.js';
import type { Workbook } from './xlsx-workbook.js';

/** The codes for sections, fonts, colours and fields in a printed header, such as `&C`, `&"Arial,Bold"` and `&P`. */
const HEADER_CODES = /&("[^"]*"|K[\dA-F+-]{6}|\d+|.)/gi;

export function startSheet(name: string, isHidden: boolean, out: Markdown): void {
  out.mark(`sheet ${oneLine(name) || 'without a name'}`);
  if (isHidden) out.add('(This sheet is hidden.)');
}

export class Sheet {
  readonly reader: RowReader;
  readonly merges: CellRange[] = [];
  /** Lines on the sheet's links, its printed header and footer, and what qualifies its cells. */
  readonly extras = new Set<string>();
  /** A rule, or the style of a table or of a pivot table, may put a colour behind white text. */
  mayHaveColor = false;
  private readonly hiddenColumns = new Uint8Array(LAST_COLUMN + 1);

  constructor(protected readonly workbook: Workbook) {
    this.reader = new RowReader(workbook);
  }

  hideColumns(first: number, last: number): void {
    this.hiddenColumns.fill(1, first, last + 1);
  }

  addHeader(label: 'Header' | 'Footer', coded: string): void {
    const shown = coded.replace(HEADER_CODES, (_, code) => (code === '&' ? '&' : /^[LCR]$/.test(code) ? ' ' : ''));
    this.extras.add(labelled(label, shown));
  }

  addLink(cells: string, address = ''): void {
    this.extras.add(labelled(`Link on ${cells}`, address));
  }

  /** `definedTables` are the ranges that were made tables with Excel's "Format as Table". */
  write(out: Markdown, definedTables: CellRange[] = []): void {
    const { reader, extras } = this;
    settleZeros(reader.rows, this.workbook.calculation);
    const rows = sortRows(reader.rows);
    for (const covered of applyMerges(rows, [...this.merges, ...reader.centered])) extras.add(covered);
    for (const color of reader.colored.describe(rows)) extras.add(color);
    if (!this.mayHaveColor) extras.add(reader.describeWhiteText());
    if (reader.cells.formats.hasRounded) {
      out.add('(Some numbers are shown rounded. The sheet stores and calculates with more digits.)');
    }
    writeBlocks(findTables(rows, definedTables), (column) => this.hiddenColumns[column] === 1, out);
    for (const extra of extras) out.add(extra);
  }
}
