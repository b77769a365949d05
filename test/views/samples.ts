import { makeDocx, makePptx } from '../documents/make-office.js';
import { makePdf } from '../documents/make-pdf.js';
import { makeXlsx } from '../documents/make-xlsx.js';

/** One document of each format, each with a heron on one line, and the location of that line. */
export const DOCUMENTS = {
  'a.pdf': { bytes: makePdf([['First page.'], ['A heron 苍鹭.']]), location: 'page 2' },
  'b.docx': { bytes: makeDocx(['مرحبا بالعالم', 'A heron 苍鹭.']), location: undefined },
  'c.xlsx': { bytes: makeXlsx({ Fish: [['pike']], Birds: [['name'], ['A heron 苍鹭.']] }), location: 'sheet Birds' },
  'd.pptx': { bytes: makePptx([['Title'], ['A heron 苍鹭.']]), location: 'slide 2' },
};

/** A PDF that is all ASCII, so that its bytes would pass for text. */
export const asciiPdf = (words = 'A plain heron.'): Buffer =>
  Buffer.from(`%PDF-1.3
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <</Length ${words.length + 30}>> stream
BT /F 12 Tf 72 700 Td (${words}) Tj ET
endstream endobj
5 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>
%%EOF
`);

/** A workbook with 12 MB of text. */
export const largeSheet = (): Buffer =>
  makeXlsx({ Data: Array.from({ length: 40_000 }, (_, at) => [`${at} ${'long text '.repeat(30)}`]) });
