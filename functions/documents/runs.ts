// How every format writes the styles that change what text means: 30 struck out, or the 6 of 10⁶.

/** A stretch of text in one style. */
export interface Run {
  text: string;
  isStruck?: boolean;
  shift?: 'raised' | 'lowered';
}

const ENDS_IN_NUMBER = /\d[.,%)]?$/;
/** The raised endings of 1st, 2nd, 1er, 2ème and 1º, and the signs that are raised in any case. */
const READS_AS_PLAIN = /^(?:st|nd|rd|th|e|er|re|ère|ème|o|a|º|ª|°|TM|[™®©*†‡′″]+)$/iu;
const SIGNS = { raised: '^', lowered: '_' };

/**
 * The runs as one text. Struck text reads `~~30~~`. Raised text reads `10^6`, and lowered text `101_2`, but only where
 * it would otherwise read as part of a number or as a subtraction. So `1st`, `m2` and `H2O` are found as typed.
 * A fraction of a raised and a lowered figure reads `1 1/2`.
 */
export function joinRuns(runs: Run[]): string {
  if (runs.every(({ isStruck, shift }) => !isStruck && !shift)) return runs.map(({ text }) => text).join('');
  let joined = '';
  for (const { text, isStruck } of mergeAlike(markShifts(mergeAlike(runs)))) {
    // Markdown wants no space just inside the marks, and no line break between them.
    joined += isStruck ? text.replace(/\S(?:.*\S)?/g, '~~$&~~') : text;
  }
  return joined;
}

/** A space between two struck runs counts as struck, so that a struck phrase stays one phrase. */
function mergeAlike(runs: Run[]): Run[] {
  const merged: Run[] = [];
  for (const run of runs) {
    if (run.text === '') continue;
    const last = merged.at(-1);
    const isAlike = last && last.shift === run.shift && (!last.isStruck === !run.isStruck || run.text.trim() === '');
    if (isAlike) last.text += run.text;
    else merged.push({ ...run });
  }
  return merged;
}

function markShifts(runs: Run[]): Run[] {
  return runs.map(({ text, isStruck, shift }, at) => {
    const word = text.trim();
    if (!shift || word === '' || READS_AS_PLAIN.test(word)) return { text, isStruck };
    const previous = runs[at - 1]?.text.slice(-3) ?? '';
    const followsFigure = /\d ?$/.test(previous) && shift === 'raised' && /^\d/.test(word);
    const isNumerator = /^[/⁄]$/.test(runs[at + 1]?.text ?? '') && runs[at + 2]?.shift === 'lowered';
    if (isNumerator) return { text: /\d$/.test(previous) ? ` ${word}` : text, isStruck };
    const before = /^\s/.test(text) ? '' : previous;
    const joinsNext = /[\d.,]$/.test(text) && /^\d/.test(runs[at + 1]?.text ?? '');
    const isSigned = shift === 'raised' && /^[-−+]\w/.test(word) && /\p{L}$/u.test(before);
    if (!ENDS_IN_NUMBER.test(before) && !followsFigure && !joinsNext && !isSigned) return { text, isStruck };
    return { text: text.replace(/\S/, `${SIGNS[shift]}$&`) + (joinsNext ? ' ' : ''), isStruck };
  });
}
