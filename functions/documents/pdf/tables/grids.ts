// Finds the grids that a page's rules form, and their cells.
import { type Box, groupRuns } from '../geometry.js';
import { isRuledBetween, NEAR, type Rule, type Rules, rulesBetween } from './rules.js';

/** A cell takes the columns and bands from its first up to, but without, its end. */
export interface GridCell extends Box {
  firstColumn: number;
  endColumn: number;
  firstBand: number;
  endBand: number;
  /** Whether it has a rule above and below, as a merged cell has, and the margin beside a table has not. */
  isClosed: boolean;
}

export interface Grid {
  /** The sides of the columns, and of the bands between level rules. */
  xs: number[];
  ys: number[];
  /** By band and column. A merged cell stands at each place that it covers. */
  cells: GridCell[][];
}

const MOST_CELLS = 20_000;
/** Two rules that are nearer than this, in points, are a double rule. */
const NARROWEST_CELL = 4;

export function findGrids({ level, upright, shadeEdges }: Rules): Grid[] {
  const groupOf = new Map([...level, ...upright].map((rule) => [rule, [rule]]));
  for (const down of upright) {
    for (const across of rulesBetween(level, down.from - NEAR, down.to + NEAR)) {
      const [a, b] = [groupOf.get(down) as Rule[], groupOf.get(across) as Rule[]];
      if (a === b || down.at < across.from - NEAR || down.at > across.to + NEAR) continue;
      const [smaller, larger] = a.length < b.length ? [a, b] : [b, a];
      for (const rule of smaller) groupOf.set(rule, larger);
      larger.push(...smaller);
    }
  }
  const isLevel = new Set(level);
  return [...new Set(groupOf.values())]
    .filter((group) => group.length > 3)
    .flatMap((group) => {
      group.sort((a, b) => a.at - b.at);
      return (
        toGrid(
          group.filter((it) => isLevel.has(it)),
          group.filter((it) => !isLevel.has(it)),
          shadeEdges,
        ) ?? []
      );
    });
}

/** Whether a rule runs at `at` from `start` to `end`. */
const isRuled = (rules: Rule[], at = 0, start = 0, end = 0): boolean =>
  isRuledBetween(rules, at - NARROWEST_CELL, at + NARROWEST_CELL, (start + end) / 2);

function toGrid(level: Rule[], upright: Rule[], shadeEdges: Rule[]): Grid | undefined {
  // A table may have no rule at its sides, or none at the end of a page.
  const sides = (along: Rule[], across: Rule[]) => {
    const ends = [Math.min(...across.map(({ from }) => from)), Math.max(...across.map(({ to }) => to))];
    const places = [...along.map(({ at }) => at), ...ends].sort((a, b) => a - b);
    return groupRuns(places, (a, b) => b - a < NARROWEST_CELL).map((run) => ((run[0] ?? 0) + (run.at(-1) ?? 0)) / 2);
  };
  const [xs, ys] = [sides(upright, level), sides(level, upright)];
  if (xs.length < 3 || ys.length < 2 || xs.length * ys.length > MOST_CELLS) return undefined;
  const cells: GridCell[][] = [];
  for (let band = 0; band < ys.length - 1; band++) {
    const [top = 0, bottom = 0] = ys.slice(band);
    const row: GridCell[] = [];
    for (let end = 1; end < xs.length; end++) {
      if (end < xs.length - 1 && !isRuled(upright, xs[end], top, bottom)) continue;
      const [firstColumn, left = 0, right = 0] = [row.length, xs[row.length], xs[end]];
      const above = cells[band - 1]?.[firstColumn];
      const goesOn =
        !isRuled(level, top, left, right) &&
        !isRuled(shadeEdges, top, left, right) &&
        above?.firstColumn === firstColumn &&
        above.endColumn === end;
      const cell = goesOn
        ? above
        : { left, right, top, bottom, firstColumn, endColumn: end, firstBand: band, endBand: 0, isClosed: false };
      const isClosed = isRuled(level, bottom, left, right) && isRuled(level, cell.top, left, right);
      Object.assign(cell, { bottom, endBand: band + 1, isClosed });
      while (row.length < end) row.push(cell);
    }
    cells.push(row);
  }
  return { xs, ys, cells };
}
