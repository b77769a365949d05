// Judges one row that may be a total. A word alone decides nothing, since "Total" may be a customer, and nor does a sum
// alone, since small numbers add up by chance. The less a row says that it is a total, the more its figures must show.
import { countDigits, type Figure, listMatches, type Sums } from './sums.js';
import { claimsNoSum, isCalledTotal, type Label } from './total-words.js';

/** A sum with so many digits is not met by chance. */
const PROVING_DIGITS = 4;
/** A row that is this near to the sum may be a total that was not brought up to date. */
const STALE = 0.25;

export interface Suspect {
  row: number;
  label?: Label;
  figures: (Figure | undefined)[];
  /** How many names and dates a record has, besides the cell of the label. */
  keyCount: number;
  /** How many of those it lacks. */
  lacking: number;
  /** It is bold, and most rows are not. */
  isStressed: boolean;
  /** An empty row, or the table's end, is next to it. */
  isSetOff: boolean;
}

/** A `likely` total is one only if most rows of its kind are. */
export type Verdict = 'sure' | 'likely' | undefined;

export const isBare = ({ lacking, keyCount }: Suspect): boolean => lacking > 0 && lacking >= keyCount / 2;
const isNameless = ({ lacking, keyCount }: Suspect): boolean => lacking > 0 && lacking === keyCount;
/** But for its label, it looks like any record. */
const isNamed = (suspect: Suspect): boolean => suspect.keyCount > 0 && !isBare(suspect);

/** Whether a row is the total of one of these groups of rows. */
export function judgeSums(suspect: Suspect, groups: Sums[]): Verdict {
  const verdicts = groups.map((group) => judgeSum(suspect, group));
  return verdicts.includes('sure') ? 'sure' : verdicts.find(Boolean);
}

function judgeSum(suspect: Suspect, group: Sums): Verdict {
  const { label, figures, isStressed, isSetOff } = suspect;
  const word = label?.word;
  const matches = listMatches(figures, group, isCalledTotal(label) || (word !== undefined && !isNamed(suspect)));
  if (matches.length === 0 || claimsNoSum(label)) return undefined;
  const share = matches.length / figures.filter((it) => it?.value).length;
  if (group.rowCount === 1) {
    // Two records in a row often have the same figures.
    if (share < 1) return undefined;
    if (word && !isNamed(suspect)) return 'sure';
    return isCalledTotal(label) || (!word && isNameless(suspect)) ? 'likely' : undefined;
  }
  const isProven = countDigits(listMatches(figures, group, false)) >= PROVING_DIGITS;
  if (word) {
    const isClear = share > 0.5 || isCalledTotal(label);
    if (!isNamed(suspect)) return isClear || isProven || isNameless(suspect) ? 'sure' : 'likely';
    if (!isClear) return undefined;
    return isProven ? 'sure' : 'likely';
  }
  if (share < 0.5 || !(isBare(suspect) || (isStressed && share === 1))) return undefined;
  return isProven || (isSetOff && (isStressed || isNameless(suspect))) ? 'sure' : 'likely';
}

export interface Place {
  isFirst: boolean;
  /** No plain record follows it. */
  isAtEnd: boolean;
  followsTotal: boolean;
  followsGap: boolean;
  /** The sums of all the records above it. */
  above: Sums;
}

/** Whether a row that equals no sum is still no record, by its label, its place and what it lacks. */
export function standsOut(suspect: Suspect, { isFirst, isAtEnd, followsTotal, followsGap, above }: Place): boolean {
  const { label, figures, keyCount, lacking, isStressed, isSetOff } = suspect;
  const isFarEmptier = isNameless(suspect) && lacking > 1;
  const isBlank = figures.length > 0 && !figures.some(Boolean);
  const isNear = () =>
    above.rowCount > 1 &&
    figures.some((it, at) => it?.value && Math.abs((above.values[at] ?? 0) / it.value - 1) <= STALE);
  const isMean = () => {
    const means = { values: above.values.map((it) => it / above.rowCount), rowCount: 1 };
    return above.rowCount > 2 && listMatches(figures, means, true).length > 0;
  };
  switch (label?.word) {
    case 'grand':
      return isBare(suspect) || (keyCount === 0 && !isFirst);
    case 'whole':
      if (isBare(suspect)) return lacking > 1 || isSetOff || isAtEnd || isStressed;
      return isAtEnd && (isStressed || (keyCount === 0 && (isNear() || isBlank)));
    case 'first':
    case 'last':
      if (isNamed(suspect)) return false;
      return (
        isFarEmptier || isStressed || ((followsTotal || followsGap) && isAtEnd) || (isNameless(suspect) && isNear())
      );
    case 'result':
      return !isNamed(suspect) && (followsTotal || isStressed);
    case 'part':
      return !isNamed(suspect) && !isFirst;
    case 'balance':
      return isBare(suspect) || isFirst || isAtEnd;
    case 'statistic':
      return isFarEmptier || (isAtEnd && !isNamed(suspect) && (followsTotal || followsGap || isMean()));
    default:
      return isFarEmptier && isAtEnd && isNear();
  }
}
