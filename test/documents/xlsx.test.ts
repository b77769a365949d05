import { describe, expect, it } from 'vitest';
import { ARABIC, CHINESE, linesIn } from './convert.js';
import { chart, part, shape } from './make-office.js';
import { type Cell, makeXlsx } from './make-xlsx.js';

const shown = async (cell: Cell, properties?: string) =>
  (await linesIn(makeXlsx({ A: [[cell]] }, properties)))[1].slice(2, -2);

describe('a cell', () => {
  it.each<[string, Cell]>([
    ['2024-03-15', { value: 45366, format: 14 }],
    ['15 Mar 2024 18:00', { value: 45366.75, format: 'd mmm yyyy hh:mm' }],
    ['2024年3月15日', { value: 45366, format: 'yyyy"年"m"月"d"日"' }],
    ['36:00:00', { value: 1.5, format: 46 }],
    ['12.5%', { value: 0.125, format: '0.0%' }],
    ['(1,234.50)', { value: -1234.5, format: 40 }],
    ['1,234.50 €', { value: 1234.5, format: '#,##0.00\\ [$€-407]' }],
    ['00420', { value: 420, format: '00000' }],
    ['0.3', 0.1 + 0.2],
    ['4006381333931', 4006381333931],
    ['7', { value: 7, format: ';;;' }],
    ['7', { value: 7, format: '0;0;0;0;0;[' }],
    ['42', { xml: '<c><f>6*7</f><v>42</v></c>' }],
    ['=6*7', { xml: '<c><f>6*7</f><v/></c>' }],
    ['#DIV/0!', { xml: '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>' }],
    ['TRUE', { xml: '<c t="b"><v>1</v></c>' }],
    ['東京', { xml: '<c t="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></is></c>' }],
    ['two lines', 'two_x000D_\nlines'],
  ])('reads %s', async (text, cell) => {
    expect(await shown(cell)).toBe(text);
  });

  it('counts dates from 1904 where the workbook says so, but not lengths of time', async () => {
    expect(await shown({ value: 43904, format: 14 }, 'date1904="1"')).toBe('2024-03-15');
    expect(await shown({ value: 1.5, format: 46 }, 'date1904="1"')).toBe('36:00:00');
  });
});

describe("a workbook's text", () => {
  it('has a table for each sheet, without empty rows and columns, and marks hidden sheets', async () => {
    const far = { xml: '<c r="XFD4"><v>9</v></c>' };
    const xlsx = makeXlsx({
      Sales: [[undefined, 'Title'], [], [undefined, CHINESE, ARABIC], [far]],
      Rates: { rows: [[1]], state: 'veryHidden' },
      Empty: [],
    });
    expect(await linesIn(xlsx)).toEqual([
      ...['[sheet Sales]', '| Title |  |  |', '|---|---|---|', `| ${CHINESE} | ${ARABIC} |`, '|  |  | 9 |'],
      ...['[sheet Rates]', '(This sheet is hidden.)', '| 1 |', '|---|', '[sheet Empty]'],
    ]);
  });

  it('has headers, links, notes, threads, text boxes and charts', async () => {
    const note = (cell: string, text: string) =>
      `<comment ref="${cell}" authorId="0"><text><t>${text}</t></text></comment>`;
    const sheet = {
      rows: [],
      after: `<hyperlinks><hyperlink ref="A1" r:id="link"/></hyperlinks>
        <headerFooter><oddHeader>&amp;L&amp;"Arial,Bold"&amp;12R&amp;&amp;D&amp;RDraft &amp;P</oddHeader></headerFooter>`,
      related: {
        link: 'https://example.com/',
        notes: part(
          'comments',
          'comments',
          `<authors><author>Audit</author></authors>${note('A1', 'Check')}${note('B2', 'A copy')}`,
        ),
        threads: part(
          'threadedComment',
          'ThreadedComments',
          '<threadedComment ref="B2" personId="p"><text>Why?</text></threadedComment>',
        ),
        drawing: part('drawing', 'wsDr', `${shape('Boxed')}<graphicFrame><c:chart r:id="c"/></graphicFrame>`, {
          c: chart('Share', 'Ours', { North: 0.25 }, '0%'),
        }),
      },
    };
    const people = part('person', 'personList', '<person id="p" displayName="Finance"/>');
    expect(await linesIn(makeXlsx({ A: sheet }, '', { people }))).toEqual([
      ...['[sheet A]', 'Link on A1: https://example.com/', 'Header: R&D Draft'],
      ...['> Comment on B2 by Finance: Why?', '> Comment on A1 by Audit: Check', 'Boxed'],
      ...['Chart: Share', '| Category | Ours |', '|---|---|', '| North | 25% |'],
    ]);
  });

  it('is whole when characters lie across the pieces in which a part is unpacked', async () => {
    const rows = Array.from({ length: 5000 }, (_, index) => [`${CHINESE}😀${index}`]);
    const lines = await linesIn(makeXlsx({ A: rows }));
    expect(lines.slice(3)).toEqual(rows.slice(1).map(([text]) => `| ${text} |`));
  });
});
