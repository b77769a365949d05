// A table that goes on after a page's end or a gap keeps its columns and its heading, even where neither shows there.
import { type Box, overlap, type Span, spanAround } from '../geometry.js';
import { groupLines, type Phrase } from './phrases.js';
import type { Table } from './table.js';
import { type ColumnKinds, detectValue, findColumnKind } from './values.js';

/** What is needed of a table to tell whether another goes on from it. */
interface OpenTable extends Pick<Table, 'hasHeading' | 'startsBold'> {
  columns: Span[];
  heading: string[];
  kinds: ColumnKinds;
  /** Whether each column has only its heading so far. */
  areEmpty: boolean[];
  /** Whether it left half of its page empty, and so had room to go on there. */
  endsEarly?: boolean;
}

/** What a page hands on to the next. */
export interface PageEnd {
  /** The tables near its end, the last one first. A footer may look like a table too. */
  tables: OpenTable[];
  /** Its first lines, without their digits. Those that the next page has too are a running head. */
  topLines: string[];
}

/** How many lines may stand between two parts of a table: at a page's top or bottom, and within a page. */
const LINES_BETWEEN = { margin: 14, page: 2 };
const SAMPLE_CELLS = 12;
const PAGE_NUMBER = /^\W*(?:page)?\W*(?:of)?\W*$|continue/i;

/** Gives each table that goes on from another its columns and heading, and drops the single rows that do not. */
export function continueTables(
  found: Table[],
  phrases: Phrase[],
  paper: Box,
  before?: PageEnd,
): { tables: Table[]; end?: PageEnd } {
  if (found.length === 0) return { tables: [] };
  const lines = groupLines(phrases);
  const countLines = (top: number, bottom: number) =>
    lines.filter(({ baseline }) => baseline > top + 1 && baseline < bottom).length;
  const topLines = lines
    .slice(0, LINES_BETWEEN.margin)
    .map((line) => line.phrases.map(({ text }) => text.replace(/\d+/g, '')).join(' '));
  const isTitle = (text: string) => !before?.topLines.includes(text) && !PAGE_NUMBER.test(text);
  let carried = before?.tables ?? [];
  const tables: Table[] = [];
  for (const table of found.toSorted((a, b) => a.top - b.top)) {
    const [above, last] = [countLines(-Infinity, table.top), tables.at(-1)];
    const followsLast =
      last &&
      table.hasHeading === false &&
      last.bottom < table.top &&
      countLines(last.bottom, table.top) <= LINES_BETWEEN.page;
    const candidates = [...(followsLast ? leaveOpen(last) : []), ...(above <= LINES_BETWEEN.margin ? carried : [])];
    const [continued] = candidates.flatMap(
      (open) => continueTable(open, table, topLines.slice(0, above).some(isTitle)) ?? [],
    );
    if (continued) carried = [];
    if (continued || table.rows.length > 1) tables.push(continued ?? table);
  }
  const open = tables
    .filter(({ bottom }) => countLines(bottom, Infinity) <= LINES_BETWEEN.margin)
    .flatMap((table) =>
      leaveOpen(table).map((it) => ({ ...it, endsEarly: table.bottom < (paper.top + paper.bottom) / 2 })),
    );
  return { tables, end: open.length > 0 ? { tables: open.reverse(), topLines } : undefined };
}

/** The kinds of a column's first cells, which are enough to tell what it holds. */
const detectKinds = (rows: string[][], at: number): ColumnKinds =>
  rows
    .filter((row) => row[at])
    .slice(0, SAMPLE_CELLS)
    .map((row) => detectValue((row[at] as string).replaceAll('\n', ' ')));

function leaveOpen({ columns, rows, hasHeading, startsBold }: Table): OpenTable[] {
  if (!columns) return [];
  const values = columns.map((_, at) => detectKinds(hasHeading === false ? rows : rows.slice(1), at));
  const areEmpty = values.map(({ length }) => length === 0);
  return [{ columns, heading: rows[0] ?? [], hasHeading, startsBold, kinds: values.map(findColumnKind), areEmpty }];
}

