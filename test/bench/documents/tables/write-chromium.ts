// Writes samples by printing HTML, as web applications do.
import { join } from 'node:path';
import { launch } from '../../../console/browser.js';
import type { Sample, Table } from './samples.js';

const RULES = {
  grid: 'th, td { border: 0.5pt solid #444 } th { background: #ddd }',
  horizontal: 'th, td { border-bottom: 0.5pt solid #888 }',
  'heading only': 'table { border-block: 1pt solid } th { border-bottom: 0.5pt solid }',
  shaded: 'th { background: #bcd } tbody tr:nth-child(even) { background: #eee }',
  none: '',
};

// No sample's text has a character that HTML would need escaped.
function renderTable(sample: Sample, { caption, columns, rows }: Table): string {
  const renderRow = (tag: 'th' | 'td', cells: string[]) => {
    const rendered = columns.map(({ align, wrapAt }, index) => {
      const mayWrap = wrapAt || (tag === 'th' && sample.wrappedHeadings);
      const style = [
        `text-align: ${align}`,
        mayWrap ? `width: ${wrapAt || 1}pt` : 'white-space: nowrap',
        // The stacking order is the order in which the PDF draws.
        sample.byColumn ? `position: relative; z-index: ${index + 1}; background-clip: padding-box` : '',
      ];
      return `<${tag} style="${style.join(';')}">${cells[index]}</${tag}>`;
    });
    return `<tr>${rendered.join('')}</tr>`;
  };
  const headings = columns.map(({ heading }) => heading);
  return `<p>${caption}</p><table><thead>${renderRow('th', headings)}</thead>
    <tbody>${rows.map((row) => renderRow('td', row)).join('')}</tbody></table>`;
}

function renderPage(sample: Sample): string {
  const [[width, height], [beside, above]] = [sample.pageSize, sample.paddingPoints];
  const runningLines = `@top-left { content: "${sample.header[0]}" } @top-right { content: "${sample.header[1]}" }
    @bottom-center { content: "Page " counter(page) " of " counter(pages) }`;
  const renderProse = (paragraphs: string[]) => paragraphs.map((text) => `<p>${text}</p>`).join('');
  return `<!doctype html><style>
    @page { size: ${width}pt ${height}pt; margin: ${sample.margin}pt; font: 8pt ${sample.font};
      ${sample.runningLines ? runningLines : ''} }
    body { margin: 0; font: 10pt ${sample.font} }
    table { border-collapse: collapse; margin-bottom: 14pt; font-size: ${sample.fontSize}pt;
      width: ${sample.fullWidth ? '100%' : 'auto'} }
    thead { display: ${sample.repeatHeadings ? 'table-header-group' : 'table-row-group'} }
    tr { break-inside: avoid }
    th, td { padding: ${above}pt ${beside}pt; vertical-align: ${sample.verticalAlign} }
    th { font-weight: ${sample.boldHeadings ? 'bold' : 'normal'} }
    ${RULES[sample.rules ?? 'none']}
    </style><h2>${sample.title}</h2>${renderProse(sample.before)}
    ${sample.tables.map((table) => renderTable(sample, table)).join('')}${renderProse(sample.after)}`;
}

export async function writeWithChromium(samples: Sample[], folder: string): Promise<void> {
  const browser = await launch();
  try {
    const page = await browser.newPage();
    for (const sample of samples) {
      await page.setContent(renderPage(sample));
      await page.pdf({ path: join(folder, `${sample.name}.pdf`), preferCSSPageSize: true, printBackground: true });
    }
  } finally {
    await browser.close();
  }
}
