import { describe, expect, test } from 'vitest';
import { makeXlsx } from '../documents/make-xlsx.js';
import { ask, lines, readRefusal, readRows } from './ask.js';

const column = (...values: string[]) => lines('id;v', ...values.map((it, at) => `r${at};${it}`));
const readValues = async (values: string[], table = {}) =>
  (await readRows(column(...values), 'SELECT v FROM t', table)).flat();

describe('numbers', () => {
  test.each([
    [
      ['1.234,50', '12,5', '1.000'],
      [1234.5, 12.5, 1000],
    ],
    [
      ['1,234.50', '1,000', '1,234,567'],
      [1234.5, 1000, 1234567],
    ],
    [
      ['1 234,5', "1'000", '1\u202f000'],
      [1234.5, 1000, 1000],
    ],
    [['12,34,567.5'], [1234567.5]],
    [
      ['($1,200.00)', '-$5.00', '$-6', '$(7)', '$ -'],
      [-1200, -5, -6, -7, null],
    ],
    [
      ['$1,234', '$5'],
      [1234, 5],
    ],
    [
      ['12,50 €', 'EUR 3', '4-', '−2'],
      [12.5, 3, -4, -2],
    ],
    [
      ['12.5%', '7 %', '0'],
      [0.125, 0.07, 0],
    ],
    [
      ['1.5e3', '2E-2', '.5'],
      [1500, 0.02, 0.5],
    ],
    [
      ['１２', '3'],
      [12, 3],
    ],
    [
      ['5 kg', '2.5kg'],
      [5, 2.5],
    ],
    [
      ['0012.50', '0100.00'],
      [12.5, 100],
    ],
    [
      ['1', 'n/a', '', '#DIV/0!', '..'],
      [1, null, null, null, null],
    ],
    [
      ['9007199254740993', '-12345678901234567890123'],
      ['9007199254740993', '-12345678901234567890123'],
    ],
  ])('%j are %j', async (written, values) => {
    expect(await readValues(written)).toEqual(values);
  });

  test.each([
    [['00123', '10789']],
    [['+4930123456', '+4420794600']],
    [['CAD123', 'CAD7']],
    [['1.2.10', '1.2.11']],
    [['$5', '€5']],
    [['5%', '5']],
    [['NA', 'DE', '-']],
  ])('%j stay text', async (written) => {
    expect(await readValues(written)).toEqual(written);
  });

  test('money is summed exactly', async () => {
    const rows = await readRows(
      column(...Array(1000).fill('0.10'), '90071992547409.93'),
      'SELECT sum(v)::VARCHAR FROM t',
    );
    expect(rows).toEqual([['90071992547509.93']]);
  });

  test('one word among numbers makes a sum fail, and a cast then reads the numbers rightly', async () => {
    const file = column('1.234,50', 'about 5', '1.000', '2,5');
    expect(await readRefusal(file, 'SELECT sum(v) FROM t')).toMatch(/VARCHAR.*"about 5" \(row 3\)/);
    const { rows, notes } = await ask(file, 'SELECT sum(TRY_CAST(v AS DECIMAL(9,2))) FROM t');
    expect(rows).toEqual([[2237]]);
    expect(notes).toContain('"about 5" (row 3)');
  });

  test('each change to a value is in the notes', async () => {
    const { notes } = await ask(column('(1.234,50 €)', 'n/a', ' 2,00 €'));
    expect(notes).toMatch(/decimal commas.*as negative.*unit €/);
    expect(notes).toContain('NULL for 1 cell: "n/a" (row 3)');
    expect(notes).toContain('Spaces');
  });
});

describe('dates', () => {
  test.each([
    [
      ['13/04/2026', '03/04/2026'],
      ['2026-04-13', '2026-04-03'],
    ],
    [
      ['4/13/26', '3/4/99'],
      ['2026-04-13', '1999-03-04'],
    ],
    [['03.04.2026'], ['2026-04-03']],
    [['03/03/2026'], ['2026-03-03']],
    [
      ['4 Mar 2026', '04-MAR-26', 'Wednesday, March 4th, 2026', '4. März 2026', '2026/3/4', '2026年3月4日'],
      Array(6).fill('2026-03-04'),
    ],
    [['2026-03-04 00:00:00'], ['2026-03-04']],
    [
      ['3/14/2026 12:05 AM', '2026-03-04'],
      ['2026-03-14T00:05:00', '2026-03-04T00:00:00'],
    ],
    [
      ['2026-03-04T23:30:00-05:00', '2026-03-04T10:00:00Z'],
      ['2026-03-05T04:30:00', '2026-03-04T10:00:00'],
    ],
    [
      ['9:30', '1:05:10 PM'],
      ['09:30:00', '13:05:10'],
    ],
    [
      ['2026-02-30', '2026-02-28'],
      ['2026-02-30', '2026-02-28'],
    ],
  ])('%j are %j', async (written, values) => {
    expect(await readValues(written)).toEqual(values);
  });

  test('hours that pass a day are durations', async () => {
    expect(await readRows(column('30:00', '1:30'), 'SELECT sum(epoch(v)) / 3600 FROM t')).toEqual([[31.5]]);
  });
});

