import { describe, expect, test } from 'vitest';
import { makeXlsx } from '../documents/make-xlsx.js';
import { ask, lines, readRefusal, readRows } from './ask.js';

describe('a CSV file', () => {
  test.each([
    ['mixed line ends', 'a,b\r\n"x, y",1\rz,2\n'],
    ['Windows line ends after quotes', 'a,b\r\n"x, y","1"\r\nz,2\r\r\n'],
    ['a stated separator', 'sep=;\na;b\nx, y;1\nz;2'],
    ['a space after each separator', 'a, b\n"x, y", "1"\nz, 2'],
    ['single quotes', "'a','b'\n'x, y',1\n'z',2"],
    ['a title with commas over tabs', 'Sales, by item, 2026\na\tb\nx, y\t1\nz\t2'],
    ['empty fields and rows at the end', 'a,b,,\n"x, y",1,,\n  \nz,2,,\n,,,\n\x1a'],
    ['a code fence', '```csv\na,b\n"x, y",1\nz,2\n```\n'],
    ['a byte order mark', '\ufeff"a","b"\n"x, y",1\nz,2'],
  ])('with %s reads as a clean one', async (_, file) => {
    expect(await readRows(file, 'SELECT a, b FROM t')).toEqual([
      ['x, y', 1],
      ['z', 2],
    ]);
  });

  test.each([
    ['"Big" Joe', '"Big" Joe'],
    ['"never closed', '"never closed'],
    ['5" nail', '5" nail'],
    ['"a "b" c"', 'a "b" c'],
    ['"a \\"b\\", c"', 'a "b", c'],
    ['="007"', '007'],
  ])('loses no row to the field %s', async (field, value) => {
    const rows = await readRows(lines('a,b', `${field},1`, 'y,2', '"z",3'));
    expect(rows).toEqual([
      [value, 1],
      ['y', 2],
      ['z', 3],
    ]);
  });

  test('whose comma has split a number gives no sum', async () => {
    const file = lines('name,amount', 'a,5.00', 'b,1,234.50', 'c,7.00');
    expect(await readRefusal(file, 'SELECT sum(amount) FROM t')).toMatch(/more fields than headings in row 3/);
    expect(await readRows(file, 'SELECT count(name) FROM t')).toEqual([[3]]);
  });

  test('with one heading too few for every row gives no column under a wrong name', async () => {
    expect(await readRefusal(lines('x,y', 'a,1,2', 'b,3,4'), 'SELECT sum(y) FROM t')).toContain('which heading');
  });

  test('with short rows says so', async () => {
    const { rows, notes } = await ask(lines('a,b,c', 'x,1,2', 'y,3'), 'FROM t');
    expect(rows).toEqual([
      ['x', 1, 2],
      ['y', 3, null],
    ]);
    expect(notes).toContain('fewer fields than headings in row 3');
  });
});

describe('JSON Lines', () => {
  test('gives a column for each key, and keeps every digit', async () => {
    const text = lines(
      '{"id":9007199254740993,"who":{"town":"Bern"},"n":1.234}',
      '',
      '{"id":2,"tags":["a"],"zip":"007"}',
      '{}',
    );
    const { rows, columns } = await ask({ 't.jsonl': text }, 'FROM t');
    expect(columns).toEqual(['id BIGINT', 'who.town VARCHAR', 'n DECIMAL(19,3)', 'tags VARCHAR', 'zip VARCHAR']);
    expect(rows).toEqual([
      ['9007199254740993', 'Bern', 1.234, null, null],
      [2, null, null, '["a"]', '007'],
      Array(5).fill(null),
    ]);
  });

  test('may be one list, and a broken line is named', async () => {
    expect(await readRows({ 't.json': '[\n{"a":true},\n{"a":false}]' })).toEqual([[true], [false]]);
    expect(await readRefusal({ 't.jsonl': '{"a":1}\n{"a":' })).toMatch(/t\.jsonl.*line 2/);
  });
});

describe('a glob', () => {
  const all = { fileName: '*' };

  test('joins files whose forms and orders differ, and one settles the dates of another', async () => {
    const files = {
      'a.csv': lines('date,amount', '13/01/2026,5', 'Total,5'),
      'b.csv': lines('Amount;Date', '1,25;03/02/2026'),
      'c.xlsx': makeXlsx({
        S: [
          ['date', 'amount'],
          ['2026-03-01', 0.125],
        ],
      }),
      'd.csv': 'date,amount\n',
    };
    const { rows, notes } = await ask(files, 'SELECT parse_filename(file), date, amount FROM t ORDER BY 1', all);
    expect(rows).toEqual([
      ['a.csv', '2026-01-13', 5],
      ['b.csv', '2026-02-03', 1.25],
      ['c.xlsx', '2026-03-01', 0.125],
    ]);
    expect(notes).toMatch(/b\.csv.*day first, as other files show/);
  });

  test('gives no sum of a column that one file lacks, or has in another currency', async () => {
    const files = { 'a.csv': lines('a,b,amount,fee', 'x,1,$5,1'), 'b.csv': lines('a,b,amount', 'y,2,€5') };
    expect(await readRows(files, 'SELECT sum(b) FROM t', all)).toEqual([[3]]);
    expect(await readRefusal(files, 'SELECT sum(fee) FROM t', all)).toContain('b.csv');
    expect(await readRefusal(files, 'SELECT sum(amount) FROM t', all)).toContain('$, €');
  });

  test('refuses files with other columns', async () => {
    const files = { 'a.csv': lines('a,b', 'x,1'), 'b.csv': lines('c,d', 'y,2') };
    expect(await readRefusal(files, 'SELECT count(*) FROM t', all)).toMatch(/same columns.*b\.csv/);
  });
});
