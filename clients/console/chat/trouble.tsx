import { isAfsError } from '../../../common/errors.js';
import { Button, Copyable } from '../ui/controls.js';
import { Failure } from '../ui/states.js';
import { type Conversation, isOutOfTouch, type Message } from './conversation.js';
import { MessageView } from './turn-view.js';

const NoModel = () => (
  <div class="stack" role="alert">
    <h3>No model is set up</h3>
    <p class="muted">
      Chat needs a model that can call tools. Start the service with one, then send your message again.
    </p>
    <Copyable label="OpenAI" text={'OPENAI_API_KEY=<key> \\\nOPENAI_MODEL=<model> npm start'} />
    <Copyable
      label="Ollama, or any compatible server"
      text={'OPENAI_BASE_URL=http://127.0.0.1:11434/v1 \\\nOPENAI_MODEL=<model> npm start'}
    />
    <p class="muted small">
      On AWS, give the construct its <code>model</code> setting and deploy again.
    </p>
  </div>
);

/** Why the last request failed. */
export function Trouble({ conversation }: { conversation: Conversation }) {
  const { id, error, unanswered } = conversation.state.value;
  if (isAfsError(error, 'model_not_configured')) return <NoModel />;
  if (isOutOfTouch(error) && unanswered) return null;
  if (isOutOfTouch(error) && id) return <Failure error="The service is not answering. This page keeps trying." />;
  return <Failure error={error} retry={id ? () => conversation.load() : undefined} />;
}

export function Unanswered({ conversation, ...message }: Message & { conversation: Conversation }) {
  return (
    <article class="turn">
      <MessageView {...message} />
      <div class="note warn wraps" role="alert">
        <p>No answer came, so this message may or may not have run. Trying again is safe: it runs only once.</p>
        <Button kind="primary" onClick={() => conversation.resend()}>
          Try again
        </Button>
        <Button onClick={() => conversation.dropUnanswered()}>Leave it</Button>
      </div>
    </article>
  );
}
