// Writes a small XLSB workbook, which LibreOffice reads but cannot write.
import { zipOf } from '../make-office.js';

const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** The cell styles, by their places. */
export const STYLES = { plain: 0, date: 1, percent: 2, thousands: 3, struck: 4 };

export type XlsbCell = string | number | { value: string | number; style: number } | undefined;

export interface XlsbSheet {
  name: string;
  rows: XlsbCell[][];
  isHidden?: boolean;
  /** These count from 0. A merge is its first and last row, and its first and last column. */
  hiddenRows?: number[];
  merges?: number[][];
}

const pack = (number: number): number[] => (number < 128 ? [number] : [128 + (number % 128), ...pack(number >> 7)]);
const ints = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
const shorts = (...numbers: number[]) => Buffer.from(Uint16Array.from(numbers).buffer);
const text = (value: string) => Buffer.concat([ints(value.length), Buffer.from(value, 'utf16le')]);

function record(type: number, ...fields: Buffer[]): Buffer {
  const body = Buffer.concat(fields);
  return Buffer.concat([Buffer.from([...pack(type), ...pack(body.length)]), body]);
}

/** Records between one that begins them, which may count them, and one that ends them. */
const within = (type: number, records: Buffer[], isCounted = false): Buffer =>
  Buffer.concat([record(type, ...(isCounted ? [ints(records.length)] : [])), ...records, record(type + 1)]);

function writeCell(cell: XlsbCell, column: number): Buffer[] {
  if (cell === undefined) return [];
  const { value, style } = typeof cell === 'object' ? cell : { value: cell, style: 0 };
  if (typeof value === 'string') return [record(6, ints(column, style), text(value))];
  return [record(5, ints(column, style), Buffer.from(Float64Array.of(value).buffer))];
}

function writeSheet({ rows, hiddenRows = [], merges = [] }: XlsbSheet): Buffer {
  const data = rows.flatMap((cells, at) => [
    record(0, ints(at, 0), shorts(300, hiddenRows.includes(at) ? 0x1000 : 0), Buffer.alloc(5)),
    ...cells.flatMap(writeCell),
  ]);
  return within(129, [
    within(145, data),
    within(
      177,
      merges.map((it) => record(176, ints(...it))),
      true,
    ),
  ]);
}

function writeStyles(): Buffer {
  const font = (flags: number) => record(43, shorts(220, flags, 400, 0), Buffer.alloc(13), text('Arial'));
  const style = (format: number, fontId = 0) => record(47, shorts(0, format, fontId, 0, 0, 0, 0, 0));
  return within(278, [
    within(615, [record(44, shorts(164), text('#,##0,'))], true),
    within(611, [font(0), font(8)], true),
    within(626, [style(0)], true),
    within(617, [style(0), style(14), style(10), style(164), style(0, 1)], true),
  ]);
}

function relate(targets: [type: string, path: string][]): string {
  const list = targets.map(
    ([type, path], at) => `<Relationship Id="r${at}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${list.join('')}</Relationships>`;
}

export function makeXlsb(sheets: XlsbSheet[]): Buffer {
  const listed = sheets.map(({ name, isHidden }, at) =>
    record(156, ints(Number(isHidden ?? 0), at + 1), text(`r${at}`), text(name)),
  );
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>`,
    '_rels/.rels': relate([['officeDocument', 'xl/workbook.bin']]),
    'xl/workbook.bin': within(131, [within(143, listed)]),
    'xl/_rels/workbook.bin.rels': relate([
      ...sheets.map((_, at): [string, string] => ['worksheet', `sheet${at}.bin`]),
      ['styles', 'styles.bin'],
    ]),
    'xl/styles.bin': writeStyles(),
    ...Object.fromEntries(sheets.map((sheet, at) => [`xl/sheet${at}.bin`, writeSheet(sheet)])),
  });
}
