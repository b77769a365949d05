// A workbook that tracks changes has the new values in its cells, and the old ones in a log. This words that log.
import { oneLine, remarkOnChange, textCounter } from '../markdown.js';

interface Change {
  words: string;
  author?: string;
  cell?: string;
}

export class ChangeLog<SheetId> {
  /** `moves` is how often the sheet's cells had been moved. After any later move, an address may be another cell's. */
  private readonly sheets = new Map<SheetId, { changes: (Change & { moves: number })[]; moves: number }>();
  private readonly count = textCounter();

  /** Takes a change that nobody has reviewed. */
  add(id: SheetId, change: Change): void {
    const sheet = this.findSheet(id);
    this.count(change.words);
    sheet.changes.push({ ...change, moves: sheet.moves });
  }

  /** Is told of each change that moves cells, reviewed or not. */
  noteMove(id: SheetId): void {
    this.findSheet(id).moves++;
  }

  listRemarks(id: SheetId): string[] {
    const sheet = this.findSheet(id);
    return sheet.changes.map(({ words, author, cell, moves }) =>
      remarkOnChange(words, author, cell && moves < sheet.moves ? `what was then ${cell}` : cell),
    );
  }

  private findSheet(id: SheetId) {
    const sheet = this.sheets.get(id) ?? { changes: [], moves: 0 };
    this.sheets.set(id, sheet);
    return sheet;
  }
}

export const quoteValue = (text: string): string => oneLine(text) && `"${oneLine(text)}"`;

/** Each value is quoted, or is empty for an empty cell. */
export function describeNewValue(before: string, after: string): string {
  if (before && after) return `${before} would become ${after}`;
  return before ? `deletes ${before}` : after && `inserts ${after}`;
}

/** `cell` is an address in the row or column, and `lost` has the quoted values that go with it. */
export function describeLineChange(isInserted: boolean, isRow: boolean, cell: string, lost: string[]): string {
  const place = isRow ? `row ${/\d+/.exec(cell)}` : `column ${/[A-Z]+/.exec(cell)}`;
  return `${isInserted ? 'inserts' : 'deletes'} ${place} ${lost.join(' ')}`;
}
