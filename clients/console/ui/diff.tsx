import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { useMemo, useState } from 'preact/hooks';
import { Button } from './controls.js';
import { count } from './format.js';

const STEP = 400;
const DIFF_MS = 2000;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', ' ': 'same' };

interface Row {
  kind: string;
  number?: number;
  sign?: string;
  text: string;
}

/** As the service gives one: the hunks of a unified diff, or a sentence in their place. */
export function createDiff(before: string, after: string): string {
  const options = { context: 3, timeout: DIFF_MS, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch('a', 'b', before, after, '', '', options) ?? 'No diff: too much of the file changed.';
}

/**
 * The library's `parsePatch` throws on a diff that the service has cut short, and drops the sentences in one.
 * A file's diff has several parts, each with a header, if others wrote between the edits. A header looks just like a
 * removed line that starts with "-- ", so only the count of lines in a hunk tells them apart.
 */
function parseRows(diff: string): Row[] {
  let [before, after, left] = [0, 0, 0];
  const lines = diff.replace(/\n$/, '').split('\n');
  return lines.flatMap((line, index): Row[] => {
    const sign = line.charAt(0);
    const kind = KINDS[sign];
    if (kind && left > 0) {
      const number = sign === '-' ? before : after;
      if (sign !== '+') before++;
      if (sign !== '-') after++;
      left -= sign === ' ' ? 2 : 1;
      return [{ kind, number, sign, text: line.slice(1) }];
    }
    if (sign === '\\') return [{ kind: 'gap', text: line.slice(2) }];
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(line);
    left = hunk ? Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1) : 0;
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      return /^\+\+\+ /.test(lines[index - 1] ?? '') ? [] : [{ kind: 'gap', text: '⋯' }];
    }
    if (sign === '-') return index === 0 ? [] : [{ kind: 'gap', text: 'Then, after a change by someone else:' }];
    return sign === '+' || line === '' ? [] : [{ kind: 'gap', text: line }];
  });
}

export function Diff({ diff }: { diff: string }) {
  const [limit, setLimit] = useState(STEP);
  const rows = useMemo(() => (/^--- /m.test(diff) ? parseRows(diff) : undefined), [diff]);
  if (!rows?.length) return <p class="no-diff muted">{(!rows && diff) || 'No lines changed.'}</p>;
  return (
    <div class="diff">
      {rows.slice(0, limit).map(({ kind, number, sign, text }, index) => (
        <div key={index} class={kind}>
          <span class="number">{number}</span>
          <span class="sign">{sign}</span>
          <span>{text}</span>
        </div>
      ))}
      {rows.length > limit && (
        <Button onClick={() => setLimit(limit + 5 * STEP)}>
          Show more ({count(rows.length - limit, 'line')} left)
        </Button>
      )}
    </div>
  );
}
