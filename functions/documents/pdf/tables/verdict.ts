// Much text lines up without being a table. A table that is not there says what the page does not, so doubt counts against it.
import { overlap, type Span, width } from '../geometry.js';
import type { Block } from './block.js';
import { type CellLine, listColumn } from './cells.js';
import { isLabel } from './clues.js';
import { middleOfGap } from './columns.js';
import { isBold } from './headings.js';
import { areAligned, type Phrase } from './phrases.js';
import { countCells, type Row } from './rows.js';
import { detectValue } from './values.js';
import { areDrawnApart, divideAt } from './zones.js';

/**
 * - `table`: rows and columns.
 * - `labels`: labels and their values, which read better as lines unless an earlier page gave them a heading.
 * - `rows`: each printed line whole, since the columns are in doubt.
 * - `text`: no rows at all, so it is read as it is drawn.
 */
export type Verdict = 'table' | 'labels' | 'rows' | 'text';

const ITEM_NUMBER = /^(?:[^\p{L}\p{N}]{1,2}|[([]?(?:[A-Z]?\.?\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)\]]{0,2})$/iu;
const MOST_COLUMNS = 60;
/** In points. Columns of an index or of a list of names stand at least this far apart. */
const LIST_PITCH = 140;

export function judge(block: Block): Verdict {
  const { phrases, columns, kinds, rows, isRuled, headingRows } = block;
  const [first, second] = columns;
  if (!first || !second) return 'text';
  const body = rows.slice(headingRows).flat();
  const cells = columns.map((_, at) => listColumn(body, at));
  const alignedShare = countAll(cells.map((column) => column.filter(isAligned))) / countAll(cells);
  if (isScattered(block) || isJustified(block, alignedShare) || runsOnAcrossRows(block)) return 'text';
  if (columns.length > MOST_COLUMNS || body.filter((it) => isFused(it, columns)).length > 0.2 * body.length)
    return 'rows';

  const hasValues = kinds.some(Boolean);
  const isByColumns = body.length > 2 && areDrawnApart(...divideAt(phrases, middleOfGap(first, second)));
  if (isNumberedProse(block)) return isByColumns && columns.length === 2 ? 'labels' : 'text';
  const isRagged = !headingRows && rows.length > 1 && cells.filter((it) => it.length === 1).length > columns.length / 2;
  if (alignedShare < 0.7 || isRagged) return isByColumns && hasValues ? 'rows' : 'text';
  if (headingRows && (columns.length > 2 || rows.length > 2)) return 'table';
  // A list in wide columns is read one column after the other.
  if (isByColumns && !hasValues && !isRuled && second.left - first.left > LIST_PITCH && rows.length > 8) return 'text';
  if (columns.length > 2) return 'table';
  if (hasValues || (cells[0] as Phrase[]).filter(isLabel).length > body.length / 2) return 'labels';
  if (isRuled || (isByColumns && rows.length > 4)) return 'table';
  // Two addresses side by side are drawn one after the other, and must not be mixed line by line.
  return isByColumns ? 'text' : 'labels';
}

const countAll = (columns: Phrase[][]): number => columns.reduce((sum, { length }) => sum + length, 0);

const isAligned = (cell: Phrase, at: number, column: Phrase[]): boolean =>
  column.length === 1 || column.slice(Math.max(0, at - 2), at + 3).some((it) => it !== cell && areAligned(cell, it));

/** The labels of a chart or a diagram line up here and there by chance. */
function isScattered({ rows, columns, kinds, headingRows }: Block): boolean {
  if (rows.filter((row) => countCells(row) > 1).length < (headingRows ? 0.25 : 0.5) * rows.length) return true;
  const fewest = headingRows || kinds.some(Boolean) ? columns.length / 2 : columns.length;
  return rows.length === 2 && rows.some((row) => countCells(row) < fewest);
}

/** So do the widest spaces of justified lines. */
function isJustified({ phrases, rows, kinds, isRuled }: Block, alignedShare: number): boolean {
  if (kinds.some(Boolean) || isRuled || (rows.length > 3 && alignedShare > 0.95)) return false;
  const isNear = (phrase: Phrase, at: number, line: Phrase[]) =>
    -overlap(phrase, line[at + 1] ?? phrase) < 2.5 * phrase.fontSize;
  return phrases.some(({ text }) => /^\p{Ll}/u.test(text)) && rows.flat().every((line) => line.phrases.every(isNear));
}

/** The numbers of clauses and of list items hang in columns of their own, one for each level, between whole lines. */
function isNumberedProse({ rows, columns, kinds, isRuled }: Block): boolean {
  if (columns.length > 4 || kinds.at(-1) || (isRuled && rows.length > 2)) return false;
  const lines = rows.flat().filter(({ phrases }) => phrases.length > 1);
  const wholeLines = rows
    .flat()
    .filter(
      ({ phrases: [first, ...rest] }) => rest.length === 0 && columns.every((it) => first && overlap(it, first) > 0),
    );
  if (wholeLines.length >= lines.length / 2 && columns.length === 2) return true;
  const isItem = ({ phrases }: CellLine) => phrases.length === 2 && ITEM_NUMBER.test(phrases[0]?.text ?? '');
  return (
    lines.filter(isItem).length > 0.6 * lines.length &&
    !(rows[0]?.[0] === lines[0] && !isItem(lines[0] as CellLine) && isBold(rows[0] as Row))
  );
}

/** In columns of prose, a line that would begin a row is often the middle of a sentence. */
function runsOnAcrossRows({ rows, columns, kinds, isRuled }: Block): boolean {
  const wide = columns.flatMap((column, at) => (width(column) > 15 * (rows[0]?.[0]?.fontSize ?? 0) ? at : []));
  if (wide.length < 2 || columns.length > 4 || isRuled || kinds.at(-1)) return false;
  const starts = rows.flatMap((row) => wide.flatMap((at) => row.find(({ cells }) => cells[at])?.cells[at]?.text ?? []));
  const share = starts.filter((text) => /^\p{Ll}/u.test(text)).length / starts.length;
  return share > 0.15 && share < 0.9;
}

/** Whether a line has an amount across two columns, or two amounts in one. */
function isFused({ cells }: CellLine, columns: Span[]): boolean {
  return cells.some((cell, at) => {
    if (cell?.kind === 'amount') return [columns[at - 1], columns[at + 1]].some((it) => it && overlap(cell, it) > 0);
    if (!cell || cell.kind || cell.words.length < 2 || cell.text.includes('(')) return false;
    return cell.words.every(({ text }) => detectValue(text) === 'amount');
  });
}
