import { describe, expect, it } from 'vitest';
import { paragraph, part, run } from './make-office.js';
import { deleted, inList, listLevel, readDocx, row, styled, table, withList } from './make-word.js';

const mark = (type: string) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
const code = (text: string) => `<w:r><w:instrText>${text}</w:instrText></w:r>`;
const field = (instruction: string, result?: string) =>
  mark('begin') + instruction + (result ? mark('separate') + run(result) : '') + mark('end');

describe('what Word fills in', () => {
  it('tells a prompt from an answer', async () => {
    const prompt = (content: string) =>
      `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
    expect(await readDocx([paragraph(run('Name: ') + prompt(run('Click here'))), prompt(paragraph('Choose'))])).toEqual(
      ['Name: (not filled in: Click here)', '(not filled in: Choose)'],
    );
  });

  it('says that a text field is empty, so that the next label is not its answer', async () => {
    const start = '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:textInput/></w:ffData></w:fldChar></w:r>';
    const input = (answer: string) => start + code('FORMTEXT') + mark('separate') + run(answer) + mark('end');
    const line = run('Name: ') + input('\u2002'.repeat(5)) + run(' Date: ') + input('3 May');
    expect(await readDocx([paragraph(line)])).toEqual(['Name: (not filled in) Date: 3 May']);
  });

  it('joins a dropped capital to its word', async () => {
    expect(await readDocx([paragraph('T', '<w:framePr w:dropCap="drop"/>'), 'he rent'])).toEqual(['The rent']);
  });

  it('shows a line to write on, unless it has been written on', async () => {
    const line = (text: string) => styled(text, '<w:u w:val="single"/>');
    const rent = (...parts: string[]) => paragraph(`${run('Rent: $')}${parts.map(line).join('')}${run(' 12 times')}`);
    expect(await readDocx([rent('    ', '    '), rent('900', '    ')])).toEqual([
      'Rent: $___ 12 times',
      'Rent: $900 12 times',
    ]);
  });

  it('says that an embedded sheet is not read', async () => {
    const object = '<w:r><w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>';
    expect(await readDocx([paragraph(object)])).toEqual(['Image: an embedded Excel object, whose text is not read']);
  });

  it("has a field's result, and not that of a field in its code", async () => {
    const fields = [
      field(`${code('IF ')}${field(code('MERGEFIELD Paid'), 'no')}${code(' = "no" "Overdue" ""')}`, 'Overdue'),
      field(code('HYPERLINK "https://exam') + code('ple.com"'), 'Terms'),
      field(code('SYMBOL 222 \\f "Symbol"')),
    ];
    expect(await readDocx(fields.map((it) => paragraph(it)))).toEqual([
      'Overdue',
      'Terms',
      'Link: https://example.com',
      '⇒',
    ]);
  });

  it("has a drop-down's choice once", async () => {
    const list = '<w:ffData><w:ddList><w:listEntry w:val="Red"/></w:ddList></w:ffData>';
    const content = `<w:fldChar w:fldCharType="begin">${list}</w:fldChar>${mark('separate')}${run('Red')}${mark('end')}`;
    expect(await readDocx([paragraph(content + run(' wine'))])).toEqual(['Red wine']);
  });

  it('numbers notes as the page does', async () => {
    const refer = (id: number) => `<w:r><w:footnoteReference w:id="${id}"/></w:r>`;
    const starred = '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="3"/><w:t>*</w:t></w:r>';
    const section =
      '<w:sectPr><w:footnotePr><w:numFmt w:val="lowerLetter"/><w:numStart w:val="2"/></w:footnotePr></w:sectPr>';
    const blocks = [paragraph(refer(9) + starred), paragraph(deleted(refer(4))), paragraph(refer(5)), section];
    const related = { n: part('footnotes', 'w:footnotes', `<w:footnote w:id="5">${paragraph('Net')}</w:footnote>`) };
    const lines = await readDocx(blocks, related);
    expect(lines.filter((it) => !it.startsWith('>'))).toEqual(['[^b][^*]', '[^c]', '[footnotes]', '[^c]: Net']);
  });

  it('lets a level count on through the items above it', async () => {
    const list = withList(
      listLevel(0, 'upperRoman', '%1'),
      listLevel(1, 'russianLower', '%2)', '<w:lvlRestart w:val="0"/>'),
    );
    const items = [0, 1, 0, 1].map((level) => paragraph('x', inList(level)));
    expect(await readDocx(items, list)).toEqual(['I x', '  а) x', 'II x', '  б) x']);
  });

  it('quotes the words that a comment is on, unless they are the whole paragraph', async () => {
    const on = (content: string) =>
      `<w:commentRangeStart w:id="1"/>${content}<w:commentRangeEnd w:id="1"/><w:r><w:commentReference w:id="1"/></w:r>`;
    const related = { c: part('comments', 'w:comments', `<w:comment w:id="1">${paragraph('Why?')}</w:comment>`) };
    const readComment = async (block: string) => (await readDocx([block], related)).at(-1);
    const sentence = run('Pay ') + on(run('EUR 500')) + run(' or EUR 100');
    expect(await readComment(paragraph(sentence))).toBe('> Comment on "EUR 500": Why?');
    expect(await readComment(table(row([sentence])))).toBe('> Comment on "EUR 500" in row 1: Why?');
    expect(await readComment(paragraph(run('Pay ') + on(deleted('twice'))))).toBe('> Comment on "twice": Why?');
    expect(await readComment(paragraph(on(run('Pay now'))))).toBe('> Comment: Why?');
  });

  it('says which cell a comment is on, and whether it is a reply or resolved', async () => {
    const comment = (id: number) =>
      `<w:comment w:id="${id}" w:author="Legal"><w:p w14:paraId="${id}">${run('Why?')}</w:p></w:comment>`;
    const states = '<w15:commentEx w15:paraId="1" w15:done="1"/><w15:commentEx w15:paraId="2" w15:paraIdParent="1"/>';
    const related = {
      c: part('comments', 'w:comments', comment(1) + comment(2)),
      e: part('commentsExtended', 'w15:commentsEx', states),
    };
    const references = '<w:r><w:commentReference w:id="1"/><w:commentReference w:id="2"/></w:r>';
    const lines = await readDocx([table(row(['Item', 'Price']), row(['Desk', run('90') + references]))], related);
    expect(lines.slice(3)).toEqual([
      '> Comment (resolved) on row 2 ("Desk") under "Price" by Legal: Why?',
      '> Comment (reply) on row 2 ("Desk") under "Price" by Legal: Why?',
    ]);
  });

  it("keeps a mixed number's parts apart, and has the words on a drawing canvas", async () => {
    const half = `<m:oMath>${run('1')}<m:f><m:num>${run('1')}</m:num><m:den>${run('2')}</m:den></m:f></m:oMath>`;
    const canvas = '<w:drawing><a:txBody><a:p><a:r><a:t>Drawn</a:t></a:r></a:p></a:txBody></w:drawing>';
    expect(await readDocx([paragraph(half + canvas)])).toEqual(['1 1/2', 'Drawn']);
  });
});
