import writeXlsxFile, { type Cell } from 'write-excel-file/node';
import { AfsError } from '../../../../common/errors.js';
import { quote } from '../../../../common/quote.js';
import { formatAddress, LAST_COLUMN } from '../../sheets/addresses.js';
import { formatCount } from '../limits.js';
import { isRightToLeft, measureText } from '../scripts.js';
import { clearZipTimes } from '../zip-times.js';
import { LONGEST_CELL, type Sheet, type SheetCell } from './sheet.js';
import { completeParts } from './xlsx-parts.js';

/** In characters. Longer text is wrapped. */
const WIDTH = { least: 6, most: 60, heading: 24 };
const HEIGHT = { line: 15, most: 409 };
const HEADER = { fontWeight: 'bold', backgroundColor: '#E4E9F2', bottomBorderStyle: 'thin', wrap: true } as const;
/** What XML or the library would drop or change, and text that Excel would take for the escape of such a character. */
const ESCAPED = /(?![\t\n])[\p{Cc}\p{Cs}\p{NChar}\ufffd]|_(?=x[\da-fA-F]{4})/gu;

function escapeCell(text: string): string {
  const escaped = text.replace(ESCAPED, (character) =>
    character.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`),
  );
  // The library looks strings up in a plain object, where "constructor" finds a function. It drops the NUL again.
  return escaped in Object.prototype ? `${escaped}\0` : escaped;
}

/** The height of a wrapped text in points, since not every program makes a row high enough by itself. */
function measureHeight(text: string, width: number): number {
  const lines = text
    .split('\n')
    .reduce((total, line) => total + (Math.ceil((measureText(line) * 1.1) / width) || 1), 0);
  return Math.min(HEIGHT.most, lines * HEIGHT.line);
}

function layOutSheet(sheet: Sheet, name: string) {
  if (sheet.header.length > LAST_COLUMN)
    throw new AfsError('too_large', `A sheet may have at most ${formatCount(LAST_COLUMN)} columns.`);
  const widths = sheet.header.map((text) => Math.max(WIDTH.least, Math.min(WIDTH.heading, measureText(text) * 1.1)));
  /** For each column, how many more of its cells are numbers than text. */
  const numberLeads = sheet.header.map(() => 0);
  const data: Cell[][] = [[]];

  const writeText = (text: string, row: number, column: number): string => {
    if (text.length <= LONGEST_CELL) return escapeCell(text);
    const cell = `The cell ${formatAddress(row, column + 1)} of the sheet ${quote(name)}`;
    const cause = `${cell} has ${formatCount(text.length)} characters, and Excel holds ${formatCount(LONGEST_CELL)}`;
    throw new AfsError('too_large', `${cause}. Shorten it, or make a .csv file.`);
  };
  const writeCell = (cell: SheetCell | undefined, column: number): Cell => {
    if (!cell) return null;
    const { value, format, isBold } = cell;
    const width = cell.width ?? measureText(String(value));
    widths[column] = Math.max(widths[column] ?? 0, Math.min(WIDTH.most, width * 1.1));
    numberLeads[column] = (numberLeads[column] ?? 0) + (typeof value === 'number' ? 1 : -1);
    const fontWeight = isBold ? 'bold' : undefined;
    if (typeof value === 'boolean') return { value, fontWeight, align: 'center' };
    if (typeof value === 'number') return format || isBold ? { value, format, fontWeight } : value;
    const text = writeText(value, data.length + 1, column);
    const wrap = width > WIDTH.most || value.includes('\n') || undefined;
    const height = wrap && measureHeight(value, Math.min(WIDTH.most, width * 1.1 + 1));
    // The format for text keeps it from turning into a formula or a number when somebody edits it.
    const staysText = /^[=+\-@]|^\d+$/.test(value) && value.length <= 255;
    return wrap || staysText || isBold
      ? { value: text, format: staysText ? '@' : undefined, wrap, height, fontWeight }
      : text;
  };

  for (const row of sheet.listCells()) data.push(row.map(writeCell));
  data[0] = sheet.header.map((text, at) => ({
    ...HEADER,
    value: writeText(text, 1, at),
    height: measureHeight(text, (widths[at] ?? 0) + 1) + 3,
    align: (numberLeads[at] ?? 0) > 0 ? 'right' : 'left',
  }));
  const columns = widths.map((width) => ({ width: Math.ceil(width) + 2 }));
  return { sheet: name, data, columns, stickyRowsCount: 1, rightToLeft: isRightToLeft(sheet.header.join(' ')) };
}

export async function writeXlsx(sheets: Sheet[], names: string[]): Promise<Uint8Array> {
  const laidOut = sheets.map((sheet, at) => layOutSheet(sheet, names[at] ?? ''));
  const printed = laidOut.map(({ sheet, columns }) => ({
    name: sheet,
    width: columns.reduce((total, { width }) => total + width, 0),
  }));
  return clearZipTimes(await writeXlsxFile(laidOut, { features: [completeParts(printed)] }).toBuffer());
}
