// Rows and columns are counted from 1, as a spreadsheet counts them.

export interface CellRange {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export const LAST_COLUMN = 16_384;

/** The column of an address such as `AB12`, or 0 if it names none. */
export function parseColumn(address: string): number {
  let column = 0;
  for (let at = 0; at < 3 && address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return column;
}

export function formatColumn(column: number): string {
  if (column < 1) return '';
  return formatColumn(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

export const formatAddress = (row: number, column: number): string => `${formatColumn(column)}${row}`;

/** Reads `B3:D7` or `B3`. */
export function parseRange(text = ''): CellRange | undefined {
  const match = /^([A-Z]{1,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?$/i.exec(text.replaceAll('$', ''));
  if (!match) return undefined;
  const [, left = '', top, right = left, bottom = top] = match;
  return { top: Number(top), left: parseColumn(left), bottom: Number(bottom), right: parseColumn(right) };
}

export function formatRange({ top, left, bottom, right }: CellRange): string {
  const first = formatAddress(top, left);
  return top === bottom && left === right ? first : `${first}:${formatAddress(bottom, right)}`;
}

export const contains = ({ top, left, bottom, right }: CellRange, row: number, column: number): boolean =>
  row >= top && row <= bottom && column >= left && column <= right;
