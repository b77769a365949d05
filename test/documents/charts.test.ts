import { describe, expect, it } from 'vitest';
import { linesIn } from './convert.js';
import { drawnText, makePptx, part } from './make-office.js';

const points = (...all: unknown[]) => all.map((it, at) => `<c:pt idx="${at}"><c:v>${it}</c:v></c:pt>`).join('');
const series = (name: string, values: number[], more = '') =>
  `<c:ser><c:tx><c:v>${name}</c:v></c:tx>${more}<c:cat>${points('A', 'B')}</c:cat>
  <c:val><c:formatCode>General</c:formatCode>${points(...values)}</c:val></c:ser>`;
const typed = (paragraphs: string) => `<c:tx><c:rich>${paragraphs}</c:rich></c:tx>`;
const bars = (content: string, valueAxis = 2) =>
  `<c:barChart>${content}<c:axId val="1"/><c:axId val="${valueAxis}"/></c:barChart>`;
const axis = (id: number, title: string, more = '') =>
  `<c:valAx><c:axId val="${id}"/><c:title>${typed(drawnText(title))}</c:title>${more}</c:valAx>`;

/** The lines after `Chart:`, without the one under the table's head. */
async function readChart(...plots: string[]): Promise<string[]> {
  const c = part('chart', 'c:chartSpace', `<c:chart><c:plotArea>${plots.join('')}</c:plotArea></c:chart>`);
  const shapes = ['<p:graphicFrame><c:chart r:id="c"/></p:graphicFrame>'];
  return (await linesIn(makePptx([{ shapes, related: { c } }]))).slice(2).filter((it) => !it.startsWith('|-'));
}

describe("a chart's table", () => {
  it('has the shares that a pie shows', async () => {
    const labels = '<c:dLbls><c:numFmt formatCode="0.0%"/><c:showPercent val="1"/></c:dLbls>';
    expect(await readChart(`<c:pieChart>${series('Sales', [120, 80])}${labels}</c:pieChart>`)).toEqual([
      '| Category | Sales |',
      '| A | 120 (60.0%) |',
      '| B | 80 (40.0%) |',
    ]);
  });

  it('has the format that the labels of all series share', async () => {
    const labels = '<c:dLbls><c:numFmt formatCode="0%"/><c:showVal val="1"/></c:dLbls>';
    expect((await readChart(bars(series('Margin', [0.35, 0.4]) + labels))).at(-1)).toBe('| B | 40% |');
  });

  it('has a label that was typed or taken from a cell beside its own value', async () => {
    const field = (type: string) => `<a:fld type="${type}"><a:t>[${type}]</a:t></a:fld>`;
    const label = (at: number, runs: string) =>
      `<c:dLbl><c:idx val="${at}"/>${typed(`<a:p>${runs}</a:p>`)}<c:extLst><c15:showDataLabelsRange val="1"/></c:extLst></c:dLbl>`;
    const labels = label(0, field('CELLRANGE')) + label(1, `${field('VALUE')}<a:r><a:t> at most</a:t></a:r>`);
    const more = `<c:dLbls>${labels}</c:dLbls><c15:datalabelsRange>${points('+5%', '+9%')}</c15:datalabelsRange>`;
    expect((await readChart(bars(series('Sales', [1, 2], more)))).slice(1)).toEqual([
      '| A | 1 (label: +5%) |',
      '| B | 2 (label: 2 at most) |',
    ]);
  });

  it("has each axis' title over the values that it measures, in the axis' units", async () => {
    const plots = [bars(series('Sales', [1_500_000])), bars(series('Staff', [12_000]), 3), axis(1, 'Site')];
    const millions = axis(2, 'EUR m', '<c:dispUnits><c:builtInUnit val="millions"/></c:dispUnits>');
    const thousands = axis(3, 'thousands', '<c:numFmt formatCode="#,##0,"/>');
    expect((await readChart(...plots, millions, thousands)).slice(0, 2)).toEqual([
      '| Site | Sales (EUR m) | Staff (thousands) |',
      '| A | 1.5 (1500000) | 12 (12000) |',
    ]);
  });

  it('leaves a title that heads no column on a line of its own', async () => {
    expect(await readChart(axis(2, 'EUR m'))).toEqual(['Axis: EUR m']);
  });
});
