import { useState } from 'preact/hooks';
import { collect } from '../../../common/collect.js';
import type { FileEntry } from '../../typescript/index.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { linkTo } from '../place.js';
import { Button, IconButton, once } from '../ui/controls.js';
import { count, shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useAction } from '../ui/loading.js';
import { PathName } from '../ui/path-name.js';
import { Await, Empty } from '../ui/states.js';
import { useFresh, useRights, useWorkspace } from '../workspace.js';
import { offerUndo } from './file-actions.js';

const STEP = 200;

/** Matches a name that has the text in it, or with a `/` a path. Brackets are common in names, so they are no syntax. */
function globFor(text: string): string {
  const plain = text.replace(/^[\\/]+/, '').replace(/[[\]{}]/g, '?');
  const anywhere = `*${plain}*`.replace(/\*+/g, '*');
  return /[\\/]/.test(plain) ? `**/${anywhere}{,/**}` : anywhere;
}

async function* filesAmong(entries: AsyncIterable<FileEntry>): AsyncGenerator<string> {
  for await (const { type, path } of entries) if (type === 'file') yield path;
}

function BringBack({ path }: { path: string }) {
  const workspace = useWorkspace();
  const [busy, run] = useAction();
  const restore = async () => {
    const changeSet = newChangeSet();
    await workspace.client.history.restore(path, undefined, { changeSet });
    offerUndo(workspace, `Brought back ${shown(path)}.`, changeSet);
  };
  return (
    <IconButton icon="undo" label={`Bring back ${shown(path)}`} disabled={busy} onClick={once(() => run(restore))} />
  );
}

/** Files by name: those that are there, or those that were deleted and can be brought back. */
export function NamedFiles({ text, deleted }: { text: string; deleted: boolean }) {
  const rights = useRights();
  const [limit, setLimit] = useState(STEP);
  const request = { recursive: true, glob: text ? globFor(text) : undefined, deleted };
  const loaded = useFresh(
    (client, signal) => collect(filesAmong(client.files.list({ ...request, signal })), limit + 1),
    [limit],
  );
  const noun = deleted ? 'deleted file' : 'file';
  return (
    <Await loaded={loaded}>
      {(paths) =>
        paths.length === 0 ? (
          <Empty icon="search" title={text ? `No ${noun} has that name` : `No ${noun}s`}>
            {deleted && <p>A deleted file is listed for as long as its versions are kept.</p>}
          </Empty>
        ) : (
          <>
            <p class="muted small" role="status">
              {paths.length > limit && 'The first '}
              {count(Math.min(paths.length, limit), noun)}
            </p>
            <div class="result">
              {paths.slice(0, limit).map((path) => (
                <div key={path} class="row flush">
                  <a class="row grow" href={linkTo({ path, tab: deleted ? 'versions' : undefined })}>
                    <Icon name="file" />
                    <PathName path={path} />
                  </a>
                  {deleted && rights.canWrite(path) && <BringBack path={path} />}
                </div>
              ))}
            </div>
            {paths.length > limit && <Button onClick={() => setLimit(limit + 2 * STEP)}>Show more</Button>}
          </>
        )
      }
    </Await>
  );
}
