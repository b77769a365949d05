// What lies on a page and is no part of its own text: comments, a reviewer's marks, links and form fields.
import { comment, labelled, remark } from '../markdown.js';
import { readField } from './fields.js';
import { type Box, boxAround, toPoints } from './geometry.js';
import type { Pdf } from './pdfium.js';
import { readCrossingStrokes } from './pen-strokes.js';
import type { Edit } from './review.js';
import type { Tick } from './ticks.js';

const SUBTYPE = {
  link: 2,
  freeText: 3,
  line: 4,
  square: 5,
  strikeOut: 12,
  stamp: 13,
  caret: 14,
  ink: 15,
  popup: 16,
  widget: 20,
};
const EDIT_KINDS: Record<number, Edit['kind']> = {
  [SUBTYPE.strikeOut]: 'deletion',
  [SUBTYPE.caret]: 'insertion',
  [SUBTYPE.line]: 'stroke',
  [SUBTYPE.ink]: 'stroke',
};
const UNSEEN_FLAGS = (1 << 1) | (1 << 5);
/** Each tick, overlay and box of an edit is held against every line of the page. */
const MOST_PLACES = 2000;

export interface Annotations {
  /** A finished line for each of those that are not edits. */
  lines: string[];
  edits: Edit[];
  ticks: Tick[];
  /** The filled boxes and the text boxes that were laid on the page. They may cover its text. */
  overlays: Box[];
}

export function readAnnotations(pdf: Pdf, page: number): Annotations {
  const { engine } = pdf;
  const lines = new Set<string>();
  const edits: Edit[] = [];
  const ticks: Tick[] = [];
  const overlays: Box[] = [];
  let placesLeft = MOST_PLACES;
  const count = engine._FPDFPage_GetAnnotCount(page);
  for (let index = 0; index < count; index++) {
    const annotation = engine._FPDFPage_GetAnnot(page, index);
    const subtype = engine._FPDFAnnot_GetSubtype(annotation);
    const isHidden = (engine._FPDFAnnot_GetFlags(annotation) & UNSEEN_FLAGS) !== 0;
    const add = (line: string) => lines.add(isHidden ? remark('Hidden text', line.replace(/^> /, '')) : line);
    const kind = EDIT_KINDS[subtype];
    if (mayCover(pdf, annotation, subtype) && !isHidden && placesLeft-- > 0) overlays.push(readBox(pdf, annotation));
    if (subtype === SUBTYPE.widget) {
      const field = readField(pdf, annotation);
      if (field && !(isHidden && field.isEmpty)) add(field.line);
      if (field?.tick && !isHidden && placesLeft-- > 0) ticks.push({ text: field.tick, ...readBox(pdf, annotation) });
    } else if (kind && !isHidden) {
      const boxes = (kind === 'stroke' ? readCrossingStrokes : readMarkedBoxes)(pdf, annotation, placesLeft);
      placesLeft -= boxes.length;
      const [text, author] = [readEntry(pdf, annotation, 'Contents'), readEntry(pdf, annotation, 'T')];
      edits.push({ kind, boxes, text, author, found: '' });
    } else add(describe(pdf, annotation, subtype));
    engine._FPDFPage_CloseAnnot(annotation);
  }
  return { lines: [...lines].filter(Boolean), edits, ticks, overlays };
}

const readEntry = (pdf: Pdf, annotation: number, name: string): string =>
  pdf.string((...buffer) => pdf.engine._FPDFAnnot_GetStringValue(annotation, pdf.key(name), ...buffer));

/** A box is filled if it has an interior colour. */
const mayCover = (pdf: Pdf, annotation: number, subtype: number): boolean =>
  subtype === SUBTYPE.freeText ||
  (subtype === SUBTYPE.square && pdf.engine._FPDFAnnot_HasKey(annotation, pdf.key('IC')) !== 0);

function describe(pdf: Pdf, annotation: number, subtype: number): string {
  const { engine } = pdf;
  const entry = (name: string) => readEntry(pdf, annotation, name);
  switch (subtype) {
    // A pop-up shows its parent's text.
    case SUBTYPE.popup:
      return '';
    case SUBTYPE.freeText:
      return labelled('Text box', entry('Contents'));
    case SUBTYPE.link: {
      const action = engine._FPDFLink_GetAction(engine._FPDFAnnot_GetLink(annotation));
      return labelled(
        'Link',
        pdf.string((...buffer) => engine._FPDFAction_GetURIPath(pdf.handle, action, ...buffer), 'utf8'),
      );
    }
    case SUBTYPE.stamp: {
      // A standard stamp is named for its words, as `NotApproved` or `SBVoid` is. Any other has a code for a name.
      const words = /^(?:SB|SH)?((?:[A-Z][a-z]+){1,4})$/.exec(entry('Name'))?.[1]?.replace(/\B[A-Z]/g, ' $&');
      // Some programs name every stamp `Draft`, whatever it shows, but give its words as the subject.
      const shown = entry('Subj').replace(/^Stamp$/, '') || words;
      const note = entry('Contents') === entry('Name') || entry('Contents') === shown ? '' : entry('Contents');
      return remark('Stamp', [shown, note].filter(Boolean).join('. '), entry('T'));
    }
    default:
      return comment(entry('Contents'), entry('T'));
  }
}

function readBox(pdf: Pdf, annotation: number): Box {
  pdf.engine._FPDFAnnot_GetRect(annotation, pdf.results);
  return boxAround(toPoints(pdf.floats.subarray(0, 4)));
}

/** A mark that runs over several lines has a box for each. */
function readMarkedBoxes(pdf: Pdf, annotation: number, most: number): Box[] {
  const count = pdf.engine._FPDFAnnot_CountAttachmentPoints(annotation);
  return Array.from({ length: Math.min(count || 1, most) }, (_, index) => {
    if (count === 0) return readBox(pdf, annotation);
    pdf.engine._FPDFAnnot_GetAttachmentPoints(annotation, index, pdf.results);
    return boxAround(toPoints(pdf.floats));
  });
}
