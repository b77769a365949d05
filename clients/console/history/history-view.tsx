import { useState } from 'preact/hooks';
import { collect } from '../../../common/collect.js';
import { linkTo } from '../place.js';
import { Back, Button, IconButton } from '../ui/controls.js';
import { shown, when } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Await, Empty } from '../ui/states.js';
import { useFresh, useWorkspace } from '../workspace.js';
import { ChangedFile } from './changed-file.js';
import { describeOrigin, summarizeFiles, titleOf } from './entry-text.js';
import { UNDONE, UndoButtons } from './undo-buttons.js';

const STEP = 50;
const OPEN_DIFFS = 10;
const FILES_STEP = 500;

function ChangeSetView({ id }: { id: string }) {
  const { wantedTurn } = useWorkspace();
  const [limit, setLimit] = useState(FILES_STEP);
  const loaded = useFresh((client, signal) => client.history.changeSet(id, { diffs: false, messages: true, signal }));
  return (
    <div class="detail">
      <div class="bar wraps">
        <Back to={{ view: 'history' }} />
        <h2 class="title clip">{loaded.value ? titleOf(loaded.value) : 'Change set'}</h2>
        {loaded.value && <UndoButtons id={loaded.value.original ?? id} />}
      </div>
      <Await loaded={loaded}>
        {(set) => (
          <div class="scroll padded stack">
            <div class="row wraps">
              <p class="title muted">
                {describeOrigin(set)} · {when(set.createdAt)}
                {set.author && ` · by ${shown(set.author)}`}
                {set.original && ' · '}
                {set.original && (
                  <a href={linkTo({ view: 'history', id: set.original })}>
                    See what it {set.isRedo ? 'redid' : 'undid'}
                  </a>
                )}
              </p>
              {set.message !== undefined && (
                <Button onClick={() => wantedTurn.set({ sessionId: set.sessionId, turnId: set.original ?? id })}>
                  <Icon name="chat" /> Show in its chat
                </Button>
              )}
            </div>
            {set.files.slice(0, limit).map((change, index) => (
              <div key={change.path} class="framed">
                <ChangedFile id={id} change={change} open={index < OPEN_DIFFS} />
              </div>
            ))}
            {set.files.length > limit && <Button onClick={() => setLimit(limit + FILES_STEP)}>Show more</Button>}
          </div>
        )}
      </Await>
    </div>
  );
}

export function HistoryView({ id }: { id?: string }) {
  const workspace = useWorkspace();
  const [limit, setLimit] = useState(STEP);
  const loaded = useFresh(
    (client, signal) => collect(client.history.changeSets({ messages: true, signal }), limit + 1),
    [limit],
  );
  const selected = id ?? loaded.value?.[0]?.id;
  return (
    <div class={id ? 'split has-detail' : 'split'}>
      <div class="side">
        <div class="bar">
          <h2 class="grow">History</h2>
          <IconButton icon="refresh" label="Refresh" onClick={() => workspace.changed()} />
        </div>
        <Await loaded={loaded}>
          {(sets) => (
            <nav class="list scroll" aria-label="Change sets">
              {sets.length === 0 && <p class="muted padded">No changes yet.</p>}
              {sets.slice(0, limit).map((set) => (
                <a key={set.id} href={linkTo({ view: 'history', id: set.id })} aria-current={set.id === selected}>
                  <strong class="clip">{titleOf(set)}</strong>
                  {set.message !== undefined && <span class="small clip">{summarizeFiles(set)}</span>}
                  {set.message === undefined && set.files.length > 1 && (
                    <span class="small clip">{set.files.map(({ path }) => shown(path)).join(', ')}</span>
                  )}
                  <span class="muted small">
                    {describeOrigin(set)} · {when(set.createdAt)}
                  </span>
                  {set.undone && !set.undoes && <span class="badge undone">{UNDONE[set.undone]}</span>}
                </a>
              ))}
              {sets.length > limit && <Button onClick={() => setLimit(limit + STEP)}>Show older</Button>}
            </nav>
          )}
        </Await>
      </div>
      {selected ? (
        <ChangeSetView key={selected} id={selected} />
      ) : (
        <div class="detail">
          <Empty icon="history" title="Changes you can undo">
            <p>
              Each chat turn and each edit in the console is listed here. Other agents join in by sending an{' '}
              <code>X-Change-Set</code> header.
            </p>
          </Empty>
        </div>
      )}
    </div>
  );
}
