import { LIMITS } from '../../common/limits.js';

interface RowOptions {
  /** What the rows are, in the plural. */
  noun: string;
  /** How many rows to pass over. */
  offset?: number;
  /** The last row that is wanted, counted from 1. */
  end?: number;
  maxBytes?: number;
  /** Says how to get the rows that did not fit. `shown` is the number of the last one that did. */
  rest(shown: number): string;
}

/** The first rows, as many as fit in `bytes` with a line end each. */
export function fitting(rows: string[], bytes: number): string[] {
  let used = 0;
  const end = rows.findIndex((row) => {
    used += Buffer.byteLength(row) + 1;
    return used > bytes;
  });
  return end < 0 ? rows : rows.slice(0, end);
}

/** As many whole rows as fit. When that is not all of them, a last line gives the total and how to get the rest. */
export function listRows(rows: string[], options: RowOptions): string {
  const { noun, offset = 0, maxBytes = LIMITS.listingTextBytes, rest } = options;
  if (offset >= rows.length) return `[There are only ${rows.length} ${noun}. Start earlier.]`;
  const most = Math.min(rows.length, options.end ?? rows.length, offset + LIMITS.pagedTextLines - 2);
  const shown = fitting(rows.slice(offset, most), maxBytes - 300);
  const end = offset + shown.length;
  const text = shown.join('\n');
  if (shown.length === rows.length) return text;
  return `${text}\n[${offset + 1} to ${end} of ${rows.length} ${noun}.${end < rows.length ? ` ${rest(end)}` : ''}]`;
}
