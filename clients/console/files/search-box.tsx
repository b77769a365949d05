import { useEffect, useState } from 'preact/hooks';
import { Icon } from '../ui/icon.js';
import { useObserved } from '../ui/observable.js';
import { Loading } from '../ui/states.js';
import { type Query, useWorkspace } from '../workspace.js';
import { NamedFiles } from './name-search.js';
import { ExactMatches, literally, Passages } from './search.js';

/** A question waits longer for the typing to stop, since each one may cost a call to a model. */
const MODES: Record<Query['mode'], { label: string; placeholder: string; typingMs: number }> = {
  exact: { label: 'Exact', placeholder: 'Search in files', typingMs: 300 },
  ask: { label: 'Ask', placeholder: 'Ask a question', typingMs: 800 },
  name: { label: 'Name', placeholder: 'Find a file by name', typingMs: 300 },
  deleted: { label: 'Deleted', placeholder: 'Find a deleted file', typingMs: 300 },
};

/** Whether results stand in place of the tree. Spaces alone are something to match, but no question or name. */
export const isSearching = ({ text, mode }: Query): boolean =>
  mode === 'deleted' || (mode === 'exact' ? text : text.trim()) !== '';

export function SearchBox() {
  const { query } = useWorkspace();
  const { text, mode, isRegex = false } = useObserved(query);
  const change = (part: Partial<Query>) => query.set({ ...query.value, ...part });
  return (
    <div class="search-box">
      <Icon name="search" />
      <input
        type="search"
        aria-label="Search in files"
        placeholder={MODES[mode].placeholder}
        value={text}
        onInput={(event) => change({ text: event.currentTarget.value })}
      />
      {mode === 'exact' && (
        <button
          type="button"
          class="quiet square"
          title="Regular expression"
          aria-label="Regular expression"
          aria-pressed={isRegex}
          onClick={() => change({ isRegex: !isRegex })}
        >
          .*
        </button>
      )}
      <div class="segments">
        {(Object.keys(MODES) as Query['mode'][]).map((to) => (
          <button key={to} type="button" aria-pressed={mode === to} onClick={() => change({ mode: to })}>
            {MODES[to].label}
          </button>
        ))}
      </div>
    </div>
  );
}

function Found({ text, mode, isRegex }: Query) {
  if (mode === 'exact') return <ExactMatches pattern={isRegex ? text : literally(text)} />;
  return mode === 'ask' ? <Passages query={text} /> : <NamedFiles text={text.trim()} deleted={mode === 'deleted'} />;
}

/** The results for the text as it stood when the typing last stopped. */
export function SearchResults({ query }: { query: Query }) {
  const [text, setText] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setText(query.text), MODES[query.mode].typingMs);
    return () => clearTimeout(timer);
  }, [query.text]);
  const settled = text === undefined ? undefined : { ...query, text };
  return (
    <section class="results scroll" aria-label="Search results">
      {settled && isSearching(settled) ? <Found key={JSON.stringify(settled)} {...settled} /> : <Loading />}
    </section>
  );
}
