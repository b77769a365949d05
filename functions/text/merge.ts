import type { CallOptions } from '../../common/deadline.js';
import { runInThread } from '../core/threads/pool.js';
import {
  type Hunk,
  hunksOf,
  isSmall,
  lineStart,
  MAX_CHANGED_LINES,
  pastLines,
  sharedEnd,
  sharedLines,
  sharedStart,
} from './changed-lines.js';
import { countLines, linesOf, usualLineEnd } from './lines.js';

/*
 * A three-way merge by lines, used to revert an edit. `after` is the base. One side is the way back to `before`, and the
 * other is what others have made of it since, `current`. The result has both.
 *
 *   before      after       current     result
 *   tea         tea         coffee      coffee      Only others changed this line, so their change stays.
 *   milk        cream       cream       milk        Only the edit changed this one, so it goes back.
 *                           bread       bread       Others added this one.
 *
 * If `current` had `butter` on its second line, both sides would have changed that line, and there is no result.
 */

type Texts = [before: string, after: string, current: string];

/** A merge holds some ten copies of the changed part. */
const MAX_MERGED_CHARACTERS = 8 * 1024 * 1024;
const DIFF_MS = 2000;
/** For two diffs, and for splitting the texts into lines. */
const THREAD_MS = 8000;

/**
 * Reverts the edit from `before` to `after` in `current`. Changes to neighbouring lines do not conflict. It gives
 * `undefined` if the two sides touch the same line, might do so, or are too large to compare.
 * It never holds the main thread for long: a large changed part is merged in a worker thread.
 */
export async function revertEdit(
  before: string,
  after: string,
  current: string,
  { signal }: CallOptions = {},
): Promise<string | undefined> {
  const joined = joinIfApart(before, after, current);
  if (joined !== undefined) return joined;
  const { texts, putBack } = changedPart([before, after, current]);
  if (isSmall(...texts) || onlyAppended(texts) || isTooLong(texts)) return putBack(mergeLines(texts));
  return putBack(await runInThread<typeof mergeLines>('mergeLines', texts, { timeoutMs: THREAD_MS, signal }));
}

/** If one side changed only what lies well above the other's changes, the result is its top and the other's bottom. */
function joinIfApart(before: string, after: string, current: string): string | undefined {
  // Where in `after` a text differs. Among repeated lines that takes in every place where the change could be.
  const reachOf = (text: string) => {
    const [start, end] = [sharedStart(text, after), after.length - sharedEnd(text, after, 0)];
    const removed = Math.max(0, after.length - text.length);
    return { text, from: Math.min(start, end - removed), to: Math.max(end, start + removed) };
  };
  const [ours, theirs] = [reachOf(before), reachOf(current)];
  const [upper, lower] = ours.from < theirs.from ? [ours, theirs] : [theirs, ours];
  const cut = pastLines(after, upper.to, 2);
  if (cut >= lineStart(after, lower.from, 1)) return undefined;
  return upper.text.slice(0, cut - after.length) + lower.text.slice(cut);
}

/**
 * Sets aside the lines that all three texts start and end with. A line of each stays, so that a change at the edge of
 * the part is not taken for one at the edge of the file.
 */
function changedPart(whole: Texts) {
  const [before, after, current] = whole;
  const starts = [sharedStart(before, after), sharedStart(current, after)];
  const start = lineStart(after, Math.min(...starts), 1);
  const shared = Math.min(...[before, current].map((text) => sharedEnd(text, after, Math.max(...starts))));
  const kept = after.length - pastLines(after, after.length - shared, 2);
  const [head, tail] = [after.slice(0, start), after.slice(after.length - kept)];
  return {
    texts: whole.map((text) => text.slice(start, text.length - kept)) as Texts,
    putBack: (merged: string | undefined) => (merged === undefined ? undefined : head + merged + tail),
  };
}

const isClosed = (text: string) => text === '' || text.endsWith('\n');

/** Others have only added whole lines, so nothing needs comparing, however much we changed. */
const onlyAppended = ([before, after, current]: Texts) =>
  isClosed(before) && isClosed(after) && current.startsWith(after) && !bothAppended([before, after, current]);

