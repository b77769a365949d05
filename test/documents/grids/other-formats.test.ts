import { expect, it } from 'vitest';
import { decompileSum, SHEET_SIZES } from '../../../functions/documents/grids/compiled-formulas.js';
import { cell, makeOdf, p, row, style, table } from '../formats/make-odf.js';
import { makeXlsb, STYLES } from '../formats/make-xlsb.js';
import { makePrices, readFrozen } from '../formats/samples.js';
import { readFirstSheet, readSheets } from './read-rows.js';

const typed = (type: string, name: string, value: string, more = '') =>
  cell('', `office:value-type="${type}" office:${name}="${value}" ${more}`);
const readOds = (rows: string[], before = '', styles = '') =>
  readFirstSheet(makeOdf('spreadsheet', before + table(1, rows), { styles }), 'ods');

it.each([
  ['ods', makePrices()],
  ['xls', readFrozen('prices.xls')],
] as const)('reads the stored values and the layout of %s', async (kind, file) => {
  const [prices, own] = await readSheets(file, kind, (name) => name === 'Prices');
  expect(prices?.values).toEqual([
    ['Item', 'Date', 'Share', 'kEUR', 'Fee'],
    ['10^6 bolts', 'date:2024-03-15', 'number:0.125', 'number:1499.49', 'number:120'],
    ['Nuts', 'date:2024-03-16', 'number:0.5', 'number:7'],
    ['Шайбы', 'date:2024-03-17', 'number:0.25', 'number:8', 'number:15'],
  ]);
  expect([prices?.numbers, prices?.listRowsThat('isHidden')]).toEqual([[3, 4, 5, 6], [6]]);
  expect(prices?.grid.merges).toEqual([{ top: 4, left: 6, bottom: 5, right: 6 }]);
  expect(own).toMatchObject({ grid: { sheet: 'Own', isHidden: true }, values: [] });
});

it('reads the stored values and the layout of XLSB', async () => {
  const rows = [
    ['a', { value: 45366, style: STYLES.date }, { value: 0.1 + 0.2, style: STYLES.percent }],
    [{ value: 1499.49, style: STYLES.thousands }],
    [{ value: 'gone', style: STYLES.struck }],
  ];
  const file = makeXlsb([{ name: 'A', rows, hiddenRows: [1], merges: [[1, 1, 0, 1]] }]);
  const { grid, values, listRowsThat } = await readFirstSheet(file, 'xlsb');
  expect(values).toEqual([['a', 'date:2024-03-15', 'number:0.3'], ['number:1499.49'], ['gone']]);
  expect([listRowsThat('isHidden'), listRowsThat('isStruck')]).toEqual([[2], [3]]);
  expect(grid.merges).toEqual([{ top: 2, left: 1, bottom: 2, right: 2 }]);
});

it.each([
  ['xls', '25 0100 0800 02c0 02c0 19 10 0000', '=SUM(C2:C9)'],
  ['xls', '2d f8ff ffff 00c0 00c0 42 01 0400', '=SUM(C2:C9)'],
  ['xls', '44 0400 02c0 44 0800 02c0 03', '=C5+C9'],
  ['xls', '44 0400 02c0 44 0800 02c0 04', ''],
  ['xlsb', '1e 0900 2d f8ff0f00 ffff0f00 00c0 00c0 42 02 5801', '=SUBTOTAL(9,C2:C9)'],
] as const)('reads the %s formula %s in C10 as "%s"', (kind, tokens, formula) => {
  expect(decompileSum(Buffer.from(tokens.replaceAll(' ', ''), 'hex'), 9, 2, SHEET_SIZES[kind])).toBe(formula);
});

it("reads each kind of ODS cell, and counts days from the file's own first one", async () => {
  const styles = [
    '<number:date-style style:name="N0"/><number:time-style style:name="N1"/>',
    '<number:number-style style:name="N2"><number:number number:min-integer-digits="5"/></number:number-style>',
    ...[0, 1, 2].map((at) => style(`s${at}`, 'table-cell', '', `style:data-style-name="N${at}"`)),
  ].join('');
  const cells = [
    typed('float', 'value', '43904', 'table:style-name="s0"'),
    typed('time', 'time-value', 'PT1053705H30M00S', 'table:style-name="s1"'),
    typed('date', 'date-value', '1904-01-01T09:30:00'),
    typed('time', 'time-value', '-PT36H00M00.25S'),
    typed('float', 'value', '1234', 'table:style-name="s2"'),
    typed('boolean', 'boolean-value', 'true'),
    cell('#DIV/0!', 'table:formula="of:=1/0" office:value-type="string" office:string-value=""'),
    cell('', 'table:formula="of:=SUM([.H2:.H3])"'),
    `<table:table-cell><office:annotation>${p('Note')}</office:annotation>${p('a<text:s text:c="2"/>b')}${p('c')}</table:table-cell>`,
  ];
  const settings =
    '<table:calculation-settings><table:null-date table:date-value="1904-01-01"/></table:calculation-settings>';
  const { values, listRowsThat } = await readOds([row(cells)], settings, styles);
  expect(values.flat()).toEqual([
    ...['date:2024-03-15', 'date:2024-03-15T09:30:00', 'time:09:30:00', 'time:-36:00:00.250', '01234'],
    ...['boolean:true', 'error:#DIV/0!', 'uncalculated:=SUM(H2:H3)', 'a  b\nc'],
  ]);
  expect(listRowsThat('isSum')).toEqual([1]);
});

it('repeats the values of ODS but not its empty cells, and refuses billions of copies', async () => {
  const repeat = (text: string, columns: number, rows: number) =>
    row([cell(text, `table:number-columns-repeated="${columns}"`)], `table:number-rows-repeated="${rows}"`);
  const { numbers, values } = await readOds([repeat('', 16_384, 1_000_000), repeat('x', 2, 2)]);
  expect([numbers, values.flat()]).toEqual([
    [1_000_001, 1_000_002],
    ['x', 'x', 'x', 'x'],
  ]);
  await expect(readOds([repeat('x', 16_384, 1_000_000)])).rejects.toThrow(
    'repeats values in more than 10,000,000 cells',
  );
});
