// Finds where a table with no grid begins and ends: it grows up and down from the line that lines up best.
import { centre, overlap, type Span, spanAround, width } from '../geometry.js';
import { isCaption, startsTable } from './block-starts.js';
import { Columns } from './columns.js';
import {
  areAligned,
  dropBetween,
  hasAmounts,
  type Line,
  listParts,
  middleHeight,
  type Phrase,
  splitTight,
} from './phrases.js';
import { isRuledBetween, type Rule, type Rules, rulesBetween } from './rules.js';

/** These distances between baselines are in multiples of the font size. */
const DROP = { wrapped: 1.55, heading: 2.4, row: 2.8, alignedRow: 4.5 };
/** How many lines with one phrase, such as those of a tall cell, may stand between two rows. */
const MOST_LONE_LINES = 12;
/** How many lines of a note that runs across the columns may stand between two rows. */
const MOST_SPANNING_LINES = 4;
const NEIGHBOURS = [-1, 1, -2, 2, -3, 3, -4, 4, -6, 6];

/** `carried` are the columns of the tables that ended the page before, with which a single row may line up. */
export function findBlocks(printed: Line[], rules: Rules, carried: Span[]): Line[][] {
  const groups = groupStaggered(printed);
  const lines = groups.map(mergeLines);
  const seeds = lines.map((_, at) => ({ at, score: scoreSeed(lines, at, carried) })).filter((it) => it.score > 1);
  if (seeds.length === 0) return [];
  const free = lines.map((line, at) => (isCaption(lines, at) ? undefined : line));
  const starts = [...lines.keys()].filter((at) => startsTable(lines, at));
  const blocks: Line[][] = [];
  for (const { at } of seeds.sort((a, b) => b.score - a.score)) {
    const seed = free[at];
    if (!seed) continue;
    const columns = new Columns();
    for (const phrase of seed.phrases) addPhrase(phrase, seed, columns);
    const from = starts.findLast((start) => start <= at) ?? 0;
    const reach = free.slice(
      from,
      starts.find((start) => start > at),
    );
    const end = from + grow(reach, at - from, 1, columns, rules);
    const start = from + grow(reach, at - from, -1, columns, rules);
    blocks.push(groups.slice(start, end + 1).flat());
    free.fill(undefined, start, end + 1);
  }
  return blocks;
}

/** How well a line's text lines up with that of the lines around it. */
function scoreSeed(lines: Line[], at: number, carried: Span[]): number {
  const line = lines[at] as Line;
  if (line.phrases.length < 2) return 0;
  const around = at < 5 ? [...carried] : [];
  for (const step of NEIGHBOURS) {
    const others = lines[at + step]?.phrases ?? [];
    if (others.length > 1) around.push(...others);
  }
  let score = 0;
  for (const phrase of line.phrases) score += isAlignedWithAny(phrase, around) ? 1 : -0.25;
  // A heading fits its rows less well than they fit each other, so it is reached from them.
  return score > 1 && hasAmounts(line) ? score + 3 : score;
}

function isAlignedWithAny(phrase: Phrase, others: Iterable<Span>): boolean {
  for (const other of others) if (areAligned(phrase, other)) return true;
  return false;
}

/** A cell that is centred in its row stands half a line below a wrapped one beside it, and counts with that line. */
function groupStaggered(lines: Line[]): Line[][] {
  const groups: Line[][] = [];
  for (const line of lines) {
    const group = groups.at(-1) ?? [];
    const isBeside = (above: Line) =>
      dropBetween(above, line) < 0.8 && above.phrases.every((a) => line.phrases.every((b) => overlap(a, b) < 0));
    if (group.length > 0 && group.every(isBeside)) group.push(line);
    else groups.push([line]);
  }
  return groups;
}

function mergeLines([first, ...rest]: Line[]): Line {
  if (rest.length === 0) return first as Line;
  const phrases = [first as Line, ...rest].flatMap((line) => line.phrases).sort((a, b) => a.left - b.left);
  return { ...(first as Line), phrases };
}

/** Whether a rule or the edge of shading runs across a table between two heights. */
function isCrossed(rules: Rules, table: Span, top: number, bottom: number): boolean {
  const crosses = ({ from, to }: Rule) => overlap({ left: from, right: to }, table) > 0.9 * width(table);
  return [rules.level, rules.shadeEdges].some((it) => rulesBetween(it, top, bottom).some(crosses));
}

/** Whether a line is a caption, a title or a running head above the table that begins with `first`. */
function isAboveTable(line: Line, first: Line, columns: Columns, rules: Rules): boolean {
  const [part] = splitTight(line.phrases[0] as Phrase) as [Phrase];
  if (hasAmounts(first) || hasAmounts(line) || first.phrases.length < 2) return false;
  if (line.phrases.length > 1 && part.left < (columns.list[0] as Span).right && columns.isSpanning(part)) return true;
  const [table, y] = [spanAround(columns.list), middleHeight(line)];
  // A heading of two tiers has a rule between them, but then another above.
  const isOutside =
    isCrossed(rules, table, y, middleHeight(first)) && !isCrossed(rules, table, y - 5 * line.fontSize, y);
  return (
    isOutside &&
    listParts(line).filter((part) => isInColumn(part, columns)).length < Math.max(2, 0.7 * line.phrases.length)
  );
}

