// Two columns of prose, or a table beside a chart, line up as the columns of one table do. These keep them apart.
import { groupRuns, overlap, type Span, spanAround, width } from '../geometry.js';
import { countTurns, groupLines, type Phrase } from './phrases.js';
import { type Rules, rulesBetween } from './rules.js';
import { boxAround } from './table.js';

/** An upright line through the gap between two zones, and a height at which it runs. */
interface Cut {
  x: number;
  y: number;
  /** Only the order of drawing suggests it, as it does between the columns of some tables. */
  isJump?: boolean;
}

const PARAGRAPH_LINES = 4;
/** In points. A table's rules are, on average, no further apart. */
const WIDEST_RULING = 90;
const MOST_CUTS = 24;

export interface Zones {
  /** In the order in which they are read. */
  zones: Phrase[][];
  /** Whether the page draws columns of prose a line of each at a time, so that only its zones give their order. */
  isTangled: boolean;
}

/** Divides phrases, which are in the order of drawing, into zones that no table reaches out of. */
export function findZones(phrases: Phrase[], rules: Rules, depth = 6): Zones {
  const paragraphs = depth > 0 ? findParagraphs(phrases) : [];
  const prose = new Set(paragraphs.flat());
  const besideProse = paragraphs.flatMap((lines): Cut[] => {
    const { left, right } = spanAround(lines);
    const { baseline: y, fontSize } = lines[1] as Phrase;
    return [left - fontSize / 2, right + fontSize / 2].map((x) => ({ x, y }));
  });
  const ruled = rules.upright.flatMap(({ at, from, to }): Cut | [] =>
    depth > 0 && to - from > 100 ? { x: at, y: (from + to) / 2 } : [],
  );
  const { left: least, right: most } = spanAround(phrases);
  const cuts = [besideProse, ruled, depth > 0 ? findJumps(phrases) : []].flatMap((some) =>
    some.filter(({ x }) => x > least && x < most).slice(0, MOST_CUTS),
  );
  for (const cut of cuts) {
    const [above = [], left = [], right = [], below = []] = divide(phrases, cut);
    if (left.length < 2 || right.length < 2 || isRuledAcross(rules, cut.x, [...left, ...right])) continue;
    const sides = [left, right].map((all) => ({ all, prose: all.filter((it) => prose.has(it)) }));
    const isApart = areDrawnApart(left, right);
    const isTangled = !isApart && !cut.isJump && sides.every(isColumnOfProse);
    if (
      !isTangled &&
      !(
        isApart &&
        ((!cut.isJump && standBesideProse(sides)) ||
          haveOwnHeadings(left, right) ||
          (!cut.isJump && areUnrelated(left, right)))
      )
    )
      continue;
    const parts = [above, left, right, below].map((zone) => findZones(zone, rules, depth - 1));
    return { zones: parts.flatMap(({ zones }) => zones), isTangled: isTangled || parts.some((it) => it.isTangled) };
  }
  return { zones: [phrases], isTangled: false };
}

/** Where the page goes back up to draw something beside what it has drawn. */
function findJumps(phrases: Phrase[]): Cut[] {
  return phrases.flatMap(({ left, baseline, fontSize }, at) => {
    const last = phrases[at - 1];
    if (!last || last.baseline - baseline < 2 * PARAGRAPH_LINES * fontSize) return [];
    return { x: Math.max(left, last.left) - fontSize / 2, y: baseline, isJump: true };
  });
}

/** A sidebar and the text beside it each have headings, at heights where the other has none, and few numbers. */
function haveOwnHeadings(...sides: [Phrase[], Phrase[]]): boolean {
  const [left = [], right = []] = sides.map((side) => {
    const usual = side.map(({ fontSize }) => fontSize).sort((a, b) => a - b)[side.length >> 1] as number;
    const headings = side.filter(({ isBold, fontSize, kind }) => !kind && (isBold || fontSize > 1.15 * usual));
    const amounts = side.filter(({ kind }) => kind === 'amount');
    return headings.length < side.length / 2 && amounts.length < side.length / 4 ? headings : [];
  });
  const hasOwn = (some: Phrase[], others: Phrase[]) =>
    some.some((it) => others.every(({ baseline }) => Math.abs(baseline - it.baseline) > 0.9 * it.fontSize));
  return hasOwn(left, right) && hasOwn(right, left);
}

/** What stands on one side of a cut, and how much of that is in paragraphs. */
interface Side {
  all: Phrase[];
  prose: Phrase[];
}

const standBesideProse = (sides: Side[]): boolean =>
  sides.every(({ prose }) => prose.length > 0) ||
  (sides.some(({ all, prose }) => prose.length > all.length / 2) &&
    !sides.some(({ all }) => isTableDrawnByColumns(all)));

