import { describe, expect, it } from 'vitest';
import { ARABIC, CHINESE, linesIn } from './convert.js';
import { chart, drawnText, makePptx, part, shape } from './make-office.js';

describe("a presentation's text", () => {
  it('has the slides in the order shown, each with its title first and its notes last', async () => {
    const pptx = makePptx([
      {
        shapes: [shape(`${CHINESE}\n${ARABIC}`, 'body'), shape('Plan', 'title'), shape('1', 'sldNum')],
        notes: 'Pause here',
      },
      { shapes: [`<p:grpSp>${shape('Grouped')}</p:grpSp>`], hidden: true },
    ]);
    expect(await linesIn(pptx)).toEqual([
      ...['[slide 1]', '# Plan', `- ${CHINESE}`, `- ${ARABIC}`, '> Notes: Pause here'],
      ...['[slide 2]', '(This slide is hidden.)', 'Grouped'],
    ]);
  });

  it("has tables, charts, SmartArt and pictures' descriptions", async () => {
    const frames = [
      `<a:tbl><a:tr><a:tc><a:txBody>${drawnText('A')}</a:txBody></a:tc><a:tc><a:txBody>${drawnText('B')}</a:txBody></a:tc></a:tr></a:tbl>`,
      '<c:chart r:id="c"/>',
      '<dgm:relIds r:dm="d"/>',
    ];
    const shapes = [
      ...frames.map((it) => `<p:graphicFrame>${it}</p:graphicFrame>`),
      '<p:pic><p:cNvPr descr="A map"/></p:pic>',
    ];
    const related = {
      c: chart('收入', 'Q1', { North: 1.5 }),
      d: part('diagramData', 'dgm:dataModel', `<dgm:ptLst><dgm:pt>${drawnText('Step one')}</dgm:pt></dgm:ptLst>`),
    };
    expect(await linesIn(makePptx([{ shapes, related }]))).toEqual([
      ...['[slide 1]', '| A | B |', '|---|---|', 'Chart: 收入', '| Category | Q1 |', '|---|---|', '| North | 1.5 |'],
      ...['Step one', 'Image: A map'],
    ]);
  });

  it("has comments of both kinds, and a layout's own text once", async () => {
    const layout = {
      ...part('slideLayout', 'p:sldLayout', shape('Confidential') + shape('Click to edit', 'title')),
      path: 'ppt/layout.xml',
    };
    const old = part('comments', 'p:cmLst', '<p:cm authorId="0"><p:text>Too long</p:text></p:cm>');
    const body = (text: string) => `<p:txBody>${drawnText(text)}</p:txBody>`;
    const thread = part(
      'comments',
      'p:cmLst',
      `<p:cm authorId="0"><p:replyLst><p:reply>${body('Yes')}</p:reply></p:replyLst>${body('Sure?')}</p:cm>`,
    );
    const authors = part('commentAuthors', 'p:cmAuthorLst', '<p:cmAuthor id="0" name="Sales"/>');
    const slides = [
      { shapes: [], related: { layout, old } },
      { shapes: [], related: { layout, thread } },
    ];
    expect(await linesIn(makePptx(slides, { authors }))).toEqual([
      ...['[slide 1]', 'Confidential', '> Comment by Sales: Too long'],
      ...['[slide 2]', '> Comment by Sales: Sure?', '> Comment (reply): Yes'],
    ]);
  });
});
