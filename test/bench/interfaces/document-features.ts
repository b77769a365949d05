import { makeImage } from '../../documents/make-image.js';
import { makeSales, REPORT, repeatReport, WORKBOOK } from '../../making/samples.js';
import type { Feature } from './feature.js';

const SALES = 'scratch/document-sales.csv';
/** Each row twice, since a file of them all would not fit in one request. */
const ALL_SALES = { sql: 'SELECT sales.* FROM sales, range(2)', tables: [{ name: 'sales', fileName: SALES }] };

const creating = (ending: string, content: object, expected = 'Saved'): Feature => ({
  expected,
  tool: (id) => ['file_access_create_document', { fileName: `scratch/${id}.${ending}`, ...content }],
});

const exporting = (ending: string): Feature => ({
  ...creating(ending, ALL_SALES, '100000 rows'),
  isLarge: true,
  setUp: (api) => api.write(SALES, makeSales(50_000)),
});

export const documentFeatures = (): Record<string, Feature> => ({
  'document: 2 pages of DOCX': creating('docx', { markdown: repeatReport(1) }),
  'document: 2 pages of DOCX with an image': {
    ...creating('docx', { markdown: REPORT }),
    setUp: (api) => api.write('scratch/chart.png', makeImage('png', 1200, 500)),
  },
  'document: 150 KB of Markdown to DOCX': { ...creating('docx', { markdown: repeatReport(100) }), isLarge: true },
  'document: 2 tables to XLSX': creating('xlsx', { markdown: WORKBOOK }),
  'document: 100,000 rows to XLSX': exporting('xlsx'),
  'document: 100,000 rows to CSV': exporting('csv'),
});
