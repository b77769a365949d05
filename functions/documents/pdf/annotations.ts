import { comment, labelled } from '../markdown.js';
import type { Pdf } from './pdfium.js';

const SUBTYPE = { link: 2, freeText: 3, popup: 16, widget: 20 };
const FIELD = { button: 1, checkBox: 2, radioButton: 3 };
const PASSWORD_FLAG = 1 << 13;

/** A line for each of a page's comments, form fields and links. They are no part of the page's own text. */
export function annotationLines(pdf: Pdf, page: number): string[] {
  const { engine } = pdf;
  const lines = new Set<string>();
  const count = engine._FPDFPage_GetAnnotCount(page);
  for (let index = 0; index < count; index++) {
    const annotation = engine._FPDFPage_GetAnnot(page, index);
    lines.add(describe(pdf, annotation));
    engine._FPDFPage_CloseAnnot(annotation);
  }
  return [...lines].filter(Boolean);
}

function describe(pdf: Pdf, annotation: number): string {
  const { engine } = pdf;
  const entry = (name: string) => {
    const key = pdf.copyIn(Buffer.from(`${name}\0`));
    const value = pdf.string((...buffer) => engine._FPDFAnnot_GetStringValue(annotation, key, ...buffer));
    engine.wasmExports.free(key);
    return value;
  };
  switch (engine._FPDFAnnot_GetSubtype(annotation)) {
    // A pop-up shows its parent's text.
    case SUBTYPE.popup:
      return '';
    case SUBTYPE.widget:
      return formField(pdf, annotation);
    case SUBTYPE.freeText:
      return labelled('Text box', entry('Contents'));
    case SUBTYPE.link: {
      const action = engine._FPDFLink_GetAction(engine._FPDFAnnot_GetLink(annotation));
      return labelled(
        'Link',
        pdf.string((...buffer) => engine._FPDFAction_GetURIPath(pdf.handle, action, ...buffer), 'utf8'),
      );
    }
    default:
      return comment(entry('Contents'), entry('T'));
  }
}

function formField(pdf: Pdf, annotation: number): string {
  const { engine, form } = pdf;
  const read = (what: 'Name' | 'AlternateName' | 'Value') =>
    pdf.string((...buffer) => engine[`_FPDFAnnot_GetFormField${what}`](form, annotation, ...buffer));
  const type = engine._FPDFAnnot_GetFormFieldType(form, annotation);
  if (type < 0 || type === FIELD.button || engine._FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD_FLAG)
    return '';
  const label = `Field ${read('AlternateName') || read('Name')}`;
  if (type === FIELD.checkBox) return labelled(label, engine._FPDFAnnot_IsChecked(form, annotation) ? '☒' : '☐');
  const value = read('Value');
  return labelled(label, value.trim() === '' || (type === FIELD.radioButton && value === 'Off') ? '(empty)' : value);
}
