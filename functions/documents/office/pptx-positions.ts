// Lists a slide's shapes in reading order, and tells those that the audience does not see.
import { isHiddenShape } from './drawings.js';
import { listInherited, readPlaceholderType, type Template } from './pptx-layouts.js';
import { attribute, child, descendants, runText, type XmlElement } from './xml.js';

/** From where to where something reaches along one axis. */
type Span = [number, number];
export type Box = { x: Span; y: Span };

export interface PlacedShape {
  element: XmlElement;
  /** Switched off, or beside the slide. */
  isHidden: boolean;
  /** In the coordinates of its group, if it is in one. A shape that is turned has none. */
  box?: Box;
  isInGroup?: boolean;
}

/** Every pair of shapes is compared, so a larger group keeps the file's order. */
const MOST_ORDERED_SHAPES = 150;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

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
const measureOverlap = (a: Span, b: Span) => Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
const measure = ([start, end]: Span) => end - start;

/** A shape whose place is not known may overlap anything. */
export const overlaps = (a: Box | undefined, b: Box | undefined): boolean =>
  !a || !b || (measureOverlap(a.x, b.x) > 0 && measureOverlap(a.y, b.y) > 0);

/** `slide` is the area that shows, in the coordinates of the group's shapes. The shapes of a group stay together. */
export function listShapes(group: XmlElement, layout: Template | undefined, slide: Box | undefined): PlacedShape[] {
  const members = descendants(group, 'sp', 'pic', 'graphicFrame', 'grpSp').map((element) => {
    const transform = findTransform(element) ?? listInherited(element, layout).map(findTransform).find(Boolean);
    const box = isTurned(transform) ? undefined : readBox(child(transform, 'off'), child(transform, 'ext'));
    const isOutside = box && slide && Math.min(measureOverlap(box.x, slide.x), measureOverlap(box.y, slide.y)) < 0;
    return { element, box, isHidden: isHiddenShape(element) || isOutside === true };
  });
  return putInReadingOrder(members).flatMap((member) => {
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

/**
 * The file's order is that in which the shapes were made, which mostly keeps a label with its value. It is changed only
 * so that the title is first, and that no text comes before the text straight above it or before it on its line.
 */
function putInReadingOrder(shapes: PlacedShape[]): PlacedShape[] {
  const titles = shapes.filter(({ element }) => readPlaceholderType(element) === 'title');
  const ordered = new Set(titles);
  const texts = shapes.map(({ element }) => runText(element).trim());
  const worded = shapes.filter((it, at) => it.box && !it.isHidden && (texts[at] || it.element.name === 'graphicFrame'));
  const movable = new Set(worded.length <= MOST_ORDERED_SHAPES ? worded : []);
  const isRightToLeft = texts.some((text) => RIGHT_TO_LEFT.test(text));
  const precedes = ({ box: a }: PlacedShape, { box: b }: PlacedShape) => {
    if (!a || !b) return false;
    if (isInLine(a.x, b.x)) return isBefore(a.y, b.y);
    return isOnSameLine(a, b) && (isRightToLeft ? isBefore(b.x, a.x) : isBefore(a.x, b.x));
  };
  const add = (shape: PlacedShape) => {
    if (movable.delete(shape)) for (const other of movable) if (precedes(other, shape)) add(other);
    ordered.add(shape);
  };
  for (const shape of shapes) add(shape);
  return [...ordered];
}

export const isInLine = (a: Span, b: Span): boolean => measureOverlap(a, b) > Math.min(measure(a), measure(b)) / 2;
export const isOnSameLine = (a: Box, b: Box): boolean =>
  measureOverlap(a.y, b.y) > Math.max(measure(a.y), measure(b.y)) / 2;
const isBefore = (a: Span, b: Span) => a[0] < b[0] && !isInLine(a, b);
