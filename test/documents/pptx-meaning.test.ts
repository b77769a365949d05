import { describe, expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { drawnText, makePptx, part, type Related, shape } from './make-office.js';

const readSlide = async (shapes: string[], related?: Related) =>
  (await linesIn(makePptx([{ shapes, related }]))).slice(1);
const run = (text: string, attributes = '', more = '') =>
  `<a:r><a:rPr ${attributes}>${more}</a:rPr><a:t>${text}</a:t></a:r>`;
const item = (text: string, bullet: string) => `<a:p><a:pPr>${bullet}</a:pPr>${run(text)}</a:p>`;
const place = (x: number, y: number) => `<a:off x="${x}" y="${y}"/><a:ext cx="10" cy="10"/>`;
const box = (body: string, before = '') => `<p:sp>${before}<p:txBody>${body}</p:txBody></p:sp>`;
const boxAt = (body: string, x: number, y: number) => box(body, `<p:spPr><a:xfrm>${place(x, y)}</a:xfrm></p:spPr>`);
const frame = (content: string) => `<p:graphicFrame>${content}</p:graphicFrame>`;

function withMaster(content: string, layoutRoot = 'p:sldLayout'): Related {
  const colors =
    '<a:clrScheme><a:lt1><a:sysClr val="window" lastClr="FFFFFF"/></a:lt1><a:accent6><a:srgbClr val="70AD47"/></a:accent6></a:clrScheme>';
  const master = part('slideMaster', 'p:sldMaster', content, { theme: part('theme', 'a:theme', colors) });
  return { layout: part('slideLayout', layoutRoot, '', { master }) };
}

describe('what a slide says', () => {
  it('has struck and raised text, signs and equations', async () => {
    const lines = [
      run('30', 'strike="dblStrike"') + run('60 days'),
      run('10') + run('6', 'baseline="30000"'),
      run('a \uf0de b', '', '<a:sym typeface="Symbol"/>'),
      '<m:oMath><m:sSup><m:e><m:t>10</m:t></m:e><m:sup><m:t>6</m:t></m:sup></m:sSup></m:oMath>',
    ];
    expect(await readSlide(lines.map((it) => box(`<a:p>${it}</a:p>`)))).toEqual([
      '~~30~~60 days',
      '10^6',
      'a ⇒ b',
      '10^6',
    ]);
  });

  it('takes numbers and strikes from the master, unless the text has its own', async () => {
    const style = '<a:lvl1pPr><a:buAutoNum type="alphaLcParenBoth"/><a:defRPr strike="sngStrike"/></a:lvl1pPr>';
    const body = box(
      `${drawnText('Old')}<a:p>${run('New', 'strike="noStrike"')}</a:p>`,
      '<p:nvSpPr><p:nvPr><p:ph idx="1"/></p:nvPr></p:nvSpPr>',
    );
    const related = withMaster(`<p:txStyles><p:bodyStyle>${style}</p:bodyStyle></p:txStyles>`);
    expect(await readSlide([body], related)).toEqual(['(a) ~~Old~~', '(b) New']);
  });

  it('starts a new count with a new kind of number, and keeps bullets that are ticks', async () => {
    const bullets = [
      '<a:buAutoNum type="arabicParenR" startAt="3"/>',
      '<a:buAutoNum type="romanUcPeriod"/>',
      '<a:buFont typeface="Wingdings"/><a:buChar char="ü"/>',
    ];
    expect(await readSlide([box(bullets.map((it) => item('x', it)).join(''))])).toEqual(['3) x', 'I. x', '- ✓ x']);
  });

  it('has a merged cell in each of its rows and columns', async () => {
    const cell = (text: string, attributes = '') =>
      `<a:tc ${attributes}><a:txBody>${drawnText(text)}</a:txBody></a:tc>`;
    const rows = [
      cell('Site', 'rowSpan="2"') + cell('2024', 'gridSpan="2"') + cell('Covered', 'hMerge="1"'),
      cell('', 'vMerge="1"') + cell('Q1') + cell('Q2'),
    ];
    const table = frame(`<a:tbl>${rows.map((it) => `<a:tr>${it}</a:tr>`).join('')}</a:tbl>`);
    expect(await readSlide([table])).toEqual(['| Site | 2024 | 2024 |', '|---|---|---|', '| Site | Q1 | Q2 |']);
  });

  it("keeps the figures on a cell's lines apart", async () => {
    const table = frame(`<a:tbl><a:tr><a:tc><a:txBody>${drawnText('5\n250')}</a:txBody></a:tc></a:tr></a:tbl>`);
    expect(await readSlide([table])).toEqual(['| 5; 250 |', '|---|']);
  });

  it("names the theme's colour of a cell that has no words", async () => {
    const status = '<a:tc><a:tcPr><a:solidFill><a:schemeClr val="accent6"/></a:solidFill></a:tcPr></a:tc>';
    const table = frame(`<a:tbl><a:tr><a:tc><a:txBody>${drawnText('Build')}</a:txBody></a:tc>${status}</a:tr></a:tbl>`);
    expect(await readSlide([table], withMaster(''))).toEqual(['| Build | (green) |', '|---|---|']);
  });

  it("says that an embedded sheet is not read, but nothing of an add-in's own data", async () => {
    const objects = ['Excel.Sheet.12', 'TCLayout.ActiveDocument.1'].map((it) => frame(`<p:oleObj progId="${it}"/>`));
    expect(await readSlide(objects)).toEqual(['Image: an embedded Excel object, whose text is not read']);
  });

  it('puts a box that was added later under its own heading', async () => {
    const boxes = [boxAt(drawnText('20'), 50, 20), boxAt(drawnText('Cost'), 50, 0), boxAt(drawnText('Source'), 0, 90)];
    expect(await readSlide(boxes)).toEqual(['Cost', '20', 'Source']);
  });

  it('keeps figures over their labels, when the boxes were made a row at a time', async () => {
    const line = (y: number, ...texts: string[]) => texts.map((it, at) => boxAt(drawnText(it), 30 * at, y));
    expect(await readSlide([...line(0, '42%', '17'), ...line(10, 'Growth', 'Sites'), ...line(50, 'Source')])).toEqual([
      ...['| 42% | 17 |', '|---|---|', '| Growth | Sites |', 'Source'],
    ]);
    const cards = [...line(0, 'Strong\na', 'Weak\nb'), ...line(10, 'Chances\nc', 'Threats\nd')];
    expect(await readSlide(cards)).toEqual(['Strong', 'a', 'Weak', 'b', 'Chances', 'c', 'Threats', 'd']);
  });

  it('says which boxes its lines join, and where their arrows point', async () => {
    const boxes = ['Check', 'Pay', 'Reject'].map((it, id) =>
      box(drawnText(it), `<p:nvSpPr><p:cNvPr id="${id}"/></p:nvSpPr>`),
    );
    const join = (start: number, end: number, arrow = '') =>
      `<p:cxnSp><p:nvCxnSpPr><p:cNvCxnSpPr><a:stCxn id="${start}"/><a:endCxn id="${end}"/></p:cNvCxnSpPr></p:nvCxnSpPr>
      <p:spPr><a:ln>${arrow && `<a:${arrow} type="triangle"/>`}</a:ln></p:spPr></p:cxnSp>`;
    const lines = [join(0, 1, 'tailEnd'), join(2, 0, 'headEnd'), join(1, 2), join(1, 9)];
    expect((await readSlide([...boxes, ...lines])).at(-1)).toBe('Connected: Check → Pay; Check → Reject; Pay — Reject');
  });

  it('calls a hidden group and a box beside the slide hidden', async () => {
    const group = `<p:grpSp><p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr>${shape('Old price')}</p:grpSp>`;
    const moved = `<a:xfrm>${place(0, 0)}<a:chOff x="500" y="0"/><a:chExt cx="10" cy="10"/></a:xfrm>`;
    const shown = `<p:grpSp><p:grpSpPr>${moved}</p:grpSpPr>${boxAt(drawnText('Shown'), 500, 0)}</p:grpSp>`;
    expect(await readSlide([group, boxAt(drawnText('Spare'), -20, 0), shown])).toEqual([
      'Shown',
      '> Hidden text: Old price',
      '> Hidden text: Spare',
    ]);
  });

  it('calls white words on a white slide hidden, unless they are over a filled shape', async () => {
    const white = boxAt(`<a:p>${run('Hire', '', '<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>')}</a:p>`, 0, 0);
    const related = withMaster(
      '<p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg></p:cSld><p:clrMap bg1="lt1"/>',
    );
    expect(await readSlide([white], related)).toEqual(['> Hidden text: Hire']);
    expect(await readSlide([boxAt('', 5, 5), white], related)).toEqual(['> Hidden text: Hire']);
    const filled = boxAt('', 5, 5).replace('</p:spPr>', '<a:solidFill/>$&');
    expect(await readSlide([filled, white], related)).toEqual(['Hire']);
  });

  it('takes white words out of a line, unless the background is dark', async () => {
    const white = run(' at once', '', '<a:ln><a:noFill/></a:ln><a:solidFill><a:schemeClr val="bg1"/></a:solidFill>');
    const shapes = [boxAt(`<a:p>${run('Hire')}${white}</a:p>`, 0, 0)];
    const colors = '<p:clrMap bg1="lt1"/>';
    const dark = '<p:cSld><p:bg><p:bgPr><a:solidFill><a:srgbClr val="102060"/></a:solidFill></p:bgPr></p:bg></p:cSld>';
    expect(await readSlide(shapes, withMaster(colors))).toEqual(['Hire', '> Hidden text: at once']);
    expect(await readSlide(shapes, withMaster(dark + colors))).toEqual(['Hire at once']);
  });

  it("leaves out a master's text that the layout switches off", async () => {
    expect(await readSlide([], withMaster(shape('Draft')))).toEqual(['Draft']);
    expect(await readSlide([], withMaster(shape('Draft'), 'p:sldLayout showMasterSp="0"'))).toEqual([]);
  });

  it("has SmartArt's boxes in their order, each under its parent", async () => {
    const points = ['Sales', 'Legal', 'Board'].map((it) => `<dgm:pt modelId="${it}">${drawnText(it)}</dgm:pt>`);
    const link = (from: string, to: string, order: number) =>
      `<dgm:cxn srcId="${from}" destId="${to}" srcOrd="${order}"/>`;
    const links = link('0', 'Board', 0) + link('Board', 'Sales', 1) + link('Board', 'Legal', 0);
    const model = `<dgm:ptLst><dgm:pt modelId="0" type="doc"/>${points.join('')}</dgm:ptLst><dgm:cxnLst>${links}</dgm:cxnLst>`;
    const related = { d: part('diagramData', 'dgm:dataModel', model) };
    expect(await readSlide([frame('<dgm:relIds r:dm="d"/>')], related)).toEqual(['Board', '- Legal', '- Sales']);
  });

  it("has a chart's values as their labels show them, under every level of their category", async () => {
    const points = (...all: unknown[]) => all.map((it, at) => `<c:pt idx="${at}"><c:v>${it}</c:v></c:pt>`).join('');
    const series = (name: string, more: string) =>
      `<c:ser><c:tx><c:v>${name}</c:v></c:tx>${more}<c:val><c:formatCode>General</c:formatCode>${points(0.35, 0.004)}</c:val></c:ser>`;
    const labels = '<c:dLbls><c:numFmt formatCode="0%" sourceLinked="0"/><c:showVal val="1"/></c:dLbls>';
    const categories = `<c:cat><c:lvl>${points('Q1', 'Q2')}</c:lvl><c:lvl>${points(2024)}</c:lvl></c:cat>`;
    const content = `${series('Share', labels + categories)}<c15:filteredBarSeries>${series('Old', categories)}</c15:filteredBarSeries>`;
    expect(await readSlide([frame('<c:chart r:id="c"/>')], { c: part('chart', 'c:chartSpace', content) })).toEqual([
      ...['Chart:', '| Category | Share |', '|---|---|', '| 2024 Q1 | 35% |', '| 2024 Q2 | 0% (0.004) |'],
      '> Hidden text: Old: 2024 Q1 0.35; 2024 Q2 0.004',
    ]);
  });
});