/** Whether we too end with the lines that others have appended. Only a diff can tell if they are one addition. */
function bothAppended([before, after, current]: Texts): boolean {
  const added = current.startsWith(after) ? current.slice(after.length) : '';
  const countAtEnd = (text: string) => {
    let end = text.length;
    while (added !== '' && text.endsWith(added, end) && lineStart(text, end - added.length) === end - added.length)
      end -= added.length;
    return text.length - end;
  };
  return countAtEnd(before) > countAtEnd(after);
}

const isTooLong = (texts: Texts) => texts.some((text) => text.length > MAX_MERGED_CHARACTERS);

/** The merge itself, line by line. */
export function mergeLines(texts: Texts): string | undefined {
  const [before, after, current] = texts;
  if (onlyAppended(texts)) return before + current.slice(after.length);
  if (isTooLong(texts) || texts.some((text) => countLines(text) > MAX_CHANGED_LINES)) return undefined;

  // An open last line is closed for the comparison, or adding a line would count as changing the one above it.
  const lineEnd = usualLineEnd(current + after);
  const split = (text: string) =>
    Array.from(linesOf(text), ({ start, end, next }) => text.slice(start, next) + (next === end ? lineEnd : ''));
  const [old, common, latest] = [split(before), split(after), split(current)];
  const [weAppended, theyAppended] = [
    sharedLines(old, common) === old.length,
    sharedLines(common, latest) === common.length && !bothAppended(texts),
  ];
  const theirs = hunksOf(common, latest, DIFF_MS);
  const ours = theyAppended ? [{ start: 0, end: common.length, lines: old }] : hunksOf(common, old, DIFF_MS);
  if (!ours || !theirs) return undefined;
  // What both have appended would come twice if ours is part of a larger change.
  const [ourLast, theirLast] = [ours.at(-1), theirs.at(-1)];
  const endsInNewLines = ourLast?.end === common.length && ourLast.lines.length > 0;
  if (endsInNewLines && theirLast && !isSame(ourLast, theirLast) && bothAppended(texts)) return undefined;
  // Lines added at the end are taken to have been added there, even if they repeat those above.
  if (!theyAppended && ((!weAppended && mightMeet(common, ours, theirs)) || mightMeet(common, theirs, ours)))
    return undefined;

  let result = '';
  let last: Hunk = { start: 0, end: 0, lines: [] };
  for (const hunk of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (isSame(hunk, last)) continue;
    if (hunk.start < last.end) return undefined;
    result += common.slice(last.end, hunk.start).join('') + hunk.lines.join('');
    last = hunk;
  }
  result += common.slice(last.end).join('');

  const isOpen = (text: string) => text !== '' && !'\r\n'.includes(text.slice(-1));
  const theyOwnTheEnd = theirs.at(-1)?.end === common.length || isOpen(current) !== isOpen(after);
  const open = isOpen(theyOwnTheEnd || before === '' ? current : before);
  return open ? result.slice(0, result.endsWith('\r\n') ? -2 : -1) : result;
}

const isSame = (a: Hunk, b: Hunk): boolean =>
  a.start === b.start && a.end === b.end && a.lines.join('') === b.lines.join('');

/**
 * Among repeated lines, an insertion or a removal could have been made in several places, and a diff picks one. If the
 * other side changed a line in that stretch, the pick would decide which record gets their change.
 */
function mightMeet(common: string[], hunks: Hunk[], others: Hunk[]): boolean {
  return hunks.some((hunk) => {
    const { start, end, lines } = hunk;
    if (start < end && lines.length > 0) return false;
    const block = lines.length > 0 ? lines : common.slice(start, end);
    let [up, down] = [0, 0];
    while (common[start - 1 - up] === block.at(-1 - (up % block.length))) up++;
    while (common[end + down] === block[down % block.length]) down++;
    return others.some((other) => other.start < end + down && other.end > start - up && !isSame(hunk, other));
  });
}
