import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPage } from '../../functions/documents/convert.js';
import { linesIn } from './convert.js';
import { makePdf } from './make-pdf.js';
import { type Typesetting, typeset } from './typeset-pdf.js';

const SEED = 20_270_103;

/** The text's lines, without page marks and the lines under headings. */
const read = async (pictures: string | string[], how?: Typesetting) =>
  (await linesIn(typeset([pictures].flat(), how))).filter((line) => !/^\[page|^\|---/.test(line));

const WAYS: [string, Typesetting][] = [
  ['row by row', {}],
  ['column by column', { byColumns: true }],
  ['sideways', { sideways: true }],
];

const STATEMENT = `
    Date     Details        Paid out   Paid in    Balance
    02 May   Grocer         45.00                 955.00
    03 May   Transfer                  200.00     1,155.00`;
const HEADING = '| Date | Details | Paid out | Paid in | Balance |';
const STATEMENT_ROWS = [
  HEADING,
  '| 02 May | Grocer | 45.00 |  | 955.00 |',
  '| 03 May | Transfer |  | 200.00 | 1,155.00 |',
];

describe.each(WAYS)("a PDF's table that is drawn %s", (_, how) => {
  it('keeps each value under its heading when cells are empty', async () => {
    expect(await read(STATEMENT, how)).toEqual(STATEMENT_ROWS);
  });

  it('has one row for a cell that wraps, with its values on the first line or the last', async () => {
    const rows = [
      '| Item | Details | Price |',
      '| Bolt | Sold in boxes of twenty pieces | 1.50 |',
      '| Nut | Loose | 0.20 |',
    ];
    const top = `
      Item   Details            Price
      Bolt   Sold in boxes of   1.50
             twenty pieces
      Nut    Loose              0.20`;
    const bottom = `
      Item   Details            Price
             Sold in boxes of
      Bolt   twenty pieces      1.50
      Nut    Loose              0.20`;
    for (const picture of [top, bottom]) expect(await read(picture, how)).toEqual(rows);
  });

  it('keeps its columns and its heading on the next page, where a column is empty', async () => {
    const next = `
    05 May   Refund                    10.00      1,165.00
    06 May   Refund                    10.00      1,175.00`;
    const last = '    07 May   Fee            5.00                  1,170.00';
    expect(await read([`${STATEMENT}\n\n\n\n\n\n    Page 1`, next, last], how)).toEqual([
      ...STATEMENT_ROWS,
      'Page 1',
      HEADING,
      '| 05 May | Refund |  | 10.00 | 1,165.00 |',
      '| 06 May | Refund |  | 10.00 | 1,175.00 |',
      HEADING,
      '| 07 May | Fee | 5.00 |  | 1,170.00 |',
    ]);
  });

  it('follows its grid, and gives a merged cell for each row and a heading for each column under it', async () => {
    const picture = `
      +--------+-------------------+
      |        |       Price       |
      | Plan   +---------+---------+
      |        | Monthly | Yearly  |
      +--------+---------+---------+
      | Small  | 10      |         |
      +--------+---------+ 100     |
      | Large  | 20      |         |
      | Plus   |         |         |
      +--------+---------+---------+`;
    expect(await read(picture, how)).toEqual([
      '| Plan | Price Monthly | Price Yearly |',
      '| Small | 10 | 100 |',
      '| Large Plus | 20 | 100 |',
      '> Merged cells, whose number counts once: 100 (2 rows)',
    ]);
  });
});

describe("a PDF's table", () => {
  it('has one row where the other cells are centred beside a wrapped one', async () => {
    const row = (name: string, price: string, y: number) => [
      { text: `${name} in boxes of`, y },
      { text: 'twenty pieces', y: y - 12 },
      { text: price, x: 200, y: y - 6 },
    ];
    const heading = [
      { text: 'Item', y: 720 },
      { text: 'Price', x: 200, y: 720 },
    ];
    expect(
      (await linesIn(makePdf([[...heading, ...row('Bolts', '1.50', 700), ...row('Nuts', '0.20', 670)]]))).slice(3),
    ).toEqual(['| Bolts in boxes of twenty pieces | 1.50 |', '| Nuts in boxes of twenty pieces | 0.20 |']);
  });

  it('reads the same on a page that is read alone', async () => {
    const next = (day: number) => `
    0${day} May   Refund                    10.00      1,165.00
    0${day} May   Refund                    20.00      1,185.00`;
    const { text } = await readPage(typeset([STATEMENT, next(5), next(6)]), 'a.pdf', 3);
    expect(text).toContain(`${HEADING}\n|---|---|---|---|---|\n| 06 May | Refund |  | 10.00 | 1,165.00 |`);
  });

  it('puts numbers under a heading that they do not overlap, even if they first come on the next page', async () => {
    const first = `
      Payee     Out           In            Balance
      Grocer         45.00                       955.00
      Baker           5.00                       950.00`;
    const second = `
      Salary                      900.00       1,850.00
      Refund                       10.00       1,860.00`;
    expect(await read([first, second])).toEqual([
      '| Payee | Out | In | Balance |',
      '| Grocer | 45.00 |  | 955.00 |',
      '| Baker | 5.00 |  | 950.00 |',
      '| Payee | Out | In | Balance |',
      '| Salary |  | 900.00 | 1,850.00 |',
      '| Refund |  | 10.00 | 1,860.00 |',
    ]);
  });

  it('keeps a ruled column that is empty on a later page', async () => {
    const line = '      +--------+-------+-------+-------+';
    const page = (...rows: string[]) => [line, ...rows.flatMap((row) => [`      ${row}`, line])].join('\n');
    const pages = [
      page(
        '| Payee  | Out   | In    | Left  |',
        '| Grocer | 45    |       | 955   |',
        '| Salary |       | 45    | 1000  |',
      ),
      page('| Baker  | 5     |       | 995   |', '| Baker  | 6     |       | 989   |'),
    ];
    expect((await read(pages)).slice(3)).toEqual([
      '| Payee | Out | In | Left |',
      '| Baker | 5 |  | 995 |',
      '| Baker | 6 |  | 989 |',
    ]);
  });

  it('does not lend its heading to another table on the next page', async () => {
    const other = `
    Day      Name           Hours      Rate       Pay
    02 May   Early          8          20.00      160.00
    03 May   Late           4          25.00      100.00`;
    expect((await read([STATEMENT, other])).slice(3, 5)).toEqual([
      '| Day | Name | Hours | Rate | Pay |',
      '| 02 May | Early | 8 | 20.00 | 160.00 |',
    ]);
  });

  it('does not go on from one that left its page empty, unless its values show that it does', async () => {
    const risks = `
    Risk       Owner      Rating
    Flood      Sales      High
    Fire       Legal      Low`;
    const issues = `
    Issue      Team       Status
    Leak       Sales      Open
    Delay      Legal      Done`;
    expect((await read([risks, issues]))[3]).toBe('| Issue | Team | Status |');
    const orders = `
    Open orders
    05 May   Bolts          10.00                 10.00
    06 May   Nuts           20.00                 30.00`;
    expect((await read([STATEMENT, orders])).slice(3, 5)).toEqual([
      'Open orders',
      '| 05 May | Bolts | 10.00 | 10.00 |',
    ]);
  });

  it('leaves a running head out of its heading', async () => {
    const next = `
    Example Bank                                  Page 2


    05 May   Refund                    10.00      1,165.00
    06 May   Refund                    10.00      1,175.00`;
    expect((await read([`${'\n'.repeat(50)}${STATEMENT}`, next])).slice(3, 6)).toEqual([
      'Example Bank Page 2',
      HEADING,
      '| 05 May | Refund |  | 10.00 | 1,165.00 |',
    ]);
  });

  it('never gives a row with an amount again as a heading', async () => {
    const first = `
    Class A
    Assets     Listed     5,111
    Units      Listed     4,913`;
    const next = `
    Assets     Private    9,144
    Units      Private    7,155`;
    expect((await read([first, next])).join().match(/\d,\d+/g)).toEqual(['5,111', '4,913', '9,144', '7,155']);
  });

  it('pairs headings of two tiers with numbers that they do not stand over', async () => {
    const picture = `
                     Q1                  Q2
      Region   Plan      Actual    Plan      Actual
      North          10          12      14          16
      South          8                   9           11
      East           5           6       7           8`;
    expect((await read(picture)).slice(0, 3)).toEqual([
      '| Region | Q1 Plan | Q1 Actual | Q2 Plan | Q2 Actual |',
      '| North | 10 | 12 | 14 | 16 |',
      '| South | 8 |  | 9 | 11 |',
    ]);
  });

  it('starts at a heading that follows other rows and an empty line', async () => {
    const picture = `
      Number     A17           Date       28/03/2026
      Team       Sales         Code       L12

      Payments   Amount        Taken      Amount
      Basic             2,400  Tax                 310
      Bonus               250  Pension             120`;
    expect((await read(picture)).slice(-3)).toEqual([
      '| Payments | Amount | Taken | Amount |',
      '| Basic | 2,400 | Tax | 310 |',
      '| Bonus | 250 | Pension | 120 |',
    ]);
  });

  it('is kept apart from its caption, and from a table under it', async () => {
    const picture = `
      Table 1:  Stock at the end of May
      Item      Count    Price
      Bolt      12       1.50
      Nut       30       0.20

      Town      People   Area
      Leeds     800      550
      Graz      290      127`;
    expect(await read(picture)).toEqual([
      'Table 1: Stock at the end of May',
      '| Item | Count | Price |',
      '| Bolt | 12 | 1.50 |',
      '| Nut | 30 | 0.20 |',
      '| Town | People | Area |',
      '| Leeds | 800 | 550 |',
      '| Graz | 290 | 127 |',
    ]);
  });

  it('gives a heading over several columns to each, and keeps a currency sign with its amount', async () => {
    const picture = `
                      Revenue               Costs
                   2024      2023       2024      2023
      ------------------------------------------------
      North    $  1,200  $  1,100   $    700  $    650
      Former lines of business
      South         300       250        (20)       10`;
    expect(await read(picture)).toEqual([
      '|  | Revenue 2024 | Revenue 2023 | Costs 2024 | Costs 2023 |',
      '| North | $ 1,200 | $ 1,100 | $ 700 | $ 650 |',
      '| Former lines of business |',
      '| South | 300 | 250 | (20) | 10 |',
    ]);
  });

  it('splits rows that only its columns are ruled for, and numbers that only a space parts', async () => {
    const picture = `
      +--------+-----------------+
      | State  | Short    Long   |
      +--------+-----------------+
      | Idaho  |  1,944    3,609 |
      | Texas  | 135,007 114,559 |
      | Guam   |     55       12 |
      +--------+-----------------+`;
    expect((await read(picture)).slice(1)).toEqual([
      '| Idaho | 1,944 | 3,609 |',
      '| Texas | 135,007 | 114,559 |',
      '| Guam | 55 | 12 |',
    ]);
  });

  it('gives whole rows, and claims no table, where numbers keep to no columns', async () => {
    const picture = `
      North   10.5   200.25     3,000.75
      South   1,000,000.5   22   4.5
      East    7    88,000,000.25   19.25
      West    300.125   5   60,000,000.5`;
    expect(await read(picture, { byColumns: true })).toEqual([
      'North 10.5 200.25 3,000.75',
      'South 1,000,000.5 22 4.5',
      'East 7 88,000,000.25 19.25',
      'West 300.125 5 60,000,000.5',
    ]);
  });

  it('starts at the right in a script that does', async () => {
    const rows = [
      ['السعر', 'العدد', 'الصنف'],
      ['1.50', '12', 'مسمار'],
      ['0.20', '30', 'صامولة'],
    ];
    const lines = rows.flatMap((row, at) =>
      row.map((text, column) => ({ text, x: 50 + 100 * column, y: 700 - 14 * at })),
    );
    expect(await linesIn(makePdf([lines]))).toContain('| مسمار | 12 | 1.50 |');
  });
});

describe('text that only lines up', () => {
  const LEFT = 'the left column has a sentence that';
  const RIGHT = 'and beside it runs quite another';
  const columns = Array.from({ length: 9 }, () => `    ${LEFT}    ${RIGHT}`).join('\n');

  it.each(WAYS)('is read as two columns of prose when drawn %s', async (_, how) => {
    const repeat = (line: string) => Array(9).fill(line).join(' ');
    expect(await read(columns, how)).toEqual([repeat(LEFT), repeat(RIGHT)]);
  });

  it('is read as numbered clauses', async () => {
    const picture = `
      1.1   The supplier shall deliver the goods within
            thirty days.
      1.2   The buyer shall pay within sixty days.
      1.3   Neither may assign this agreement.`;
    expect(await read(picture)).toEqual([
      '1.1 The supplier shall deliver the goods within thirty days.',
      '1.2 The buyer shall pay within sixty days.',
      '1.3 Neither may assign this agreement.',
    ]);
  });

  it("joins a form's labels to their values, however they are drawn, and leaves two addresses apart", async () => {
    const form = `
      Name:      Example Ltd
      Town:      Leeds
      Account:   Current`;
    expect(await read(form, { byColumns: true })).toEqual(['Name: Example Ltd', 'Town: Leeds', 'Account: Current']);
    const addresses = `
      Example Ltd        Sample GmbH
      High Street        Marktplatz
      Leeds              Graz`;
    expect((await read(addresses, { byColumns: true })).join()).toBe(
      'Example Ltd,High Street,Leeds,Sample GmbH,Marktplatz,Graz',
    );
  });

  it("keeps an invoice's labels and values apart from the address beside them", async () => {
    const head = `
      Bill to        Number:   INV-20
      Example Ltd    Date:     3 March 2026
      High Street    Due:      2 April 2026
      Leeds          Order:    77812`;
    expect((await read(head, { byColumns: true })).join()).toBe(
      'Bill to,Example Ltd,High Street,Leeds,Number: INV-20,Date: 3 March 2026,Due: 2 April 2026,Order: 77812',
    );
  });

  it("takes no heading from a letter's references", async () => {
    const head = `
      Example Ltd      Our ref: AB/12
      High Street      Your ref: 778
      Leeds            3 March 2026`;
    expect(await read(head)).toEqual(['Example Ltd Our ref: AB/12', 'High Street Your ref: 778', 'Leeds 3 March 2026']);
  });

  it('puts a title that is drawn last before the text under it', async () => {
    const lines = [
      { text: 'The body.', y: 600 },
      { text: 'The title.', y: 700 },
    ];
    expect(await linesIn(makePdf([lines]))).toEqual(['[page 1]', 'The title.', 'The body.']);
  });

  it('loses no word, whatever stands on the page', async () => {
    const cell = fc.constantFrom(
      '',
      '',
      'word',
      'Two words',
      '#',
      '#.50',
      '|',
      '+------+',
      '--------',
      'a long run of word',
    );
    const page = fc.array(
      fc.tuple(fc.array(cell, { minLength: 5, maxLength: 5 }), fc.constantFrom('', '', '', '!', '^')),
      { minLength: 4, maxLength: 14 },
    );
    const property = fc.asyncProperty(
      fc.array(page, { minLength: 1, maxLength: 2 }),
      fc.constantFrom(...WAYS),
      async (pages, [, how]) => {
        let count = 1000;
        const pictures = pages.map((rows) =>
          [
            'Start',
            ...rows.map(
              ([cells, mark]) =>
                cells
                  .map((text) => text.replace(/#|word/, (it) => (it === '#' ? '' : 'w') + ++count).padEnd(19))
                  .join('') + mark,
            ),
          ].join('\n'),
        );
        const text = (await read(pictures, how)).join('\n');
        for (let number = 1001; number <= count; number++) expect(text).toContain(String(number));
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: 60 });
  });
});
