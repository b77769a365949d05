import { AfsError } from '../../../common/errors.js';
import type { Pixels } from '../image.js';
import { DOCUMENT_LIMITS } from '../limits.js';
import { Markdown, textCounter } from '../markdown.js';
import type { PageNote } from '../marks.js';
import { unreadable } from '../refusals.js';
import { readDrawing } from './drawing.js';
import { Hyphens } from './hyphens.js';
import { findBodySize, writeParts } from './layout.js';
import type { PrintedLine } from './lines.js';
import { layOutPage, linesOf, type Part } from './page-layout.js';
import { readPageText } from './page-text.js';
import { type Pdf, withPdf } from './pdfium.js';
import type { PageEnd } from './tables/continuation.js';

interface Page {
  number: number;
  parts: Part[];
  end?: PageEnd;
  annotations: string[];
  note?: PageNote;
}

const FULL_XFA_FORM = 2;
const IMAGE_OBJECT = 3;
const FORM_OBJECT = 5;
const STAMP_LINES = 3;
const MOST_PAGES_BACK = 200;
const BGRA = 4;
const WHITE = 0xffffffff;
const RENDER = { annotations: 0x01, rgbOrder: 0x10 };

export function pdfText(bytes: Uint8Array): Promise<string> {
  return withPdf(bytes, (pdf) => {
    // The pages of such a form hold only a request to open it in Adobe's reader.
    if (pdf.engine._FPDF_GetFormType(pdf.handle) === FULL_XFA_FORM) {
      throw unreadable("is a dynamic XFA form, which only Adobe's reader shows. Print it to a new PDF");
    }
    const count = textCounter();
    const pages: Page[] = [];
    for (let number = 1; number <= pdf.pageCount; number++) {
      const page = pdf.withPage(number, (handle) => readPage(pdf, handle, number, pages.at(-1)?.end));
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
    const before = findEndOfPage(pdf, number - 1);
    return pdf.withPage(number, (page) => ({
      text: writeMarkdown([readPage(pdf, page, number, before)]),
      pixels: render(pdf, page),
      pageCount,
    }));
  });
}

/** Goes back to the page that has the heading of the table which ends this one, and reads on from there. */
function findEndOfPage(pdf: Pdf, last: number): PageEnd | undefined {
  const readEnd = (number: number, before?: PageEnd) =>
    pdf.withPage(number, (page) => readPage(pdf, page, number, before).end);
  let [first, end]: [number, PageEnd?] = [last + 1];
  do end = --first > 0 ? readEnd(first) : undefined;
  while (end && !end.tables.every(({ hasHeading }) => hasHeading) && last - first < MOST_PAGES_BACK);
  while (first < last) end = readEnd(++first, end);
  return end;
}

function readPage(pdf: Pdf, page: number, number: number, before?: PageEnd): Page {
  const drawing = readDrawing(pdf, page);
  const { lines, annotations } = readPageText(pdf, page, drawing);
  return {
    number,
    ...layOutPage(lines, drawing, before),
    annotations,
    note: noteOn(pdf, page, lines),
  };
}

/** Why the page may show words that its text lacks. */
function noteOn(pdf: Pdf, page: number, lines: PrintedLine[]): PageNote | undefined {
  if (lines.length === 0) return 'noText';
  if (lines.filter(({ isGuessed }) => isGuessed).length > lines.length / 2) return 'guessed';
  // A scanner's or a signing service's stamp is often the only text on a scan.
  return lines.length <= STAMP_LINES && isCoveredByPicture(pdf, page) ? 'picture' : undefined;
}

/** A scanner may store a page as several strips, and a program that stamps one wraps it in a form object. */
function isCoveredByPicture(pdf: Pdf, page: number): boolean {
  const { engine } = pdf;
  const holdsPicture = (object: number): boolean => {
    const type = engine._FPDFPageObj_GetType(object);
    if (type !== FORM_OBJECT) return type === IMAGE_OBJECT;
    const length = engine._FPDFFormObj_CountObjects(object);
    return Array.from({ length }).some((_, index) => holdsPicture(engine._FPDFFormObj_GetObject(object, index)));
  };
  let covered = 0;
  for (let index = 0; index < engine._FPDFPage_CountObjects(page); index++) {
    const object = engine._FPDFPage_GetObject(page, index);
    if (!holdsPicture(object)) continue;
    const [left = 0, bottom = 0, right = 0, top = 0] = pdf.floats((at) =>
      engine._FPDFPageObj_GetBounds(object, at, at + 4, at + 8, at + 12),
    );
    covered += (right - left) * (top - bottom);
  }
  return covered > (engine._FPDF_GetPageWidth(page) * engine._FPDF_GetPageHeight(page)) / 2;
}

function writeMarkdown(pages: Page[]): string {
  const allParts = pages.flatMap(({ parts }) => parts);
  const bodySize = findBodySize(allParts);
  const hyphens = new Hyphens(allParts.flatMap(linesOf));
  const out = new Markdown();
  for (const { number, parts, annotations, note } of pages) {
    out.mark(`page ${number}`);
    if (note) out.note(note);
    writeParts(parts, bodySize, hyphens, out);
    for (const annotation of annotations) out.add(annotation);
  }
  return out.toString();
}

function render(pdf: Pdf, page: number): Pixels {
  const { engine } = pdf;
  const sides = [engine._FPDF_GetPageWidth(page), engine._FPDF_GetPageHeight(page)];
  const scale = DOCUMENT_LIMITS.imageSide / Math.max(...sides);
  const [width = 1, height = 1] = sides.map((side) => Math.round(side * scale) || 1);
  const size = width * height * 4;
  const address = pdf.copyIn(new Uint8Array(size));
  const bitmap = engine._FPDFBitmap_CreateEx(width, height, BGRA, address, width * 4);
  engine._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  const placement = [0, 0, width, height, 0, RENDER.annotations | RENDER.rgbOrder];
  engine._FPDF_RenderPageBitmap(bitmap, page, ...placement);
  engine._FPDF_FFLDraw(pdf.form, bitmap, page, ...placement);
  return { rgba: engine.HEAPU8.slice(address, address + size), width, height };
}
