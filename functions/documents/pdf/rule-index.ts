// Finds the rules that pass through a place, without going through all of a page's rules for each character.
import { type Box, type Span, type Turn, turnLevel } from './geometry.js';

/** In points. Pieces of a rule that are no further apart are one rule. */
const JOINT = 0.5;
/** In points. It bounds the search for a character of any size. */
const WIDEST_BAND = 100;

/** A level rule, at the height `y`. */
export interface Rule extends Span {
  y: number;
}

/** The rules that are level once the page is turned by `turn`. */
export class RuleIndex {
  /** By their height in whole points, and then from left to right. */
  private readonly rows = new Map<number, Rule[]>();

  constructor(boxes: Box[], turn: Turn) {
    const level = boxes.map((box) => turnLevel(box, turn)).filter(({ top, bottom }) => top === bottom);
    for (const { left, right, top: y } of level.sort((a, b) => a.left - b.left)) {
      const row = this.rows.get(Math.round(y)) ?? [];
      this.rows.set(Math.round(y), row);
      const last = row.at(-1);
      if (last && left <= last.right + JOINT) last.right = Math.max(last.right, right);
      else row.push({ left, right, y });
    }
  }

  /** Whether there may be a rule between two heights. */
  hasAny(top: number, bottom: number): boolean {
    for (let step = 0; step <= Math.min(bottom - top + 1, WIDEST_BAND); step++) {
      if (this.rows.has(Math.round(top) + step)) return true;
    }
    return false;
  }

  /** A rule that crosses `x` between two heights. */
  find(x: number, top: number, bottom: number): Rule | undefined {
    for (let step = 0; step <= Math.min(bottom - top + 1, WIDEST_BAND); step++) {
      const row = this.rows.get(Math.round(top) + step);
      if (!row) continue;
      let [low, high] = [0, row.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((row[middle] as Rule).right < x) low = middle + 1;
        else high = middle;
      }
      const rule = row[low] as Rule;
      if (rule.left <= x && x <= rule.right && rule.y >= top && rule.y <= bottom) return rule;
    }
    return undefined;
  }
}

/** A page's rules, as text that is written at one turn meets them. */
export class Rules {
  readonly level: RuleIndex;
  private readonly upright: RuleIndex;

  constructor(boxes: Box[], turn: Turn) {
    this.level = new RuleIndex(boxes, turn);
    this.upright = new RuleIndex(boxes, ((turn + 1) % 4) as Turn);
  }

  /** Whether an upright rule crosses the height `y` between `left` and `right`. */
  hasUpright(y: number, left: number, right: number): boolean {
    return this.upright.find(-y, left, right) !== undefined;
  }
}
