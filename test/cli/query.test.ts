import { describe, expect, it } from 'vitest';
import { parseQuery, withFlags } from '../../clients/cli/query-arguments.js';
import { formatRows } from '../../clients/cli/query-table.js';
import { commandForSuite } from './command.js';

const { afs, client } = await commandForSuite();

describe('the arguments', () => {
  it.each([
    ['reports/Sales 2026.csv', 'sales_2026'],
    ['2026.xlsx', 't_2026'],
    ['exports/*.csv', 'exports'],
    ['exports/orders-*.csv', 'orders'],
    ['*.csv', 't'],
    ['Umsätze.csv', 'umsätze'],
  ])('call the table of %s %s', (fileName, name) => {
    expect(parseQuery(['a.csv', fileName], {})).toEqual({
      tables: [
        { name: 'a', fileName: 'a.csv' },
        { name, fileName },
      ],
    });
  });

  it("give an option to every table, unless it has one table's name", () => {
    const flags = { sheet: ['b=Feb', 'Jan'], headerRow: ['a=0'], decimal: [','] };
    expect(parseQuery(['a=x.xlsx', 'b=x.xlsx', 'from a order by a.csv desc'], flags)).toEqual({
      tables: [
        { name: 'a', fileName: 'x.xlsx', sheet: 'Jan', headerRow: 0, decimal: ',' },
        { name: 'b', fileName: 'x.xlsx', sheet: 'Feb', decimal: ',' },
      ],
      sql: 'from a order by a.csv desc',
    });
  });

  it.each([
    [['select * from a', 'a.csv'], /files first/],
    [['a.csv', ''], /empty/],
    [['2025/a.csv', '2026/a.csv'], /Name each table/],
  ])('%j are refused', (words, cause) => {
    expect(() => parseQuery(words, {})).toThrow(cause);
  });
});

it("names flags in the service's advice, and leaves a column's name alone", () => {
  expect(withFlags('"dateOrder" is unclear. Give the table decimal "." or ","; ask the user if you cannot tell.')).toBe(
    '"dateOrder" is unclear. Give --decimal "." or ",".',
  );
});

it('lines up wide text and amounts, and lets no value drive the terminal', () => {
  const columns = [
    { name: 'city\n', type: 'VARCHAR' },
    { name: 'sum', type: 'DECIMAL(38,2)' },
  ];
  const rows = [
    ['東京', 1200.5],
    ['\u001b[2J', -3],
    [null, '90071992547409.93'],
  ];
  expect(formatRows({ columns, rows })).toEqual([
    'city\\u000a                sum',
    '東京                  1200.50',
    '\\u001b[2J               -3.00',
    'NULL        90071992547409.93',
  ]);
});

it('describes a file, says which flag settles a doubt, tells of cut rows, and stores them all', async () => {
  const rows = Array.from({ length: 1001 }, (_, at) => `${at};03/04/2026;1.000,10\n`);
  await client.files.write('sales.csv', `Sales\n\nid;day;amount\n${rows.join('')}`);
  expect((await afs('query sales.csv')).output).toMatch(/1,?001 rows[\s\S]*amount"? DECIMAL/);

  const sql = 'select day, amount from sales';
  expect(await afs(['query', 'sales.csv', sql])).toMatchObject({
    code: 2,
    errors: expect.stringContaining('--date-order'),
  });
  const settled = ['query', 'sales.csv', sql, '--date-order', 'dmy'];
  const { output, errors } = await afs(settled);
  expect(output.split('\n').slice(0, 2)).toEqual(['day          amount', '2026-04-03  1000.10']);
  expect(errors).toMatch(/^sales: [\s\S]*only the first 1,000 of 1,001 rows/);

  const stored = JSON.parse((await afs([...settled, '--out', 'all.csv', '--json'])).output);
  expect(stored).toMatchObject({ path: 'all.csv', tables: [{ rowCount: 1001 }] });
  expect(await afs([...settled, '--out', 'all.csv'])).toMatchObject({
    code: 5,
    errors: expect.stringContaining('--force'),
  });
});