describe('what can be read in two ways', () => {
  const file = lines('day,region,amount', '03/04/2026,North,"1,234"', '05/06/2026,South,"2,500"');

  test('stops only the queries that use it, and names the argument', async () => {
    expect(await readRows(file, 'SELECT region, count(*) FROM t GROUP BY 1 ORDER BY 1')).toHaveLength(2);
    expect(await readRefusal(file, "SELECT count(*) FROM t WHERE day < '2026-04-01'")).toMatch(
      /03\/04\/2026.*dateOrder/,
    );
    expect(await readRefusal(file, 'SELECT sum(amount) FROM t')).toMatch(/1,234.*decimal/);
    expect((await ask(file)).notes).toMatch(/dateOrder.*decimal/s);
  });

  test('is settled by the argument', async () => {
    const sql = 'SELECT min(day), sum(amount) FROM t';
    expect(await readRows(file, sql, { dateOrder: 'dmy', decimal: '.' })).toEqual([['2026-04-03', 3734]]);
    expect(await readRows(file, sql, { dateOrder: 'mdy', decimal: ',' })).toEqual([['2026-03-04', 3.734]]);
  });

  test('is settled by another column, or by a value far down', async () => {
    expect(await readRows(lines('a;b;c;d', '03/04/2026;04/30/2026;1.234;0,5'))).toEqual([
      ['2026-03-04', '2026-04-30', 1234, 0.5],
    ]);
    const long = column(...Array(3000).fill('03/04/2026'), '13/04/2026');
    expect(await readRows(long, 'SELECT min(v) FROM t')).toEqual([['2026-04-03']]);
  });

  test('is not settled by an argument that the column contradicts', async () => {
    expect(await readRefusal(column('13/04/2026', '03/04/2026'), 'FROM t', { dateOrder: 'mdy' })).toContain(
      '13/04/2026',
    );
    expect(await readRefusal(column('13/04/2026', '04/13/2026', '03/04/2026'), 'FROM t')).toContain('has both');
  });

  test('a point before three digits is a decimal point only between commas', async () => {
    expect(await readRows(lines('a,v', 'x,1.234'))).toEqual([['x', 1.234]]);
    expect(await readRefusal(column('1.234'), 'FROM t')).toContain('decimal');
    expect(await readRefusal(lines('a,v', 'x,2.500', 'y,750'), 'FROM t')).toContain('decimal');
  });
});

describe('a workbook', () => {
  test('gives stored values, beside numbers that were typed as text', async () => {
    const book = makeXlsx({
      S: [
        ['a', 'v'],
        ['x', { value: 1499.49, format: '0,' }],
        ['y', '1.000,5'],
        ['z', 1.234],
      ],
    });
    expect(await readRows(book, 'SELECT sum(v) FROM t')).toEqual([[2501.224]]);
  });

  test('does not count a formula with no result as nothing', async () => {
    const book = makeXlsx({
      S: [
        ['a', 'n', 'v'],
        ['x', 2, { xml: '<c r="C2"><f>B2*2</f></c>' }],
        ['y', 3, 6],
      ],
    });
    expect(await readRefusal(book, 'SELECT sum(v) FROM t')).toMatch(/formula.*B2\*2/);
    expect(await readRows(book, 'SELECT sum(n) FROM t')).toEqual([[5]]);
  });
});

test('accents are composed, and spellings of one category are pointed out', async () => {
  const { rows, notes } = await ask(column('Cafe\u0301', 'Café', 'North', 'north'), 'SELECT count(DISTINCT v) FROM t');
  expect(rows).toEqual([[3]]);
  expect(notes).toMatch(/accents.*"North" and "north"/s);
});
