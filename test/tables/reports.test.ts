// A report must lose the rows that are no records, and a clean table that looks a little like one must lose nothing.
import { describe, expect, test } from 'vitest';
import { type Cell, makeXlsx } from '../documents/make-xlsx.js';
import { ask, readRows } from './ask.js';

const SUM = 'SELECT count(*), sum(amount) FROM t';
/** Rows are parted by ` / `. */
const csv = (rows: string) => rows.replaceAll(' / ', '\n');
const bold = (...cells: (string | number)[]): Cell[] => cells.map((value) => ({ value, font: '<b/>' }));

describe('a report gives only its records', () => {
  test.each([
    ['running profits', ',amount / Sales,900 / Goods,(300) / Gross profit,600 / Rent,(70) / Net profit,530', 3, 530],
    [
      'sections with named totals',
      'Shop / ,amount / Income, / Sales,900 / Total Income,900 / Costs, / Rent,70 / Gas,20 / Total Costs,90 / Net Income,810',
      3,
      990,
    ],
    [
      'customers over their invoices',
      ',date,amount / Ann,, / ,2026-01-15,10 / ,2026-01-16,5 / Total for Ann,,15 / Bo,, / ,2026-01-17,7 / Total for Bo,,7 / TOTAL,,22',
      3,
      22,
    ],
    [
      'balances',
      'date,text,amount / 2026-01-01,Opening balance,500 / 2026-01-02,Shop,-12 / 2026-01-03,Pay,90 / 2026-01-31,Closing balance,578',
      2,
      78,
    ],
    [
      'charges under a subtotal',
      'item,units,price,amount / a,2,5,10 / b,1,7,7 / Subtotal,,,17 / Postage,,,3 / Total,,,20',
      2,
      17,
    ],
    ['a compact pivot table', 'label,amount / East,35 / a,10 / b,25 / West,30 / a,30 / Grand Total,65', 3, 65],
    ['a pivot table of means', 'label,amount / a,5 / b,6 / c,7 / Grand Total,5.9', 3, 18],
    ['quarters after their months', 'month,amount / Feb,221 / Mar,330 / Q1,551 / Apr,442 / May,550 / Q2,992', 4, 1543],
    ['a country over its regions', 'area,amount / Land,10421 / North,2101 / Middle,3300 / South,5020', 3, 10421],
    [
      'a category whose totals come first',
      'sex,year,amount / Total,2025,51 / Total,2026,55 / Men,2025,21 / Men,2026,25 / Women,2025,30 / Women,2026,30',
      4,
      106,
    ],
    ['dashes in its total', 'date,name,town,amount / 2026-01-05,a,x,10 / 2026-01-06,b,y,20 / Total,-,-,31', 2, 30],
    ['a part of a row', 'item,amount / Goods,100 / of which food,40 / Services,200 / Total,300', 2, 300],
    ['a total with no figure', 'name,amount / a,10 / b,25 / Total,', 2, 35],
    [
      'a line at the top of each page',
      'Sales,,Page 1 / date,item,amount / 2026-01-05,a,10 / ,, / Sales,,Page 2 / date,item,amount / 2026-01-06,b,20',
      2,
      30,
    ],
    ['years as sections', 'item,units,amount / 2025,, / a,1,10 / b,2,20 / 2026,, / a,3,30', 3, 60],
    [
      'details under its headings',
      'Title,amount / Code,AB / Unit,m / Released,soon / Kind,x / 1990,10 / 1991,20',
      2,
      30,
    ],
    ['a detail over its headings', 'Year,2026 / name,amount / a,10 / b,20', 2, 30],
    ['numbered footnotes', 'area,amount / a,10 / b,20 / , / Notes:, / 1,Provisional / 2,Revised', 2, 30],
    ['marks of footnotes', 'area,amount / a,1200 / b,1300* / c,7 / d,510 [p] / e,3', 5, 3020],
    ['a row of units', 'name,amount / ,£000 / a,10 / b,20', 2, 30],
    ['ruled lines', '| name | amount | / |---|--:| / | a | 1 | / | b | 2 |', 2, 3],
    ['spaces between fields', 'id amount kind / 1 2.5 a / 2 3 b', 2, 5.5],
    [
      'aligned columns',
      'name     town        amount / Ann Lee  New York  1,200.50 / Bo                   24.00',
      2,
      1224.5,
    ],
    ["R's names of rows", '"kind";"amount" / "first";"a";1 / "second";"b";2', 2, 3],
  ])('with %s', async (_, rows, count, sum) => {
    expect(await readRows(csv(rows), SUM)).toEqual([[count, sum]]);
  });

  test('with subtotals in every third of many rows', async () => {
    const groups = Array.from({ length: 400 }, (_, at) => `Shop ${at},, / a,b,${at + 1} / Total Shop ${at},,${at + 1}`);
    expect(await readRows(csv(`item,kind,amount / ${groups.join(' / ')}`), SUM)).toEqual([[400, 80_200]]);
  });

  test('with bold totals and their difference', async () => {
    const rows = [
      ['line', 'amount'],
      ['a', 1000],
      ['b', 251],
      bold('In', 1251),
      ['c', 300],
      ['d', 72],
      bold('Out', 372),
    ];
    expect(await readRows(makeXlsx({ S: [...rows, ['Left', 879]] }), SUM)).toEqual([[4, 1623]]);
  });

  test('and a range of one row gives a total that was left out', async () => {
    const file = csv('name,amount / a,10 / b,25 / Grand total,35');
    expect(await readRows(file, 'FROM t', { range: 'A4:B4', headerRow: 1 })).toEqual([['Grand total', 35]]);
  });

  test('and a table of words ends where the next has a heading in common', async () => {
    const file = csv('Who,Met / Ann,Bo / Ann,Cy / , / Gifts, / Who,Gift / Ann,Pen');
    expect(await readRows(file, 'SELECT count(Met) FROM t')).toEqual([[2]]);
  });
});

