import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { RetrieveAnswer, SearchAnswer } from '../../typescript/index.js';
import { linkTo } from '../place.js';
import { Button } from '../ui/controls.js';
import { count, shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { PathName } from '../ui/path-name.js';
import { Await, Empty } from '../ui/states.js';
import { useFresh } from '../workspace.js';

const STEP = 200;
const LEAD = 16;

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function compiled(pattern: string): RegExp | undefined {
  for (const flags of ['isu', 'is']) {
    try {
      return new RegExp(pattern, flags);
    } catch {
      // Unicode mode is the stricter one.
    }
  }
  return undefined;
}

/**
 * Highlights only the first match. The service found that one within its deadline, but a search for the next might
 * never end.
 */
function highlighted(line: string, regex?: RegExp): ComponentChildren {
  const match = regex?.exec(line);
  if (!match) return line.slice(0, 200);
  const [before, end] = [line.slice(0, match.index).trimStart(), match.index + match[0].length];
  return (
    <>
      {before.length > LEAD ? `…${before.slice(-LEAD)}` : before}
      <mark>{match[0].slice(0, 200)}</mark>
      {line.slice(end, end + 200)}
    </>
  );
}

/** What was not looked at, so that an answer with gaps does not pass for a whole one. */
function Caveats({ answer: { stopped, notes, skipped } }: { answer: SearchAnswer | RetrieveAnswer }) {
  return (
    <>
      {stopped && <p class="note warn">{stopped.message}</p>}
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {skipped.length > 0 && (
        <details class="muted small">
          <summary>{count(skipped.length, 'file')} not searched</summary>
          {skipped.slice(0, 50).map(({ fileName, reason }) => (
            <p key={fileName}>
              <strong>{shown(fileName)}</strong> {reason}
            </p>
          ))}
        </details>
      )}
    </>
  );
}

const FileName = ({ path }: { path: string }) => (
  <div class="row tight">
    <Icon name="file" />
    <PathName path={path} />
  </div>
);

function Results({ answer, pattern }: { answer: SearchAnswer; pattern: string }) {
  const [limit, setLimit] = useState(STEP);
  const { results, searchedFiles } = answer;
  const regex = compiled(pattern);
  const total = results.reduce((sum, { matchingLines }) => sum + matchingLines.length, 0);
  let room = limit;
  const groups = results.flatMap(({ fileName, matchingLines }) => {
    const lines = matchingLines.slice(0, room);
    room -= lines.length;
    return lines.length > 0 ? [{ fileName, lines }] : [];
  });
  return (
    <>
      {total === 0 ? (
        <Empty icon="search" title={answer.complete ? 'No matches' : 'No matches in what was searched'}>
          <p>Searched the text of {count(searchedFiles, 'file')}, ignoring case.</p>
        </Empty>
      ) : (
        <p class="muted small" role="status">
          {count(total, 'line')} in {count(results.length, 'file')}
        </p>
      )}
      <Caveats answer={answer} />
      {groups.map(({ fileName, lines }) => (
        <div key={fileName} class="result">
          <FileName path={fileName} />
          {lines.map(({ line, lineNumber, location }) => (
            <a key={lineNumber} href={linkTo({ path: fileName, line: String(lineNumber) })}>
              <span class="number">{location ?? lineNumber}</span> <span class="clip">{highlighted(line, regex)}</span>
            </a>
          ))}
        </div>
      ))}
      {total > limit && <Button onClick={() => setLimit(limit + 2 * STEP)}>Show more</Button>}
    </>
  );
}

export function ExactMatches({ pattern }: { pattern: string }) {
  const loaded = useFresh((client, signal) => client.search({ pattern }, { signal }));
  return <Await loaded={loaded}>{(answer) => <Results answer={answer} pattern={pattern} />}</Await>;
}

/** The passages that best answer a question, best first. */
export function Passages({ query }: { query: string }) {
  const loaded = useFresh((client, signal) => client.retrieve({ query }, { signal }));
  return (
    <Await loaded={loaded}>
      {(answer) => (
        <>
          {answer.passages.length === 0 ? (
            <Empty icon="search" title="No passage fits">
              <p>Searched the text of {count(answer.searchedFiles, 'file')}.</p>
            </Empty>
          ) : (
            <p class="muted small" role="status">
              {count(answer.passages.length, 'passage')}, best first
            </p>
          )}
          <Caveats answer={answer} />
          {answer.passages.map(({ fileName, startLine, endLine, text, location }, rank) => (
            <div key={rank} class="result">
              <a class="passage" href={linkTo({ path: fileName, line: String(startLine), lastLine: String(endLine) })}>
                <FileName path={fileName} />
                <span class="muted small">{location ?? `line ${startLine}`}</span>
                <span class="excerpt">{text}</span>
              </a>
            </div>
          ))}
        </>
      )}
    </Await>
  );
}
