import { describe, expect, it } from 'vitest';
import { paragraph, run } from './make-office.js';
import { cell, inList, listLevel, readDocx, row, styled, table, withList } from './make-word.js';

const wide = (text: string, columns: number) => cell(text, `<w:gridSpan w:val="${columns}"/>`);
const tall = (text: string) => cell(text, '<w:vMerge w:val="restart"/>');
const BELOW = cell('', '<w:vMerge/>');
const readRows = async (...rows: string[]) => (await readDocx([table(...rows)])).filter((it) => !it.startsWith('|-'));

describe("a Word file's tables", () => {
  it('give a merged value in each row and under each heading, but a title or a label once', async () => {
    expect(
      await readRows(
        row([wide('Prices', 3)]),
        row([tall('Site'), wide('2024', 2)]),
        row([BELOW, 'Q1', 'Q2']),
        row([tall('North'), '1', '2']),
        row([BELOW, wide('Closed', 2)]),
        row([wide('Total', 2), '3']),
      ),
    ).toEqual([
      '| Prices |  |  |',
      '| Site | 2024 | 2024 |',
      '| Site | Q1 | Q2 |',
      '| North | 1 | 2 |',
      '| North | Closed | Closed |',
      '| Total |  | 3 |',
    ]);
  });

  it('name the figures that are repeated, so that none is added up twice', async () => {
    const lines = await readRows(
      row(['Item', 'Q1', 'Q2']),
      row(['Rent', wide('EUR 1,200', 2)]),
      row(['Gas', tall('Shared'), tall('300')]),
      row(['Water', BELOW, BELOW]),
      row(['Power', BELOW, BELOW]),
    );
    expect(lines.at(-1)).toBe('> Merged cells, whose number counts once: EUR 1,200 in row 2; 300 in rows 3-5');
  });

  it('name the colour of a cell that has no words, unless it is only decoration', async () => {
    const filled = (fill: string, text = '') => cell(text, `<w:shd w:fill="${fill}"/>`);
    expect(
      await readRows(
        row([filled('4472C4'), filled('4472C4', 'May'), filled('4472C4', 'June')]),
        row(['Design', filled('00B050'), filled('FFC000')]),
        row(['Build', filled('D9E2F3'), styled('●', '<w:color w:val="FF0000"/>')]),
        row([filled('FF0000'), '', '']),
      ),
    ).toEqual(['|  | May | June |', '| Design | (green) | (amber) |', '| Build |  | ● (red) |']);
  });

  it('keep values under their headings where a row starts late or its edges almost line up', async () => {
    const grid = `<w:tblGrid>${[2000, 20, 2000].map((it) => `<w:gridCol w:w="${it}"/>`).join('')}</w:tblGrid>`;
    const rows = [row([wide('In', 2), 'Out']), row(['1', wide('2', 2)]), row(['3'], '<w:gridBefore w:val="2"/>')];
    expect(await readRows(grid, ...rows)).toEqual(['| In | Out |', '| 1 | 2 |', '|  | 3 |']);
  });

  it("give a form's cell once, and under no heading, if it does not line up with the headings", async () => {
    const rows = [row(['Mon', wide('Tue', 2), 'Wed']), row([wide('Tools', 2), wide('Aims', 2)])];
    expect(await readRows(...rows)).toEqual(['| Mon | Tue |  | Wed |', '| Tools |  | Aims |']);
  });

  it('repeat only the start of a long text', async () => {
    const long = 'word '.repeat(50).trim();
    expect(await readRows(row([tall(long)]), row([BELOW]))).toEqual([`| ${long} |`, `| ${'word '.repeat(20)}… |`]);
  });

  it("keep a cell's figures apart, and its phrases whole", async () => {
    const lines = (...texts: string[]) => texts.map((it) => paragraph(it)).join('');
    const cells = [lines('5', '250', '-20'), lines('Unit', 'price'), lines('Q1', '2024'), '1 250'];
    expect(await readRows(row(cells))).toEqual(['| 5; 250; -20 | Unit price | Q1 2024 | 1 250 |']);
  });

  it('keep figures apart where tabs make the columns', async () => {
    const line = ['Bolts', '2', '500'].map(run).join('<w:r><w:tab/></w:r>');
    expect(await readDocx([paragraph(line)])).toEqual(['Bolts 2; 500']);
  });

  it('keep the rows and cells of an inner table apart', async () => {
    const inner = table(row(['In', 'Out']), row(['', '5']));
    expect(await readRows(row(['a|b', inner]))).toEqual(['| a\\|b | In / Out; / 5 |']);
  });

  it('have the numbers of a column that numbers itself', async () => {
    const numbered = row([paragraph('', inList()), 'x']);
    const lines = await readDocx([table(numbered, numbered)], withList(listLevel(0, 'decimal', '%1.')));
    expect(lines).toEqual(['| 1. | x |', '|---|---|', '| 2. | x |']);
  });
});
