import { describe, expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { type Cell, makeXlsx, type SheetSpec } from './make-xlsx.js';

const readRows = async (rows: Cell[][], more?: Partial<SheetSpec>) =>
  (await linesIn(makeXlsx({ A: { rows, ...more } }))).filter((line) => /^(\| |>)/.test(line));
const readRemarks = async (rows: Cell[][], more?: Partial<SheetSpec>) =>
  (await readRows(rows, more)).filter((line) => line.startsWith('>'));

describe('an indent', () => {
  const indented = (value: string, steps: number): Cell => ({
    value,
    alignment: `horizontal="left" indent="${steps}"`,
  });
  const readLabels = async (...labels: Cell[]) =>
    (await readRows([['Item', 'Sum'], ...labels.map((it) => [it, 1])])).slice(1).map((line) => line.slice(2, -6));

  it('marks a row as part of the one above it', async () => {
    const labels = await readLabels('North', indented('Fruit', 2), indented('Pears', 4), 'South');
    expect(labels).toEqual(['North', '↳ Fruit', '↳↳ Pears', 'South']);
  });

  it('may be typed as spaces, but one is a slip', async () => {
    expect(await readLabels('Income', '   Sales', ' Costs')).toEqual(['Income', '↳ Sales', 'Costs']);
  });

  it('is not marked where it is only a margin', async () => {
    expect(await readLabels(indented('Bolt', 1), indented('Nut', 1), 'Total')).toEqual(['Bolt', 'Nut', 'Total']);
    expect(await readLabels('Name', indented('Bolt', 1))).toEqual(['Name', 'Bolt']);
  });
});

it('gives a heading that is centred across columns to each of them', async () => {
  const across = (value?: string): Cell => ({ value, alignment: 'horizontal="centerContinuous"' });
  const head = [undefined, across('Plan'), across(), across('Real'), across()];
  const lines = await readRows([head, ['Item', 'Q1', 'Q2', 'Q1', 'Q2'], ['Rent', 1, 2, 3, 4]]);
  expect(lines[0]).toBe('|  | Plan | Plan | Real | Real |');
});

describe('empty cells with a colour', () => {
  const head = ['Task', 'May', 'June', 'July'];
  const [green, red, white] = [{ fill: '00AA00' }, { fill: 'AA0000' }, { fill: 'FFFFFF' }] as const;

  it('are listed by colour, with a cell that may be their key', async () => {
    const rows = [head, ['Plan', green, green, white], ['Dig', green, green, red], [], [{ value: 'Late', ...red }]];
    expect(await readRemarks(rows)).toEqual([
      '> Empty cells with one colour: B2:C3',
      '> Empty cells with the colour of A5: D3',
    ]);
  });

  it.each<[string, Cell[][], string[]?]>([
    ['a band', [head, [{ value: 'Plan', ...green }, green, green, green]]],
    [
      'a margin',
      [
        [green, ...head],
        [green, 'Plan', 1],
      ],
    ],
    ['a column', [head, ['Plan', { value: 1, ...green }], ['Dig', green]]],
    ['a line', [head, [green, green], ['Plan', 1]]],
    ['a merge', [head, [{ value: 'Plan', ...green }, 1], [green, 2]], ['A2:A3']],
  ])('are not listed where they are %s', async (_, rows, merges) => {
    expect(await readRemarks(rows, { merges })).toEqual([]);
  });
});

describe('white text', () => {
  const white = { value: 5, font: '<color theme="0"/>' };
  const grey = { value: 5, font: '<color theme="0" tint="-0.5"/>' };

  it('is called hidden where no colour is behind it', async () => {
    const row: Cell[] = [white, { ...white, fill: '00AA00' }, { ...white, fill: 'FFFFFF' }, grey];
    expect(await readRemarks([row])).toEqual(['> Cells hidden by white text: A1, C1']);
  });

  it('is not, where a rule may put a colour behind it', async () => {
    const after = '<conditionalFormatting sqref="A1"><cfRule type="colorScale"/></conditionalFormatting>';
    expect(await readRemarks([[white]], { after })).toEqual([]);
  });
});
