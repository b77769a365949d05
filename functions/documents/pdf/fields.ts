// A form's fields, each as its name and what it shows.
import { labelled } from '../markdown.js';
import type { Pdf } from './pdfium.js';

const FIELD = { button: 1, checkBox: 2, radioButton: 3, dropDown: 4, list: 5, signature: 7 };
const PASSWORD_FLAG = 1 << 13;
const FORMAT_EVENT = 13;
/** PDFium goes through all the chosen options for each option that it is asked about. */
const MOST_OPTIONS = 5000;

export interface Field {
  line: string;
  isEmpty: boolean;
  /** Only a check box and a radio button have this. */
  tick?: '☒' | '☐';
}

/** A push button holds no value, and a password is left out. */
export function readField(pdf: Pdf, annotation: number): Field | undefined {
  const { engine, form } = pdf;
  const read = (what: 'Name' | 'AlternateName' | 'Value') =>
    pdf.string((...buffer) => engine[`_FPDFAnnot_GetFormField${what}`](form, annotation, ...buffer));
  const type = engine._FPDFAnnot_GetFormFieldType(form, annotation);
  if (type < 0 || type === FIELD.button || engine._FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD_FLAG) {
    return undefined;
  }
  const describe = (value: string): Field => ({
    line: labelled(`Field ${read('AlternateName') || read('Name')}`, value.trim() || '(empty)'),
    isEmpty: value.trim() === '',
  });
  const value = read('Value');
  const tick = engine._FPDFAnnot_IsChecked(form, annotation) ? '☒' : '☐';
  switch (type) {
    case FIELD.checkBox:
      return { ...describe(tick), isEmpty: tick === '☐', tick };
    case FIELD.radioButton:
      return { ...describe(value === 'Off' ? '' : value), tick };
    case FIELD.dropDown:
    case FIELD.list:
      // A drop-down may let the user type a value that it does not list.
      return describe(listChosenLabels(pdf, annotation).join(', ') || value);
    case FIELD.signature:
      return describe(engine._FPDFAnnot_HasKey(annotation, pdf.key('V')) ? '(signed)' : '');
    default:
      return describe(formatValue(pdf, annotation, value));
  }
}

function listChosenLabels(pdf: Pdf, annotation: number): string[] {
  const { engine, form } = pdf;
  const length = Math.min(engine._FPDFAnnot_GetOptionCount(form, annotation), MOST_OPTIONS);
  return Array.from({ length }, (_, index) => index)
    .filter((index) => engine._FPDFAnnot_IsOptionSelected(form, annotation, index))
    .map((index) => pdf.string((...buffer) => engine._FPDFAnnot_GetOptionLabel(form, annotation, index, ...buffer)));
}

/** A field that shows 5% holds 0.05. Its other formats do not change a number's size. */
function formatValue(pdf: Pdf, annotation: number, value: string): string {
  if (!/^-?\d*\.?\d+$/.test(value.slice(0, 40))) return value;
  const script = pdf.string((...buffer) =>
    pdf.engine._FPDFAnnot_GetFormAdditionalActionJavaScript(pdf.form, annotation, FORMAT_EVENT, ...buffer),
  );
  return script.includes('AFPercent_Format') ? `${Number((Number(value) * 100).toPrecision(12))}%` : value;
}
