import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { unescapeCell } from '../../functions/documents/office/xlsx-strings.js';
import { WORKBOOK } from './samples.js';
import { make, toTable } from './support.js';

const decode = (xml: string) =>
  xml.replace(/&(\w+);/g, (_, name) => ({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" })[name]);

/** What the first sheet stores below its header: a text, a boolean, or a number with its format. */
function listCells(parts: Record<string, string>): unknown[] {
  const strings = [...parts['xl/sharedStrings.xml'].matchAll(/<t[^>]*>(.*?)<\/t>/gs)].map(([, it]) =>
    unescapeCell(decode(it)),
  );
  const styles = parts['xl/styles.xml'];
  const formatIds = [...styles.split('<cellXfs')[1].matchAll(/numFmtId="(\d+)"/g)].map(([, id]) => id);
  const findFormat = (style = '0') => new RegExp(`Id="${formatIds[style]}" formatCode="(.*?)"`).exec(styles)?.[1];
  const cells = [
    ...parts['xl/worksheets/sheet1.xml'].matchAll(/<c r="[A-Z]+(\d+)"(?: s="(\d+)")?(?: t="(\w)")?><v>(.*?)</g),
  ];
  return cells
    .filter(([, row]) => row !== '1')
    .map(([, , style, type, value]) =>
      type === 's'
        ? strings[value]
        : type === 'b'
          ? value === '1'
          : [Number(value), decode(findFormat(style) ?? 'General')],
    );
}

const toColumn = (texts: string[]) => toTable(['A'], ...texts.map((text) => [text]));
const toQuery = (type: string, values: unknown[]) => ({
  columns: [{ name: 'A', type }],
  rows: values.map((it) => [it]),
});

it('makes a sheet of each table, with a bold frozen header and columns that fit', async () => {
  const { text, tables, parts } = await make('xlsx', WORKBOOK);
  expect(tables).toEqual([
    { sheet: 'Sales Q1-Q2', rowCount: 3 },
    { sheet: 'Costs', rowCount: 2 },
  ]);
  expect(text).toContain('| North | 00123 | 2026-03-04 | 1,200 | $48,000.50 | +12.5% | TRUE | =SUM(A1:A9) |');
  const sheet = parts['xl/worksheets/sheet1.xml'];
  expect(sheet).toMatch(/<pane ySplit="1"[^>]*state="frozen"/);
  expect(sheet).not.toContain('<f>');
  expect([...sheet.matchAll(/ width="(\d+)"/g)].map(([, width]) => Number(width))).toEqual([9, 8, 13, 8, 15, 9, 8, 62]);
  const style = parts['xl/styles.xml'].split('<cellXfs')[1].split('<xf ')[1 + Number(/"A1" s="(\d+)"/.exec(sheet)[1])];
  expect(parts['xl/styles.xml'].split('<font>')[1 + Number(/fontId="(\d+)"/.exec(style)[1])]).toContain('<b/>');
});

it.each<[string[], unknown[], string?]>([
  [
    ['2026', '-1.50', '−7'],
    [
      [2026, '0'],
      [-1.5, '0.00'],
      [-7, '0'],
    ],
  ],
  [
    ['$1,234', '(€5.00)', '12 CHF'],
    [
      [1234, '"$"#,##0'],
      [-5, '"€"0.00;("€"0.00)'],
      [12, '0" CHF"'],
    ],
  ],
  [
    ['7%', '+0.35%', '1.5e-7'],
    [
      [0.07, '0%'],
      [0.0035, '+0.00%;-0.00%'],
      [1.5e-7, '0.0E+00'],
    ],
  ],
  [
    ['1,234', '2.5'],
    [
      [1234, '#,##0'],
      [2.5, '0.0'],
    ],
  ],
  [
    ['1.234', '2,5'],
    [
      [1234, '#,##0'],
      [2.5, '0.0'],
    ],
  ],
  [['3.142'], [[Number('3.142'), '0.000']], 'taken for a decimal point'],
  [['1,234', '85'], ['1,234', '85'], 'two ways'],
  [['1.234', '850'], ['1.234', '850'], 'two ways'],
  [['1.234 €'], ['1.234 €'], 'two ways'],
  [['00123', '10456'], ['00123', '10456'], 'leading zeros'],
  [['4111111111111111', '+4930123456'], ['4111111111111111', '+4930123456'], 'more than 15 digits'],
  [['1234567890.1234567'], ['1234567890.1234567'], 'would round'],
  [
    ['2026-03-04', 'March 5, 2026'],
    [
      [46_085, 'yyyy-mm-dd'],
      [46_086, 'yyyy-mm-dd'],
    ],
  ],
  [['2026-03-04 06:00'], [[46_085.25, 'yyyy-mm-dd hh:mm:ss']]],
  [
    ['04/03/2026', '13/03/2026'],
    [
      [46_085, 'yyyy-mm-dd'],
      [46_094, 'yyyy-mm-dd'],
    ],
  ],
  [['03/04/2026', '2026-03-04T06:00Z'], ['03/04/2026', '2026-03-04T06:00Z'], 'unclear order'],
  [['1899-12-31', '1900-02-28'], ['1899-12-31', '1900-02-28'], 'before March 1900'],
  [
    ['TRUE', 'false', 'yes'],
    [true, false, 'yes'],
  ],
  [
    ['`42`', '5 kg', '12E3', '(1)', '1.2.3', '2026-02-30', '555 123 456'],
    ['42', '5 kg', '12E3', '(1)', '1.2.3', '2026-02-30', '555 123 456'],
  ],
  [
    ['~~30~~ 60', '10<sup>6</sup>', 'a<br>b', '[a](https://b.c)'],
    ['~~30~~ 60', '10^6', 'a\nb', 'a (https://b.c)'],
  ],
])('types the Markdown cells %j', async (texts, cells, note = '') => {
  const { parts, notes } = await make('xlsx', toColumn(texts));
  expect(listCells(parts)).toEqual(cells);
  expect(note ? notes : [notes]).toContain(note);
});

it("takes the decimal mark from another table's amounts, and not from the numbers of sections", async () => {
  const readRent = async (more: string) =>
    listCells((await make('xlsx', `${toTable(['No.', 'Rent'], ['1.1', '1.200 €'])}\n${more}`)).parts)[1];
  expect([await readRent(''), await readRent(toColumn(['9,50 €']))]).toEqual(['1.200 €', [1200, '#,##0" €"']]);
});

const AWKWARD = [
  '=1+1',
  '_x0041_',
  '_x005F_x0041_',
  'a\r\nb\0\x1b\x85',
  '\ufffd\uffff\ud800😀',
  'constructor',
  '__proto__',
  ' a ',
  '007',
  '<&>',
];

it.each<[string, unknown[], unknown[], string?]>([
  ['DECIMAL(19,2)', [-1234.5, null], [[-1234.5, '#,##0.00']]],
  ['DECIMAL(38,2)', ['12345678901234567.89'], ['12345678901234567.89'], 'would round'],
  [
    'BIGINT',
    [999_999_999_999_999, 1_000_000_000_000_001],
    [[999_999_999_999_999, '0'], '1000000000000001'],
    'would round',
  ],
  ['DOUBLE', [0.1 + 0.2, 'nan'], [[0.1 + 0.2, 'General'], 'nan']],
  [
    'DATE',
    ['1900-03-01', '1850-01-01', 'infinity'],
    [[61, 'yyyy-mm-dd'], '1850-01-01', 'infinity'],
    'before March 1900',
  ],
  [
    'TIMESTAMP',
    ['2026-03-04T12:00:00', '2026-03-04T12:00:00.000001'],
    [[46_085.5, 'yyyy-mm-dd hh:mm:ss'], '2026-03-04T12:00:00.000001'],
    'finer',
  ],
  ['TIME', ['06:00:00'], [[0.25, 'hh:mm:ss']]],
  ['BOOLEAN', [true, false], [true, false]],
  ['VARCHAR', AWKWARD, AWKWARD],
])("keeps each value of a query's %s column", async (type, values, cells, note = '') => {
  const { parts, notes } = await make('xlsx', toQuery(type, values));
  expect(listCells(parts)).toEqual(cells);
  expect(note ? notes : [notes]).toContain(note);
});

it('refuses a text that is longer than a cell, and names the cell', async () => {
  const query = toQuery('VARCHAR', ['a'.repeat(32_767), 'b'.repeat(32_768)]);
  await expect(make('xlsx', query)).rejects.toThrow('The cell A3 of the sheet "a" has 32,768 characters');
  expect((await make('csv', query)).text).toContain('b'.repeat(32_768));
});

it('gives sheets names that Excel accepts, and says which prose it left out', async () => {
  const long = `${'x'.repeat(30)}😀`;
  const headings = ["'A: [b]?'", 'a b', 'History', long, long, '???', "R&D's $& <5"];
  const table = toColumn(['1']);
  const markdown = `${table}\n# Title\n\nSome prose.\n\n${headings.map((it) => `## ${it}\n${table}\n`).join('')}`;
  const { tables, notes } = await make('xlsx', markdown);
  expect(tables.map(({ sheet }) => sheet)).toEqual([
    'Sheet1',
    'A b',
    'a b (2)',
    'History (2)',
    'x'.repeat(30),
    `${'x'.repeat(27)} (2)`,
    'Sheet7',
    "R&D's $& <5",
  ]);
  expect(notes.split('\n')).toEqual([
    'Only the tables were written. A .docx file would also hold this text: "Title", "Some prose.".',
    expect.stringContaining(`lacks the end of: "${long}".`),
  ]);
});

it('writes a CSV file that Excel reads as UTF-8 and that runs nothing', async () => {
  const risky = ['=1+1', '+A1', '-A1', '@SUM(A1)', '\tx', '\rx', ' =1', '-2+3', '-1e5+cmd', '+4930123456'];
  const safe = ['-5', '-1,234.50', '-$5.00', '+3.5%', '-', 'Zürich, "東京"\nb', ''];
  const { text, notes } = await make('csv', {
    ...toQuery('VARCHAR', [...risky, ...safe]),
    columns: [{ name: '=A', type: 'VARCHAR' }],
  });
  expect(text.startsWith("\ufeff'=A\r\n")).toBe(true);
  const { data } = Papa.parse(text.slice(0, -2), { delimiter: ',', newline: '\r\n' });
  expect(data.slice(1).flat()).toEqual([...risky.map((it) => `'${it}`), ...safe]);
  expect(notes).toContain('An apostrophe was put before');
  const amounts = await make('csv', toQuery('DECIMAL(18,8)', [-1.5, 1e-7]));
  expect([amounts.text, amounts.notes]).toEqual(['\ufeffA\r\n-1.50000000\r\n0.00000010\r\n', '']);
});

it('refuses Markdown with no table, and several tables for one CSV file', async () => {
  await expect(make('xlsx', 'a,b\n1,2')).rejects.toThrow('has no table');
  await expect(make('csv', WORKBOOK)).rejects.toThrow('has 2 tables');
});
