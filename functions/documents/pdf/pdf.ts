import { AfsError } from '../../../common/errors.js';
import type { Pixels } from '../image.js';
import { Markdown, textCounter } from '../markdown.js';
import { unreadable } from '../refusals.js';
import { Hyphens } from './hyphens.js';
import { type Page, readPage, readPageAlone } from './page.js';
import { linesOf } from './page-layout.js';
import { findBodySize, writeParts } from './paragraphs.js';
import { withPdf } from './pdfium.js';
import { render } from './render.js';

const FULL_XFA_FORM = 2;

export function pdfText(bytes: Uint8Array): Promise<string> {
  return withPdf(bytes, (pdf) => {
    // The pages of such a form hold only a request to open it in Adobe's reader.
    if (pdf.engine._FPDF_GetFormType(pdf.handle) === FULL_XFA_FORM) {
      throw unreadable("is a dynamic XFA form, which only Adobe's reader shows. Print it to a new PDF");
    }
    const count = textCounter();
    const pages: Page[] = [];
    for (let number = 1; number <= pdf.pageCount; number++) {
      const page = readPage(pdf, number, pages.at(-1)?.end);
      count([...page.parts.flatMap(linesOf), ...page.annotations].join(' '));
      pages.push(page);
    }
    if (pages.every(({ parts, annotations }) => parts.length + annotations.length === 0)) {
      const size = pdf.pageCount === 1 ? '1 page' : `${pdf.pageCount} pages`;
      throw unreadable(`is a PDF of ${size} with no text, probably a scan. Read it page by page, as images`);
    }
    return writeMarkdown(pages);
  });
}

export function readPdfPage(
  bytes: Uint8Array,
  number: number,
): Promise<{ text: string; pixels: Pixels; pageCount: number }> {
  return withPdf(bytes, (pdf) => {
    const { pageCount } = pdf;
    if (!Number.isInteger(number) || number < 1 || number > pageCount) {
      throw new AfsError('invalid_request', `The file has no page ${number}. Its pages are 1 to ${pageCount}.`);
    }
    const text = writeMarkdown([readPageAlone(pdf, number)]);
    return { text, pixels: pdf.withPage(number, (page) => render(pdf, page)), pageCount };
  });
}

function writeMarkdown(pages: Page[]): string {
  const allParts = pages.flatMap(({ parts }) => parts);
  const bodySize = findBodySize(allParts);
  const hyphens = new Hyphens(() => allParts.flatMap(linesOf));
  const out = new Markdown();
  for (const { number, parts, annotations, note } of pages) {
    out.mark(`page ${number}`);
    if (note) out.note(note);
    writeParts(parts, bodySize, hyphens, out);
    for (const annotation of annotations) out.add(annotation);
  }
  return out.toString();
}
