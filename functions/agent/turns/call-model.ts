import { IMAGE_TOKENS, imageRefsIn, MAX_SHOWN_IMAGES } from '../images.js';
import { asSentTo, estimateTokens, type Message } from '../messages.js';
import { addUsage, type ModelReply, type ReplyOptions, type ReplySettings } from '../models/model.js';
import { ModelError } from '../models/model-error.js';
import { toDefinition } from '../models/tool-definition.js';
import { fitContext, visibleMessages } from './compaction.js';
import { describeDemand } from './reply-check.js';
import { type Prompt, type Run, warn } from './run.js';
import { summarize } from './summary.js';

const NO_IMAGES = 'The model refused images, so it was told that it cannot see them.';

const MAX_OVERFLOWS = 4;
const SHRINK = 0.6;
/** The conversation gets this many tokens, however long the instructions are. */
const MIN_ROOM = 500;

/** The share of the conversation's room that images may take. One is shown however little that is. */
const IMAGE_SHARE = 0.4;

/** What one request adds to the conversation, or takes from it. Neither is stored. */
export interface Aside {
  /** They follow the conversation. */
  messages?: Message[];
  /** No tools are offered, and nothing that the caller demands of the turn's end is asked for. */
  wordsOnly?: boolean;
}

type Request = Prompt & ReplySettings;

/** Counts only the reasoning of the model that `origin` names, since no other is sent. */
const estimateSize = ({ instructions, tools, messages }: Request, origin?: string): number =>
  estimateTokens([instructions, tools.map(toDefinition), asSentTo(origin, messages)]);

/** One call of the model, within the tenant's budget and counted. */
async function callModel(run: Run, request: Request, options: ReplyOptions = {}, images = 0): Promise<ModelReply> {
  const { host, session, turn, signal, deadline } = run;
  await host.meter?.check();
  const estimate = (output: unknown) => ({
    inputTokens: estimateSize(request) + images * IMAGE_TOKENS,
    outputTokens: estimateTokens(output),
  });
  const count = (usage: NonNullable<ModelReply['usage']>) => {
    turn.usage = addUsage(turn.usage, usage);
    session.usage = addUsage(session.usage, usage);
    host.meter?.add(usage);
  };
  let written = '';
  const onText = (delta: string) => {
    written += delta;
    options.onText?.(delta);
  };
  const messages = await host.images.resolve(request.messages, images, { signal });
  try {
    const reply = await host
      .model(turn.options.model)
      .reply({ ...request, messages }, { ...options, onText, signal, deadline });
    count(reply.usage ?? estimate([reply.text, reply.calls]));
    return reply;
  } catch (error) {
    // A call that is cut short is still paid for, and must not be a way around the budget.
    if (written || signal.aborted) count(estimate(written));
    throw error;
  }
}

/** Servers have no common way to say that a model takes no images, so a refused request is tried without them. */
export async function replyWithOrWithoutImages(run: Run, aside: Aside, options: ReplyOptions): Promise<ModelReply> {
  try {
    return await replyWithinWindow(run, aside, options);
  } catch (error) {
    const sentImages = !run.textOnly && imageRefsIn(run.session.context).length > 0;
    if (!sentImages || !(error instanceof ModelError) || error.kind === 'transient') throw error;
    run.textOnly = true;
    options.onRetry?.('The model refused the request, which is being sent again without its images.');
    const reply = await replyWithinWindow(run, aside, options);
    warn(run, NO_IMAGES);
    return reply;
  }
}

/** How many of the conversation's images to show, given its room in tokens. */
function imagesWithin({ session, textOnly }: Run, room: number): number {
  const fitting = Math.max(1, Math.floor((room * IMAGE_SHARE) / IMAGE_TOKENS));
  return textOnly ? 0 : Math.min(imageRefsIn(session.context).length, fitting, MAX_SHOWN_IMAGES);
}

function buildConversation({ session, recalled }: Run): Prompt['messages'] {
  const messages = visibleMessages(session);
  const request = messages.findLastIndex(({ role }) => role === 'user');
  return recalled ? messages.toSpliced(request, 0, { role: 'user', text: recalled }) : messages;
}

/** Compacts the conversation to fit, and asks. If the server finds it too long, it compacts further and asks again. */
async function replyWithinWindow(run: Run, aside: Aside, options: ReplyOptions): Promise<ModelReply> {
  const { host, session, turn } = run;
  const { model, temperature, reasoningEffort, responseFormat } = turn.options;
  const { origin } = host.model(model);
  const instructions = [run.context.instructions, describeDemand(turn.options)].filter(Boolean).join('\n\n');
  const context = {
    ...run.context,
    temperature,
    reasoningEffort,
    ...(aside.wordsOnly ? { tools: [] } : { instructions, responseFormat }),
  };
  const fixed = estimateSize(context) + (run.recalled ? estimateTokens(run.recalled) : 0);
  const learned = session.window?.model === model ? session.window.tokens : host.contextTokens;
  let budget = Math.min(host.contextTokens, learned);
  let refused: { size: number; error: ModelError } | undefined;
  for (let overflows = 0; ; overflows++) {
    const room = Math.max(MIN_ROOM, budget - fixed - imagesWithin(run, budget - fixed) * IMAGE_TOKENS);
    await fitContext(session, origin, room, (earlier, old) =>
      summarize((request) => callModel(run, request), room, earlier, old),
    );
    const messages = [...context.messages, ...buildConversation(run), ...(aside.messages ?? [])];
    const request = { ...context, messages };
    const images = imagesWithin(run, budget - fixed);
    const size = () => estimateSize(request, origin) + images * IMAGE_TOKENS;
    if (refused && size() >= refused.size) throw refused.error;
    try {
      const reply = await callModel(run, request, options, images);
      if (refused) session.window = { model, tokens: budget };
      // No reasoning is counted here: servers drop that of earlier turns, and its size says little of its tokens.
      noteSilentOverflow(run, estimateSize(request), reply);
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== 'overflow' || overflows === MAX_OVERFLOWS) throw error;
      refused = { size: size(), error };
      budget = Math.floor(fixed + (refused.size - fixed) * SHRINK);
      options.onRetry?.('The conversation is too long for the model, and is being shortened.');
    }
  }
}

/** Ollama drops what does not fit without a word. The sign is a count of tokens that no text could explain. */
function noteSilentOverflow({ session, turn }: Run, sent: number, { usage }: ModelReply): void {
  if (!usage || usage.inputTokens < 1000 || usage.inputTokens > sent / 4) return;
  session.window = { model: turn.options.model, tokens: usage.inputTokens };
  turn.warnings.push(
    `The model server read only ${usage.inputTokens} of about ${sent} tokens. ` +
      'The operator should widen its context window, or lower AFS_CONTEXT_TOKENS to match.',
  );
}
