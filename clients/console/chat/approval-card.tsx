import { useRef, useState } from 'preact/hooks';
import type { Approval } from '../../typescript/index.js';
import { DeliberateButton } from '../ui/deliberate-button.js';
import { Diff } from '../ui/diff.js';
import { shown } from '../ui/format.js';
import type { Conversation } from './conversation.js';

/** A move also creates the file under its new name, which is the same change. One that overwrites is shown. */
const withoutCopies = (changes: Approval['changes']) =>
  changes.filter(({ kind, path }) => kind !== 'create' || !changes.some(({ to }) => to === path));

export function ApprovalCard({ approval, conversation }: { approval: Approval; conversation: Conversation }) {
  const [reason, setReason] = useState('');
  const { busy } = conversation.state.value;
  const card = useRef<HTMLElement>(null);
  const answer = (approve: boolean) => {
    // The card is about to be removed, so the focus moves out of it first.
    card.current?.closest<HTMLElement>('[role=log]')?.focus();
    return conversation.answer(approval, approve, approve ? undefined : reason.trim() || undefined);
  };
  return (
    <section ref={card} class="framed approval" aria-label="Approval needed">
      <h3>Allow this change?</h3>
      {approval.askedAgain && <p class="note warn">The file has changed since you approved this, so look again.</p>}
      {withoutCopies(approval.changes).map(({ kind, path, to, diff }) => (
        <div key={path} class="changed-file">
          <div class="row">
            <strong class="grow">{shown(to ? `${path} → ${to}` : path)}</strong>
            <span class={kind === 'delete' ? 'badge deleted' : 'badge'}>{kind}</span>
          </div>
          <Diff diff={diff} />
        </div>
      ))}
      <div class="row answers">
        <input
          class="grow"
          aria-label="Reason for declining"
          placeholder="Reason, if you decline"
          maxLength={2000}
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
        />
        <DeliberateButton action={approval.id} disabled={busy} onClick={() => answer(false)}>
          Decline
        </DeliberateButton>
        <DeliberateButton action={approval.id} kind="primary" disabled={busy} onClick={() => answer(true)}>
          Approve
        </DeliberateButton>
      </div>
    </section>
  );
}
