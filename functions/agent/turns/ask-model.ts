import { randomId } from '../../../common/ids.js';
import { clip } from '../messages.js';
import type { ModelReply } from '../models/model.js';
import type { Step } from '../sessions/records.js';
import { beforeMarkup, MarkupFilter } from './call-markup.js';
import { type Aside, replyWithOrWithoutImages } from './call-model.js';
import { callsOf } from './compaction.js';
import { type Run, warn } from './run.js';

const MARKUP_BYTES = 1000;
const MARKUP_CORRECTION =
  '[Your last reply had a tool call written as text, so nothing was run. Make it as a real tool call, or answer in plain words.]';
const MARKUP_WARNING =
  'The model wrote a tool call as text, twice, and it was not run. ' +
  "The operator should check that the model server's chat template and tool parser suit this model.";

interface Heard {
  reply: ModelReply;
  /** The whole text, if markup was cut from the reply's. */
  withMarkup?: string;
}

/** The model's next step. If the turn is stopped in the middle of it, the words so far are kept. */
export async function askModel(run: Run): Promise<Step | undefined> {
  const failedToCall = (heard?: Heard) => heard?.reply.calls.length === 0 && !run.signal.aborted && heard.withMarkup;
  let heard = await listen(run, {});
  const text = failedToCall(heard);
  if (text) {
    run.emit({ type: 'retry', reason: 'The model wrote a tool call as text, and is being asked again.' });
    heard = await listen(run, {
      messages: [
        { role: 'assistant', text: clip(text, MARKUP_BYTES) },
        { role: 'user', text: MARKUP_CORRECTION },
      ],
    });
    if (failedToCall(heard)) warn(run, MARKUP_WARNING);
  }
  return heard && toStep(run, heard.reply);
}

/** A step of words alone, in answer to `request`. */
export async function askWithoutTools(run: Run, request: string): Promise<Step | undefined> {
  const { reply } = (await listen(run, { messages: [{ role: 'user', text: request }], wordsOnly: true })) ?? {};
  return reply && toStep(run, reply.calls.length > 0 ? { ...reply, calls: [], echo: undefined } : reply);
}

/** Gets one reply and streams its text, both without markup. It gives nothing if the turn stopped before any words. */
async function listen(run: Run, aside: Aside): Promise<Heard | undefined> {
  const names = run.context.tools.map(({ name }) => name);
  const newFilter = () => new MarkupFilter(names, (delta) => run.emit({ type: 'text', delta }));
  let filter = newFilter();
  const onText = (delta: string) => filter.add(delta);
  const onRetry = (reason: string) => {
    filter = newFilter();
    run.emit({ type: 'retry', reason });
  };
  const reply = await replyWithOrWithoutImages(run, aside, { onText, onRetry }).catch(
    (error): ModelReply | undefined => {
      if (!run.signal.aborted) throw error;
      return filter.written ? { text: filter.written, calls: [], cutOff: true } : undefined;
    },
  );
  if (!reply) return undefined;
  for (const setting of reply.refused ?? [])
    warn(run, `The model server refused ${setting}, so it was asked without it.`);
  // An agent with no tools has no calls to get wrong.
  const text = names.length > 0 ? beforeMarkup(reply.text, names) : reply.text;
  filter.finish(text);
  if (text === reply.text) return { reply };
  // The reasoning behind real calls must go back with them. Any other echo would only repeat the markup.
  return { reply: { ...reply, text, echo: reply.calls.length > 0 ? reply.echo : undefined }, withMarkup: reply.text };
}

function toStep({ host, session, turn }: Run, { text, calls, cutOff, echo }: ModelReply): Step {
  const earlier = [...callsOf(session.context), ...turn.steps.flatMap((step) => step.calls)];
  const used = new Set(earlier.map(({ id }) => id));
  return {
    at: host.sessions.clock(),
    text,
    echo,
    cutOff: cutOff || undefined,
    calls: calls.map((given, index) => {
      // Nine letters and digits are the one form of id that every server takes.
      const id = given.id && !used.has(given.id) ? given.id : randomId(9);
      used.add(id);
      // Even arguments that parse are not trusted, since some servers close the brackets themselves.
      return { ...given, id, cutOff: (cutOff && index === calls.length - 1) || undefined };
    }),
  };
}
