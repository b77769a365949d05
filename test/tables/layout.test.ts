import { describe, expect, test } from 'vitest';
import { makeXlsx } from '../documents/make-xlsx.js';
import { ask, lines, readRefusal, readRows } from './ask.js';

const SUM = 'SELECT count(*), sum(amount) FROM t';
const listNames = async (file: string | Uint8Array, table = {}) =>
  (await ask(file, undefined, table)).columns.map((it) => it.replace(/ \S+$/, ''));

describe('headings', () => {
  test.each([
    ['years', ['Population', 'Region,2024,2025', 'North,5,6'], ['Region', '2024', '2025']],
    ['one year', ['Population', '', 'Region,2025', 'North,5', 'South,6'], ['Region', '2025']],
    ['days', ['Name,2026-01-01,2026-01-02', 'a,5,6'], ['Name', '2026-01-01', '2026-01-02']],
    ['an empty corner', [',amount', 'North,5'], ['A', 'amount']],
    [
      'groups',
      ['Region,2025,,2026,', ',Q1,Q2,Q1,Q2', 'North,1,5,3,9'],
      ['Region', '2025 Q1', '2025 Q2', '2026 Q1', '2026 Q2'],
    ],
    ['repeated groups', ['Region,In,In,Out', ',net,tax,net', 'North,1,2,3'], ['Region', 'In net', 'In tax', 'Out net']],
    ['repeated names', ['a,A,a_2', 'x,1,2'], ['a', 'A_3', 'a_2']],
    ['line breaks', ['"Net\n amount ",b', '1,2'], ['Net amount', 'b']],
    ['comments', ['# made by a program, v2, today', 'a,b', '1,2'], ['a', 'b']],
    ['details', ['Account,4711', 'Period,2026', 'date,payee,amount', '2026-01-01,x,5'], ['date', 'payee', 'amount']],
    ['only words', ['Staff', 'name,town', 'a,b', 'c,d'], ['name', 'town']],
    ['none', ['x,5,2026-01-01', 'y,6,2026-01-02'], ['A', 'B', 'C']],
    ['one column', ['Prices', '', 'amount', '1,5', '2,25'], ['amount']],
  ])('with %s', async (_, rows, names) => {
    expect(await listNames(lines(...rows))).toEqual(names);
  });

  test('merged over columns and rows', async () => {
    const rows = [
      ['Sales'],
      ['Region', 'Plan', undefined, 'Actual'],
      [undefined, 'Q1', 'Q2', 'Q1', 'Q2'],
      ['North', 1, 5, 3, 9],
    ];
    const book = makeXlsx({ S: { rows, merges: ['A1:E1', 'A2:A3', 'B2:C2', 'D2:E2'] } });
    expect(await listNames(book)).toEqual(['Region', 'Plan Q1', 'Plan Q2', 'Actual Q1', 'Actual Q2']);
  });

  test('can be named by headerRow and range', async () => {
    const file = lines('x,x,x', 'item,10,50', 'a,1,2', 'b,3,4', 'c,5,6');
    expect(await listNames(file, { headerRow: 2 })).toEqual(['item', '10', '50']);
    expect(await readRows(file, 'SELECT sum("10") FROM t', { headerRow: 2, range: 'A4:B5' })).toEqual([[8]]);
    expect(await readRows(file, undefined, { headerRow: 0, range: 'B4:C' })).toEqual([
      [3, 4],
      [5, 6],
    ]);
    expect(await readRefusal(file, undefined, { range: 'C9:A1' })).toContain('B3:F90');
    expect(await readRefusal(file, undefined, { headerRow: 9 })).toContain('row 9');
  });

  test('a file with only headings is an empty table, and an empty file is refused', async () => {
    expect(await readRows('a,b\n', 'SELECT count(*) FROM t')).toEqual([[0]]);
    expect(await readRefusal('')).toContain('has no rows');
  });
});

describe('totals', () => {
  test.each([
    ['a total', ['a,10', 'b,25', 'Total,35']],
    ['a total on top', ['Total,35', 'a,10', 'b,25']],
    ['a total with no label', ['a,10', 'b,25', ',35']],
    ['a stale total', ['a,10', 'b,25', 'TOTAL:,33']],
    ['subtotals of one row', ['a,10', 'a total,10', 'b,25', 'b total,25', 'Grand total,35']],
    ['statistics', ['a,10', 'b,25', 'Sum,35', 'Average,17.5', 'Max,25']],
    ['a count after an empty row', ['a,10', 'b,25', '', 'Total rows,2']],
    ['other languages', ['a,10', 'b,25', '合计,35']],
  ])('%s is left out, with a note', async (_, rows) => {
    const { rows: answer, notes } = await ask(lines('name,amount', ...rows), SUM);
    expect(answer).toEqual([[2, 35]]);
    expect(notes).toContain('Left out, as totals');
  });

  test.each([
    ['a customer called Total', ['BP,10', 'Shell,25', 'Total,7'], 42],
    ['a name that begins with the word', ['Total Wine,10', 'b,25', 'Total Recall,7'], 42],
    ['a sum by chance', ['a,10', 'b,25', 'c,35'], 70],
    ['a person called Max', ['a,10', 'b,25', 'Max,25'], 60],
    ['a record with no name', ['a,10', 'b,25', ',7'], 42],
  ])('%s is kept', async (_, rows, sum) => {
    expect(await readRows(lines('name,amount', ...rows), SUM)).toEqual([[3, sum]]);
  });

  test('"Total" as a value of a category is left out wherever it stands', async () => {
    const rows = [2024, 2025, 2026].flatMap((year) => [`${year},Total,30`, `${year},Women,14`, `${year},Men,16`]);
    expect(await readRows(lines('year,sex,amount', ...rows), SUM)).toEqual([[6, 90]]);
  });

  test("an invoice's tax and total are no records", async () => {
    const rows = ['2026-01-05,a,10', '2026-01-06,b,25', ',Subtotal,35', ',VAT,7', ',Amount due,42', '', 'Thank you'];
    expect(await readRows(lines('date,item,amount', ...rows), SUM)).toEqual([[2, 35]]);
  });

  test('a formula that adds up its column marks a total, whatever its label', async () => {
    const rows = [
      ['name', 'amount'],
      ['a', 10],
      ['b', 25],
      ['Q1', { xml: '<c r="B4"><f>SUM(B2:B3)</f><v>35</v></c>' }],
    ];
    expect(await readRows(makeXlsx({ S: rows }), SUM)).toEqual([[2, 35]]);
  });
});

