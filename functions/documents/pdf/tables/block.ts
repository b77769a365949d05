// Reads a run of lines as columns and rows, before it is known whether they are a table.

import { groupRuns, overlap, type Span, spanAround, width } from '../geometry.js';
import { placeInColumns } from './cells.js';
import { Clues } from './clues.js';
import { findColumns } from './columns.js';
import { countHeadingRows, dropGroupHeadings, joinHeadingsToValues } from './headings.js';
import { hasAmounts, type Line, listParts, middleHeight, type Phrase } from './phrases.js';
import { findRows, type Row } from './rows.js';
import { type Rules, rulesBetween } from './rules.js';
import type { ColumnKinds } from './values.js';

export interface Block {
  phrases: Phrase[];
  columns: Span[];
  kinds: ColumnKinds;
  rows: Row[];
  /** Whether a rule or the edge of shading runs between some of its rows. */
  isRuled: boolean;
  isDrawnByRows: boolean;
  /** It is 0 if the first row is data, and `undefined` if nothing shows. */
  headingRows?: number;
}

/** How much of a table's width a rule must cross to part its rows, and to end its heading. */
const CROSSED = { rows: 0.65, heading: 0.93 };

const MOST_HEADING_LINES = 3;

export function readBlock(lines: Line[], rules: Rules): Block {
  const phrases = lines.flatMap((line) => line.phrases);
  const found = findColumns(lines, rules.upright);
  const edges = findEdges(lines, spanAround(phrases), rules);
  const heights = (least: number) => edges.filter(({ share }) => share > least).map(({ y }) => y);
  const read = (): Block => {
    const columns = found.list.map(({ left, right }) => ({ left, right }));
    const placed = lines.map((line) => placeInColumns(line, columns));
    const clues = new Clues(placed, columns);
    const rows = findRows(placed, heights(CROSSED.rows), clues);
    const headingRows = countHeadingRows(rows, clues.kinds, heights(CROSSED.heading));
    return {
      phrases,
      columns,
      kinds: clues.kinds,
      rows,
      isRuled: heights(CROSSED.rows).length > 0,
      isDrawnByRows: clues.isDrawnByRows,
      headingRows,
    };
  };
  const block = read();
  const headingEnd = findHeadingEnd(block);
  if (!headingEnd) return block;
  dropGroupHeadings(found, headingEnd);
  joinHeadingsToValues(found, headingEnd, rules);
  return found.list.length < block.columns.length ? read() : block;
}

/** The last line of the heading. One that stands over none of its values is known only by having no values itself. */
function findHeadingEnd({ rows, headingRows }: Block): Line | undefined {
  if (rows.length < 2) return undefined;
  const lines = rows.flat().slice(0, MOST_HEADING_LINES + 1);
  const firstValues = lines.findIndex((line) => hasAmounts({ phrases: listParts(line) }));
  const aboveValues = lines.slice(0, Math.max(0, firstValues)).findLast(({ phrases }) => phrases.length > 2);
  const known = rows[(headingRows ?? 1) - 1]?.at(-1);
  const isFuller =
    aboveValues &&
    (!headingRows ||
      !known ||
      (aboveValues.phrases.length >= 2 * known.phrases.length && aboveValues.baseline > known.baseline));
  return isFuller ? aboveValues : known;
}

/** The heights of the rules and the edges of shading between a block's lines, and the share of it that each crosses. */
function findEdges(lines: Line[], table: Span, { level, shadeEdges }: Rules): { y: number; share: number }[] {
  const [top, bottom] = [middleHeight(lines[0] as Line), middleHeight(lines.at(-1) as Line)];
  return [level, shadeEdges]
    .flatMap((rules) => groupRuns(rulesBetween(rules, top, bottom), (a, b) => a.at === b.at))
    .map((pieces) => {
      const lengths = pieces.map(({ from, to }) => Math.max(0, overlap({ left: from, right: to }, table)));
      return { y: pieces[0]?.at ?? 0, share: lengths.reduce((a, b) => a + b) / width(table) };
    });
}
