// What programs other than LibreOffice write.
import { describe, expect, it } from 'vitest';
import { linesIn } from '../convert.js';
import { makeEpub } from './make-epub.js';
import { cell, makeOdf, p, row, table } from './make-odf.js';

describe('RTF', () => {
  const FONTS = String.raw`{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset128 Mincho;}{\f3\fcharset2 Symbol;}}`;
  const read = (body: string, head = FONTS) => linesIn(Buffer.from(`{\\rtf1\\ansi${head}${body}}`, 'latin1'));

  it.each([
    ["a font's code page", String.raw`\f1\'c4\'e0 \f0 caf\'e9`, 'Да café'],
    ['Shift-JIS, with second bytes that are a letter and a backslash', String.raw`\f2\'83e\'95\\`, 'テ表'],
    ['Unicode, without its stand-ins', String.raw`\uc2\u26085\'93\'fa\uc1\u-10179?\u-8704? ok`, '日😀 ok'],
    ['a symbol font', String.raw`5 {\f3 m}g`, '5 μg'],
    [
      'a check box',
      String.raw`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Yes`,
      '☒ Yes',
    ],
    ['a picture whose bytes hold a brace', String.raw`a{\pict\bin3 }}{}b`, 'ab'],
    ['a brace too many', 'one} two', 'one two'],
    [
      'a style that is marked as optional in the middle of a group',
      String.raw`{\b\*\cs7 kept}{\*\unknown dropped}`,
      'kept',
    ],
  ])('reads %s', async (_, body, line) => {
    expect(await read(body)).toEqual([line]);
  });

  it("reads raw bytes in the file's code page, and a file with a byte order mark", async () => {
    expect(await read('\xc4\xe0', String.raw`\ansicpg1251 `)).toEqual(['Да']);
    expect(await linesIn(Buffer.from('\ufeff{\\rtf1 Hello}\r\n\0'))).toEqual(['Hello']);
  });

  it('tells a deleted paragraph by itself, and gives a text box after its paragraph', async () => {
    const body = String.raw`{\*\revtbl{Unknown;}{Legal;}}{\deleted\revauthdel1 No audit.\par}One {\shp{\*\shpinst{\shptxt Boxed\par}}}sentence.\par`;
    expect(await read(body)).toEqual([
      '> Tracked change (not accepted) by Legal: deletes the paragraph "No audit."',
      'One sentence.',
      'Boxed',
    ]);
  });

  it('keeps the number of an item in a table, and says in which cell a comment is', async () => {
    const writeRow = (a: string, b: string) => String.raw`\trowd\cellx900\cellx1800\intbl ${a}\cell ${b}\cell\row`;
    const comment = String.raw`{\*\atnauthor Finance}{\*\annotation Too\par low}`;
    expect(
      await read(writeRow('Clause', 'Fee') + writeRow(String.raw`{\listtext 4.2\tab}Rent`, `90${comment}`)),
    ).toEqual([
      '| Clause | Fee |',
      '|---|---|',
      '| 4.2 Rent | 90 |',
      '> Comment on row 2 ("4.2 Rent") under "Fee" by Finance: Too low',
    ]);
  });
});

describe('EPUB', () => {
  it("reads the chapters in the book's order, with what their styles mean", async () => {
    const css =
      '.up { position: relative; top: -.3em } s.back { text-decoration: none } .no { display: none } @media x { p { display: none } }';
    const chapters = [
      '<h1>One</h1><p>10<sup>6</sup> and 2<span class="up">8</span>, <del>30</del>60 <s class="back">days</s><span class="no">Secret</span></p>',
      '<div>Left</div><div>right&nbsp;&eacute;<br>open<p>tags</div><ol start="3" type="a"><li>Item<ul><li>Inner</ul></ol>',
      '<table><tr><th>Plan<th>Fee<tr><td>A<td rowspan="2">free<tr><td>B</table><p><a href="https://example.com">Site</a><img alt="A heron"/></p>',
    ];
    expect(await linesIn(makeEpub(chapters, css))).toEqual([
      '# One',
      '10^6 and 2^8, ~~30~~60 days',
      '> Hidden text: Secret',
      'Left',
      'right é',
      'open',
      'tags',
      'c. Item',
      '  - Inner',
      '| Plan | Fee |',
      '|---|---|',
      '| A | free |',
      '| B | free |',
      'Site',
      'Link: https://example.com',
      'Image: A heron',
    ]);
  });

  it('reads a book whose fonts alone are scrambled', async () => {
    const files = { 'META-INF/encryption.xml': '<encryption><CipherReference URI="book/font.otf"/></encryption>' };
    expect(await linesIn(makeEpub(['Hello'], '', files))).toEqual(['Hello']);
  });
});

describe('OpenDocument', () => {
  const number = (value: number, shown = '') => cell(shown, `office:value-type="float" office:value="${value}"`);

  it.each([
    ['German separators', number(1234.5, '1.234,50 €'), '1.234,50 €'],
    ['French separators', number(1234.5, '1\u202f234,5'), '1 234,5'],
    ['a sign that only a colour shows', number(-5, '5'), '-5'],
    ['a column that is too narrow', number(1234, '###'), '1234'],
    ['a value with no text', number(7), '7'],
    [
      "a date in the reader's own style",
      cell('03/04/24', 'office:value-type="date" office:date-value="2024-03-04"'),
      '2024-03-04',
    ],
    ['a formula with no result', cell('', 'table:formula="of:=SUM([.B2:.B3])"'), '=SUM(B2:B3) (not calculated)'],
  ])('reads a cell with %s', async (_, xml, text) => {
    expect(await linesIn(makeOdf('spreadsheet', table(1, [row([xml])], 'table:name="S"')))).toEqual([
      '[sheet S]',
      `(A1) ${text}`,
    ]);
  });

  it('finds a far cell behind repeated empty ones', async () => {
    const gap = cell('', 'table:number-columns-repeated="16000"');
    const rows = [row([gap], 'table:number-rows-repeated="1000000"'), row([gap, 'Far'])];
    expect(await linesIn(makeOdf('spreadsheet', table(1, rows, 'table:name="S"')))).toEqual([
      '[sheet S]',
      '(WQK1000001) Far',
    ]);
  });

  it('reads a template, and tells a hidden section from the text', async () => {
    const body = `${p('Shown')}<text:section text:display="none"><text:section>${p('Draft')}</text:section></text:section>`;
    const files = { mimetype: 'application/vnd.oasis.opendocument.text-template' };
    expect(await linesIn(makeOdf('text', body, { files }))).toEqual(['Shown', '> Hidden text: Draft']);
  });
});
