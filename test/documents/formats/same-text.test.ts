import { expect, it } from 'vitest';
import { linesIn } from '../convert.js';
import { makeXlsb, STYLES } from './make-xlsb.js';
import { makeContract, makePrices, makeTalk, readFrozen } from './samples.js';

const FEES = [
  '| Plan | Region | Fee |',
  '|---|---|---|',
  '| Basic | North | 120 |',
  '|  | South | 120 |',
  '> Merged cells, whose number counts once: 120 in rows 2-3',
];

it.each([
  ['ODT', makeContract],
  ['DOC', () => readFrozen('contract.doc')],
  ['RTF', () => readFrozen('contract.rtf')],
])('reads a contract in %s as its page shows it', async (_, make) => {
  expect(await linesIn(make())).toEqual([
    '# Supply terms',
    'Due in ~~30~~60 days, up to 10^6 units.',
    'The cap is EUR 500 a year.',
    '> Tracked change (not accepted) by Legal: "cap is EUR 100 a" would become "cap is EUR 500 a"',
    'The price is firm.',
    '> Hidden text: Offer 9% less.',
    '> Comment by Finance: Ask again',
    'Grüße, Привет, 契約[^1]',
    'See the terms: 5; 250',
    'Link: https://example.com/terms',
    '1. Scope',
    '  (a) Goods',
    '2. Term',
    ...FEES,
    ' [slide 2]',
    '\\> Comment by Legal: Agreed',
    '  (a) Notice',
    '3. Law',
    '[footnotes]',
    '[^1]: Signed twice.',
    '[header]',
    'Draft 7',
  ]);
});

const PRICES = [
  '[sheet Prices]',
  '(B3:F6)',
  '| Item | Date | Share | kEUR | Fee |',
  '|---|---|---|---|---|',
  '| 10^6 bolts | 2024-03-15 | 12.5% | 1 (stored: 1499.49) | 120 |',
  '| ~~Nuts~~ | 2024-03-16 | 50.0% | 7 | 120 |',
  '| Шайбы (hidden row) | 2024-03-17 | 25.0% | 8 | 15 |',
  '> Merged cells, whose number counts once: F4:F5',
  '[sheet Own]',
  '(This sheet is hidden.)',
  '(A1) Margin',
  '> Comment on A1 by Finance: Ask again',
];

it('reads a workbook in ODS as its sheets show it', async () => {
  expect(await linesIn(makePrices())).toEqual(PRICES);
});

it('reads the same workbook in XLS, to whose sheets LibreOffice adds a footer', async () => {
  const lines = await linesIn(readFrozen('prices.xls'));
  expect(lines).toContain('Footer: Page');
  expect(lines.filter((line) => line !== 'Footer: Page')).toEqual(PRICES);
});

it('reads a workbook in XLSB as its sheets show it', async () => {
  const [date, share] = [
    { value: 45_366, style: STYLES.date },
    { value: 0.125, style: STYLES.percent },
  ];
  const rows = [
    [],
    [undefined, 'Item', 'Date', 'Share', 'kEUR'],
    [undefined, { value: 'Nuts', style: STYLES.struck }, date, share, { value: 1499.49, style: STYLES.thousands }],
    [undefined, 'Шайбы', undefined, share, 8],
  ];
  const sheets = [
    { name: 'Prices', rows, hiddenRows: [3], merges: [[2, 3, 2, 2]] },
    { name: 'Own', rows: [['Margin']], isHidden: true },
  ];
  expect(await linesIn(makeXlsb(sheets))).toEqual([
    '[sheet Prices]',
    '(B2:E4)',
    '| Item | Date | Share | kEUR |',
    '|---|---|---|---|',
    '| ~~Nuts~~ | 2024-03-15 | 12.50% | 1 (stored: 1499.49) |',
    '| Шайбы (hidden row) | 2024-03-15 | 12.50% | 8 |',
    ...PRICES.slice(-4, -1),
  ]);
});

it('reads an XLSB sheet whose records lie across the chunks in which it is unpacked', async () => {
  const lines = await linesIn(
    makeXlsb([{ name: 'Long', rows: Array.from({ length: 3000 }, (_, at) => [`Part ${at}`, at]) }]),
  );
  expect([lines[1], lines.at(-1)]).toEqual(['(A1:B3000)', '| Part 2999 | 2999 |']);
});

it.each([
  ['ODP', makeTalk, '~~30~~60', '# Цены'],
  // The format has no struck text, so its slide shows 3060. LibreOffice saves the second title as a plain box.
  ['PPT', () => readFrozen('talk.ppt'), '3060', 'Цены'],
])('reads each slide in %s from top to bottom', async (_, make, days, title) => {
  expect(await linesIn(make())).toEqual([
    '[slide 1]',
    '# Plan',
    `Due in ${days} days, up to 10^6 units.`,
    '1. Scope',
    '2. Term',
    '> Notes: Speak slowly',
    '[slide 2]',
    '[slide 3]',
    '(This slide is hidden.)',
    title,
    ...FEES,
  ]);
});
