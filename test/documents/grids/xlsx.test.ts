import { expect, it } from 'vitest';
import { isColumnSum } from '../../../functions/documents/grids/sums.js';
import { part } from '../make-office.js';
import { type Cell, makeXlsx } from '../make-xlsx.js';
import { readFirstSheet, readSheets } from './read-rows.js';

const XLSXWRITER = 'calcId="124519" fullCalcOnLoad="1"';
const c = (content: string, attributes = '') => ({ xml: `<c ${attributes}>${content}</c>` });
const formula = (text: string, result: number) => c(`<f>${text}</f><v>${result}</v>`);
const readColumn = async (cells: Cell[], workbook?: Parameters<typeof makeXlsx>[1]) =>
  (await readFirstSheet(makeXlsx({ A: cells.map((it) => [it]) }, workbook))).values.flat();

it.each<[number, string | number, string]>([
  [0.1 + 0.2, 0, 'number:0.3'],
  [1e-7, 0, 'number:1e-7'],
  [0.125, '0%', 'number:0.125'],
  [-1499.49, '#,##0,;[Red]#,##0,', 'number:-1499.49'],
  [45366, '0.00 "days"', 'number:45366'],
  [45366, '0.00 USD', 'number:45366'],
  [45366, '[Red]General', 'number:45366'],
  [1234, '00000', '01234'],
  [12.5, '00000', 'number:12.5'],
  [12, '000', 'number:12'],
  [45366, 14, 'date:2024-03-15'],
  [45366.3958333333, 'mmm', 'date:2024-03-15T09:30:00'],
  [45366.999999999, 22, 'date:2024-03-16'],
  [45366, '[$-411]ggge"年"m"月"d"日"', 'date:2024-03-15'],
  [45366, 31, 'date:2024-03-15'],
  [45366, 56, 'date:2024-03-15'],
  [45366, 81, 'date:2024-03-15'],
  [1, 14, 'date:1900-01-01'],
  [61, 14, 'date:1900-03-01'],
  [-18259, 14, 'date:1850-01-02'],
  [0, 14, 'number:0'],
  [60, 14, 'number:60'],
  [20240315, 14, 'number:20240315'],
  [0.5, 'h:mm AM/PM', 'time:12:00:00'],
  [1.5 / 86400, 'mm:ss.0', 'time:00:00:01.500'],
  [1.5, 'h:mm', 'time:36:00:00'],
  [-0.25, 46, 'time:-06:00:00'],
  [2000, '[h]:mm', 'time:48000:00:00'],
])('reads %d under the format %s as %s', async (value, format, stored) => {
  expect(await readColumn([{ value, format }])).toEqual([stored]);
});

it('counts dates, but not times, from 1904 where the workbook does', async () => {
  const cells = [43904, 0, 0.5].map((value) => ({ value, format: 22 }));
  expect(await readColumn(cells, { properties: 'date1904="1"' })).toEqual([
    'date:2024-03-15',
    'date:1904-01-01',
    'time:12:00:00',
  ]);
});

it.each([
  ['n', '12345678901234567890', 'number:12345678901234567890'],
  ['n', '1.2345678901234568E+17', 'number:123456789012346000'],
  ['n', '1.50', 'number:1.5'],
  ['d', '2026-03-04T00:00:00Z', 'date:2026-03-04'],
  ['d', '2026-03-04T09:29:59.9999', 'date:2026-03-04T09:30:00'],
  ['d', '2026-02-30', '2026-02-30'],
  ['d', '09:30:00', 'time:09:30:00'],
  ['d', 'P1DT6H', 'time:30:00:00'],
  ['b', '0', 'boolean:false'],
  ['e', '#N/A', 'error:#N/A'],
  ['str', 'a_x000A_b', 'a\nb'],
])('reads a cell of the type %s that holds %s', async (type, written, stored) => {
  expect(await readColumn([c(`<v>${written}</v>`, `t="${type}"`)])).toEqual([stored]);
});

it('gives text with no escapes and no phonetic guide', async () => {
  const rich = '<is><r><rPr><b/></rPr><t>東京</t></r><r><t> | a\nb</t></r><rPh><t>とう</t></rPh></is>';
  expect(await readColumn([c(rich, 't="inlineStr"'), { value: 'x', format: ';;;' }])).toEqual(['東京 | a\nb', 'x']);
});

it('does not run struck or raised digits into another number', async () => {
  const join = (first: string, second: string) =>
    c(`<is><r><rPr>${first}</rPr><t>10</t></r><r><rPr>${second}</rPr><t>6</t></r></is>`, 't="inlineStr"');
  const cells = [join('<strike/>', ''), join('', '<vertAlign val="superscript"/>'), join('<strike/>', '<strike/>')];
  expect(await readColumn(cells)).toEqual(['~~10~~6', '10^6', '106']);
});

