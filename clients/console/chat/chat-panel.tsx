import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { remember, remembered } from '../account.js';
import { IconButton } from '../ui/controls.js';
import { useObserved } from '../ui/observable.js';
import { Empty, Loading } from '../ui/states.js';
import { useWindowEvent } from '../ui/window-event.js';
import { useWorkspace, type Workspace } from '../workspace.js';
import { Composer } from './composer.js';
import { Conversation } from './conversation.js';
import { SessionList } from './session-list.js';
import { Trouble, Unanswered } from './trouble.js';
import { TurnView } from './turn-view.js';

const NEAR_END = 80;

/**
 * Restores the chat that was open before a reload. An unanswered message keeps its idempotency key, so resending it is
 * safe.
 */
function beforeReload(workspace: Workspace): Conversation {
  const unanswered = remembered('afs-unanswered');
  return new Conversation(workspace, remembered('afs-session'), unanswered && JSON.parse(unanswered));
}

/** It stays mounted while hidden, so that a turn's stream goes on. */
export function ChatPanel({ hidden }: { hidden: boolean }) {
  const workspace = useWorkspace();
  const [conversation, setConversation] = useState(() => beforeReload(workspace));
  const [listing, setListing] = useState(false);
  const { id, turns, loading, error, busy, unanswered } = useObserved(conversation.state);
  // Another tab may have answered an approval, or sent a message.
  useWindowEvent('focus', () => conversation.load());
  useEffect(() => conversation.followAttachments(), [useObserved(workspace.revision)]);
  useEffect(() => () => conversation.close(), [conversation]);
  useLayoutEffect(() => remember('afs-session', id), [id]);
  useLayoutEffect(() => remember('afs-unanswered', unanswered && JSON.stringify(unanswered)), [unanswered]);
  const open = (sessionId?: string) => {
    setConversation(new Conversation(workspace, sessionId));
    setListing(false);
  };

  // The transcript follows the reply, unless the user has scrolled up to read.
  const log = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    follows.current = true;
  }, [conversation, turns.length]);
  useLayoutEffect(() => void (follows.current && log.current?.scrollTo(0, log.current.scrollHeight)));
  // History may ask for a turn. Its session is opened, and the turn is scrolled to once that has loaded.
  const wanted = useObserved(workspace.wantedTurn);
  useLayoutEffect(() => {
    if (wanted && wanted.sessionId !== id) open(wanted.sessionId);
    else if (wanted) setListing(false);
  }, [wanted]);
  useLayoutEffect(() => {
    if (!wanted || wanted.sessionId !== id || loading || listing || hidden) return;
    follows.current = false;
    document.getElementById(wanted.turnId)?.scrollIntoView();
    workspace.wantedTurn.set(undefined);
  });
  const onScroll = () => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = log.current ?? {};
    follows.current = scrollHeight - scrollTop - clientHeight < NEAR_END;
  };

  return (
    <section class="chat" aria-label="Chat" hidden={hidden}>
      <div class="bar">
        <h2 class="grow clip">{listing ? 'All chats' : (turns[0]?.message ?? 'New chat')}</h2>
        <IconButton
          icon={listing ? 'close' : 'history'}
          label={listing ? 'Back to the chat' : 'All chats'}
          onClick={() => setListing(!listing)}
        />
        <IconButton icon="plus" label="New chat" onClick={() => open()} />
      </div>
      {listing && (
        <SessionList
          current={id}
          onOpen={open}
          onDeleted={(gone) => gone === id && setConversation(new Conversation(workspace))}
        />
      )}
      <div
        ref={log}
        class="transcript scroll"
        role="log"
        aria-label="Conversation"
        aria-busy={!!busy}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        hidden={listing}
        onScroll={onScroll}
      >
        {loading && <Loading />}
        {!loading && !error && !unanswered && turns.length === 0 && (
          <Empty icon="chat" title="Put an agent to work">
            <p>It can read, search and edit these files. You see each step, and can undo any turn.</p>
          </Empty>
        )}
        {turns.map((turn, index) => (
          <TurnView key={`${id}-${index}`} turn={turn} conversation={conversation} />
        ))}
        {unanswered && !busy && <Unanswered conversation={conversation} {...unanswered.request} />}
        <Trouble conversation={conversation} />
      </div>
      <div hidden={listing}>
        <Composer conversation={conversation} />
      </div>
    </section>
  );
}
