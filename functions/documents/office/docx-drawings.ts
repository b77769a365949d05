// Finds what has text in a Word drawing: text boxes, WordArt, pictures' descriptions, charts and SmartArt.
import type { Attachments, Context } from './docx-context.js';
import type { Status } from './docx-pieces.js';
import { describeObject, description, findGraphicPart, isHiddenShape, shapeText } from './drawings.js';
import { attribute, child, isTrue, type XmlElement } from './xml.js';

export function attachDrawing(element: XmlElement, outer: Status, context: Context, attached: Attachments): void {
  // Drawings of the older kind have their properties in CSS.
  const css = element.attributes.style ?? '';
  const isHidden = isHiddenShape(element) || /visibility:\s*hidden/.test(css);
  const status = isHidden ? { ...outer, isHidden } : outer;
  const isBehindText = isTrue(element.attributes.behindDoc) || /z-index:\s*-/.test(css);
  if (isBehindText && !child(element, 'textpath')) context.findings.hasBackdrop = true;
  if (element.name === 'txbxContent') attached.textBoxes.push({ element, status });
  else if (element.name === 'txBody') attached.lines.push({ text: shapeText(element), status });
  else if (element.name === 'docPr') attached.lines.push({ text: description(element), status });
  else if (element.name === 'OLEObject')
    attached.lines.push({ text: describeObject(attribute(element, 'ProgID')), status });
  else if (element.name === 'textpath') attached.lines.push({ text: attribute(element, 'string') ?? '', status });
  else {
    const graphic = findGraphicPart(element, context.related);
    if (graphic) attached.graphics.push({ graphic, status });
    for (const it of element.children) attachDrawing(it, status, context, attached);
  }
}