/** The table as a part of the open one, or `undefined` if it is another. */
function continueTable(open: OpenTable, table: Table, followsTitle: boolean): Table | undefined {
  const { columns, rows } = table;
  if (!columns || open.heading.filter(Boolean).join() === rows[0]?.filter(Boolean).join()) return undefined;
  // A book's odd and even pages have different margins. Both sides must then agree, or a column could pass for its neighbour.
  const [theirs, ours] = [spanAround(open.columns), spanAround(columns)];
  const [left, right] = [theirs.left - ours.left, theirs.right - ours.right];
  for (const shift of Math.abs(left - right) < 8 || columns.length === open.columns.length ? [0, left, right] : [0]) {
    const moved = columns.map((column) => ({ left: column.left + shift, right: column.right + shift }));
    const places = moved.map((column, at) => locate(column, findColumnKind(detectKinds(rows, at)) === 'amount', open));
    if (places.includes(-1)) continue;
    const placed = rows.map((row) =>
      open.columns.map((_, at) => row.filter((text, index) => text && places[index] === at)),
    );
    if (placed.flat().filter((texts) => texts.length > 1).length > 0.1 * rows.length) continue;
    const body = placed.map((row) => row.map((texts) => texts.join(' ')));
    if (!isMoreData(open, body, table, followsTitle)) return undefined;
    const widened = open.columns.map((column, at) =>
      spanAround([column, ...moved.filter((_, index) => places[index] === at)]),
    );
    return {
      ...table,
      rows: lendsHeading(open) ? [open.heading, ...body] : body,
      columns: widened.map((column) => ({ left: column.left - shift, right: column.right - shift })),
      hasHeading: open.hasHeading,
      startsBold: open.startsBold,
      isPlain: table.isPlain && !open.hasHeading,
    };
  }
  return undefined;
}

/** A first row that may be data is not given again, or its amounts would count twice. */
const lendsHeading = ({ heading, hasHeading }: OpenTable): boolean =>
  heading.slice(1).some(Boolean) && (hasHeading ?? !heading.some((text) => detectValue(text) === 'amount'));

/** The index of the one column that a span stands in, or -1. */
function locate(span: Span, holdsAmounts: boolean, { columns, areEmpty }: OpenTable): number {
  const under = columns.flatMap((column, at) => (overlap(column, span) > 0 ? at : []));
  if (under.length > 0) return under.length === 1 ? (under[0] as number) : -1;
  // Only the heading of an empty column shows where it is, and its numbers may stand further right than that.
  const previous = columns.findLastIndex(({ right }) => right <= span.left);
  return (holdsAmounts ? [previous, previous + 1] : [previous + 1, previous]).find((at) => areEmpty[at]) ?? -1;
}

function isMoreData(
  { kinds, areEmpty, endsEarly }: OpenTable,
  body: string[][],
  table: Table,
  followsTitle: boolean,
): boolean {
  const valueColumns = kinds.flatMap((kind, at) => (kind && body.some((row) => row[at]) ? at : []));
  if (
    table.hasHeading &&
    body.length > 1 &&
    (table.startsBold || valueColumns.every((at) => !detectKinds(body.slice(0, 1), at)[0]))
  )
    return false;
  if (endsEarly && followsTitle) return false;
  if (valueColumns.length === 0) {
    const hasNewAmounts = areEmpty.some((isEmpty, at) => isEmpty && detectKinds(body, at)[0] === 'amount');
    if (endsEarly && !hasNewAmounts) return false;
    return !followsTitle && !table.startsBold && (body.length < 3 || hasNewAmounts || !kinds.includes('amount'));
  }
  const measureFit = (rows: string[][]) => {
    const fits = valueColumns.flatMap((at) =>
      detectKinds(rows, at).map(
        (kind) => kind === kinds[at] || kind === 'blank' || (kind === 'amount' && kinds[at] === 'year'),
      ),
    );
    return fits.length === 0 ? 1 : fits.filter(Boolean).length / fits.length;
  };
  return measureFit(body.slice(0, 1)) >= 0.5 && measureFit(body) > 0.6;
}
