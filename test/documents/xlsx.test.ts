import { unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { ARABIC, CHINESE, linesIn } from './convert.js';
import { chart, drawnText, part, shape, zipOf } from './make-office.js';
import { type Cell, makeXlsx } from './make-xlsx.js';

const shown = async (cell: Cell, properties?: string) =>
  (await linesIn(makeXlsx({ A: [[cell]] }, { properties }))).at(-1)?.slice('(A1) '.length);
const rich = (...runs: [text: string, font?: string][]): Cell => {
  const xml = runs.map(([text, font]) => `<r>${font === undefined ? '' : `<rPr>${font}</rPr>`}<t>${text}</t></r>`);
  return { xml: `<c t="inlineStr"><is>${xml.join('')}</is></c>` };
};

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
    ['123456789012.5', 123456789012.5],
    ['7 (hidden)', { value: 7, format: ';;;' }],
    ['secret (hidden)', { value: 'secret', format: ';;;' }],
    ['Lot A7', { value: 'A7', format: '"Lot "@' }],
    ['words', { value: 'words', format: '0.00' }],
    ['1 (stored: 1499.49)', { value: 1499.49, format: '#,##0,' }],
    ['1.5M (stored: 1500000)', { value: 1500000, format: '[>=1000000]0.0,,"M";[>=1000]0,"k";0' }],
    ['999', { value: 999, format: '[>=1000000]0.0,,"M";[>=1000]0,"k";0' }],
    ['0 (stored: 0.4)', { value: 0.4, format: '0' }],
    ['0% (stored: -0.004)', { value: -0.004, format: '0%' }],
    ['0.00', { value: 5.5e-17, format: '0.00' }],
    ['-', { value: 0, format: 41 }],
    ['Yes (stored: 1)', { value: 1, format: '"Yes";;"No"' }],
    ['No', { value: 0, format: '"Yes";;"No"' }],
    ['-5', { value: -5, format: '0;[Red]0' }],
    ['5 (stored: -5)', { value: -5, format: '-0;0' }],
    ['5-', { value: -5, format: '0;0-' }],
    ['12 m2', { value: 12, format: '0" m2"' }],
    ['(555) 010-1234', { value: 5550101234, format: '(000) 000-0000' }],
    ['1 1/2', { value: 1.5, format: 12 }],
    ['1.50E+06', { value: 1.5e6, format: 11 }],
    ['12:00 (stored: 36:00:00)', { value: 1.5, format: 20 }],
    ['26:24 (stored: 1:26:24)', { value: 0.06, format: 45 }],
    ['~~30~~', { value: 30, font: '<strike/>' }],
    ['30', { value: 30, font: '<strike val="0"/>' }],
    ['~~Pets are allowed~~', { value: 'Pets are allowed', font: '<strike val="true"/>' }],
    ['Due in ~~30~~60 days', rich(['Due in '], ['30', '<strike/>'], ['60 days', ''])],
    ['10^6 cells', rich(['10'], ['6', '<vertAlign val="superscript"/>'], [' cells', '<b/>'])],
    ['✓', { value: 'ü', font: '<name val="Wingdings"/>' }],
    ['5 Ω', rich(['5 '], ['W', '<rFont val="Symbol"/>'])],
    ['✅ 😀', '✅ _xD83D__xDE00_'],
    ['(a picture, linked data or an error)', { xml: '<c t="e" vm="1"><v>#VALUE!</v></c>' }],
    ['7', { value: 7, format: '0;0;0;0;0;[' }],
    ['42', { xml: '<c><f>6*7</f><v>42</v></c>' }],
    ['=6*7 (not calculated)', { xml: '<c><f>6*7</f><v/></c>' }],
    ['#DIV/0!', { xml: '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>' }],
    ['TRUE', { xml: '<c t="b"><v>1</v></c>' }],
    ['東京', { xml: '<c t="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></is></c>' }],
    ['100; 200', '100\n200'],
    ['two lines', 'two_x000D_\nlines'],
  ])('reads %s', async (text, cell) => {
    expect(await shown(cell)).toBe(text);
  });

  it('counts dates from 1904 where the workbook says so, but not lengths of time', async () => {
    expect(await shown({ value: 43904, format: 14 }, 'date1904="1"')).toBe('2024-03-15');
    expect(await shown({ value: 1.5, format: 46 }, 'date1904="1"')).toBe('36:00:00');
    expect(await shown({ value: -0.0625, format: 20 }, 'date1904="1"')).toBe('-1:30');
  });
});

