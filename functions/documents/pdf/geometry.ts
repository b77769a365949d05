// Places on a page are in points, with x growing to the right and y growing downwards.

export interface Point {
  x: number;
  y: number;
}

export interface Span {
  left: number;
  right: number;
}

export interface Box extends Span {
  top: number;
  bottom: number;
}

/** How many quarter turns anticlockwise a text is written at. */
export type Turn = 0 | 1 | 2 | 3;

/** Where a box of the page stands once the page is turned so that text written at `turn` is level. */
export function turnLevel(box: Box, turn: Turn): Box {
  const { left, right, top, bottom } = box;
  if (turn === 1) return { left: -bottom, right: -top, top: left, bottom: right };
  if (turn === 2) return { left: -right, right: -left, top: -bottom, bottom: -top };
  if (turn === 3) return { left: top, right: bottom, top: -right, bottom: -left };
  return box;
}

export const width = ({ left, right }: Span): number => right - left;
export const height = ({ top, bottom }: Box): number => bottom - top;
export const centre = ({ left, right }: Span): number => (left + right) / 2;

/** How far two spans overlap from side to side. It is negative for the gap between them. */
export const overlap = (a: Span, b: Span): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);

export const meet = (a: Box, b: Box): boolean =>
  a.top < b.bottom && b.top < a.bottom && a.left < b.right && b.left < a.right;

/** What two boxes share. If that is nothing, its sides have changed places. */
export const intersect = (a: Box, b: Box): Box => ({
  left: Math.max(a.left, b.left),
  right: Math.min(a.right, b.right),
  top: Math.max(a.top, b.top),
  bottom: Math.min(a.bottom, b.bottom),
});

export function spanAround(spans: Span[]): Span {
  let [left, right] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const span of spans) {
    if (span.left < left) left = span.left;
    if (span.right > right) right = span.right;
  }
  return { left, right };
}

/** A PDF lists points as pairs of numbers, with y growing upwards. */
export const toPoints = (numbers: Float32Array): Point[] =>
  Array.from({ length: numbers.length / 2 }, (_, at) => ({ x: numbers[2 * at] ?? 0, y: -(numbers[2 * at + 1] ?? 0) }));

export function boxAround(points: Point[]): Box {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

/** Splits a list wherever an item does not belong with the one before it. */
export function groupRuns<T>(items: T[], belong: (previous: T, next: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && belong(last.at(-1) as T, item)) last.push(item);
    else runs.push([item]);
  }
  return runs;
}
