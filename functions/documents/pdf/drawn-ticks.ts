// A printed form has no fields left. Its check boxes and radio buttons are small frames, some with a mark in them.
import type { Figure } from './drawing.js';
import { type Box, centre, turnLevel, width } from './geometry.js';
import type { PrintedLine, Word } from './lines.js';
import type { Tick } from './ticks.js';

/** In points. */
const SMALLEST_FRAME = 6;
/** A page with more is a plot. */
const MOST_FIGURES = 1000;
const TYPED_MARK = /^[x×✓✔✕✖✗✘•●]$/i;

const middle = ({ top, bottom }: Box): number => (top + bottom) / 2;
const holds = (frame: Box, x: number, y: number): boolean =>
  frame.left < x && x < frame.right && frame.top < y && y < frame.bottom;

/** Bullets, icons and a chart's key look much the same. So frames count only if some of a size are marked and some empty. */
export function findDrawnTicks(figures: Figure[], lines: PrintedLine[]): Tick[] {
  if (figures.length > MOST_FIGURES) return [];
  const frames: Figure[] = [];
  for (const figure of figures) {
    const isFrame = figure.isFrame && width(figure) >= SMALLEST_FRAME;
    if (isFrame && !frames.some((it) => holds(it, centre(figure), middle(figure)))) frames.push(figure);
  }
  const ticks = frames.flatMap((frame): Tick | [] => {
    const text = readFrame(frame, figures, lines);
    return text ? { ...frame, text } : [];
  });
  return ticks.filter((tick) => ticks.some((it) => it.text !== tick.text && Math.abs(width(it) - width(tick)) < 1.2));
}

function readFrame(frame: Figure, figures: Figure[], lines: PrintedLine[]): Tick['text'] | undefined {
  const typed = findWordIn(frame, lines);
  if (typed) return TYPED_MARK.test(typed.text) ? '☒' : undefined;
  const inside = figures.filter((it) => holds(frame, centre(it), middle(it)) && width(it) < width(frame) + 2);
  // A frame may be drawn twice, for its background and its border. The hole of a letter is part of the same path.
  const isMark = (it: Figure) =>
    (!it.isFrame || width(it) < 0.75 * width(frame)) && (it.path !== frame.path || !it.isDark);
  if (inside.some(isMark)) return '☒';
  return inside.some(({ isDark }) => isDark) ? undefined : '☐';
}

function findWordIn(frame: Box, lines: PrintedLine[]): Word | undefined {
  for (const { words, turn } of lines) {
    const box = turnLevel(frame, turn);
    const x = centre(box);
    const word = words.find(
      (it) => it.left < x + 1 && it.right > x - 1 && holds(box, x, it.baseline - 0.3 * it.fontSize),
    );
    if (word) return word;
  }
  return undefined;
}
