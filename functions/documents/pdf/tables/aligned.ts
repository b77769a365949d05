// Reads the tables that have no full grid, from how their text lines up.
import type { Span } from '../geometry.js';
import { type Block, readBlock } from './block.js';
import { findBlocks } from './block-ends.js';
import { middleOfGap } from './columns.js';
import { mergeHeading } from './heading-groups.js';
import { isBold, isFormLike } from './headings.js';
import { byOrder, groupLines, type Phrase } from './phrases.js';
import { readRows } from './row-spans.js';
import { countCells, type Row, rowText } from './rows.js';
import type { Rules } from './rules.js';
import { boxAround, type Table } from './table.js';
import { judge } from './verdict.js';
import { areDrawnApart, areUnrelated, divideAt, isProse, isRuledAcross } from './zones.js';

/** A block that is two tables side by side is read again as two, this many times over at most. */
const MOST_SPLITS = 6;

/** `carried` are the columns of the tables that ended the page before. */
export function findAlignedTables(phrases: Phrase[], rules: Rules, carried: Span[], splits = 0): Table[] {
  return findBlocks(groupLines(phrases), rules, carried).flatMap((lines) => {
    const block = readBlock(lines, rules);
    const sides = splits < MOST_SPLITS && splitSideBySide(block, rules);
    return sides
      ? sides.flatMap((side) => findAlignedTables(side, rules, carried, splits + 1))
      : (toTable(block, rules) ?? []);
  });
}

function splitSideBySide({ phrases, columns, kinds, rows }: Block, rules: Rules): Phrase[][] | undefined {
  const gaps = columns.slice(1).map((column, at) => middleOfGap(columns[at] as Span, column));
  const drawn = phrases.toSorted(byOrder);
  const apart = gaps.filter((x) => areDrawnApart(...divideAt(drawn, x)));
  // Cells that are centred in their row stand at other heights too, but they give each row a value on both sides.
  const areRowsWhole =
    rows.filter((row) => row.length > 1 && countCells(row) === columns.length).length >= rows.length / 2;
  for (const x of apart.filter((it) => !isRuledAcross(rules, it, phrases))) {
    const [sides, at] = [divideAt(phrases, x), gaps.indexOf(x)];
    // Each of two tables is drawn row by row, and starts with its own labels.
    const areTwoTables = apart.length === 1 && at > 0 && at < gaps.length - 1 && !kinds[at + 1] && rows.length > 4;
    // A letter's or an invoice's head has its labels and their values beside an address.
    const isBesideForm = isFormLike(rows, at + 1) || (isFormLike(rows, at - 1) && !kinds[at + 1]);
    if (areTwoTables || isBesideForm || sides.every(isProse) || (!areRowsWhole && areUnrelated(...sides))) return sides;
  }
  return undefined;
}

function toTable(block: Block, rules: Rules): Table | undefined {
  const { phrases, columns, rows, headingRows } = block;
  const verdict = judge(block);
  if (verdict === 'text') return undefined;
  const table = { ...boxAround(phrases), phrases, startsBold: isBold(rows[0] as Row) };
  if (verdict === 'rows') return { ...table, rows: rows.flat().map((line) => line.phrases.map(({ text }) => text)) };
  const texts = block.isDrawnByRows ? readRows(rows.slice(headingRows)) : rows.slice(headingRows).map(rowText);
  if (headingRows) texts.unshift(mergeHeading(rows.slice(0, headingRows).flat(), columns, rules));
  const hasHeading = headingRows === undefined ? undefined : headingRows > 0;
  return { ...table, rows: texts, columns, hasHeading, isPlain: verdict === 'labels' };
}
