import type { Pixels } from '../image.js';
import { DOCUMENT_LIMITS } from '../limits.js';
import { fitForOcr, type GreyImage } from '../ocr/grey-image.js';
import { drawOnBitmap, RENDER, WHITE } from './bitmap.js';
import { readPageObjects } from './page-objects.js';
import type { Pdf } from './pdfium.js';

/** Draws a page, with its annotations and form fields, at the size that a model is shown. */
export function render(pdf: Pdf, page: number): Pixels {
  const { engine } = pdf;
  const sides = [engine._FPDF_GetPageWidth(page), engine._FPDF_GetPageHeight(page)];
  const scale = DOCUMENT_LIMITS.imageSide / Math.max(...sides);
  const [width = 1, height = 1] = sides.map((side) => Math.round(side * scale) || 1);
  const placement = [0, 0, width, height, 0, RENDER.annotations | RENDER.rgbOrder];
  const rgba = drawOnBitmap(pdf, { width, height, colour: WHITE }, (bitmap) => {
    engine._FPDF_RenderPageBitmap(bitmap, page, ...placement);
    engine._FPDF_FFLDraw(pdf.form, bitmap, page, ...placement);
  });
  return { rgba, width, height };
}

const SCAN_DPI = 300;

/** Draws a page for OCR. The text that it has is known already, and is left out, so a stamp hides nothing. */
export function renderScan(pdf: Pdf, page: number): GreyImage {
  const { engine } = pdf;
  for (const { kind, handle } of readPageObjects(pdf, page).painted)
    if (kind === 'text') engine._FPDFPageObj_SetIsActive(handle, 0);
  const { width, height } = fitForOcr(engine._FPDF_GetPageWidth(page), engine._FPDF_GetPageHeight(page), SCAN_DPI / 72);
  const pixels = drawOnBitmap(pdf, { width, height, colour: WHITE, isGrey: true }, (bitmap) =>
    engine._FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RENDER.annotations),
  );
  return { pixels, width, height };
}
