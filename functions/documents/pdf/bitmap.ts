// A bitmap in PDFium's memory, for a page to be drawn on.
import type { Pdf } from './pdfium.js';

/** PDFium's number for each kind of bitmap is also the count of a pixel's bytes. */
const FORMATS = { grey: 1, colour: 4 };
export const WHITE = 0xffffffff;
/** The flags that PDFium's drawing functions take. */
export const RENDER = { annotations: 0x01, rgbOrder: 0x10 };

/** Gives the pixels that `draw` leaves on a bitmap of one colour, with four bytes for each, or one if it is grey. */
export function drawOnBitmap(
  pdf: Pdf,
  { width, height, colour, isGrey }: { width: number; height: number; colour: number; isGrey?: boolean },
  draw: (bitmap: number) => void,
): Uint8Array {
  const { engine } = pdf;
  const format = isGrey ? FORMATS.grey : FORMATS.colour;
  const size = width * height * format;
  const address = pdf.copyIn(new Uint8Array(size));
  const bitmap = engine._FPDFBitmap_CreateEx(width, height, format, address, width * format);
  engine._FPDFBitmap_FillRect(bitmap, 0, 0, width, height, colour);
  draw(bitmap);
  const pixels = engine.HEAPU8.slice(address, address + size);
  engine._FPDFBitmap_Destroy(bitmap);
  engine.wasmExports.free(address);
  return pixels;
}
