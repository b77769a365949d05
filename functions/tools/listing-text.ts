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

/** As many whole rows as fit. When that is not all of them, a last line gives the total and how to get the rest. */
export function listRows(rows: string[], options: RowOptions): string {
  const { noun, offset = 0, maxBytes = LIMITS.listingTextBytes, rest } = options;
  if (offset >= rows.length) return `[There are only ${rows.length} ${noun}. Start earlier.]`;
  const most = Math.min(rows.length, options.end ?? rows.length, offset + LIMITS.pagedTextLines - 2);
  let end = offset;
  for (let room = maxBytes - 300; end < most; end++) {
    room -= Buffer.byteLength(rows[end] ?? '') + 1;
    if (room < 0) break;
  }
  const shown = rows.slice(offset, end).join('\n');
  if (end - offset === rows.length) return shown;
  return `${shown}\n[${offset + 1} to ${end} of ${rows.length} ${noun}.${end < rows.length ? ` ${rest(end)}` : ''}]`;
}
