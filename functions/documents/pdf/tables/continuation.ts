// A table that goes on over a page keeps its columns and its heading, even where the page shows neither.
import { overlap, type Span, spanAround } from '../geometry.js';
import type { Table } from './table.js';
import { detectValue, findColumnKind, type ValueKind } from './values.js';

/** What the next page needs to know of the table that ends a page. */
export interface OpenTable {
  columns: Span[];
  heading: string[];
  hasHeading?: boolean;
  startsBold: boolean;
  kinds: (ValueKind | undefined)[];
}

const kindsOf = (rows: string[][], at: number) =>
  rows.flatMap((row) => (row[at] ? [detectValue(row[at].replaceAll('\n', ' '))] : []));

export function leaveOpen({ columns, rows, hasHeading, startsBold }: Table): OpenTable | undefined {
  const [heading = [], ...body] = rows;
  return (
    columns && {
      columns,
      heading,
      hasHeading,
      startsBold,
      kinds: columns.map((_, at) => findColumnKind(kindsOf(body, at))),
    }
  );
}

/**
 * The table as a part of the open one, or `undefined` if it is another. `followsTitle` says that there is text above it
 * which the page before does not have.
 */
export function continueTable(open: OpenTable, table: Table, followsTitle: boolean): Table | undefined {
  const { columns, rows } = table;
  const [first = []] = rows;
  if (!columns || open.heading.filter(Boolean).join() === first.filter(Boolean).join()) return undefined;
  // A book's odd and even pages have different margins.
  const shifts = [0, spanAround(open.columns).left - table.left, spanAround(open.columns).right - table.right];
  for (const shift of shifts) {
    const moved = columns.map(({ left, right }) => ({ left: left + shift, right: right + shift }));
    const places = moved.map((column) => locate(column, open.columns));
    if (places.includes(-1) || (shift !== 0 && columns.length < open.columns.length && !isPinned(moved, open)))
      continue;
    const placed = rows.map((row) => open.columns.map((_, at) => row.filter((text, it) => text && places[it] === at)));
    if (placed.flat().filter((texts) => texts.length > 1).length > 0.1 * rows.length) continue;
    const body = placed.map((row) => row.map((texts) => texts.join(' ')));
    if (!isMoreData(open, body, table, followsTitle)) return undefined;
    const widened = open.columns.map((it, at) => spanAround([it, ...moved.filter((_, index) => places[index] === at)]));
    return {
      ...table,
      rows: open.hasHeading === false ? body : [open.heading, ...body],
      columns: widened.map(({ left, right }) => ({ left: left - shift, right: right - shift })),
      hasHeading: open.hasHeading,
      startsBold: open.startsBold,
      isPlain: table.isPlain && !open.hasHeading,
    };
  }
  return undefined;
}

/** Whether both outer edges agree, so that no column can be taken for its neighbour. */
function isPinned(moved: Span[], open: OpenTable): boolean {
  const [a, b] = [spanAround(moved), spanAround(open.columns)];
  return Math.abs(a.left - b.left) < 8 && Math.abs(a.right - b.right) < 8;
}

/** The index of the one column that a span stands in, or -1. */
function locate(span: Span, columns: Span[]): number {
  const under = columns.filter((column) => overlap(column, span) > 0);
  return under.length === 1 ? columns.indexOf(under[0] as Span) : -1;
}

function isMoreData(open: OpenTable, body: string[][], table: Table, followsTitle: boolean): boolean {
  if (
    table.hasHeading &&
    table.rows.length > 1 &&
    (table.startsBold || body[0]?.every((text, at) => !open.kinds[at] || !detectValue(text)))
  )
    return false;
  const valueColumns = open.kinds.flatMap((kind, at) => (kind && body.some((row) => row[at]) ? at : []));
  if (valueColumns.length === 0)
    return !followsTitle && !table.startsBold && (body.length < 3 || !open.kinds.includes('amount'));
  const fits = (at: number) => (kind: ValueKind | undefined) =>
    kind === open.kinds[at] || kind === 'blank' || (kind === 'amount' && open.kinds[at] === 'year');
  const share = (rows: string[][]) => {
    const cells = valueColumns.flatMap((at) => kindsOf(rows, at).map(fits(at)));
    return cells.length === 0 ? 1 : cells.filter(Boolean).length / cells.length;
  };
  return share(body.slice(0, 1)) >= 0.5 && share(body) > 0.6;
}
