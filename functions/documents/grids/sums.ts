import { parseRange } from '../sheets/addresses.js';

/** What leaves a sum a sum: rounding it, or showing something else in the place of an error. */
const WRAPPER = /^(?:ROUND|IFERROR)\((.*)[,;][^,;()]*\)$/;
/** Function 9 of SUBTOTAL and AGGREGATE is the sum, and 109 is the sum of the rows that show. */
const SUMMING = /\b(?:SUM\(|SUBTOTAL\((?:10)?9[,;]|AGGREGATE\(9[,;]\d[,;])/g;
/** Most formulas have one of these, and need no closer look. */
const OTHER_OPERATOR = /[-*/^&<>!]/;

/**
 * Whether a formula does nothing but add up other rows of its cell's column, as `=SUM(C2:C9)` and `=C5+C9` do in C10.
 * The subtotal of a group may have only one row. A running balance such as `=C9+B10` is no sum, and nor is `=C9`.
 */
export function isColumnSum(formula: string, row: number, column: number): boolean {
  const bare = formula.toUpperCase().replace(/^=\+?|\s/g, '');
  const inner = WRAPPER.exec(bare)?.[1] ?? bare;
  if (OTHER_OPERATOR.test(inner)) return false;
  const listed = inner.replace(SUMMING, '(');
  const terms = listed.split(/[+,;()]/).filter(Boolean);
  const isInColumn = (term: string) => {
    const range = parseRange(term);
    return range && range.left <= column && column <= range.right && (row < range.top || row > range.bottom);
  };
  return terms.length >= (listed === inner ? 2 : 1) && terms.every(isInColumn);
}
