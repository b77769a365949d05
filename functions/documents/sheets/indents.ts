// A pivot table or a statement shows by an indent that a row is part of the one above it, and must not be added to it.
import { type Row, unpackRow } from './rows.js';

const MARK = '↳';
const MOST_LEVELS = 8;

/** For each column with an outline, its indents from the least. Those up to the first cell's are only a margin. */
export type Indents = Map<number, number[]>;

/** A column has an outline only if it comes back to its margin. Otherwise its first cell may be a centred heading. */
export function listIndents(rows: Row[]): Indents {
  const indents: Indents = new Map();
  const outlined = new Set<number>();
  for (const [at, { slots }] of rows.entries()) {
    if (slots === rows[at - 1]?.slots) continue;
    for (const { column, indent } of slots) {
      const known = indents.get(column);
      if (!known) indents.set(column, [indent]);
      else if (indent <= (known[0] ?? 0) && known.length > 1) outlined.add(column);
      else if (indent > (known[0] ?? 0) && !known.includes(indent)) known.push(indent);
    }
  }
  return new Map([...outlined].map((column) => [column, indents.get(column)?.sort((a, b) => a - b) ?? []]));
}

/** The texts of a row, each with a mark for every level that it is indented. */
export function markIndents(row: Row, indents: Indents): string[] {
  if (indents.size === 0) return row.texts.split('\n');
  return unpackRow(row).map(({ slot, text }) => {
    const level = indents.get(slot.column)?.indexOf(slot.indent) ?? 0;
    return level > 0 ? `${MARK.repeat(Math.min(level, MOST_LEVELS))} ${text}` : text;
  });
}
