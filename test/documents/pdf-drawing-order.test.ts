// Pages whose meaning shows only in how they are drawn: the order of their texts, and small shapes.
import { describe, expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { readDrawn, rule, show } from './draw-pdf.js';
import { makePdf } from './make-pdf.js';

const BOLD = '/Bold 10 Tf';
const readRows = async (operators: string[]) => (await readDrawn(operators)).filter((line) => !line.startsWith('|---'));
/** One text for each line, from the top down. A line that ends in `!` is bold. */
const column = (x: number, top: number, lines: string[]) =>
  lines.flatMap((text, at) =>
    text ? show(text.replace('!', ''), x, top - 12 * at, text.endsWith('!') ? BOLD : '') : [],
  );
/** One text for each cell, row by row. */
const drawRows = (rows: string[][], lefts: number[]) =>
  rows.flatMap((row, at) => row.flatMap((cell, index) => (cell ? show(cell, lefts[index], 700 - 12 * at) : [])));
const asTableLine = (row: string[]) => `| ${row.join(' | ')} |`;

describe("a PDF's table with no rules", () => {
  it('parts a number from the text that a spreadsheet prints hard against it', async () => {
    const rows = [
      ['817', 'each'],
      ['42', 'kg'],
      ['5', 'box'],
      ['164', 'kg'],
    ];
    const cells = rows.flatMap(([count, unit], at) => {
      const y = 688 - 12 * at;
      return [show('Bolt', 50, y), show(count, 178 - 6 * count.length, y), show(unit, 180, y)];
    });
    expect(await readRows([show('Item', 50), show('Qty', 115), show('Unit', 180), ...cells])).toEqual([
      '| Item | Qty | Unit |',
      ...rows.map(([count, unit]) => `| Bolt | ${count} | ${unit} |`),
    ]);
  });

  it.each([
    ['each has values', ['34.82', '', '7.10'], ['', '15.00', '']],
    ['the first is empty', ['', '', ''], ['34.82', '15.00', '7.10']],
    ['the second is empty', ['34.82', '15.00', '7.10'], ['', '', '']],
  ])('parts the close headings of two columns that no row has both of, where %s', async (_, paidOut, paidIn) => {
    const rows = [
      ['Payee', 'Paid-out', 'Paid-in', 'Balance'],
      ...['Bakery', 'Water', 'Rent'].map((payee, at) => [payee, paidOut[at], paidIn[at], `9${at}0.00`]),
    ];
    expect(await readRows(drawRows(rows, [50, 150, 206, 280]))).toEqual(rows.map(asTableLine));
  });

  it('parts two close amounts whose currency signs follow them', async () => {
    const rows = [
      ['Payee', 'In', 'Balance'],
      ['Bakery', '', '900.00 $'],
      ['Refund', '15.00 $', '915.00 $'],
      ['Rent', '', '100.00 $'],
    ];
    expect(await readRows(drawRows(rows, [50, 150, 200]))).toEqual(rows.map(asTableLine));
  });

  it('keeps two close columns apart where the first row has a cell in only one', async () => {
    const rows = [
      ['Legal', '', 'In progress'],
      ...['12', '19', '26', '30'].map((day) => ['Sales', `${day}.05.2024`, 'Done']),
    ];
    expect(await readRows(drawRows(rows, [50, 150, 218]))).toEqual(rows.map(asTableLine));
  });

  it.each([
    ['REQ-469 Review the backup schedule', 'REQ-475 Move our long-term lease out', 'REQ-1178 Test all the fire doors'],
    ['30/04/2024 Paid to the grocer in town', '1/05/2024 Transfer from the landlord', '2/05/2024 Cash taken out'],
  ])('keeps rows whole where no gap shows the columns: %s', async (...rows) => {
    expect(await readRows(column(50, 700, rows))).toEqual(rows);
  });

  it('gives a cell that stands in the middle of its rows for each of them', async () => {
    const row = (y: number, town: string, sales: string) => [show(town, 150, y), show(sales, 250, y)];
    const page = [
      [show('Region', 50), ...row(700, 'Town', 'Sales')],
      [show('North', 50, 668), ...row(684, 'Leeds', '10'), ...row(668, 'York', '20'), ...row(652, 'Hull', '30')],
      [show('South', 50, 628), ...row(636, 'Bath', '40'), ...row(620, 'Poole', '50')],
      [show('East', 50, 604), ...row(604, 'Ely', '60'), ...row(588, 'Other', '70')],
    ];
    expect((await readRows(page.flat())).slice(1)).toEqual([
      '| North | Leeds | 10 |',
      '| North | York | 20 |',
      '| North | Hull | 30 |',
      '| South | Bath | 40 |',
      '| South | Poole | 50 |',
      '| East | Ely | 60 |',
      '|  | Other | 70 |',
    ]);
  });

  it('keeps cells of one character in their own rows', async () => {
    const heading = [show('Item', 50), show('Size', 150), show('Stock', 250)];
    const first = [show('Shirt', 50, 689), show('S', 150, 689), show('4', 250, 689)];
    const rest = [show('M', 150, 678), show('L', 150, 667), show('9', 250, 667)];
    const last = [show('Hat', 50, 656), show('S', 150, 656), show('1', 250, 656)];
    expect((await readRows([...heading, ...first, ...rest, ...last])).slice(1, 4)).toEqual([
      '| Shirt | S | 4 |',
      '|  | M |',
      '|  | L | 9 |',
    ]);
  });

  it('keeps a Japanese heading whole that is spaced out', async () => {
    const place = (y: number, cells: Record<number, string>) =>
      Object.entries(cells).map(([x, text]) => ({ text, x: Number(x), y }));
    const lines = [
      ...place(700, { 50: '品', 70: '名', 150: '数', 170: '量', 250: '金', 270: '額' }),
      ...place(686, { 50: '保守', 174: '2', 262: '500' }),
      ...place(672, { 50: '制作', 174: '1', 262: '900' }),
    ];
    expect((await linesIn(makePdf([lines])))[1]).toBe('| 品 名 | 数 量 | 金 額 |');
  });
});

describe("a PDF's columns", () => {
  it('are no table if each has headings of its own, as a sidebar has', async () => {
    const side = ['Contact!', 'By post', 'Leeds', '', 'Skills!', 'Python', 'SQL', 'Excel', 'Slides'];
    const main = ['Work!', 'Audits.', 'Analyst!', 'Reports.', 'Courses.', 'Budgets.', 'Intern!', 'Filing.', 'Post.'];
    expect(await readDrawn([...column(50, 700, side), ...column(150, 700, main)])).toEqual(
      [...side, ...main].filter(Boolean).map((text) => text.replace('!', '')),
    );
  });

  it('keep their order when the second starts a little higher', async () => {
    const page = [show('Starters', 50, 691), show('Soup', 50, 665), show('Mains', 300), show('Steak', 300, 674)];
    expect(await readDrawn(page)).toEqual(['Starters', 'Soup', 'Mains', 'Steak']);
  });
});

describe('a check box that a PDF only draws', () => {
  const frame = (x: number) => `0.5 w ${x} 699 9 9 re S`;
  const labels = [show('Smoker?', 50), show('Yes', 113), show('No', 163)];

  it.each([
    ['a cross', [rule(150, 699, 159, 708), rule(150, 708, 159, 699)]],
    ['a tick', ['152 703 m 154 701 l 158 706 l S']],
    ['a dot', ['152.5 701.5 4 4 re f']],
    ['a typed letter', [show('X', 151.5)]],
  ])('is ticked by %s', async (_, mark) => {
    const [question, yes, no] = labels;
    const page = [question, frame(100), yes, frame(150), ...mark, no];
    expect(await readDrawn(page)).toEqual(['Smoker? ☐ Yes ☒ No']);
  });

  it("is not seen in a chart's key", async () => {
    expect(await readDrawn([...labels, frame(100), 'q 0.4 g 150 699 9 9 re B Q'])).toEqual(['Smoker? Yes No']);
  });
});
