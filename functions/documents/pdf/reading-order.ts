// A page is mostly drawn in the order in which it is read, which is how columns of prose are best told apart. But a
// program may draw a title or a table's caption last. So text is moved only to follow what stands directly above it.
import { type Box, groupRuns, overlap, spanAround } from './geometry.js';

export interface Placed<T> {
  item: T;
  /** Text that is not level has none, and keeps its place. */
  box?: Box;
}

/** The labels of a map have no order worth finding. */
const MOST_BLOCKS = 500;

/** In points. No more room is left under a heading or between paragraphs. */
const WIDEST_SKIP = 40;

export function sortForReading<T>(placed: Placed<T>[]): T[] {
  const blocks = groupRuns(placed, ({ box: a }, { box: b }) => Boolean(a && b && follows(a, b))).map((run) => {
    const boxes = run.flatMap(({ box }) => box ?? []);
    const [top = Number.NaN, bottom = Number.NaN] = [boxes[0]?.top, boxes.at(-1)?.bottom];
    return { run, ...spanAround(boxes), top, bottom };
  });
  if (blocks.length > MOST_BLOCKS) return placed.map(({ item }) => item);
  const firstLine = Math.min(...blocks.map(({ bottom }) => bottom).filter((y) => !Number.isNaN(y)));
  // The first line comes first, wherever it stands, unless it is the top of a column.
  const leading = new Set(blocks.filter((it, at) => it.bottom < firstLine + 1 && !heads(it, blocks[at + 1])));
  const waiting = new Set(blocks);
  const ordered: T[] = [];
  const write = (block: (typeof blocks)[number]) => {
    waiting.delete(block);
    for (const other of waiting) {
      if (other.bottom < block.top && (overlap(other, block) > 0 || leading.has(other))) write(other);
    }
    for (const { item } of block.run) ordered.push(item);
  };
  for (const block of waiting) write(block);
  return ordered;
}

const heads = (a: Box, next: Box | undefined): boolean =>
  next !== undefined && overlap(a, next) > 0 && next.top > a.bottom && next.top - a.bottom < WIDEST_SKIP;

/** Whether a box is close under another, or goes on from it along the same line. */
function follows(a: Box, b: Box): boolean {
  const height = Math.min(a.bottom - a.top, b.bottom - b.top);
  const isUnder = b.bottom > a.bottom && b.top - a.bottom < 1.5 * height && overlap(a, b) > 0;
  return isUnder || (Math.abs(b.bottom - a.bottom) < 1.5 * height && Math.abs(overlap(a, b)) < 2 * height);
}
