// Lists a slide's shapes in reading order, and tells those that the audience does not see.
import { isHiddenShape } from './drawings.js';
import { listInherited, readPlaceholderType, type Template } from './pptx-layouts.js';
import { type Box, measure, measureOverlap, putInReadingOrder, type Span } from './shape-order.js';
import { attribute, child, descendants, runText, type XmlElement } from './xml.js';

export interface PlacedShape {
  element: XmlElement;
  /** Switched off, or beside the slide. */
  isHidden: boolean;
  /** In the coordinates of its group, if it is in one. A shape that is turned has none. */
  box?: Box;
  isInGroup?: boolean;
}

export function readBox(offset: XmlElement | undefined, size: XmlElement | undefined): Box | undefined {
  const readSpan = (axis: string): Span => {
    const start = Number(offset?.attributes[axis] ?? 0);
    return [start, start + Number(attribute(size, `c${axis}`))];
  };
  return size && { x: readSpan('x'), y: readSpan('y') };
}

const findTransform = (shape: XmlElement) =>
  child(shape, 'spPr', 'xfrm') ?? child(shape, 'grpSpPr', 'xfrm') ?? child(shape, 'xfrm');
const isTurned = (transform: XmlElement | undefined) => Number(transform?.attributes.rot ?? 0) !== 0;

/** `slide` is the area that shows, in the coordinates of the group's shapes. The shapes of a group stay together. */
export function listShapes(group: XmlElement, layout: Template | undefined, slide: Box | undefined): PlacedShape[] {
  const members = descendants(group, 'sp', 'pic', 'graphicFrame', 'grpSp').map((element) => {
    const transform = findTransform(element) ?? listInherited(element, layout).map(findTransform).find(Boolean);
    const box = isTurned(transform) ? undefined : readBox(child(transform, 'off'), child(transform, 'ext'));
    const isOutside = box && slide && Math.min(measureOverlap(box.x, slide.x), measureOverlap(box.y, slide.y)) < 0;
    return { element, box, isHidden: isHiddenShape(element) || isOutside === true };
  });
  return putInReadingOrder<PlacedShape>(members, describeShape).flatMap((member) => {
    if (member.element.name !== 'grpSp') return member;
    const inner = listShapes(member.element, layout, slide && member.box && moveIntoGroup(slide, member));
    return inner.map((it) => ({ ...it, isInGroup: true, isHidden: it.isHidden || member.isHidden }));
  });
}

/** A group has coordinates of its own, which it stretches over its box. */
function moveIntoGroup(area: Box, { element, box }: PlacedShape): Box | undefined {
  const transform = findTransform(element);
  const inner = readBox(child(transform, 'chOff'), child(transform, 'chExt'));
  if (!box || !inner || transform?.attributes.flipH || transform?.attributes.flipV) return undefined;
  const move = (axis: 'x' | 'y'): Span => {
    const convert = (at: number) => inner[axis][0] + ((at - box[axis][0]) * measure(inner[axis])) / measure(box[axis]);
    return [convert(area[axis][0]), convert(area[axis][1])];
  };
  return { x: move('x'), y: move('y') };
}

const describeShape = ({ element }: PlacedShape) => ({
  isTitle: readPlaceholderType(element) === 'title',
  isTable: element.name === 'graphicFrame',
  text: runText(element),
});
