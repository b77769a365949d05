import { useState } from 'preact/hooks';
import { collect } from '../../../common/collect.js';
import type { SessionSummary } from '../../typescript/index.js';
import { Button, IconButton } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { count, when } from '../ui/format.js';
import { useLoaded } from '../ui/loading.js';
import { Await, Empty } from '../ui/states.js';
import { useWorkspace } from '../workspace.js';

const STEP = 50;

const STATUSES: Partial<Record<SessionSummary['status'], string>> = {
  running: 'running',
  needs_approval: 'waits for approval',
  needs_tool_results: "waits for an app's tools",
  interrupted: 'interrupted',
  failed: 'failed',
};

interface Props {
  current?: string;
  onOpen(id: string): void;
  onDeleted(id: string): void;
}

export function SessionList({ current, onOpen, onDeleted }: Props) {
  const { client } = useWorkspace();
  const [limit, setLimit] = useState(STEP);
  const loaded = useLoaded((signal) => collect(client.sessions.list({ signal }), limit + 1), [limit]);
  const remove = ({ id, title }: SessionSummary) => {
    const run = async () => {
      await client.sessions.delete(id);
      loaded.reload();
      onDeleted(id);
    };
    const body = <p>“{title}” goes for good. The files that it changed stay as they are.</p>;
    return ask({ title: 'Delete this chat?', body, choices: [{ label: 'Delete', kind: 'danger', run }] });
  };
  return (
    <Await loaded={loaded}>
      {(sessions) => (
        <div class="list scroll">
          {sessions.length === 0 && <Empty icon="chat" title="No chats yet" />}
          {sessions.slice(0, limit).map((session) => (
            <div key={session.id} class="row tight">
              <button
                type="button"
                class="entry grow"
                aria-current={session.id === current}
                onClick={() => onOpen(session.id)}
              >
                <strong class="clip">{session.title}</strong>
                <span class="muted small">
                  {when(session.updatedAt)} · {count(session.turnCount, 'turn')}
                  {STATUSES[session.status] && ` · ${STATUSES[session.status]}`}
                </span>
              </button>
              <IconButton icon="trash" label={`Delete the chat: ${session.title}`} onClick={() => remove(session)} />
            </div>
          ))}
          {sessions.length > limit && <Button onClick={() => setLimit(limit + STEP)}>Show older</Button>}
        </div>
      )}
    </Await>
  );
}