describe("a workbook's text", () => {
  it('has a part for each sheet, and marks hidden sheets', async () => {
    const xlsx = makeXlsx({
      Sales: [[undefined, 'Title'], [], [undefined, CHINESE, ARABIC]],
      Rates: { rows: [[1]], state: 'veryHidden' },
      Empty: [],
    });
    expect(await linesIn(xlsx)).toEqual([
      ...['[sheet Sales]', '(B1) Title', '(B3:C3)', `| ${CHINESE} | ${ARABIC} |`, '|---|---|'],
      ...['[sheet Rates]', '(This sheet is hidden.)', '(A1) 1', '[sheet Empty]'],
    ]);
  });

  it('says once that a sheet has rounded numbers, and only if it has', async () => {
    const sheet = (value: number) => [[{ value, format: '0.00' }], [{ value, format: '0.00' }]];
    const lines = await linesIn(makeXlsx({ Exact: sheet(0.1 + 0.2), Rounded: sheet(1.005001) }));
    expect(lines.filter((line) => /^\[|rounded/.test(line))).toEqual([
      ...['[sheet Exact]', '[sheet Rounded]'],
      '(Some numbers are shown rounded. The sheet stores and calculates with more digits.)',
    ]);
  });

  it('gives a rule that strikes cells out', async () => {
    const after = `<conditionalFormatting sqref="A2:A9"><cfRule type="expression" dxfId="1"><formula>$B2="done"</formula></cfRule>
      <cfRule type="expression" dxfId="0"><formula>$B2="late"</formula></cfRule></conditionalFormatting>`;
    const conditionalStyles = '<dxf><font><b/></font></dxf><dxf><font><strike/></font></dxf>';
    expect(await linesIn(makeXlsx({ A: { rows: [], after } }, { conditionalStyles }))).toEqual([
      '[sheet A]',
      '> Rule on A2:A9: struck out if =$B2="done"',
    ]);
  });

  it('gives the state of each control once, and marks a hidden text box', async () => {
    const control = (id: string, type: string, state: string) =>
      `<v:shape id="${id}"><v:textbox><div><font>Paid</font></div></v:textbox>
        <x:ClientData ObjectType="${type}"><x:Anchor>1, 5, 0, 18, 2, 9, 2, 1</x:Anchor>${state}</x:ClientData></v:shape>`;
    const controls = [
      control('a', 'Checkbox', '<x:Checked>1</x:Checked>'),
      control('b', 'Radio', ''),
      control('c', 'Drop', '<x:FmlaRange>$D$1:$D$3</x:FmlaRange><x:Sel>2</x:Sel>'),
      control('d', 'Note', ''),
    ];
    const hidden = (text: string, inner = '') =>
      `<sp><nvSpPr><cNvPr hidden="1">${inner}</cNvPr></nvSpPr><txBody>${drawnText(text)}</txBody></sp>`;
    const related = {
      controls: part('vmlDrawing', 'xml', controls.join('')),
      drawing: part('drawing', 'wsDr', hidden('Paid', '<compatExt spid="a"/>') + hidden('Draft')),
    };
    expect(await linesIn(makeXlsx({ A: { rows: [], related } }))).toEqual([
      ...['[sheet A]', 'Check box on B2: ☒ Paid', 'Option on B2: ☐ Paid'],
      ...['Drop-down on B2: item 2 of $D$1:$D$3 is chosen', '> Hidden text: Draft'],
    ]);
  });

  it('has the cells of a sheet whose controls cannot be read', async () => {
    const related = { controls: part('vmlDrawing', 'xml', '<br>') };
    expect(await linesIn(makeXlsx({ A: { rows: [[1]], related } }))).toEqual([
      '[sheet A]',
      '(A1) 1',
      expect.stringContaining('could not be read'),
    ]);
  });

  it('has the cells of a sheet that lists a drawing which it lacks', async () => {
    const drawing = { ...part('drawing', 'wsDr', ''), path: 'xl/drawing.xml' };
    const { [drawing.path]: _, ...files } = unzipSync(makeXlsx({ A: { rows: [[1]], related: { drawing } } }));
    expect(await linesIn(zipOf(files))).toEqual(['[sheet A]', '(A1) 1']);
  });

  it('tells of tracked changes that are not accepted', async () => {
    const change = (id: number, cell: string) =>
      `<rcc rId="${id}" sId="1"><oc r="${cell}"><v>30</v></oc><nc r="${cell}"><v>60</v></nc></rcc>`;
    const revisions = `${change(1, 'C1')}${change(2, 'B1')}<rrc rId="3" sId="1" ref="A1:XFD1" action="insertRow"/>${change(4, 'A1')}`;
    const header = '<header userName="Legal" r:id="log"><reviewedList><reviewed rId="1"/></reviewedList></header>';
    const changes = part('revisionHeaders', 'headers', header, { log: part('revisionLog', 'revisions', revisions) });
    expect((await linesIn(makeXlsx({ A: [[60]] }, { related: { changes } }))).slice(2)).toEqual([
      '> Tracked change (not accepted) on what was then B1 by Legal: "30" would become "60"',
      '> Tracked change (not accepted) by Legal: inserts row 1',
      '> Tracked change (not accepted) on A1 by Legal: "30" would become "60"',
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
    expect(await linesIn(makeXlsx({ A: sheet }, { related: { people } }))).toEqual([
      ...['[sheet A]', 'Link on A1: https://example.com/', 'Header: R&D Draft'],
      ...['> Comment on B2 by Finance: Why?', '> Comment on A1 by Audit: Check', 'Boxed'],
      ...['Chart: Share', '| Category | Ours |', '|---|---|', '| North | 25% |'],
    ]);
  });

  it('is whole when characters lie across the pieces in which a part is unpacked', async () => {
    const rows = Array.from({ length: 5000 }, (_, index) => [`${CHINESE}😀${index}`]);
    const lines = await linesIn(makeXlsx({ A: rows }));
    expect(lines.slice(4)).toEqual(rows.slice(1).map(([text]) => `| ${text} |`));
  });
});
