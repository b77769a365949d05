import { describe, expect, it } from 'vitest';
import { convertInThread } from '../../functions/documents/converter.js';
import { DOCUMENT_LIMITS } from '../../functions/documents/limits.js';
import { makeDocx, paragraph, part, run } from './make-office.js';
import { deleted, inList, inserted, listLevel, readDocx, row, styled, table, withList } from './make-word.js';

const CHANGE = '> Tracked change (not accepted)';
const BY_LEGAL = `${CHANGE} by Legal:`;
const END_DELETED = '<w:rPr><w:del w:author="Legal"/></w:rPr>';

describe("a Word file's tracked changes", () => {
  it.each([
    [
      run('The fee is capped at ') + deleted('EUR 100') + inserted('EUR 500') + run(' a year in all.'),
      'The fee is capped at EUR 500 a year in all.',
      '"is capped at EUR 100 a" would become "is capped at EUR 500 a"',
    ],
    [run('1') + deleted('0') + inserted('5') + run('0,000'), '150,000', '"100,000" would become "150,000"'],
    [
      run('Pets are ') + inserted('not ') + run('allowed'),
      'Pets are not allowed',
      '"Pets are allowed" would become "Pets are not allowed"',
    ],
    [
      run('Pets are ') + deleted('not ') + run('allowed'),
      'Pets are allowed',
      '"Pets are not allowed" would become "Pets are allowed"',
    ],
    [
      run('本合同自双方签字之日起') + deleted('三十') + inserted('六十') + run('日内生效'),
      '本合同自双方签字之日起六十日内生效',
      '"自双方签字之日起三十日内生效" would become "自双方签字之日起六十日内生效"',
    ],
    [
      run('Up to 10') + inserted(styled('6', '<w:vertAlign w:val="superscript"/>')),
      'Up to 10^6',
      '"Up to 10" would become "Up to 10^6"',
    ],
    [
      run('Do ') + styled('not', '<w:strike/><w:rPrChange w:author="Legal"><w:rPr/></w:rPrChange>'),
      'Do ~~not~~',
      '"Do not" would become "Do ~~not~~"',
    ],
    [`<m:oMath>${run('x=')}${deleted('1')}${inserted('2')}</m:oMath>`, 'x=2', '"x=1" would become "x=2"'],
  ])('read as accepted, and are told after the paragraph: %#', async (content, text, change) => {
    expect(await readDocx([paragraph(content)])).toEqual([text, `${BY_LEGAL} ${change}`]);
  });

  it('say nothing of a change that only makes words bold', async () => {
    expect(await readDocx([paragraph(styled('Fee', '<w:b/><w:rPrChange><w:rPr/></w:rPrChange>'))])).toEqual(['Fee']);
  });

  it('take one line for each author, and keep an offer that was withdrawn', async () => {
    const content = [
      inserted('Net '),
      run('a b c d e f '),
      inserted(deleted('40', 'Sales')),
      inserted('50', 'Sales'),
      run(' g h i j k l'),
      deleted('!'),
    ];
    expect(await readDocx([paragraph(content.join(''))])).toEqual([
      'Net a b c d e f 50 g h i j k l',
      `${BY_LEGAL} "a b" would become "Net a b"; "i j k l!" would become "i j k l"`,
      `${CHANGE} by Legal and Sales: "d e f g" would become "d e f 50 g"; inserts and deletes again "40"`,
    ]);
  });

  it('quote a deleted clause whole and an inserted one by its ends, and give the deleted one no number', async () => {
    const long = 'The Supplier shall keep all of its records for at least seven years after the end of the term.';
    const blocks = [paragraph(deleted(long), inList() + END_DELETED), paragraph(inserted(long), inList())];
    expect(await readDocx(blocks, withList(listLevel(0, 'decimal', '%1.')))).toEqual([
      `${BY_LEGAL} deletes the paragraph "${long}"`,
      `1. ${long}`,
      `${BY_LEGAL} inserts the paragraph "The Supplier shall keep all of … of the term."`,
    ]);
  });

  it('join paragraphs whose end is deleted, and tell both places of a move', async () => {
    const move = (name: string) => paragraph(`<w:${name} w:author="Legal">${run('Notices')}</w:${name}>`);
    expect(
      await readDocx([
        paragraph(run('Due in ') + deleted('30'), END_DELETED),
        'a week',
        move('moveFrom'),
        move('moveTo'),
      ]),
    ).toEqual([
      'Due in a week',
      `${BY_LEGAL} "Due in 30 a week" would become "Due in a week"`,
      `${BY_LEGAL} moves away the paragraph "Notices"`,
      'Notices',
      `${BY_LEGAL} moves here the paragraph "Notices"`,
    ]);
  });

  it('name the row and the heading in a table', async () => {
    const rows = [
      row(['Item', 'Price']),
      row(['Desk', deleted('90') + inserted('95')]),
      row(['Lamp', '20'], '<w:del w:author="Legal"/>'),
      row(['Sofa', '70'], '<w:ins w:author="Legal"/>'),
    ];
    expect(await readDocx([table(...rows)])).toEqual([
      ...['| Item | Price |', '|---|---|', '| Desk | 95 |', '| Sofa | 70 |'],
      `${CHANGE} on row 2 ("Desk") under "Price" by Legal: "90" would become "95"`,
      `${CHANGE} on a row after row 2 by Legal: deletes the row "Lamp / 20"`,
      `${CHANGE} on row 3 by Legal: inserts the row "Sofa / 70"`,
    ]);
  });

  it('fit in memory when one paragraph has 30,000 of them', async () => {
    const bytes = makeDocx([paragraph((run(' and ') + deleted('1') + inserted('2')).repeat(30_000))]);
    const limits = { ...DOCUMENT_LIMITS, workMs: 60_000 };
    const { text } = await convertInThread({ bytes, name: 'a.docx', view: 'text' }, {}, limits);
    const repeat = (words: string) => `${words} `.repeat(30_000).trim();
    expect(Buffer.from(text).toString()).toBe(
      `${repeat('and 2')}\n${BY_LEGAL} "${repeat('and 1')}" would become "${repeat('and 2')}"\n`,
    );
  });

  it('are told in text boxes, notes and headers', async () => {
    const changed = paragraph(deleted('1') + inserted('2'));
    const told = `${BY_LEGAL} "1" would become "2"`;
    const box = `<w:r><w:drawing><w:txbxContent>${paragraph('Boxed')}</w:txbxContent></w:drawing></w:r>`;
    const related = {
      notes: part('footnotes', 'w:footnotes', `<w:footnote w:id="5">${changed}</w:footnote>`),
      header: part('header', 'w:hdr', changed),
    };
    expect(await readDocx([paragraph(`${deleted(box)}<w:r><w:footnoteReference w:id="5"/></w:r>`)], related)).toEqual([
      ...['[^1]', `${BY_LEGAL} deletes the paragraph "Boxed"`],
      ...['[footnotes]', '[^1]: 2', told, '[header]', '2', told],
    ]);
  });
});
