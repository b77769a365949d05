// Reads the tables that have no full grid, from how their text lines up.
import { groupRuns, overlap, type Span, spanAround, width } from '../geometry.js';
import { findBlocks } from './blocks.js';
import { type CellLine, findColumns, middleOfGap, placeInColumns } from './columns.js';
import { mergeHeading } from './heading-groups.js';
import { countHeadingRows, isBold, joinHeadingsToValues } from './headings.js';
import { areAligned, groupLines, type Line, middleHeight, type Phrase } from './phrases.js';
import { type Row, RowFinder, rowText } from './rows.js';
import { type Rules, rulesBetween } from './rules.js';
import { boxAround, type Table } from './table.js';
import { detectValue } from './values.js';
import { areDrawnApart, areUnrelated, countCrossings, isProse } from './zones.js';

const MOST_COLUMNS = 60;
/** A block that is two tables is read again as two, this many times over at most. */
const MOST_SPLITS = 12;

export function findAlignedTables(phrases: Phrase[], rules: Rules, carried?: Span[], splits = 0): Table[] {
  return findBlocks(groupLines(phrases), rules, carried).flatMap((lines) => {
    const block = readBlock(lines, rules);
    const parts = splits < MOST_SPLITS && splitSideBySide(block, rules);
    return parts
      ? parts.flatMap((part) => findAlignedTables(part, rules, carried, splits + 1))
      : (toTable(block, rules) ?? []);
  });
}

interface Block {
  phrases: Phrase[];
  columns: Span[];
  rows: Row[];
  finder: RowFinder;
  edges: number[];
  headingRows?: number;
}

function readBlock(lines: Line[], rules: Rules): Block {
  const phrases = lines.flatMap((line) => line.phrases);
  const found = findColumns(lines, rules.upright);
  const edges = findEdges(lines, spanAround(phrases), rules);
  const read = (): Block => {
    const columns = found.list.map(({ left, right }) => ({ left, right }));
    const placed = lines.map((line) => placeInColumns(line, columns));
    const finder = new RowFinder(placed, columns);
    const rows = finder.findRows(placed, edges);
    return { phrases, columns, rows, finder, edges, headingRows: countHeadingRows(rows, finder.kinds, edges) };
  };
  const block = read();
  const headingEnd = block.rows[(block.headingRows || 1) - 1]?.at(-1) as Line;
  const hasValues =
    block.headingRows === 0 && block.finder.kinds.some((kind, at) => kind && block.rows[0]?.[0]?.cells[at]);
  return !hasValues && block.rows.length > 1 && joinHeadingsToValues(found, headingEnd.baseline, rules)
    ? read()
    : block;
}

/** The heights at which rules or the edges of shading cross most of a table. An underlined word is no such rule. */
function findEdges(lines: Line[], table: Span, { level, shadeEdges }: Rules): number[] {
  const [top, bottom] = [middleHeight(lines[0] as Line), middleHeight(lines.at(-1) as Line)];
  return [level, shadeEdges].flatMap((rules) =>
    groupRuns(rulesBetween(rules, top, bottom), (a, b) => a.at === b.at).flatMap((pieces) => {
      const covered = pieces.reduce(
        (sum, { from, to }) => sum + Math.max(0, overlap({ left: from, right: to }, table)),
        0,
      );
      return covered > 0.65 * width(table) ? (pieces[0]?.at ?? []) : [];
    }),
  );
}

const divideAt = (phrases: Phrase[], x: number): [Phrase[], Phrase[]] => [
  phrases.filter(({ left }) => left < x),
  phrases.filter(({ left }) => left >= x),
];

function splitSideBySide({ phrases, columns, rows }: Block, rules: Rules): Phrase[][] | undefined {
  const gaps = columns.slice(1).map((column, at) => middleOfGap(columns[at] as Span, column));
  const apart = gaps.filter((x) => areDrawnApart(...divideAt(phrases, x)));
  // Cells that are centred in their row stand at other heights too, but they give each row a value on both sides.
  const areRowsWhole = rows.filter((row) => row.length > 1 && rowText(row).every(Boolean)).length >= rows.length / 2;
  for (const x of apart.filter((it) => countCrossings(rules, it, phrases) <= 2)) {
    const sides = divideAt(phrases, x);
    const areTwoTables = apart.length === 1 && x !== gaps[0] && x !== gaps.at(-1) && rows.length > 2;
    if (areTwoTables || sides.every(isProse) || (!areRowsWhole && areUnrelated(...sides))) return sides;
  }
  return undefined;
}