describe('a clean table keeps every record', () => {
  test.each([
    ['small numbers that add up', 'item,colour,amount / a,red,1 / b,blue,2 / c,,3 / d,red,1', 4, 7],
    ['a last one that adds up', 'date,item,amount / 2026-01-05,a,1 / 2026-01-06,b,2 / ,c,3', 3, 6],
    ['one with no names that adds up', 'a,b,amount / x,y,1 / x,y,2 / ,,3 / x,y,4 / x,y,1', 5, 11],
    [
      'names that hold such words',
      'who,kind,amount / a,x,10 / Total Wine,,12 / b,x,3 / Max,,9 / c,y,1 / d,y,2 / e,x,8',
      7,
      45,
    ],
    ['"All" as a value', 'ad,people,amount / a,All,10 / b,Men,20 / c,Women,12 / d,All,32 / e,Men,3', 5, 77],
    [
      'a series called a total',
      'land,series,amount / a,"People, total",2 / b,"People, total",3 / c,"People, total",5',
      3,
      10,
    ],
    [
      'the entries of a journal',
      'date,account,amount / 2026-01-05,Debtors,1234.56 / 2026-01-05,Sales,1028.8 / 2026-01-05,Tax,200 / 2026-01-05,Fee,5.76',
      4,
      2469.12,
    ],
    ['sorted names that lack figures', 'land,amount / Aa, / Bb,1 / Cc,2 / Dd, / Ee,4 / Ff,5', 6, 12],
    ['names that begin as notes do', 'name,who,amount / #1,a,10 / #2,, / Source Ltd,, / #3,b,20 / #4,c,1', 5, 31],
    [
      'an empty line after each',
      'date,who,amount /  / 2026-01-05,a,1 /  / 2026-01-06,b,5 /  / 2026-01-07,c,2 /  / ,d,7',
      4,
      15,
    ],
    ['headings that are missing', 'name,,,amount / Ann,Bern,cook, / Bo,Rome,vet,20 / Cy,Oslo,vet,30', 3, 50],
    ['a first record that counts up', 'name,Plan,,Done, / ,a,b,c,amount / x,1,2,3,4 / y,5,2,1,4', 2, 8],
  ])('with %s', async (_, rows, count, sum) => {
    expect(await readRows(csv(rows), SUM)).toEqual([[count, sum]]);
  });

  test('beside a table whose total has a formula', async () => {
    const total = { xml: '<c r="B4"><f>SUM(B2:B3)</f><v>1050</v></c>' };
    const rows = [
      ['income', 'received', undefined, 'expense', 'amount'],
      ['Pay', 1000, undefined, 'Rent', 10],
      ['Gift', 50, undefined, 'Food', 20],
      ['Total', total, undefined, 'Gas', 7],
      [undefined, undefined, undefined, 'Bus', 4],
    ];
    expect(await readRows(makeXlsx({ S: rows }), SUM)).toEqual([[4, 41]]);
  });

  test.each([
    ['notes', 'notes,id / call,1 / ,2 / ,3 / late,4 / ,5', 2],
    ['values that recur', 'kind,id / new,1 / ,2 / old,3 / ,4 / new,5 / ,6', 3],
    ['names with spaces', 'full name / Ann Lee / Bo Ray', 2],
  ])('and gains no value in a first column of %s', async (_, rows, count) => {
    expect(await readRows(csv(rows), 'SELECT count(#1) FROM t')).toEqual([[count]]);
  });
});

test('many numbers like 2,500 beside whole ones are thousands, and the notes say so', async () => {
  const rows = Array.from({ length: 10 }, (_, at) => `a,"${at + 1},500"`);
  const { rows: answer, notes } = await ask(csv(`name,amount / b,750 / ${rows.join(' / ')}`), SUM);
  expect(answer).toEqual([[11, 60_750]]);
  expect(notes).toContain('"1,500" is 1500');
});

test('a sheet with more tables than are read says so', async () => {
  const tables = Array.from({ length: 101 }, (_, at) => `name${at},size${at} / x,1 / y,2 / ,`);
  expect((await ask(csv(tables.join(' / ')), 'SELECT sum(size0) FROM t')).notes).toContain('100 of 101 tables');
});
