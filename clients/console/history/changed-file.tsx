import { useState } from 'preact/hooks';
import type { FileChange } from '../../typescript/index.js';
import { linkTo } from '../place.js';
import { Diff } from '../ui/diff.js';
import { shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { PathName } from '../ui/path-name.js';
import { Await } from '../ui/states.js';
import { useFresh } from '../workspace.js';

function LoadedDiff({ id, path }: { id: string; path: string }) {
  const loaded = useFresh((client, signal) => client.history.changeSet(id, { path, signal }));
  return <Await loaded={loaded}>{({ files }) => <Diff diff={files[0]?.diff ?? ''} />}</Await>;
}

/** One file of the change set `id`. Its diff is fetched when it is opened. */
export function ChangedFile({ id, change, open = false }: { id: string; change: FileChange; open?: boolean }) {
  const [isOpen, setOpen] = useState(open);
  const { path, kind, from } = change;
  return (
    <div class="changed-file">
      <div class="row tight">
        <button
          type="button"
          class="quiet square"
          aria-label={`Diff of ${shown(path)}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name="right" />
        </button>
        <a class="grow" href={linkTo({ path, tab: kind === 'deleted' ? 'versions' : undefined })}>
          <PathName path={path} />
          {from && (
            <span class="moved-from muted small">
              from <PathName path={from} />
            </span>
          )}
        </a>
        <span class={`badge ${kind}`}>{kind}</span>
      </div>
      {isOpen && <LoadedDiff id={id} path={path} />}
    </div>
  );
}
