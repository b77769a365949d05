import { describe, expect, it } from 'vitest';
import { ARABIC, CHINESE, linesIn } from './convert.js';
import { chart, makeDocx, paragraph, part, run } from './make-office.js';

describe("a Word file's text", () => {
  it('has the words as they show, in any script, however the runs divide them', async () => {
    const split = paragraph(`${run('in\u00advoice_')}<w:bookmarkStart/>${run('no\u00a0*7*')}`);
    expect(await linesIn(makeDocx([split, CHINESE, ARABIC]))).toEqual(['invoice_no *7*', CHINESE, ARABIC]);
  });

  it('has headings, and the numbers that Word gives to clauses', async () => {
    const level = (at: number, format: string, text: string) =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
    const inList = (id: number, at: number) => `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${id}"/></w:numPr>`;
    const numbering = `
      <w:abstractNum w:abstractNumId="0">${level(0, 'decimal', '%1.')}${level(1, 'decimal', '%1.%2')}${level(2, 'lowerRoman', '(%3)')}</w:abstractNum>
      <w:abstractNum w:abstractNumId="1">${level(0, 'chineseCounting', '第%1条')}${level(1, 'bullet', 'o')}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="12"/></w:lvlOverride></w:num>`;
    const styles = `<w:style w:styleId="Titre1"><w:name w:val="heading 1"/><w:pPr>${inList(1, 0)}</w:pPr></w:style>`;
    const title = (text: string) => paragraph(text, '<w:pStyle w:val="Titre1"/>');
    const item = (id: number, at: number) => paragraph('x', inList(id, at));
    const docx = makeDocx(
      [
        title('Scope'),
        item(1, 1),
        item(1, 2),
        item(1, 2),
        title('Term'),
        item(1, 1),
        item(2, 0),
        item(2, 0),
        item(2, 1),
      ],
      { n: part('numbering', 'w:numbering', numbering), s: part('styles', 'w:styles', styles) },
    );
    expect(await linesIn(docx)).toEqual([
      '# 1. Scope',
      '  1.1 x',
      '    (i) x',
      '    (ii) x',
      '# 2. Term',
      '  2.1 x',
      '第十二条 x',
      '第十三条 x',
      '  - x',
    ]);
  });

  it('has comments, links, notes, headers and footers, none of which interrupts a sentence', async () => {
    const references =
      '<w:r><w:commentReference w:id="0"/><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>';
    const docx = makeDocx(
      [paragraph(`${run('See ')}<w:hyperlink r:id="link">${run('our')}</w:hyperlink>${run(' terms')}${references}`)],
      {
        link: 'https://example.com/terms',
        c: part('comments', 'w:comments', `<w:comment w:id="0" w:author="Legal">${paragraph(CHINESE)}</w:comment>`),
        n: part(
          'footnotes',
          'w:footnotes',
          `<w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="2">${paragraph(ARABIC)}</w:footnote>`,
        ),
        e: part('endnotes', 'w:endnotes', `<w:endnote w:id="2">${paragraph('Last')}</w:endnote>`),
        h1: part('header', 'w:hdr', paragraph('Confidential')),
        h2: part('header', 'w:hdr', paragraph('Confidential')),
        f: part('footer', 'w:ftr', paragraph('Version 3')),
      },
    );
    expect(await linesIn(docx)).toEqual([
      'See our terms[^1][^i]',
      'Link: https://example.com/terms',
      `> Comment by Legal: ${CHINESE}`,
      ...['[footnotes]', `[^1]: ${ARABIC}`, '[endnotes]', '[^i]: Last'],
      ...['[header]', 'Confidential', '[footer]', 'Version 3'],
    ]);
  });

  it("has a text box once, a picture's description and a chart", async () => {
    const box = `<w:txbxContent>${paragraph('Boxed')}</w:txbxContent>`;
    const both = `<mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent>`;
    const drawing = '<w:drawing><wp:docPr descr="Sales by region"/><c:chart r:id="c"/></w:drawing>';
    const docx = makeDocx([paragraph(`${run('Be')}${both}${run('fore')}`), paragraph(drawing)], {
      c: chart('Sales', '2024', { North: 5 }),
    });
    expect(await linesIn(docx)).toEqual([
      'Before',
      'Boxed',
      'Image: Sales by region',
      'Chart: Sales',
      '| Category | 2024 |',
      '|---|---|',
      '| North | 5 |',
    ]);
  });

  it("has the values of form fields and equations, and no field's code", async () => {
    const field = (data: string) =>
      `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar><w:instrText>FORMFIELD</w:instrText><w:fldChar w:fldCharType="end"/></w:r>`;
    const docx = makeDocx([
      `<w:sdt><w:sdtContent>${paragraph('Typed in')}</w:sdtContent></w:sdt>`,
      paragraph(
        field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') +
          field('<w:checkBox><w:default w:val="0"/></w:checkBox>'),
      ),
      paragraph(
        field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/></w:ddList>'),
      ),
      paragraph(
        `<m:oMath><m:f><m:num>${run('a+1')}</m:num><m:den>${run('b')}<m:sup>${run('2')}</m:sup></m:den></m:f></m:oMath>`,
      ),
    ]);
    expect(await linesIn(docx)).toEqual(['Typed in', '☒☐', 'Blue', '(a+1)/(b^2)']);
  });
});