/** A table's column of long notes has a column of labels beside it. */
const isColumnOfProse = ({ all, prose }: Side): boolean =>
  prose.length >= Math.max(2 * PARAGRAPH_LINES, 0.3 * all.length) &&
  width(spanAround(prose)) > 0.9 * width(spanAround(all));

/** Whether rules or edges of shading pass `x` as often as those of one table would. A page's head and foot have a few. */
export function isRuledAcross({ level, shadeEdges }: Rules, x: number, phrases: Phrase[]): boolean {
  const { top, bottom } = boxAround(phrases);
  const between = [level, shadeEdges].flatMap((rules) => rulesBetween(rules, top, bottom));
  const crossings = between.filter(({ from, to }) => from < x - 10 && to > x + 10).length;
  return crossings > Math.max(2, (bottom - top) / WIDEST_RULING);
}

export const divideAt = (phrases: Phrase[], x: number): [Phrase[], Phrase[]] => [
  phrases.filter(({ left }) => left < x),
  phrases.filter(({ left }) => left >= x),
];

/** Whether most of the text is in long lines, many of which start in the middle of a sentence. */
export function isProse(phrases: Phrase[]): boolean {
  const long = phrases.filter((it) => width(it) > 14 * it.fontSize);
  return (
    long.length > 0.4 * phrases.length &&
    long.filter(({ text }) => /^[\p{Ll}\p{Lo}]/u.test(text)).length > 0.2 * long.length
  );
}

/** Runs of lines that stand one under the other, fill one width, and go on in the middle of a sentence. */
function findParagraphs(phrases: Phrase[]): Phrase[][] {
  const runsOn = (line: Phrase, next: Phrase) => {
    const drop = (next.baseline - line.baseline) / line.fontSize;
    const isUnder = drop > 0.8 && drop < 2.2 && Math.min(...edgeOffsets(line, next)) < 2.5 * line.fontSize;
    return isUnder && width(line) > 11 * line.fontSize && width(line) > 0.8 * width(next) && !next.kind;
  };
  const runs: Phrase[][] = [];
  for (const phrase of phrases
    .filter(({ words, text }) => words.length > 2 || text.length > 10)
    .sort((a, b) => a.baseline - b.baseline)) {
    const run = runs.slice(-MOST_CUTS).find((it) => runsOn(it.at(-1) as Phrase, phrase));
    if (run) run.push(phrase);
    else runs.push([phrase]);
  }
  return runs.filter(
    (lines) =>
      lines.length >= PARAGRAPH_LINES &&
      lines.filter(({ text }) => /^[\p{Ll}\p{Lo}]/u.test(text)).length > 0.45 * lines.length,
  );
}

/** The next column of such a table is drawn apart too, and may be one of long notes. */
function isTableDrawnByColumns(phrases: Phrase[]): boolean {
  const runs = groupRuns(phrases, (a, b) => b.baseline > a.baseline && overlap(a, b) > 0);
  return (
    runs.length < phrases.length / 4 &&
    groupLines(phrases).filter((line) => line.phrases.length > 2).length >= PARAGRAPH_LINES
  );
}

const edgeOffsets = (a: Span, b: Span): number[] => [Math.abs(a.left - b.left), Math.abs(a.right - b.right)];

/** What is above, to the left, to the right and below, where the cut runs up and down until it meets a phrase. */
function divide(phrases: Phrase[], { x, y }: Cut): Phrase[][] {
  let [top, bottom] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const { left, right, baseline } of phrases) {
    if (left >= x || right <= x) continue;
    if (baseline < y) top = Math.max(top, baseline + 1);
    else bottom = Math.min(bottom, baseline - 1);
  }
  const parts: Phrase[][] = [[], [], [], []];
  for (const it of phrases) parts[it.baseline <= top ? 0 : it.baseline >= bottom ? 3 : it.left < x ? 1 : 2]?.push(it);
  return parts;
}

/** Whether the page draws one side and then the other, give or take a running head or a figure. */
export function areDrawnApart(left: Phrase[], right: Phrase[]): boolean {
  return countTurns(left, right) <= 2 + Math.min(left.length, right.length) / 4;
}

/** Whether two sides are drawn apart and have few lines at the same height. */
export function areUnrelated(left: Phrase[], right: Phrase[]): boolean {
  const [fewer = [], more = []] = [left, right]
    .map((side) => [...new Set(side.map(({ baseline }) => Math.round(baseline)))])
    .sort((a, b) => a.length - b.length);
  const heights = new Set(more);
  const shared = fewer.filter((y) => heights.has(y) || heights.has(y - 1) || heights.has(y + 1));
  return fewer.length >= PARAGRAPH_LINES && shared.length < 0.35 * fewer.length && areDrawnApart(left, right);
}