it.each<[string, string, Cell[], string[]]>([
  ['no result', '', [c('<f>B1</f><v/>'), c('<f>""</f><v/>', 't="str"')], ['uncalculated:=B1']],
  ['a calculated 0', '', [formula('B1', 0)], ['number:0']],
  ["XlsxWriter's 0", XLSXWRITER, [formula('B1', 0), 0], ['uncalculated:=B1', 'number:0']],
  [
    'a 0 that XlsxWriter was given',
    XLSXWRITER,
    [formula('B1*2', 0), formula('B2*2', 4), formula('SUM(A1:A2)', 0)],
    ['number:0', 'number:4', 'uncalculated:=SUM(A1:A2)'],
  ],
  ['nothing but zeros', 'fullCalcOnLoad="1"', [formula('B1', 0)], ['uncalculated:=B1']],
])('tells a result from a placeholder, for a formula with %s', async (_, calculation, cells, stored) => {
  expect(await readColumn(cells, { calculation })).toEqual(stored);
});

it("trusts a 0 if an unwanted sheet shows that the file's writer calculates", async () => {
  const file = makeXlsx({ A: [[formula('B1', 0)]], B: [[formula('1+1', 2)]] }, { calculation: 'fullCalcOnLoad="1"' });
  const sheets = await readSheets(file, 'xlsx', (name) => name === 'A');
  expect(sheets.map(({ values }) => values)).toEqual([[['number:0']], []]);
});

it("gives the rows' traits, and the sheet's merges, tables and hidden columns", async () => {
  const shared = c('<f t="shared" si="0">SUM(A2:A3)</f><v>3</v>');
  const rows = [
    [{ value: 'a', font: '<b/>' }, { font: '' }],
    [{ value: 1, font: '<b/>' }, 1],
    [{ value: 2, font: '<strike/>' }],
    [shared],
    [c('<f t="shared" si="0"/><v>5</v>')],
  ];
  const before = '<cols><col min="2" max="3" hidden="1"/></cols>';
  const related = { table: part('table', 'table ref="A1:B4" totalsRowCount="1"', '') };
  const { grid, listRowsThat } = await readFirstSheet(
    makeXlsx({ A: { rows, before, related, hiddenRows: [2], merges: ['A1:B1'], state: 'hidden' } }),
  );
  expect((['isBold', 'isHidden', 'isStruck', 'isSum'] as const).map(listRowsThat)).toEqual([[1], [2], [3], [4, 5]]);
  expect(grid).toMatchObject({
    sheet: 'A',
    isHidden: true,
    merges: [{ top: 1, left: 1, bottom: 1, right: 2 }],
    definedTables: [{ range: { top: 1, left: 1, bottom: 4, right: 2 }, hasHeader: true, hasTotals: true }],
    hiddenColumns: new Set([2, 3]),
  });
});

it('takes only a formula that adds up its own column for a sum', () => {
  const sums = ['=SUM($C$2:C9)', '=+C5+C9', '=subtotal(109,C9:C9)', '=ROUND(SUM(C2:C4,C7),2)', '=SUM(C11:C20)'];
  const others = ['=SUM(A10:B10)', '=C9+B10', '=SUM(C9,B10)', '=C9', '=C8-C9', '=SUM(C2:C9)/8', '=SUM(Q1!C2:C9)'];
  const all = [...sums, ...others, '=AVERAGE(C2:C9)', '=SUBTOTAL(1,C2:C9)', '=SUM($B$2:B10)', '=C9+1'];
  expect(all.filter((it) => isColumnSum(it, 10, 3))).toEqual(sums);
});

it('puts rows in order, and reaches the last cell of the sheet', async () => {
  const row = (address: string) => `<row><c r="${address}"><v>${address.length}</v></c></row>`;
  const after = ['XFD1048576', 'B20', 'A3', 'A20'].map(row).join('');
  const { numbers, values } = await readFirstSheet(makeXlsx({ A: { rows: [], after } }));
  expect(numbers).toEqual([3, 20, 1_048_576]);
  expect(values).toEqual([['number:2'], ['number:3', 'number:3'], ['number:10']]);
});

it('does not parse an unwanted sheet, and refuses a wanted one that is damaged', async () => {
  const file = makeXlsx({ A: [[{ xml: '<c>' }]], B: [[1]] });
  const sheets = await readSheets(file, 'xlsx', (name) => name === 'B');
  expect(sheets.map(({ grid, values }) => [grid.sheet, values])).toEqual([
    ['A', []],
    ['B', [['number:1']]],
  ]);
  await expect(readSheets(file, 'xlsx')).rejects.toThrow('is damaged');
});