describe('rows', () => {
  test('labels of sections become a column', async () => {
    const expected = [
      ['a', 10, 'North'],
      ['b', 20, 'North'],
      ['c', 5, 'South'],
    ];
    expect(await readRows(lines('item,amount', 'North,', 'a,10', 'b,20', 'South,', 'c,5'))).toEqual(expected);
    expect(await readRows(lines('North', 'item,amount', 'a,10', 'b,20', '', 'South', 'item,amount', 'c,5'))).toEqual(
      expected,
    );
  });

  test('a record with only a name stays', async () => {
    expect(await readRows(lines('name,town,amount', 'a,x,1', 'b,,', 'c,y,2', 'd,,'), SUM)).toEqual([[4, 3]]);
  });

  test('a merged price holds for each row, and a merged amount counts once', async () => {
    const rows = [
      ['order', 'item', 'price', 'shipping'],
      ['A', 'x', 2, 5],
      [undefined, 'y'],
      ['B', 'z', 3, 4],
    ];
    const book = makeXlsx({ S: { rows, merges: ['A2:A3', 'C2:C3', 'D2:D3'] } });
    expect(await readRows(book)).toEqual([
      ['A', 'x', 2, 5],
      ['A', 'y', 2, null],
      ['B', 'z', 3, 4],
    ]);
  });

  test('hidden rows count, with a note', async () => {
    const { rows, notes } = await ask(
      makeXlsx({
        S: {
          rows: [
            ['a', 'amount'],
            ['x', 1],
            ['y', 2],
          ],
          hiddenRows: [3],
        },
      }),
      SUM,
    );
    expect(rows).toEqual([[2, 3]]);
    expect(notes).toContain('hidden or filtered out: row 3');
  });

  test('an empty row or column does not cut a table', async () => {
    expect(await readRows(lines('name,town', 'a,b', '', 'c,d', 'e,f'), 'SELECT count(*) FROM t')).toEqual([[3]]);
    expect(
      await readRows(lines('name,,in,out', 'a,,1,2', '', 'b,,1950,2010', 'c,,3,4'), 'SELECT sum("in") FROM t'),
    ).toEqual([[1954]]);
  });
});

describe('several tables', () => {
  const stacked = lines('item,amount', 'a,10', 'b,20', 'c,30', '', 'Delivery', 'country,days', 'UK,12');
  const months = makeXlsx({
    Notes: [['Read me first']],
    Jan: [
      ['item', 'amount'],
      ['a', 1],
    ],
    Feb: [
      ['item', 'amount'],
      ['a', 2.5],
      ['b', 4],
    ],
  });

  test("the query's columns pick one, and the notes name the others", async () => {
    const { rows, notes } = await ask(stacked, SUM);
    expect(rows).toEqual([[3, 60]]);
    expect(notes).toContain('A7:B8');
    expect(await readRows(stacked, 'SELECT sum(days) AS amount FROM t')).toEqual([[12]]);
    expect((await ask(stacked)).notes).toMatch(/range A7:B8, under "Delivery".*"days" BIGINT/);
  });

  test('those with the same columns are not guessed between', async () => {
    const beside = lines('item,amount,,item,amount', 'a,1,,c,3', 'b,2,,d,4');
    expect(await readRefusal(beside, SUM)).toMatch(/A1:B3.*D1:E3.*range/);
    expect(await readRows(beside, SUM, { range: 'D1:E3' })).toEqual([[2, 7]]);
    expect(await readRefusal(months, SUM)).toMatch(/"Jan", "Feb".*sheet/);
    expect(await readRows(months, SUM, { sheet: 'feb' })).toEqual([[2, 6.5]]);
    expect(await readRefusal(months, SUM, { sheet: 'Mar' })).toContain('"Notes", "Jan", "Feb"');
  });

  test('those under titles of their own are added only if the query says so', async () => {
    const file = lines('Plan', 'item,amount', 'a,1', 'b,2', '', 'Outcome', 'item,amount', 'a,10', 'b,20');
    expect(await readRefusal(file, SUM)).toMatch(/"Plan" \(A2:B4\), "Outcome" \(A7:B9\).*range A2:B9/);
    expect(await readRows(file, `${SUM} WHERE section = 'Plan'`)).toEqual([[2, 3]]);
    expect(await readRows(file, SUM, { range: 'A7:B9' })).toEqual([[2, 30]]);
    expect(await readRows(file, SUM, { range: 'A2:B9' })).toEqual([[4, 33]]);
  });

  test('sheet "*" joins the sheets that have the same columns', async () => {
    const sql = 'SELECT sheet, sum(amount) FROM t GROUP BY 1 ORDER BY 1';
    expect(await readRows(months, sql, { sheet: '*' })).toEqual([
      ['Feb', 6.5],
      ['Jan', 1],
    ]);
  });
});
