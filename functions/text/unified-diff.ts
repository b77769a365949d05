import { runInThread } from '../core/threads/pool.js';
import { hunksOf, isSmall, lineStart, MAX_CHANGED_LINES, pastLines, sharedEnd, sharedStart } from './changed-lines.js';

/** Whole lines of the old text, from offset `start` up to `end`, and the lines that take their place. */
interface Change {
  start: number;
  end: number;
  added: string;
}

const DIFF_MS = 1000;
/** Allows for splitting the texts into lines. */
const THREAD_MS = 5000;
const CONTEXT_LINES = 3;

/**
 * The hunks of a unified diff, which may end once they pass `maxLength` characters. Gives `undefined` if too much has
 * changed to compare.
 */
export async function unifiedHunks(old: string, fresh: string, maxLength: number): Promise<string | undefined> {
  const start = lineStart(old, sharedStart(old, fresh));
  const shared = sharedEnd(old, fresh, start);
  const startsLine = (text: string) => text.length - shared === start || text[text.length - shared - 1] === '\n';
  const kept = startsLine(old) && startsLine(fresh) ? shared : old.length - pastLines(old, old.length - shared, 1);
  const part = { start, removed: old.slice(start, old.length - kept), added: fresh.slice(start, fresh.length - kept) };
  const changes =
    part.removed === '' || part.added === '' || isSmall(part.removed, part.added)
      ? findChanges(part)
      : await runInThread<typeof findChanges>('findChanges', part, { timeoutMs: THREAD_MS });
  return changes && format(old, changes, maxLength);
}

/** Compares the part of the old text that lies at `start` with what has taken its place. */
export function findChanges(part: { start: number; removed: string; added: string }): Change[] | undefined {
  const { start, removed, added } = part;
  if (removed === added) return [];
  if (removed === '' || added === '') return [{ start, end: start + removed.length, added }];
  const split = (text: string) => text.split(/(?<=\n)/, MAX_CHANGED_LINES + 1);
  const [from, to] = [split(removed), split(added)];
  if (Math.max(from.length, to.length) > MAX_CHANGED_LINES) return undefined;
  let [line, offset] = [0, start];
  const offsetOf = (wanted: number) => {
    while (line < wanted) offset += from[line++]?.length ?? 0;
    return offset;
  };
  return hunksOf(from, to, DIFF_MS)?.map((hunk) => ({
    start: offsetOf(hunk.start),
    end: offsetOf(hunk.end),
    added: hunk.lines.join(''),
  }));
}

function format(old: string, changes: Change[], maxLength: number): string {
  let output = '';
  // How much of the old text is behind us, and how many lines that is on each side.
  let [done, oldLines, newLines] = [0, 0, 0];
  for (const group of groupsOf(old, changes)) {
    const from = lineStart(old, group[0].start, CONTEXT_LINES);
    const skipped = countLines(old.slice(done, from));
    let [rows, oldCount, newCount] = ['', 0, 0];
    const add = (sign: ' ' | '-' | '+', text: string) => {
      const count = countLines(text);
      if (sign !== '+') oldCount += count;
      if (sign !== '-') newCount += count;
      if (count === 0 || rows.length > maxLength) return;
      rows += sign + text.slice(0, maxLength).replace(/\n(?!$)/g, `\n${sign}`);
      if (!text.endsWith('\n')) rows += '\n\\ No newline at end of file\n';
    };
    done = from;
    for (const { start, end, added } of group) {
      add(' ', old.slice(done, start));
      add('-', old.slice(start, end));
      add('+', added);
      done = end;
    }
    const to = pastLines(old, done, CONTEXT_LINES);
    add(' ', old.slice(done, to));
    output += `@@ -${range(oldLines + skipped, oldCount)} +${range(newLines + skipped, newCount)} @@\n${rows}`;
    if (output.length > maxLength) break;
    [done, oldLines, newLines] = [to, oldLines + skipped + oldCount, newLines + skipped + newCount];
  }
  return output;
}

/** Changes whose context would meet share a hunk. */
function groupsOf(old: string, changes: Change[]): [Change, ...Change[]][] {
  const groups: [Change, ...Change[]][] = [];
  let reach = -1;
  for (const change of changes) {
    if (change.start <= reach) groups.at(-1)?.push(change);
    else groups.push([change]);
    reach = pastLines(old, change.end, 2 * CONTEXT_LINES);
  }
  return groups;
}

/** An empty range is named by the line above it. */
const range = (linesAbove: number, count: number): string => `${count === 0 ? linesAbove : linesAbove + 1},${count}`;

/** As `patch` and `git` count them: a lone CR ends no line. */
function countLines(text: string): number {
  let count = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}
