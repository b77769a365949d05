import { formatPatch, OMIT_HEADERS, type StructuredPatchHunk, structuredPatch } from 'diff';
import { runInThread } from '../core/threads/pool.js';
import { isSmall, lineStart, MAX_CHANGED_LINES, pastLines, sharedEnd, sharedStart } from './changed-lines.js';

/** The whole lines from the first that changed to the last. The library sees only these, since it splits all it gets. */
interface ChangedPart {
  removed: string;
  added: string;
  /** The unchanged lines that are shown before and after them. */
  above: string;
  below: string;
  /** How many lines come before `above`. */
  skippedLines: number;
  maxLength: number;
}

const DIFF_MS = 1000;
/** Allows for splitting the texts into lines. */
const THREAD_MS = 5000;
const CONTEXT_LINES = 3;

/** The hunks of a unified diff, cut at `maxLength` characters. Gives `undefined` if too much has changed to compare. */
export async function unifiedHunks(old: string, fresh: string, maxLength: number): Promise<string | undefined> {
  if (old === fresh) return '';
  const start = lineStart(old, sharedStart(old, fresh));
  const shared = sharedEnd(old, fresh, start);
  const startsLine = (text: string) => text.length - shared === start || text[text.length - shared - 1] === '\n';
  const end = startsLine(old) && startsLine(fresh) ? old.length - shared : pastLines(old, old.length - shared, 1);
  const [removed, added] = [old.slice(start, end), fresh.slice(start, fresh.length - (old.length - end))];
  const top = lineStart(old, start, CONTEXT_LINES);
  const [above, below] = [old.slice(top, start), old.slice(end, pastLines(old, end, CONTEXT_LINES))];
  const part = { removed, added, above, below, skippedLines: countLines(old.slice(0, top)), maxLength };
  if (removed === '' || added === '' || isSmall(removed, added)) return diffPart(part);
  if (Math.max(countLines(removed), countLines(added)) > MAX_CHANGED_LINES) return undefined;
  return runInThread<typeof diffPart>('diffPart', part, { timeoutMs: THREAD_MS });
}

export function diffPart({ removed, added, above, below, skippedLines, maxLength }: ChangedPart): string | undefined {
  const plainHunk = (sign: ' ' | '-' | '+', text: string): StructuredPatchHunk => {
    const count = countLines(text);
    const lines = text.slice(0, maxLength).split('\n', count);
    const ending = count > 0 && !text.endsWith('\n') ? ['\\ No newline at end of file'] : [];
    const [oldLines, newLines] = [sign === '+' ? 0 : count, sign === '-' ? 0 : count];
    return { oldStart: 1, newStart: 1, oldLines, newLines, lines: lines.map((line) => sign + line).concat(ending) };
  };
  // Lines that were only added or only removed need no comparing, so there may be millions of them.
  const hunks =
    removed === '' || added === ''
      ? [plainHunk(added ? '+' : '-', added || removed)]
      : structuredPatch('', '', removed, added, '', '', { context: CONTEXT_LINES, timeout: DIFF_MS })?.hunks;
  if (!hunks) return undefined;
  const placed = hunks.map((hunk, at) => {
    const top = plainHunk(' ', at === 0 ? above : '');
    const bottom = plainHunk(' ', at === hunks.length - 1 ? below : '');
    const shift = skippedLines + (at === 0 ? 0 : countLines(above));
    return {
      oldStart: hunk.oldStart + shift,
      newStart: hunk.newStart + shift,
      oldLines: top.oldLines + hunk.oldLines + bottom.oldLines,
      newLines: top.newLines + hunk.newLines + bottom.newLines,
      lines: top.lines.concat(hunk.lines, bottom.lines),
    };
  });
  const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks: placed };
  return formatPatch(patch, OMIT_HEADERS).slice(0, maxLength);
}

/** As `patch` and `git` count them: a lone CR ends no line. */
function countLines(text: string): number {
  let count = text === '' || text.endsWith('\n') ? 0 : 1;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}
