import { describe, expect, it } from 'vitest';
import { paragraph, part, run } from './make-office.js';
import { cell, inList, listLevel, readDocx, row, styled, table, withList, withStyles } from './make-word.js';

const style = (id: string, properties: string, more = '') =>
  `<w:style w:styleId="${id}">${more}<w:rPr>${properties}</w:rPr></w:style>`;
const WHITE = '<w:color w:val="FFFFFF"/>';

describe("a Word file's formats", () => {
  it.each([
    ['<w:strike/>', '10~~6~~'],
    ['<w:dstrike/>', '10~~6~~'],
    ['<w:strike w:val="0"/>', '106'],
    ['<w:vertAlign w:val="superscript"/>', '10^6'],
    ['<w:vertAlign w:val="subscript"/>', '10_6'],
    ['<w:position w:val="8"/>', '10^6'],
    ['<w:position w:val="1"/>', '106'],
    ['<w:webHidden/>', '106'],
  ])('read %s as %s, directly or through a style', async (properties, text) => {
    const styles = withStyles(style('Base', properties) + style('Own', '', '<w:basedOn w:val="Base"/>'));
    const blocks = [properties, '<w:rStyle w:val="Own"/>'].map((it) => paragraph(run('10') + styled('6', it)));
    expect(await readDocx(blocks, styles)).toEqual([text, text]);
  });

  it("take a strike from a paragraph's or a table's style, which a run or a second style switches off", async () => {
    const content = run('a ') + styled('b ', '<w:strike w:val="false"/>') + styled('c', '<w:rStyle w:val="Out"/>');
    const blocks = [
      paragraph(content, '<w:pStyle w:val="Out"/>'),
      table('<w:tblPr><w:tblStyle w:val="Out"/></w:tblPr>', row(['d'])),
    ];
    expect(await readDocx(blocks, withStyles(style('Out', '<w:strike/>')))).toEqual([
      '~~a~~ b c',
      '| ~~d~~ |',
      '|---|',
    ]);
  });

  it("take a strike from the document's defaults", async () => {
    expect(await readDocx(['a'], withStyles('<w:rPrDefault><w:rPr><w:strike/></w:rPr></w:rPrDefault>'))).toEqual([
      '~~a~~',
    ]);
  });

  it('take hidden text out of its sentence', async () => {
    const content =
      run('Pets are ') + styled('not ', '<w:vanish/>') + run('allowed') + styled('Ask', '<w:rStyle w:val="Note"/>');
    const box = `<w:drawing><wp:anchor><wp:docPr hidden="1"/><w:txbxContent>${paragraph('Old')}</w:txbxContent></wp:anchor></w:drawing>`;
    expect(await readDocx([paragraph(content), paragraph(box)], withStyles(style('Note', '<w:vanish/>')))).toEqual([
      'Pets are allowed',
      '> Hidden text: not … Ask',
      '> Hidden text: Old',
    ]);
  });

  it('call white text hidden only where nothing can be behind it', async () => {
    const white = paragraph(styled('Hire', WHITE));
    const shaded = table(row([cell(white, '<w:shd w:val="clear" w:fill="000080"/>')]));
    expect(await readDocx([white, shaded])).toEqual(['> Hidden text: Hire', '| Hire |', '|---|']);
    expect(await readDocx([white, paragraph('<w:drawing><wp:anchor behindDoc="1"/></w:drawing>')])).toEqual(['Hire']);
  });

  it('call a header hidden that no page shows', async () => {
    const related = { first: part('header', 'w:hdr', paragraph('Draft')) };
    const section = (more: string) => `<w:sectPr><w:headerReference w:type="first" r:id="first"/>${more}</w:sectPr>`;
    expect(await readDocx([section('')], related)).toEqual(['[header]', '> Hidden text: Draft']);
    expect(await readDocx([section('<w:titlePg/>')], related)).toEqual(['[header]', 'Draft']);
  });

  it('give emoji, the signs of symbol fonts, and bullets that are ticks', async () => {
    const signs = [
      '<w:r><mc:AlternateContent><mc:Choice><w16se:symEx w16se:char="1F600"/></mc:Choice><mc:Fallback><w:t>😀</w:t></mc:Fallback></mc:AlternateContent></w:r>',
      '<w:r><w:sym w:font="Symbol" w:char="F0DE"/><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Other" w:char="F041"/></w:r>',
      styled('m', '<w:rFonts w:ascii="Symbol"/>'),
    ];
    const list = withList(listLevel(0, 'bullet', '\uf0fb', '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'));
    expect(await readDocx([paragraph(signs.join(''), inList())], list)).toEqual(['- ✗ 😀⇒☑\ufffdμ']);
  });
});
