// The lines that join a slide's boxes. In a flow chart or an organisation chart they, and not the order, say what follows what.
import { oneLine } from '../markdown.js';
import { shapeText } from './drawing-text.js';
import { isHiddenShape } from './drawings.js';
import { shorten } from './quotes.js';
import { attribute, child, descendants, type XmlElement } from './xml.js';

/** Such as `Order → Pay`, for each line whose two ends are fastened to some of these shapes that have words. */
export function listConnections(slide: XmlElement, shapes: XmlElement[]): string[] {
  const byId = new Map(shapes.map((it) => [attribute(child(it, 'nvSpPr', 'cNvPr'), 'id'), it]));
  return descendants(slide, 'cxnSp').flatMap((line) => {
    const [start, end] = ['stCxn', 'endCxn'].map((name) => {
      const id = attribute(child(line, 'nvCxnSpPr', 'cNvCxnSpPr', name), 'id');
      return id && shorten(oneLine(shapeText(byId.get(id))));
    });
    if (!start || !end || isHiddenShape(line)) return [];
    const hasArrow = (name: string) =>
      /^(arrow|triangle|stealth)$/.test(attribute(child(line, 'spPr', 'ln', name), 'type') ?? '');
    if (hasArrow('headEnd')) return hasArrow('tailEnd') ? `${start} ↔ ${end}` : `${end} → ${start}`;
    return `${start} ${hasArrow('tailEnd') ? '→' : '—'} ${end}`;
  });
}
