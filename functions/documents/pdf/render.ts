import type { Pixels } from '../image.js';
import { DOCUMENT_LIMITS } from '../limits.js';
import type { Pdf } from './pdfium.js';

const BGRA = 4;
const WHITE = 0xffffffff;
const RENDER = { annotations: 0x01, rgbOrder: 0x10 };

/** Draws a page, with its annotations and form fields, at the size that a model is shown. */
export function render(pdf: Pdf, page: number): Pixels {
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