/** How a line's text falls on the columns so far. */
function measureFit(line: Line, columns: Columns) {
  const parts = listParts(line);
  const fitting = parts.filter((part) => !columns.isSpanning(part));
  const aligned = fitting.filter((part) => isInColumn(part, columns)).length;
  // Text in a gap may belong to a column that has been empty so far.
  const overColumns = parts.filter((part) => columns.under(part).length > 0).length;
  const isSpanning = fitting.length < parts.length;
  return {
    fitting: fitting.length,
    aligned,
    isSpanning,
    isAligned: aligned >= 0.4 * overColumns && (aligned > 0 || hasAmounts(line)),
    isWellAligned: !isSpanning && aligned >= 0.6 * parts.length,
  };
}

/** The index of the block's last line in one direction. */
function grow(lines: (Line | undefined)[], seed: number, step: 1 | -1, columns: Columns, rules: Rules): number {
  let [end, widestDrop, spanningLines] = [seed, 0, 0];
  for (let at = seed + step; Math.abs(at - end) <= MOST_LONE_LINES; at += step) {
    const [line, last, lastRow] = [lines[at], lines[at - step] as Line, lines[end] as Line];
    if (!line || line.fontSize > 1.35 * last.fontSize || (step < 0 && isAboveTable(line, lastRow, columns, rules)))
      break;
    const drop = dropBetween(last, line);
    const fit = measureFit(line, columns);
    const mayHead = step < 0 && !hasAmounts(line);
    // The only rule of a table may leave a wide gap under its heading.
    const namesColumns = mayHead && hasAmounts(lastRow) && fit.fitting >= Math.max(3, 0.6 * columns.list.length);
    if (drop > Math.max(fit.isWellAligned || namesColumns ? DROP.alignedRow : DROP.row, 1.15 * widestDrop)) break;
    if (line.phrases.length === 1 && (fit.isSpanning || fit.aligned < 2)) {
      if (fit.isSpanning && ++spanningLines > MOST_SPANNING_LINES) break;
      continue;
    }
    const isFooter = step > 0 && line.fontSize < 0.87 * lastRow.fontSize && !hasAmounts(line) && drop > DROP.wrapped;
    // A running head or foot has a phrase at each margin, where a table has columns too.
    const isRunningHead =
      drop > Math.max(DROP.row, 1.15 * widestDrop) &&
      !hasAmounts(line) &&
      2 * line.phrases.length <= columns.list.length;
    const followsGap = spanningLines > 0 || (widestDrop > 0 && drop > 1.5 * widestDrop);
    const isHeading = namesColumns || (mayHead && !fit.isSpanning && spanningLines === 0 && drop < DROP.heading);
    const isRow = followsGap ? fit.isWellAligned && (spanningLines < 2 || fit.aligned > 2) : fit.isAligned;
    if (isFooter || isRunningHead || (!isHeading && !isRow)) break;
    if (!fit.isSpanning) for (const phrase of line.phrases) addPhrase(phrase, line, columns);
    [end, widestDrop, spanningLines] = [at, Math.max(widestDrop, drop), 0];
  }
  while (belongsAtEnd(lines[end + step], lines[end] as Line, columns, rules)) end += step;
  return end;
}

function addPhrase(phrase: Phrase, line: Line, columns: Columns): void {
  for (const part of splitTight(phrase)) columns.add(part, line);
}

function isInColumn(phrase: Phrase, columns: Columns): boolean {
  return columns.under(phrase).some(({ parts }) => isAlignedWithAny(phrase, parts.values()));
}

/** Whether a line beyond the outermost row is the rest of a wrapped cell, or a heading over several columns. */
function belongsAtEnd(line: Line | undefined, row: Line, columns: Columns, rules: Rules): boolean {
  const [first] = line?.phrases ?? [];
  if (!line || !first || Math.abs(line.fontSize - row.fontSize) > 0.25 * row.fontSize) return false;
  const table = spanAround(columns.list);
  const drop = dropBetween(line, row);
  const isAbove = line.baseline < row.baseline;
  const [top = 0, bottom = 0] = [line, row].map(middleHeight).sort((a, b) => a - b);
  if (isCrossed(rules, table, top, bottom)) return false;
  const inFirstColumn = first.left < (columns.list[0] as Span).right;
  if (listParts(line).some((phrase) => columns.isSpanning(phrase) || !isInColumn(phrase, columns))) {
    const isOverColumns = line.phrases.length > 1 || isRuledBetween(rules.level, top, bottom, centre(first));
    const isWithin = line.phrases.every((phrase) => overlap(phrase, table) > 0.7 * width(phrase));
    return isAbove && drop < DROP.heading && isOverColumns && isWithin && !(inFirstColumn && columns.isSpanning(first));
  }
  if (drop > DROP.wrapped) return false;
  const neighbour = row.phrases.find((phrase) => overlap(phrase, first) > 0);
  if (!inFirstColumn || drop < 0.8) return true;
  // A caption or a paragraph starts at the margin too, so this must look like the same cell.
  if (!neighbour || neighbour.isBold !== first.isBold || first.right > (columns.list[1] ?? table).left) return false;
  const [upper, lower] = isAbove ? [first, neighbour] : [neighbour, first];
  const room = Math.max(width(columns.list[0] as Span), 0.6 * ((columns.list[1] ?? table).left - table.left));
  const isFull = width(upper) + width(lower.words[0] as Span) + first.fontSize / 3 > room;
  return /^\p{Ll}/u.test(lower.text) || (isFull && !/[.:]$/.test(first.text) && !first.text.includes(': '));
}
