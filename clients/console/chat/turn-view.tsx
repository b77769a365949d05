import type { ToolCall } from '../../typescript/index.js';
import { ChangedFile } from '../history/changed-file.js';
import { UndoButtons } from '../history/undo-buttons.js';
import { linkTo } from '../place.js';
import { Button } from '../ui/controls.js';
import { count, shown } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useAction } from '../ui/loading.js';
import { Markdown } from '../ui/markdown.js';
import { PathName } from '../ui/path-name.js';
import { Failure, Loading } from '../ui/states.js';
import { ApprovalCard } from './approval-card.js';
import type { Conversation } from './conversation.js';
import { isOpen, subjectOf, type Turn } from './turn-events.js';

const LISTED_FILES = 20;
const SHOWN_CHARACTERS = 4000;

const TOOL_LABELS: Record<string, string> = { ls: 'List', grep: 'Search', replace: 'Edit', replace_lines: 'Edit' };

const STOP_REASONS: Record<NonNullable<Turn['stopReason']>, string> = {
  cancelled: 'The turn was stopped.',
  interrupted: 'The turn was interrupted. Send a message to go on.',
  step_limit: 'The turn reached its limit of steps. Send a message to go on.',
  time_limit: 'The turn ran out of time. Send a message to go on.',
  size_limit: 'The turn grew too large. Send a message to go on.',
  output_limit: "The reply was cut off at the model's output limit.",
};

const clipped = (text: string) => (text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text);

function ToolCallView({ call, status }: { call: ToolCall; status: Turn['status'] }) {
  const name = call.name.replace(/^file_?access_/i, '');
  const pending = status === 'running' ? <span class="spinner" /> : <Icon name="history" />;
  return (
    <details class={call.ok === false ? 'tool-call failed' : 'tool-call'}>
      <summary>
        {call.ok === undefined ? pending : <Icon name={call.ok ? 'check' : 'close'} />}
        <strong>{Object.hasOwn(TOOL_LABELS, name) ? TOOL_LABELS[name] : shown(name.replaceAll('_', ' '))}</strong>
        <span class="clip">{shown(subjectOf(call))}</span>
        {call.ok === false && <span class="badge deleted">not done</span>}
      </summary>
      <pre>
        {clipped(typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments, null, 2))}
      </pre>
      {call.text && <pre>{clipped(call.text)}</pre>}
    </details>
  );
}

export function MessageView(turn: Pick<Turn, 'message' | 'attachments' | 'missingAttachments'>) {
  const { message, attachments, missingAttachments = [] } = turn;
  return (
    <div class="message">
      <p>{message}</p>
      {attachments.map((path, at) => (
        <a key={at} class="row tight small" href={missingAttachments.includes(at) ? undefined : linkTo({ path })}>
          <Icon name="attach" />
          <PathName path={path} />
          {missingAttachments.includes(at) && <span class="badge deleted">gone</span>}
        </a>
      ))}
    </div>
  );
}

/** A sentence on the turn's status, where its steps do not make that plain. */
function describeStatus({ status, stopReason, steps, pendingToolCalls }: Turn): string | undefined {
  if (status === 'needs_tool_results') {
    const names = shown([...new Set(pendingToolCalls.map(({ name }) => name))].join(', '));
    return `The turn waits for the app that began it to run ${names}. This page cannot do that, but it can stop the turn.`;
  }
  if (stopReason) return STOP_REASONS[stopReason];
  return status === 'completed' && !steps.at(-1)?.text.trim() ? 'The model gave no reply.' : undefined;
}

export function TurnView({ turn, conversation }: { turn: Turn; conversation: Conversation }) {
  const { turnId, status, changes } = turn;
  const [stopping, run] = useAction();
  const notes = [...turn.warnings, describeStatus(turn) ?? []].flat();
  return (
    <article class="turn" id={turnId || undefined}>
      <MessageView {...turn} />
      {turn.steps.flatMap(({ text, toolCalls }, step) => [
        text && <Markdown key={step} text={text} />,
        ...toolCalls.map((call, index) => <ToolCallView key={`${step}-${index}`} call={call} status={status} />),
      ])}
      {status === 'running' && <Loading label="Working" />}
      {turn.approvals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} conversation={conversation} />
      ))}
      {status === 'interrupted' && (
        <div class="note warn">
          <span>The service was cut off during this turn. Send a message to go on, or stop here.</span>
          <Button disabled={stopping} onClick={() => run(() => conversation.stop())}>
            Stop
          </Button>
        </div>
      )}
      <Failure error={turn.error?.message} />
      {notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      {!isOpen(turn) && changes.length > 0 && (
        <section class="framed changes" aria-label="Changed files">
          <div class="row wraps">
            <h3>{count(changes.length, 'file')} changed</h3>
            <UndoButtons id={turnId} />
          </div>
          {changes.slice(0, LISTED_FILES).map((change) => (
            <ChangedFile key={change.path} id={turnId} change={change} />
          ))}
          {changes.length > LISTED_FILES && (
            <p class="padded">
              <a href={linkTo({ view: 'history', id: turnId })}>See them all in History</a>
            </p>
          )}
        </section>
      )}
    </article>
  );
}
