import type { PageNote } from '../marks.js';
import type { PrintedLine } from './lines.js';
import type { Pdf } from './pdfium.js';

const IMAGE_OBJECT = 3;
const FORM_OBJECT = 5;
const STAMP_LINES = 3;

/** Why the page may show words that its text lacks. */
export function chooseNote(pdf: Pdf, page: number, lines: PrintedLine[]): PageNote | undefined {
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
    const [left = 0, bottom = 0, right = 0, top = 0] = pdf.readBounds(object);
    covered += (right - left) * (top - bottom);
  }
  return covered > (engine._FPDF_GetPageWidth(page) * engine._FPDF_GetPageHeight(page)) / 2;
}
