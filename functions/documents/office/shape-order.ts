// How the shapes of a slide lie, in any format: the order in which they are read, and which have nothing behind them.

/** From where to where something reaches along one axis. */
export type Span = [number, number];
export type Box = { x: Span; y: Span };

/** Every pair of shapes is compared, so a larger group keeps the file's order. */
const MOST_ORDERED_SHAPES = 150;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

export const measureOverlap = (a: Span, b: Span): number => Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
export const measure = ([start, end]: Span): number => end - start;
export const isInLine = (a: Span, b: Span): boolean => measureOverlap(a, b) > Math.min(measure(a), measure(b)) / 2;
export const isOnSameLine = (a: Box, b: Box): boolean =>
  measureOverlap(a.y, b.y) > Math.max(measure(a.y), measure(b.y)) / 2;
const isBefore = (a: Span, b: Span) => a[0] < b[0] && !isInLine(a, b);

/** A shape whose place is not known may overlap anything. */
const overlaps = (a: Box | undefined, b: Box | undefined): boolean =>
  !a || !b || (measureOverlap(a.x, b.x) > 0 && measureOverlap(a.y, b.y) > 0);

export interface Layer {
  box?: Box;
  /** It draws nothing but its text and its outline. */
  isTransparent?: boolean;
}

/** The shapes whose text surely has only the slide's background behind it. `artwork` is that of the master. */
export function listClearShapes<Shape extends Layer>(shapes: Shape[], artwork: Layer[]): Shape[] {
  const opaque = [...shapes, ...artwork].filter(({ isTransparent }) => !isTransparent);
  if (opaque.length > MOST_ORDERED_SHAPES) return [];
  return shapes.filter(({ box, isTransparent }) => isTransparent && !opaque.some((it) => overlaps(it.box, box)));
}

/**
 * The file's order is that in which the shapes were made, which mostly keeps a label with its value. It is changed only
 * so that the title is first, and that no text comes before the text straight above it or before it on its line.
 */
export function putInReadingOrder<Shape extends { box?: Box; isHidden?: boolean }>(
  shapes: Shape[],
  describe: (shape: Shape) => { text: string; isTitle?: boolean; isTable?: boolean },
): Shape[] {
  const facts = shapes.map(describe);
  const ordered = new Set(shapes.filter((_, at) => facts[at]?.isTitle));
  const worded = shapes.filter((it, at) => it.box && !it.isHidden && (facts[at]?.text.trim() || facts[at]?.isTable));
  const movable = new Set(worded.length <= MOST_ORDERED_SHAPES ? worded : []);
  const isRightToLeft = facts.some(({ text }) => RIGHT_TO_LEFT.test(text));
  const precedes = ({ box: a }: Shape, { box: b }: Shape) => {
    if (!a || !b) return false;
    if (isInLine(a.x, b.x)) return isBefore(a.y, b.y);
    return isOnSameLine(a, b) && (isRightToLeft ? isBefore(b.x, a.x) : isBefore(a.x, b.x));
  };
  const add = (shape: Shape) => {
    if (movable.delete(shape)) for (const other of movable) if (precedes(other, shape)) add(other);
    ordered.add(shape);
  };
  for (const shape of shapes) add(shape);
  return [...ordered];
}
