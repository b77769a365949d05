// Programs draw one visible line as many pieces, such as a side of each cell. These are the lines as a reader sees them.
import type { Drawing } from '../drawing.js';
import { type Box, groupRuns, overlap, type Span, width } from '../geometry.js';

/** A level rule is at a height and runs from left to right. An upright one is at an x and runs from top to bottom. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

export interface Rules {
  /** Each list is sorted by `at`. */
  level: Rule[];
  upright: Rule[];
  /** The tops and bottoms of shaded boxes. */
  shadeEdges: Rule[];
}

/** Lines that are this near, in points, touch or are one line. */
export const NEAR = 2.5;
const SHORTEST_RULE = 5;
const MOST_LINES_IN_CELL = 20;
/** More than this is a picture. */
const MOST_RULES = 1500;

export function joinRules({ rules, shades }: Omit<Drawing, 'paper'>): Rules {
  const level = ({ left, right }: Span, at: number): Rule => ({ at, from: left, to: right });
  // Word shades each line of text again, straight after its shaded cell.
  const isInside = (shade: Box, other: Box) =>
    overlap(shade, other) > width(shade) - 1 &&
    shade.top > other.top - 1 &&
    shade.bottom < other.bottom + 1 &&
    other.bottom - other.top > shade.bottom - shade.top + 1 &&
    width(other) < width(shade) + 20;
  const outer = shades.filter(
    (it, at) => !shades.slice(Math.max(0, at - MOST_LINES_IN_CELL), at).some((other) => isInside(it, other)),
  );
  return {
    level: join(rules.filter((it) => it.top === it.bottom).map((it) => level(it, it.top))),
    upright: join(rules.filter((it) => it.top < it.bottom).map((it) => ({ at: it.left, from: it.top, to: it.bottom }))),
    shadeEdges: join(outer.map((it) => level(it, it.top)).concat(outer.map((it) => level(it, it.bottom)))),
  };
}

function join(pieces: Rule[]): Rule[] {
  const joined: Rule[] = [];
  pieces.sort((a, b) => a.at - b.at);
  for (const inLine of groupRuns(pieces, (a, b) => b.at - a.at < NEAR / 2)) {
    const { at } = inLine[inLine.length >> 1] as Rule;
    let last: Rule | undefined;
    for (const { from, to } of inLine.sort((a, b) => a.from - b.from)) {
      if (last && from <= last.to + NEAR) last.to = Math.max(last.to, to);
      else {
        last = { at, from, to };
        joined.push(last);
      }
    }
  }
  const long = joined.filter(({ from, to }) => to - from >= SHORTEST_RULE);
  return long.length > MOST_RULES ? [] : long;
}

/** The rules that lie between two places. */
export const rulesBetween = (rules: Rule[], start: number, end: number): Rule[] =>
  rules.slice(findFirstAfter(rules, start), findFirstAfter(rules, end));

/** Whether a rule that lies between two places passes `point` on its way. */
export function isRuledBetween(rules: Rule[], start: number, end: number, point: number): boolean {
  for (let index = findFirstAfter(rules, start); index < rules.length; index++) {
    const { at, from, to } = rules[index] as Rule;
    if (at > end) break;
    if (from <= point && point <= to) return true;
  }
  return false;
}

function findFirstAfter(rules: Rule[], place: number): number {
  let [low, high] = [0, rules.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rules[middle] as Rule).at > place) high = middle;
    else low = middle + 1;
  }
  return low;
}
