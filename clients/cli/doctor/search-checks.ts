import type { SearchAnswer } from '../../../common/contract/search.js';
import { quote } from '../../../common/quote.js';
import type { Check } from './check.js';
import { expectStatus } from './connection.js';

/** One page with one line of text. */
export function buildPdf(text: string): string {
  const drawing = `BT /F1 12 Tf 20 50 Td (${text}) Tj ET`;
  const font = '<< /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 100] /Contents 4 0 R /Resources << /Font ${font} >> >>`,
    `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}

/** These load the parts of the bundle that plain reads and writes never touch: threads and WebAssembly. */
export const searchChecks: Record<string, Check> = {
  'a search': async ({ tenant: { api } }) => {
    await api.write('searched/yes.txt', 'hay\nneedle 42\n');
    await api.write('searched/no.txt', 'hay\n');
    const query = { pattern: 'ne+dle \\d+', directory: 'searched' };
    const { results } = await api.json<SearchAnswer>('POST', '/v1/search', query);
    if (results.length !== 1 || !results[0]?.fileName.endsWith('yes.txt'))
      throw new Error(`One file matches, and the search found ${results.length}.`);
  },

  'a document': async ({ tenant: { api } }) => {
    const line = 'The doctor was here.';
    await api.write('note.pdf', buildPdf(line));
    const text = expectStatus(await api.send('GET', '/v1/text/note.pdf'), "A PDF's text", 200).bytes.toString();
    if (!text.includes(`[page 1]`) || !text.includes(line)) throw new Error(`A PDF's text came as ${quote(text)}.`);
  },
};
