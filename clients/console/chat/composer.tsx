import { useState } from 'preact/hooks';
import type { ChatRequest } from '../../typescript/index.js';
import { remember, remembered } from '../account.js';
import { IconButton, once } from '../ui/controls.js';
import { DeliberateButton } from '../ui/deliberate-button.js';
import { shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useAction } from '../ui/loading.js';
import { useObserved } from '../ui/observable.js';
import { PathName } from '../ui/path-name.js';
import { useWorkspace } from '../workspace.js';
import { askForAttachment } from './attach.js';
import type { Conversation } from './conversation.js';
import { isOpen, type Turn } from './turn-events.js';

const MAX_ATTACHMENTS = 20;
const MODES = { writes: 'Ask before any change', destructive: 'Ask before risky changes', none: 'Never ask' };

function choosePlaceholder(last: Turn | undefined, isUnanswered: boolean): string {
  if (isUnanswered) return 'Try the last message again, or leave it';
  if (last?.status === 'needs_tool_results') return 'Stop the turn to send a message';
  return last?.status === 'needs_approval'
    ? 'Approve or decline the change to go on'
    : 'Ask the agent to work on your files';
}

export function Composer({ conversation }: { conversation: Conversation }) {
  const [mode, setMode] = useState(() => remembered('afs-approval') ?? 'destructive');
  const [stopping, run] = useAction();
  const workspace = useWorkspace();
  const { unsent } = workspace;
  const { text, attachments } = useObserved(unsent);
  const edit = (change: Partial<typeof unsent.value>) => unsent.set({ ...unsent.value, ...change });
  const attach = (paths: string[]) => edit({ attachments: [...new Set([...unsent.value.attachments, ...paths])] });
  const { turns, busy, loading, unanswered } = conversation.state.value;
  const last = turns.at(-1);
  const isActive = busy || (last && isOpen(last));
  const canSend = !isActive && !loading && !unanswered && text.trim() !== '';
  const send = async (event: Event) => {
    event.preventDefault();
    if (!canSend) return;
    edit({ text: '', attachments: [] });
    if (await conversation.send({ message: text, attachments, approval: mode as ChatRequest['approval'] })) return;
    edit({ text: text + unsent.value.text });
    attach(attachments);
  };
  return (
    <form class="composer" onSubmit={send}>
      {attachments.map((path) => (
        <div key={path} class="row tight small attachment">
          <Icon name="attach" />
          <PathName path={path} />
          <IconButton
            icon="close"
            label={`Do not attach ${shown(path)}`}
            onClick={once(() => edit({ attachments: attachments.filter((other) => other !== path) }))}
          />
        </div>
      ))}
      <textarea
        aria-label="Message"
        placeholder={choosePlaceholder(last, unanswered !== undefined && !busy)}
        rows={2}
        value={text}
        onInput={(event) => edit({ text: event.currentTarget.value })}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
      />
      <div class="row flush actions">
        <IconButton
          icon="attach"
          label="Attach a file"
          disabled={attachments.length >= MAX_ATTACHMENTS}
          onClick={() => askForAttachment(workspace, (path) => attach([path]))}
        />
        <select
          aria-label="Approvals"
          title="Risky changes are those that overwrite, edit, move or delete. The tenant's setting may ask for more."
          value={mode}
          onChange={({ currentTarget: { value } }) => {
            remember('afs-approval', value);
            setMode(value);
          }}
        >
          {Object.entries(MODES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        {isActive ? (
          <DeliberateButton
            action="stop"
            disabled={stopping || !last?.turnId}
            onClick={() => run(() => conversation.stop())}
          >
            Stop
          </DeliberateButton>
        ) : (
          <button type="submit" class="primary square" aria-label="Send" disabled={!canSend}>
            <Icon name="send" />
          </button>
        )}
      </div>
    </form>
  );
}
