// What all three formats draw in the same way: shapes, pictures' descriptions, charts and SmartArt.
import { labelled, Markdown, oneLine } from '../markdown.js';
import { writeChart } from './charts.js';
import { shapeText } from './drawing-text.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, type XmlElement } from './xml.js';

export { shapeText };

/** A picture's alternative text, from its `docPr` or `cNvPr`. */
export function description(properties: XmlElement | undefined): string {
  return labelled('Image', `${attribute(properties, 'title') ?? ''} ${attribute(properties, 'descr') ?? ''}`);
}

/** The page shows a picture of an embedded file. Without this line, an embedded sheet's table would be missed unnoticed. */
export function describeObject(program = ''): string {
  const name = /^(?:Excel|Word|PowerPoint|Visio|Equation|MSGraph|Acro[a-z]*)\b/i.exec(program)?.[0];
  return name ? `Image: an embedded ${name} object, whose text is not read` : '';
}

/** Whether a shape or a group is switched off in the selection pane. */
export function isHiddenShape({ children }: XmlElement): boolean {
  const isHidden = (it: XmlElement) => (it.name === 'docPr' || it.name === 'cNvPr') && isTrue(it.attributes.hidden);
  return children.some((it) => isHidden(it) || (it.name.startsWith('nv') && it.children.some(isHidden)));
}

/** What `write` writes, as one line for a remark to quote. */
export async function captureText(write: (out: Markdown) => Promise<void>): Promise<string> {
  const aside = new Markdown();
  await write(aside);
  return oneLine(aside.toString().replace(/^(?:\|(?:---\|)+$|# )/gm, ''));
}

/** The part that an element refers to, if it stands for a chart or SmartArt. */
export function findGraphicPart(element: XmlElement, relationships: Relationships): string | undefined {
  const key = element.name === 'chart' ? 'id' : element.name === 'relIds' ? 'dm' : undefined;
  return key && relationships.part(prefixedAttribute(element, key));
}

/** The parts that hold the charts and the SmartArt drawn inside an element. */
export function graphicParts(element: XmlElement, relationships: Relationships): string[] {
  return descendants(element, 'chart', 'relIds').flatMap((it) => findGraphicPart(it, relationships) ?? []);
}

export async function writeGraphics(file: OfficePackage, parts: string[], out: Markdown): Promise<void> {
  for (const root of await file.elements(parts, 'chartSpace', 'dataModel')) {
    if (root.name === 'dataModel') writeSmartArt(root, out);
    else await writeChart(root, out);
  }
}

const MOST_INDENT = 8;

/** SmartArt stores its boxes in the order in which they were made. Links give their order, and which is under which. */
function writeSmartArt(model: XmlElement, out: Markdown): void {
  const points = new Map(descendants(child(model, 'ptLst'), 'pt').map((it) => [attribute(it, 'modelId'), it]));
  const links = descendants(child(model, 'cxnLst'), 'cxn')
    .filter((it) => (attribute(it, 'type') ?? 'parOf') === 'parOf')
    .sort((a, b) => Number(attribute(a, 'srcOrd')) - Number(attribute(b, 'srcOrd')));
  const below = new Map<string | undefined, XmlElement[]>();
  for (const link of links) {
    const siblings = below.get(attribute(link, 'srcId')) ?? [];
    below.set(attribute(link, 'srcId'), siblings);
    siblings.push(link);
  }
  // The root is first, and has no box. The other points are listed in case no link leads to them.
  const pending = [...points].map(([id, it]) => ({ id, depth: attribute(it, 'type') === 'doc' ? -1 : 0 }));
  pending.reverse().sort((a, b) => b.depth - a.depth);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { id, depth } = next;
    if (!points.has(id)) continue;
    const text = shapeText(points.get(id));
    points.delete(id);
    if (oneLine(text)) out.add(depth > 0 ? `${'  '.repeat(Math.min(depth - 1, MOST_INDENT))}- ${text.trim()}` : text);
    for (const link of below.get(id)?.toReversed() ?? []) {
      // A link has the labels of the line that leads to its box, and of the arrow that leads on.
      for (const key of ['sibTransId', 'destId', 'parTransId'])
        pending.push({ id: attribute(link, key), depth: depth + 1 });
    }
  }
}
