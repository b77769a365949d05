import { hash } from 'node:crypto';
import type { Pixels } from '../image.js';
import { Markdown, textCounter } from '../markdown.js';
import { PAGE_NOTES, writeScanLine } from '../marks.js';
import type { GreyImage } from '../ocr/grey-image.js';
import { checkPageNumber } from '../page-numbers.js';
import { unreadable } from '../refusals.js';
import { Hyphens } from './hyphens.js';
import { type Page, readPage, readPageAlone } from './page.js';
import { linesOf } from './page-layout.js';
import { findBodySize, writeParts } from './paragraphs.js';
import { withPdf } from './pdfium.js';
import { render, renderScan } from './render.js';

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
    return writeMarkdown(pages, bytes);
  });
}

export function readPdfPage(
  bytes: Uint8Array,
  number: number,
): Promise<{ text: string; pixels: Pixels; pageCount: number }> {
  return withPdf(bytes, (pdf) => {
    const { pageCount } = pdf;
    checkPageNumber(number, pageCount);
    const text = writeMarkdown([readPageAlone(pdf, number)], bytes);
    return { text, pixels: pdf.withPage(number, (page) => render(pdf, page)), pageCount };
  });
}

/** A page's picture, for OCR. */
export const drawPdfScan = (bytes: Uint8Array, number: number): Promise<GreyImage> =>
  withPdf(bytes, (pdf) => pdf.withPage(number, (page) => renderScan(pdf, page)));

function writeMarkdown(pages: Page[], bytes: Uint8Array): string {
  const allParts = pages.flatMap(({ parts }) => parts);
  const bodySize = findBodySize(allParts);
  const hyphens = new Hyphens(() => allParts.flatMap(linesOf));
  const file = pages.some(({ note }) => note === 'scan') ? hash('sha256', bytes) : '';
  const out = new Markdown();
  for (const { number, parts, annotations, note } of pages) {
    out.mark(`page ${number}`);
    if (note) out.note(note === 'scan' ? writeScanLine({ file, page: number }) : PAGE_NOTES[note]);
    writeParts(parts, bodySize, hyphens, out);
    for (const annotation of annotations) out.add(annotation);
  }
  return out.toString();
}
