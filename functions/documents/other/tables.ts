// Reads the library's tables into the rows that a Word file's tables have.
import { oneLine } from '../markdown.js';
import { isShown, joinShown } from '../office/docx-pieces.js';
import { repeatText } from '../office/merged-cells.js';
import { type RemarkedCell, RemarkedRows } from '../office/remarked-rows.js';
import type { Block, Table } from './anydoc.js';
import type { Cue, Cues } from './cues.js';
import { hasWords, listPieces, sortPieces, writeMarker } from './paragraphs.js';

/** Between a cell's paragraphs. Like a line break it keeps figures apart, but it does not end a struck phrase. */
const GAP: Cue = { text: '\t' };

/** Edges that are closer than this are meant to be one. */
const SAME_EDGE = 40;

/** `lines` are for after the table. */
export function readTable({ grid }: Table, cues: Cues, count: (text: string) => void) {
  const table = new RemarkedRows(count);
  const lines = new Set<string>();
  /** The cells that are merged over rows, by their columns. */
  const merged = new Map<number, RemarkedCell>();
  const findStart = measureIndents(grid, cues);
  for (const [at, row] of grid.entries()) {
    const cells = row.flatMap(({ cell, originCol }, column): RemarkedCell | [] => {
      if (!cell) return (originCol === column && merged.get(column)) || [];
      const { pieces, comments, lines: own } = sortPieces(flatten(cell.blocks, cues));
      for (const line of own) lines.add(line);
      const [text, end] = [oneLine(joinShown(pieces).trimEnd()), column + cell.colSpan];
      const start = column === 0 ? findStart(at, end) : column;
      if (cell.rowSpan > 1) {
        merged.set(column, { text: repeatText(text), start, end, continues: text !== '', pieces: [], comments: [] });
      }
      return { text, start, end, pieces, comments };
    });
    table.addRow(cells, {});
  }
  return { rows: table.rows, lines: [...table.remarks, ...lines] };
}

/**
 * The library places cells by their right edges, so it stretches the first cell of a row that starts further right.
 * This gives the column in which a row's first cell starts.
 */
function measureIndents(grid: Table['grid'], cues: Cues): (row: number, end: number) => number {
  /** Where each column starts, by its number. */
  const places: number[] = [];
  const lefts = grid.map((row) => {
    const [left, ...rights] = flatten(row[0]?.cell?.blocks ?? [], cues).find(({ edges }) => edges)?.edges ?? [];
    const ends = row.flatMap(({ cell }, column) => (cell ? column + cell.colSpan : []));
    if (ends.length === rights.length) for (const [at, end] of ends.entries()) places[end] ??= rights[at] ?? 0;
    return left ?? -Infinity;
  });
  return (row, end) => {
    const left = (lefts[row] ?? -Infinity) + SAME_EDGE;
    return Math.max(
      0,
      places.slice(0, end).findLastIndex((place) => place <= left),
    );
  };
}

/** Everything inside a cell as one paragraph. A table inside it reads `a / b; c / d`. */
function flatten(blocks: Block[], cues: Cues): Cue[] {
  return blocks.flatMap(({ content, text, list, table, blocks: inner = [] }): Cue[] => {
    if (content || text) {
      const pieces = listPieces(content ?? [{ kind: 'text', text }], cues);
      const marker = sortPieces(pieces).marker?.text;
      return [
        ...mark(
          marker,
          pieces.filter(({ role }) => role !== 'marker'),
        ),
        GAP,
      ];
    }
    if (list) return list.items.flatMap((item, at) => mark(writeMarker(list, at), flatten(item.blocks, cues)));
    if (!table) return flatten(inner, cues);
    const rows = table.grid.map((row) =>
      join(
        row.map(({ cell }) => flatten(cell?.blocks ?? [], cues).slice(0, -1)),
        ' / ',
      ),
    );
    return [
      ...join(
        rows.filter((row) => row.length > 0),
        '; ',
      ),
      GAP,
    ];
  });
}

/** A number comes and goes with its item's words. It also shows without any, as in a column of row numbers. */
function mark(marker: string | undefined, pieces: Cue[]): Cue[] {
  const worded = pieces.filter(hasWords);
  const shows = marker && (worded.length > 0 ? worded.some(isShown) : marker !== '-');
  return shows ? [{ text: `${marker} ` }, ...pieces] : pieces;
}

const join = (parts: Cue[][], text: string): Cue[] =>
  parts.some((part) => part.some(hasWords)) ? parts.flatMap((part, at) => (at > 0 ? [{ text }, ...part] : part)) : [];
