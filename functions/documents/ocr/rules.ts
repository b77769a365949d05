// Finds the straight lines on a level page, which rule its tables and strike out its words.
import { type Box, height, meet, width } from '../pdf/geometry.js';
import { type GreyImage, INK, repaint, WHITE } from './grey-image.js';

/** In multiples of a line's height. No stroke of a letter is so long and so thin. */
const SHORTEST = 2.5;
const THICKEST = { short: 0.25, long: 0.5 };
const LONGEST_WORD = 8;

export const isUpright = (rule: Box): boolean => height(rule) > width(rule);

/** A rule along one axis: where it runs `from` and `to`, and the `first` and `last` row of pixels that it touches. */
interface Streak {
  from: number;
  to: number;
  first: number;
  last: number;
  /** Its dark pixels. */
  area: number;
}

/** `along` and `across` are the steps from a pixel to its neighbours. */
function findStreaks(
  pixels: Uint8Array,
  [length, along]: Axis,
  [rows, across]: Axis,
  lineHeight: number,
  ink: number,
): Streak[] {
  const found: Streak[] = [];
  let open: Streak[] = [];
  const addRun = (from: number, to: number, row: number) => {
    const streak = open.find((it) => it.from < to && from < it.to);
    if (!streak) {
      open.push({ from, to, first: row, last: row, area: to - from });
      return void found.push(open.at(-1) as Streak);
    }
    Object.assign(streak, { from: Math.min(streak.from, from), to: Math.max(streak.to, to), last: row });
    streak.area += to - from;
  };
  for (let row = 0; row < rows; row++) {
    open = open.filter(({ last }) => last === row - 1);
    let from = 0;
    for (let at = 0, index = row * across; at <= length; at++, index += along) {
      if (at < length && (pixels[index] as number) < ink) continue;
      if (at - from >= SHORTEST * lineHeight) addRun(from, at, row);
      from = at + 1;
    }
  }
  return found.filter(({ area, from, to }) => {
    const thickest = to - from < LONGEST_WORD * lineHeight ? THICKEST.short : THICKEST.long;
    return area / (to - from) <= thickest * lineHeight;
  });
}

type Axis = [count: number, step: number];

/** The rules, each as a box that is as thick as it is drawn. */
export function findRules({ pixels, width, height }: GreyImage, lineHeight: number, ink = INK): Box[] {
  const [x, y]: [Axis, Axis] = [
    [width, 1],
    [height, width],
  ];
  const level = findStreaks(pixels, x, y, lineHeight, ink);
  const upright = findStreaks(pixels, y, x, lineHeight, ink);
  return [
    ...level.map(({ from, to, first, last }) => ({ left: from, right: to, top: first, bottom: last + 1 })),
    ...upright.map(({ from, to, first, last }) => ({ left: first, right: last + 1, top: from, bottom: to })),
  ];
}

/**
 * Tesseract reads a rule as letters, and passes over a cell that touches one. Short level rules stay, since they may be
 * the line that joins the letters of a word in Arabic or Hindi.
 */
export function eraseRules(image: GreyImage, rules: Box[], lineHeight: number): void {
  const isInk = (x: number, y: number) => (image.pixels[y * image.width + x] ?? WHITE) < INK;
  for (const rule of rules) {
    const { left, right, top, bottom } = rule;
    const erase = (from: number, to: number) =>
      repaint(image, { left: from, right: to, top: top - 1, bottom: bottom + 1 }, () => WHITE);
    if (isUpright(rule)) erase(left - 1, right + 1);
    if (isUpright(rule) || right - left < LONGEST_WORD * lineHeight) continue;
    // The strokes that cross it stay, or a word that is struck out or underlined would fall apart.
    let from = left - 1;
    for (let x = from; x <= right; x++) {
      if (x < right && !(isInk(x, top - 2) && isInk(x, bottom + 1))) continue;
      if (x > from) erase(from, x);
      from = x + 1;
    }
  }
}

/** The rules as a table has them, where a dark band had swallowed its edges and the rules that run into it. */
export function ruleThroughPanels(rules: Box[], panels: Box[], lineHeight: number): Box[] {
  const lengthened = rules.map((rule) => {
    const reach = { ...rule, top: rule.top - lineHeight / 2, bottom: rule.bottom + lineHeight / 2 };
    const met = isUpright(rule) ? panels.filter((panel) => meet(panel, reach)) : [];
    return {
      ...rule,
      top: Math.min(rule.top, ...met.map(({ top }) => top)),
      bottom: Math.max(rule.bottom, ...met.map(({ bottom }) => bottom)),
    };
  });
  const crossed = panels.filter((panel) => lengthened.some((rule) => isUpright(rule) && meet(panel, rule)));
  return [
    ...lengthened,
    ...crossed.flatMap((panel) => [
      { ...panel, bottom: panel.top },
      { ...panel, top: panel.bottom },
    ]),
  ];
}
