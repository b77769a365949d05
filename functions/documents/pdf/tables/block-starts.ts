// Two tables may stand one under the other with only a gap between them. The second one's heading gives it away.
import { overlap } from '../geometry.js';
import { dropBetween, hasAmounts, type Line } from './phrases.js';

const CAPTION = /^(?:Tab(?:le|elle|leau|la|ella|el)|Exhibit|Figure|Schedule|Cuadro) (?:[A-Z]?[-.]?\d|[IVX]+\b)/i;
const MOST_HEADING_LINES = 5;
/** In multiples of the font size. */
const WRAPPED_DROP = 1.6;

const isBold = ({ phrases }: Line): boolean => phrases.every((phrase) => phrase.isBold);
const hasValues = ({ phrases }: Line): boolean => phrases.some(({ kind }) => kind && kind !== 'year');

/** A list of tables or of schedules has such lines too, but several in a row. */
export function isCaption(lines: Line[], at: number): boolean {
  const startsAsOne = (step: number) => CAPTION.test(lines[at + step]?.phrases[0]?.text ?? '');
  return startsAsOne(0) && ![-2, -1, 1, 2].some(startsAsOne) && !hasAmounts(lines[at] as Line);
}

/** Whether a heading begins at a line, and what stands above it is no part of that heading. */
export function startsTable(lines: Line[], at: number): boolean {
  const [above, first] = [lines[at - 1], lines[at] as Line];
  if (!above || hasValues(first) || dropBetween(above, first) < WRAPPED_DROP) return false;
  let end = at + 1;
  const goesOn = (line: Line | undefined) =>
    line &&
    !hasValues(line) &&
    isBold(line) === isBold(first) &&
    dropBetween(lines[end - 1] as Line, line) < WRAPPED_DROP;
  while (end < at + MOST_HEADING_LINES && goesOn(lines[end])) end++;
  if (end === at + 1 && first.phrases.length < 2) return false;
  const heading = lines.slice(at, end).flatMap(({ phrases }) => phrases);
  const below = lines.slice(end, end + 3);
  const row = below.find(({ phrases }) => phrases.length > 1);
  if (!row || heading.length < Math.max(2, 0.7 * row.phrases.length)) return false;

  const before = lines.slice(Math.max(0, at - 3), at).filter(({ phrases }) => phrases.length > 1);
  const amounts = row.phrases.filter(({ kind }) => kind === 'amount');
  const named = amounts.filter((amount) => heading.some((phrase) => overlap(phrase, amount) > 0));
  const apartness = dropBetween(above, first) / dropBetween(lines[end - 1] as Line, below[0] as Line);
  const isSetApart = apartness > 1.2;
  const isResized = Math.abs(above.fontSize - first.fontSize) > 0.1 * first.fontSize;
  if (isBold(first) && !isBold(row))
    return (
      (isSetApart || isResized || above.phrases.length === 1) &&
      (isResized || !before.slice(before.findLastIndex(hasAmounts) + 1).some(isBold))
    );
  // A heading that is flush left may stand over none of its numbers.
  const followsEmptyLine = apartness > 1.9 && first.phrases.length >= row.phrases.length && before.some(hasValues);
  if (followsEmptyLine && amounts.length > 1) return true;
  return isSetApart && named.length > amounts.length / 2 && (isResized || before.some(hasAmounts));
}
