// Finds where a table with no grid begins and ends: it grows up and down from the line that lines up best.
import { centre, overlap, type Span, spanAround, width } from '../geometry.js';
import { Columns } from './columns.js';
import { areAligned, type Line, middleHeight, type Phrase, splitTight } from './phrases.js';
import { isRuledBetween, type Rules, rulesBetween } from './rules.js';

/** These distances between baselines are in multiples of the font size. */
const DROP = { wrapped: 1.55, heading: 2.4, row: 2.8, alignedRow: 4.5 };
/** How many lines with one phrase, such as those of a tall cell, may stand between two rows. */
const MOST_LONE_LINES = 12;
const NEIGHBOURS = [-1, 1, -2, 2, -3, 3, -4, 4, -6, 6];

/** `carried` are the columns of a table that ended the page before, with which a single row may line up. */
export function findBlocks(lines: Line[], rules: Rules, carried: Span[] = []): Line[][] {
  const score = (line: Line, at: number) => {
    if (line.phrases.length < 2) return 0;
    const around = NEIGHBOURS.map((step) => lines[at + step]?.phrases ?? []).filter((it) => it.length > 1);
    const others = [...around.flat(), ...(at < 5 ? carried : [])];
    const aligned = line.phrases.filter((phrase) => others.some((other) => areAligned(phrase, other))).length;
    return aligned - (line.phrases.length - aligned) / 4;
  };
  const seeds = lines.map((line, at) => ({ at, score: score(line, at) })).filter((it) => it.score > 1);
  const free: (Line | undefined)[] = [...lines];
  const blocks: Line[][] = [];
  for (const { at } of seeds.sort((a, b) => b.score - a.score)) {
    const seed = free[at];
    if (!seed) continue;
    const columns = new Columns();
    for (const phrase of seed.phrases) columns.add(phrase, seed);
    const end = grow(free, at, 1, columns, rules);
    const start = grow(free, at, -1, columns, rules);
    blocks.push(lines.slice(start, end + 1));
    free.fill(undefined, start, end + 1);
  }
  return blocks;
}

const dropBetween = (a: Line, b: Line): number => Math.abs(b.baseline - a.baseline) / Math.min(a.fontSize, b.fontSize);

/** The index of the block's last line in one direction. */
function grow(lines: (Line | undefined)[], seed: number, step: 1 | -1, columns: Columns, rules: Rules): number {
  let [end, widestDrop, spanningLines] = [seed, 0, 0];
  for (let at = seed + step; Math.abs(at - end) <= MOST_LONE_LINES; at += step) {
    const [line, last] = [lines[at], lines[at - step] as Line];
    if (!line) break;
    const drop = dropBetween(last, line);
    const parts = line.phrases.flatMap(splitTight);
    const fitting = parts.filter((part) => !columns.isSpanning(part));
    const aligned = fitting.filter((part) => isInColumn(part, columns));
    const isSpanning = fitting.length < parts.length;
    const isRow = line.phrases.length > 1 || (!isSpanning && aligned.length > 1);
    const isWellAligned = !isSpanning && aligned.length >= 0.6 * parts.length;
    if (drop > Math.max(isWellAligned ? DROP.alignedRow : DROP.row, 1.15 * widestDrop)) break;
    if (line.fontSize > 1.35 * last.fontSize) break;
    if (isRow) {
      const followsGap = spanningLines > 0 || (widestDrop > 0 && drop > 1.5 * widestDrop);
      const isHeading = step < 0 && !isSpanning && !followsGap && parts.every(({ kind }) => kind !== 'amount');
      if (!isHeading && (followsGap ? !isWellAligned : aligned.length < Math.max(1, 0.4 * parts.length))) break;
      if (!isSpanning) for (const phrase of line.phrases) addPhrase(phrase, line, columns);
      [end, widestDrop, spanningLines] = [at, Math.max(widestDrop, drop), 0];
    } else if (isSpanning && ++spanningLines > 1) break;
  }
  while (belongsAtEnd(lines[end + step], lines[end] as Line, columns, rules)) end += step;
  return end;
}

function addPhrase(phrase: Phrase, line: Line, columns: Columns): void {
  for (const part of columns.isSpanning(phrase) ? splitTight(phrase) : [phrase]) columns.add(part, line);
}

function isInColumn(phrase: Phrase, columns: Columns): boolean {
  for (const column of columns.under(phrase))
    for (const other of column.parts.values()) if (areAligned(phrase, other)) return true;
  return false;
}

/** Whether a line beyond the outermost row is the rest of a wrapped cell, or a heading over several columns. */
function belongsAtEnd(line: Line | undefined, row: Line, columns: Columns, rules: Rules): boolean {
  const [first] = line?.phrases ?? [];
  if (!line || !first || Math.abs(line.fontSize - row.fontSize) > 0.25 * row.fontSize) return false;
  const table = spanAround(columns.list);
  const drop = dropBetween(line, row);
  const isAbove = line.baseline < row.baseline;
  const [top = 0, bottom = 0] = [line, row].map(middleHeight).sort((a, b) => a - b);
  const crossesTable = ({ from, to }: { from: number; to: number }) =>
    overlap({ left: from, right: to }, table) > 0.9 * width(table);
  if ([rules.level, rules.shadeEdges].some((it) => rulesBetween(it, top, bottom).some(crossesTable))) return false;
  const inFirstColumn = first.left < (columns.list[0] as Span).right;
  if (line.phrases.some((phrase) => columns.isSpanning(phrase) || !isInColumn(phrase, columns))) {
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
  const isFull = width(upper) + width(lower.words[0] as Span) + first.fontSize / 3 > width(columns.list[0] as Span);
  return /^\p{Ll}/u.test(lower.text) || (isFull && !/[.:]$/.test(first.text) && !first.text.includes(': '));
}
