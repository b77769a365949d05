import { describe, expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { part, shape } from './make-office.js';
import { type Cell, makeXlsx, type SheetSpec } from './make-xlsx.js';

/** Rows are parted by `/` and cells by `,`. A cell that starts with `*` is bold, and `@3` is a date. */
function parseGrid(grid: string): Cell[][] {
  const parseCell = (cell: string): Cell => {
    const [, bold, date, text = ''] = /^(\*?)(@?)(.*)/.exec(cell) ?? [];
    const value = date ? 46_000 + Number(text) : /^\d+$/.test(text) ? Number(text) : text;
    return text ? { value, font: bold && '<b/>', format: date ? 14 : 0 } : undefined;
  };
  return grid.split('/').map((row) => row.split(',').map(parseCell));
}

async function readGrid(grid: string, more: Partial<SheetSpec> = {}): Promise<string[]> {
  const lines = await linesIn(makeXlsx({ A: { rows: parseGrid(grid), ...more } }));
  return lines.slice(1).filter((line) => !line.startsWith('|---'));
}

const listRanges = async (grid: string, more?: Partial<SheetSpec>) =>
  (await readGrid(grid, more)).flatMap((line) => /^\((.*?)\)/.exec(line)?.[1] ?? []).join(' ');

describe('a sheet', () => {
  it.each([
    ['one below the other', 'Item,Price/Bolt,3/Nut,2//Supplier,Days/North,12', 'A1:B3 A5:B6'],
    ['of words, with bold headings', '*Name,*Role/Ops,Buys//*Site,*City/North,Oslo', 'A1:B2 A4:B5'],
    ['of words, far apart', 'Name,Role/Ops,Buys///Site,City/North,Oslo', 'A1:B2 A5:B6'],
    ['headed by years', 'Item,Price/Bolt,3//Site,2023,2024/North,5,6', 'A1:B2 A4:C5'],
    [
      'with titles and a note',
      'Prices//Item,Price/Bolt,3//Times/Site,Days/North,12//Source: us',
      'A1 A3:B4 A6 A7:B8 A10',
    ],
    ['below a block of settings', 'Invoice,17/Terms,30//Item,Count,Price/Bolt,2,3', 'A1:B2 A4:C5'],
    ['side by side', 'Item,Price,,Site,Days/Bolt,3,,North,12/Nut,2', 'A1:B3 D1:E2'],
    ['side by side, equally long', 'Item,Price,,Site,Days/Bolt,3,,North,12', 'A1:B2 D1:E2'],
    ['beside a longer one', 'A,B,,C,D/a,1,,c,1/,,,d,2/E,F,,e,3/g,1,,f,4/,,,h,5', 'A1:B2 A4:B5 D1:E6'],
    ['headed by every fifth year', 'Site,2010,2015,2020/North,1,2,3//Town,1990,1995,2000/Oslo,5,7,6', 'A1:D2 A4:D5'],
    ['headed by dates', 'A,@1,@2,@3,@4,@5/Ops,E,L,E,L,E//B,@8,@9,@10,@11,@12/Ops,L,E,L', 'A1:F2 A4:F5'],
    [
      'headed by weekdays and dates',
      ',M,T,W,T,F/,@1,@2,@3,@4,@5/Ops,E,L,E,L,E//,M,T,W,T,F/,@8,@9,@10,@11,@12/Ops,L,E,L,E,L',
      'A1:F3 A5:F7',
    ],
    ['headed by the numbers of days', 'May,1,2,3,4,5/Ops,E,L,E,L,E//June,1,2,3,4,5/Ops,L,E,L,E,L', 'A1:F2 A4:F5'],
    ['headed by quantities', '*Item,*10,*50,*100/Bolt,3,2,1//*Zone,*1,*5,*20/North,8,12,30', 'A1:D2 A4:D5'],
    ['of words, with headings that start alike', 'Week 1,Mon/Ops,Late//Week 2,Thu/Ops,Early', 'A1:B2 A4:B5'],
    ['with no empty row between them', '*Item,*Price/Bolt,3/*Supplier,*Days/North,12', 'A1:B2 A3:B4'],
    ['with only a title between them', '*Item,*Price/Bolt,3/*Times/*Supplier,*Days/North,12', 'A1:B2 A3 A4:B5'],
    ['straight below a block of settings', 'Team,Ops/Week,12/*Day,*Site,*Hours/Mon,Oslo,8', 'A1:B2 A3:C4'],
    [
      'side by side, with headings in different rows',
      '*Home,*Cost,,*Fun,*Cost/Rent,9,,Films,2/Gas,1,,*Loans,*Owed/Water,1,,Car,500',
      'A1:B4 D1:E2 D3:E4',
    ],
    ['of one column each', 'Price/3/2//Days/12', 'A1:A3 A5:A6'],
  ])('has several tables: %s', async (_, grid, ranges) => {
    expect(await listRanges(grid)).toBe(ranges);
  });

  it.each([
    ['below the headings', 'Item,Price//Bolt,3/Nut,2', 'A1:B4'],
    ['below headings of some columns', ',North,,South//Daily,1,2,3,4/Weekly,5,6,7,8', 'A1:E4'],
    ['in a list of words', 'Bolt/Nut/Pin/Cog/Rod/Cap/Bar///Tap/Jig', 'A1:A11'],
    ['before a total', '*Item,*Price/Bolt,3//*Total,*2000', 'A1:B4'],
    ['between rows of words', 'Name,Role/Ops,Buys//Legal,Signs/Audit,Checks', 'A1:B5'],
    ['before a row without its figure', 'Item,Price/Bolt,3//Nut,TBD/Pin,2//Cog,sold out/Rod,4', 'A1:B8'],
    ['before sections', ',2023,2024//Assets,EUR,EUR/Cash,1,2//Debts/Loans,3,4', 'A1:C7'],
    ['before a bold subtotal', '*Item,*2023,*2024,*2025/Bolt,1,2,3//*Gross,*10,*20,*30/Rent,4,5,6', 'A1:D5'],
    ['in a list of dates', 'Job,A,B,C,D,E/Roof,@1,@2,@3,@4,@5//Wall,@2,@3,@4,@5,@6/Door,Late,Late,Off', 'A1:F5'],
    ['in a calendar', '*M,*T,*W,*T,*F/*2,*3,*4,*5,*6/Gym,A,B,C,D//*9,*10,*11,*12,*13/E,F,G,H,Trip', 'A1:E6'],
    ['before rising scores', 'Team,A,B,C,D,E/Ops,5,3,3,4,5//Legal,1,2,3,4,5/Audit,2,2,3,1,1', 'A1:F5'],
    ['before the lower headings again', ',*Plan,*Real/*In,*Q1,*Q2/Sales,1,2//*Out,*Q1,*Q2/Rent,4,5', 'A1:C6'],
    ['between groups of figures', 'Item,Q1,Q2,,Q3,Q4/Bolt,1,2,,3,4/Nut,5,6', 'A1:F3'],
    ['after the labels', 'Item,,Site,Price/Bolt,,North,3', 'A1:D2'],
    ['before more words', 'Item,Price,,State,Note/Bolt,3,,Sold,Late/Nut,2,,Open,Soon', 'A1:E3'],
  ])('has one table, with a spacer %s', async (_, grid, range) => {
    expect(await listRanges(grid)).toBe(range);
  });

  it.each([
    ['a subtotal', '*Item,*Price/Bolt,3/*Parts,*3/Rent,2', 'A1:B4'],
    ['a section', '*No,*Item,*Price/1,Bolt,3/*B,*Tools/2,Saw,9', 'A1:C4'],
    ['an account', '*Day,*Ref,*Text,*Sum/@1,7,Rent,5/*Wages,*Ops,*Open/@2,8,Pay,3', 'A1:D4'],
    ['a row of words', '*Name,*Role/Ops,Buys/*Legal,*Signs/Audit,Checks', 'A1:B4'],
  ])('has one table, though %s is bold', async (_, grid, range) => {
    expect(await listRanges(grid)).toBe(range);
  });

  it('has one table, though a row of words is bold, if its headings have a background', async () => {
    const head = ['Supplier', 'Price'].map((value) => ({ value, font: '<b/>', fill: '00AA00' }) as const);
    expect(await listRanges('', { rows: [head, ...parseGrid('North,3/*South,*Declined/East,4')] })).toBe('A1:B4');
  });

  it('makes no row of data the head of a table', async () => {
    expect(await readGrid('Summary/Sales,100/Costs,80')).toEqual([
      '(A1:B3)',
      '| Summary |  |',
      '| Sales | 100 |',
      '| Costs | 80 |',
    ]);
  });

  it('follows the tables that it defines, though they touch or have empty rows', async () => {
    const define = (...ranges: string[]) => ({
      related: Object.fromEntries(ranges.map((it, at) => [`t${at}`, part('table', `table ref="${it}"`, '')])),
    });
    expect(await listRanges('A,B,C,D/a,b,c,d/E,F/e,f', define('A1:B2', 'C1:D2', 'A3:B4'))).toBe('A1:B2 A3:B4 C1:D2');
    expect(await listRanges('Item,Price/Bolt,3//Nut,Ask/Pin,2//Total,5', define('A1:B5'))).toBe('A1:B7');
    expect(await listRanges(',2024,2025/Item,Net,Gross/Bolt,1,2', define('A2:C3'))).toBe('A1:C3');
    expect(await listRanges(',,,In,Out/Costs,,,1,2/Item,Price/Bolt,3', define('A3:B4'))).toBe('A2 A3:B4 D1:E2');
  });
});

describe("a cell's address", () => {
  it('can be counted, since a few empty rows and columns stay', async () => {
    expect(await readGrid('//,Item,,Price//,Bolt,,3')).toEqual([
      '(B3:D5)',
      '| Item |  | Price |',
      '|  |',
      '| Bolt |  | 3 |',
    ]);
  });

  it('can be told where many are left out', async () => {
    expect(await readGrid(`Item,,,,,Price/Bolt,,,,,3${'/'.repeat(98)}Total,,,,,3`)).toEqual([
      '(A1:F100, without the empty rows 3-99 and columns B-E)',
      ...['| Item | Price |', '| Bolt | 3 |', '| Total | 3 |'],
    ]);
  });

  it('is right where the file has its cells out of order', async () => {
    const rows = [[{ xml: '<c r="B1"><v>2</v></c><c r="A1"><v>1</v></c>' }]];
    expect(await readGrid('', { rows })).toEqual(['(A1:B1)', '| 1 | 2 |']);
  });

  it('cannot be feigned by a text box', async () => {
    const related = { drawing: part('drawing', 'wsDr', shape('(B3:D7)')) };
    expect(await readGrid('', { related })).toEqual([' (B3:D7)']);
  });
});

it('marks hidden rows and columns', async () => {
  const before = '<cols><col min="2" max="2" hidden="1"/><col min="3" max="3" width="9"/></cols>';
  expect(await readGrid('Item,Cost,Price/Bolt,1,3/Nut,1,2', { before, hiddenRows: [2] })).toEqual([
    ...['(A1:C3)', '| Item | Cost (hidden column) | Price |', '| Bolt (hidden row) | 1 | 3 |', '| Nut | 1 | 2 |'],
  ]);
});

describe('a merged cell', () => {
  it('shows in each of its rows', async () => {
    expect(await readGrid('Fruit,Price/Apple,40/Pear/Quince', { merges: ['B2:B3'] })).toEqual([
      ...['(A1:B4)', '| Fruit | Price |', '| Apple | 40 |', '| Pear | 40 |', '| Quince |'],
      '> Merged cells, whose number counts once: B2:B3',
    ]);
  });

  it('heads each of its columns, but a title or a label is given once', async () => {
    const merges = ['A1:D2', 'A3:A4', 'B3:C3', 'D3:D4', 'A6:C6'];
    expect(await readGrid('Report//Site,Sales,,Staff/,Q1,Q2/North,1,2,3/Total,,,3', { merges })).toEqual([
      ...['(A1) Report', '(A3:D6)', '| Site | Sales | Sales | Staff |', '| Site | Q1 | Q2 | Staff |'],
      ...['| North | 1 | 2 | 3 |', '| Total |  |  | 3 |'],
    ]);
  });

  it('is pointed to if it is long, and hides what it covers', async () => {
    const lines = await readGrid(`Item,Terms/Bolt,${'long '.repeat(50)}/Nut,Old`, { merges: ['B2:B3'] });
    expect(lines.slice(3)).toEqual(['| Nut | (as B2) |', '> Hidden text on B3: Old']);
  });

  it('costs no more for covering the whole sheet many times', async () => {
    const merges = Array.from({ length: 5000 }, (_, at) => `A${at + 1}:XFD1048576`);
    expect(await readGrid('All', { merges })).toEqual(['(A1) All']);
  });
});

it.each([1, 2, 3])('gives each cell of random sheets once, at its own address (seed %i)', async (seed) => {
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  for (let round = 0; round < 60; round++) {
    const isEmptyColumn = Array.from({ length: 14 }, () => random() < 0.35);
    const expected: string[] = [];
    const rows = Array.from({ length: 30 }, (_, row) => {
      const [share, words] = [[0, 0, 0.1, 0.6, 1][Math.floor(random() * 5)], random() < 0.4 ? 1 : 0.2];
      return isEmptyColumn.map((isEmpty, column) => {
        if (isEmpty || random() >= share) return undefined;
        const value = random() < words ? `Word${row}x${column}` : 100 * row + column;
        expected.push(`${String.fromCharCode(65 + column)}${row + 1} ${value}`);
        return value;
      });
    });
    expect(listCells(await readGrid('', { rows })).sort()).toEqual(expected.sort());
  }
});

/** Each cell of a sheet's text as `B3 value`, counted as a reader would. */
function listCells(lines: string[]): string[] {
  const toIndex = (name: string) => Number(name) || name.charCodeAt(0);
  const count = (from: string, to: string) =>
    Array.from({ length: toIndex(to) - toIndex(from) + 1 }, (_, at) => toIndex(from) + at);
  let [rows, columns]: number[][] = [[], []];
  return lines.flatMap((line) => {
    const range = /^\((\D)(\d+):(\D)(\d+)/.exec(line);
    if (range) {
      const gaps = [...line.matchAll(/(\w+)-(\w+)/g)].flatMap(([, from, to]) => count(from, to));
      [rows, columns] = [count(range[2], range[4]), count(range[1], range[3])].map((all) =>
        all.filter((it) => !gaps.includes(it)),
      );
      return [];
    }
    if (line.startsWith('(')) return line.replace(/[()]/g, '');
    const row = rows.shift();
    const cells = line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim());
    return cells.flatMap((cell, at) => (cell ? `${String.fromCharCode(columns[at])}${row} ${cell}` : []));
  });
}