function toTable(block: Block, rules: Rules): Table | undefined {
  const { phrases, columns, rows, headingRows } = block;
  const verdict = judge(block);
  if (verdict === 'text') return undefined;
  const table = { ...boxAround(phrases), phrases, startsBold: isBold(rows[0] as Row) };
  if (verdict === 'rows') return { ...table, rows: rows.flat().map((line) => line.phrases.map(({ text }) => text)) };
  const body = rows.slice(headingRows || 1).map(rowText);
  const head = rows.slice(0, headingRows || 1).flat();
  const hasHeading = headingRows === undefined ? undefined : headingRows > 0;
  return {
    ...table,
    columns,
    hasHeading,
    isPlain: verdict === 'labels',
    rows: [hasHeading ? mergeHeading(head, columns, rules) : rowText(head), ...body],
  };
}

/** Whether a block is a table, rows whose columns are in doubt, or text that is best read as it is drawn. */
function judge({ phrases, columns, rows, finder, edges, headingRows }: Block): 'table' | 'labels' | 'rows' | 'text' {
  const [first, second] = columns;
  if (!first || !second) return 'text';
  const body = rows.slice(headingRows).flat();
  const cells = columns.map((_, at) => body.flatMap((line) => line.cells[at] ?? []));
  const isAligned = (cell: Phrase, at: number, column: Phrase[]) =>
    column.length === 1 ||
    [-2, -1, 1, 2].some((step) => column[at + step] && areAligned(cell, column[at + step] as Phrase));
  const aligned = cells.flatMap((column) => column.filter(isAligned)).length / cells.flat().length;
  const holdsTwoAmounts = ({ words }: Phrase) =>
    words.length > 1 && words.every(({ text }) => detectValue(text) === 'amount');
  const isFused = (line: CellLine) =>
    line.cells.some(
      (cell, at) =>
        cell &&
        (cell.kind
          ? cell.kind === 'amount' && overlap(cell, columns[at + 1] ?? columns[at - 1] ?? cell) > 0
          : holdsTwoAmounts(cell) && !/\(/.test(cell.text)),
    );
  const hasValues = finder.kinds.some(Boolean);
  const isByColumns = areDrawnApart(...divideAt(phrases, middleOfGap(first, second))) && body.length > 2;
  const doubt = isByColumns && hasValues ? 'rows' : 'text';
  const lines = rows.flat();
  // The widest spaces of justified lines, and the labels of a chart, line up here and there by chance.
  const gaps = lines.flatMap(({ phrases: all }) =>
    all.slice(1).map((it, at) => -overlap(it, all[at] as Phrase) / it.fontSize),
  );
  const isJustified =
    !hasValues &&
    edges.length === 0 &&
    gaps.every((gap) => gap < 2.5) &&
    phrases.some(({ text }) => /^\p{Ll}/u.test(text));
  const isScattered =
    rows.filter((row) => rowText(row).filter(Boolean).length > 1).length < (headingRows ? 0.25 : 0.5) * rows.length;
  const isSlight = rows.length === 2 && !headingRows && !hasValues && !rows.every((row) => rowText(row).every(Boolean));
  if ((isJustified && (rows.length < 4 || aligned < 0.95)) || isScattered || isSlight) return 'text';
  if (columns.length > MOST_COLUMNS || body.filter(isFused).length > 0.2 * body.length) return 'rows';
  if (
    aligned < 0.7 ||
    (cells.filter((column) => column.length === 1).length > columns.length / 2 && !headingRows && rows.length > 1)
  )
    return doubt;
  if (headingRows && (columns.length > 2 || rows.length > 2)) return 'table';
  // An index or a list of names is set in wide columns that are read one after the other.
  if (isByColumns && !hasValues && edges.length === 0 && second.left - first.left > 140 && rows.length > 8)
    return 'text';
  if (columns.length > 2) return 'table';
  // Two columns with no heading are more often labels and their values, which read better as lines.
  const isLabelled =
    hasValues || (cells[0] as Phrase[]).filter(({ text }) => text.endsWith(':')).length > body.length / 2;
  if (isLabelled) return 'labels';
  return edges.length > 0 || (isByColumns && rows.length > 4) ? 'table' : isByColumns ? 'text' : 'labels';
}
