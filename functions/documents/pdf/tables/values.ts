// A cell may wrap, but it holds one amount or one date. So these tell rows apart, and a heading from what is under it.

export type ValueKind = 'amount' | 'year' | 'date' | 'blank';

/** The kind of each column's values, or `undefined` for a column of text. */
export type ColumnKinds = (ValueKind | undefined)[];

const CURRENCY = '(?:[A-Z]{0,3}\\p{Sc}|[A-Z]{3}|kr\\.?|zł)';
const DIGITS = "(?:\\d{1,3}(?:[ '’]\\d{3})+(?:[.,]\\d+)?|[.,]?\\p{Nd}[\\p{Nd}.,٫٬]*)";
const NUMBER = `[-−–+±<>≤≥~≈(*△▲]{0,2} ?${CURRENCY}? ?[-−(]?${DIGITS}(?:[eE][-+]?\\d+)? ?`;
const UNIT = `(?:${CURRENCY}|[%‰xkKMB]|m|bn|kg|CR|DR|Cr|Dr)`;
const AMOUNT = new RegExp(`^${NUMBER}${UNIT}?\\)?%?[-*†]*(?:\\^\\w+)?(?: ?[-–±] ?${NUMBER}${UNIT}?)?$`, 'u');
const YEAR = /^(?:19|20)\d\d$/;
const MONTH = '(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\\p{L}{0,6}\\.?';
const DATE = new RegExp(
  `^(?:\\d{1,4}([-/.])\\d\\d?\\1\\d{1,4}|\\d\\d?/\\d\\d|\\d\\d?:\\d\\d|(?:\\d\\d?\\.?[ -]${MONTH}|${MONTH} \\d\\d?,?)(?:[ -]\\d{2,4})?)$`,
  'iu',
);
/** What stands for a value that is missing. */
const BLANK = /^(?:\p{Sc}? ?[-–—―−.…*†‡]{1,5}|n\/?a|n\.a\.|nil|none|\(x\))$/iu;
const LONGEST_VALUE = 32;

export function detectValue(text: string): ValueKind | undefined {
  if (text.length > LONGEST_VALUE) return undefined;
  if (!/\p{Nd}/u.test(text)) return BLANK.test(text) ? 'blank' : undefined;
  if (YEAR.test(text)) return 'year';
  if (DATE.test(text)) return 'date';
  return AMOUNT.test(text) ? 'amount' : undefined;
}

/** The kind of value that most of a column has. Its first cell may be a heading, and counts only if it is a value. */
export function findColumnKind(cells: (ValueKind | undefined)[]): ValueKind | undefined {
  const body = cells.slice(Math.min(3, Math.max(0, cells.findIndex(Boolean)))).filter((kind) => kind !== 'blank');
  const count = (kind: ValueKind) => body.filter((it) => it === kind).length;
  if (count('date') > 0.4 * body.length) return 'date';
  if (count('amount') + count('year') <= 0.6 * body.length) return undefined;
  return count('year') > count('amount') ? 'year' : 'amount';
}
