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

/** `lines` are for after the table. */
export function readTable({ grid }: Table, cues: Cues, count: (text: string) => void) {
  const table = new RemarkedRows(count);
  const lines = new Set<string>();
  /** The cells that are merged over rows, by their columns. */
  const merged = new Map<number, RemarkedCell>();
  for (const row of grid) {
    const cells = row.flatMap(({ cell, originCol }, start): RemarkedCell | [] => {
      if (!cell) return (originCol === start && merged.get(start)) || [];
      const { pieces, comments, lines: own } = sortPieces(flatten(cell.blocks, cues));
      for (const line of own) lines.add(line);
      const [text, end] = [oneLine(joinShown(pieces).trimEnd()), start + cell.colSpan];
      if (cell.rowSpan > 1) {
        merged.set(start, { text: repeatText(text), start, end, continues: text !== '', pieces: [], comments: [] });
      }
      return { text, start, end, pieces, comments };
    });
    table.addRow(cells, {});
  }
  return { rows: table.rows, lines: [...table.remarks, ...lines] };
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
