import { AfsError } from '../../common/errors.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { checkText } from '../../common/validate.js';
import { adaptLineEnds, type Edited, endsLine, lineEndsIn, lineNumbersAt, usualLineEnd, withLf } from './lines.js';
import { nearestMatch } from './nearest-match.js';
import { findOccurrences, findWholeWords } from './occurrences.js';
import { LEAVE_NUMBERS_OUT, withoutLineNumbers } from './pasted-numbers.js';

export interface Replacement {
  oldText: string;
  newText: string;
  /** Otherwise `oldText` must occur exactly once. */
  all?: boolean;
  /** Passes over a match that is part of a longer word. */
  wholeWord?: boolean;
}

type Span = [start: number, end: number];
type Search = (text: string, wanted: string) => Iterable<number>;

const NAMED_MATCHES = 20;

export function checkReplacement({ oldText, newText }: Replacement): void {
  checkText(oldText, 'old text');
  checkText(newText, 'new text');
  if (oldText === '') throw new AfsError('invalid_request', 'The old text is empty. Give the exact text to replace.');
}

/** Replaces literal text. Nothing outside the matches changes, and new lines take the line ends of the old. */
export function replaceText(text: string, replacement: Replacement): Edited & { count: number } {
  const { oldText, newText, all, wholeWord } = replacement;
  // A caller who spells out a CR means those very line ends, so then both texts are first taken as they are.
  const exact = oldText.includes('\r') && text.includes(oldText);
  const search: Search = (within, wanted) => (wholeWord ? findWholeWords : findOccurrences)(within, wanted, !all);
  const found = exact ? findSpans(text, oldText, search) : spansAcrossLineEnds(text, withLf(oldText), search);
  const spans = all ? found : atMostOne(text, found);

  const usual = usualLineEnd(text);
  const adapts = !exact && newText.includes('\n') && text.includes('\r');
  // Matches mostly have the same line ends as the one before, so the new text is adapted again only if they differ.
  let last = { matched: '', added: newText };
  let result = '';
  let done = 0;
  let count = 0;
  const lineStarts: number[] = [];
  for (const [start, end] of spans) {
    const matched = text.slice(start, end);
    if (adapts && matched !== last.matched) {
      const ends = lineEndsIn(matched);
      last = { matched, added: adaptLineEnds(newText, (n) => ends[n] ?? ends.at(-1) ?? usual) };
    }
    result += text.slice(done, start) + last.added;
    done = end;
    if (endsLine(oldText)) lineStarts.push(result.length);
    if (++count > LIMITS.replacements) {
      throw new AfsError(
        'too_large',
        `The old text occurs more than ${LIMITS.replacements} times, the limit for one call. Write the file anew.`,
      );
    }
    if (result.length > LIMITS.textFileBytes) throw outgrownError();
  }
  if (count === 0) throw noMatchError(text, oldText);
  return { text: result + text.slice(done), count, lineStarts };
}

export const outgrownError = (): AfsError =>
  new AfsError(
    'too_large',
    `The file would pass the limit of ${formatBytes(LIMITS.textFileBytes)} for text. Start another file.`,
  );

function* findSpans(text: string, wanted: string, search: Search): Generator<Span> {
  for (const at of search(text, wanted)) yield [at, at + wanted.length];
}

/** Matches in the text with all its line ends as LF, and gives the spans in the text as it is. */
function* spansAcrossLineEnds(text: string, wanted: string, search: Search): Generator<Span> {
  const mapper = () => {
    let [at, reached] = [0, 0];
    return (offset: number): number => {
      for (; reached < offset; reached++) at += text.charCodeAt(at) === 13 && text.charCodeAt(at + 1) === 10 ? 2 : 1;
      return at;
    };
  };
  if (!text.includes('\r')) return yield* findSpans(text, wanted, search);
  const [mapStart, mapEnd] = [mapper(), mapper()];
  for (const [start, end] of findSpans(withLf(text), wanted, search)) yield [mapStart(start), mapEnd(end)];
}

function atMostOne(text: string, spans: Iterable<Span>): Span[] {
  const first: Span[] = [];
  for (const span of spans) if (first.push(span) > NAMED_MATCHES) break;
  if (first.length < 2) return first;
  const starts = first.map(([start]) => start);
  const times = starts.length > NAMED_MATCHES ? `more than ${NAMED_MATCHES}` : starts.length;
  const numbers = lineNumbersAt(text, starts.slice(0, NAMED_MATCHES));
  const distinct = [...new Set(numbers)];
  const lines = distinct.map((line) => {
    const count = numbers.filter((number) => number === line).length;
    return count > 1 && distinct.length > 1 ? `${line} (${count} times)` : line;
  });
  const where = `${starts.length > NAMED_MATCHES ? 'first ' : ''}on ${lines.length > 1 ? 'lines' : 'line'} ${lines.join(', ')}`;
  const message = `The old text occurs ${times} times, ${where}, so nothing was changed. Add text around it until it is unique`;
  throw new AfsError('ambiguous_match', `${message}.`, {
    forModel: ({ takes }) =>
      `${message}${takes('replaceAll') ? ', or set replaceAll to true to change them all' : ''}.`,
  });
}

function noMatchError(text: string, oldText: string): AfsError {
  const lfText = withLf(text);
  const holds = (wanted: string) => wanted !== '' && !findOccurrences(lfText, withLf(wanted), false).next().done;
  if (holds(oldText)) {
    const cause = 'The old text occurs only inside longer words, so nothing was changed.';
    return new AfsError('no_match', `${cause} Leave out wholeWord to replace it there.`);
  }
  const bare = withoutLineNumbers(oldText);
  if (bare !== undefined && holds(bare)) {
    return new AfsError('no_match', `The old text is not in the file, so nothing was changed. ${LEAVE_NUMBERS_OUT}`);
  }
  const nearest = nearestMatch(text, oldText);
  const advice = nearest
    ? `The nearest match, by line number:\n${nearest}`
    : 'Read the file and copy the text exactly.';
  const numbers = /^ *\d+\t/.test(oldText) ? `If it was copied from a numbered read, leave the line numbers out. ` : '';
  return new AfsError('no_match', `The old text is not in the file, so nothing was changed. ${numbers}${advice}`);
}
