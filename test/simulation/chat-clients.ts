import { MODEL_APIS } from '../../functions/agent/models/apis.js';
import { ModelError } from '../../functions/agent/models/model-error.js';
import type { Answer } from '../support/api.js';
import type { Operation } from './ledger.js';
import { after } from './virtual-time.js';
import { makeWish, type Wish } from './wishes.js';
import { SECRET, type User, type World } from './world.js';

/* Clients of chat, approvals and the OpenAI endpoint, and the model that answers them. */

/** What the model does about one message. */
interface Script {
  world: World;
  user: User;
  operation: Operation;
  wishes: Wish[];
  /** How many more times it fails after its calls. */
  failures: number;
}

const scripts = new Map<string, Script>();
let replies = 0;

const textOf = (message): string => message.parts.map((part) => part.text ?? '').join('');

/** The model makes the calls of the script that the last message names, one in each step, and then says something new. */
export function installModel(): void {
  const reply = async ({ instructions, messages }) => {
    const start = messages.findLastIndex((message) => message.role === 'user' && /Do \w+-secret/.test(textOf(message)));
    const script = scripts.get(textOf(messages[start]).match(SECRET).at(-1));
    const { world, user, operation, wishes } = script;
    world.checkPrivacy(user, JSON.stringify([instructions, messages]), `the prompt of ${operation.name}`);
    await after(world.dice.between(5, 300));
    const wish = wishes[messages.slice(start).filter((message) => message.calls?.length > 0).length];
    if (wish) {
      operation.earlier = [operation.intent, ...(operation.earlier ?? [])];
      operation.intent = wish.intent;
      world.ledger.trace(`${operation.name} calls ${JSON.stringify(wish.intent)}`);
      return {
        text: '',
        calls: [{ id: '', name: wish.tool[0], arguments: JSON.stringify(wish.tool[1]) }],
        cutOff: false,
      };
    }
    if (script.failures-- > 0) throw new ModelError('refused', 'The model has failed.');
    return { text: `This is reply ${++replies}.`, calls: [], cutOff: false };
  };
  MODEL_APIS.chat = async () => ({ reply });
}

export function forgetScripts(): void {
  scripts.clear();
  replies = 0;
}

function beginTurn(world: World, user: User, route: string, wishes: Wish[]) {
  const secret = world.newSecret(user.name);
  const operation = world.begin(`${user.name}'s turn on ${route}`, { kind: 'read' });
  const script = { world, user, operation, wishes, failures: world.dice.chance(0.15) ? 1 : 0 };
  scripts.set(secret, script);
  return { operation, script, message: `Do ${secret}` };
}

const newKey = (user: User) => ({ 'idempotency-key': `key-${++user.keysUsed}` });

/** A turn of one to three calls. Its user may approve them one by one, or press Stop. */
export async function chat(world: World, user: User): Promise<void> {
  const { dice, ledger } = world;
  const wishes = Array.from({ length: dice.between(1, 3) }, () => makeWish(world, user)).filter((wish) => wish.tool);
  const { operation, message } = beginTurn(world, user, '/v1/chat', wishes);
  user.families.push(operation.family);
  const sessionId = dice.chance(0.6) ? user.sessions.pop() : undefined;
  const approval = dice.chance(0.4) ? 'writes' : 'none';
  const headers = newKey(user);
  const stopping = sessionId && dice.chance(0.4) && stop(world, user, operation, sessionId);
  let last = await world.sendUntilAnswered(user, operation, (api) =>
    api.post('/v1/chat', { message, sessionId, approval }, headers),
  );

  for (let asked = 0; last?.answer.json.status === 'needs_approval' && asked < 8; asked++) {
    const { approvals, sessionId } = last.answer.json;
    const shownAt = ledger.now;
    await world.pause();
    const body = { approvalId: approvals[0].id, approve: dice.chance(0.9) };
    operation.shownAt = shownAt;
    world.countEnding('approval', approvals[0].askedAgain ? 'asked again' : 'asked');
    last = await world.sendUntilAnswered(user, operation, (api) =>
      api.post(`/v1/sessions/${sessionId}/approvals`, body),
    );
  }
  await stopping;
  for (const { intent } of wishes.filter(({ intent }) => intent.line)) {
    const adds = ({ kind, before, after }) =>
      kind === intent.kind && after?.includes(intent.line) && !before?.includes(intent.line);
    const times = ledger.withoutInevitableRepeats(operation.writes.filter(adds)).length;
    ledger.check(times <= 1, `doubled: ${operation.name} wrote ${intent.line} ${times} times`);
  }
  if (last?.answer.json.status === 'completed') user.sessions.push(last.answer.json.sessionId);
  world.countEnding(user.draft ? "draft's chat" : 'chat', last?.answer.json.status ?? 'unknown');
}

/** A cancel may finish the write of a turn that has died, so it belongs to the turn's operation. */
async function stop(world: World, user: User, operation: Operation, sessionId: string): Promise<void> {
  await after(world.dice.between(50, 1200));
  await world.send(user, world.request(operation), (api) => api.post(`/v1/sessions/${sessionId}/cancel`));
}

/** A turn whose prompt quotes the tenant's memory, which must hold nothing of another user's session. */
export async function memoryChat(world: World, user: User): Promise<void> {
  const { operation, message } = beginTurn(world, user, '/memory/chat', []);
  const answer = await world.send(user, world.request(operation), (api) => api.post('/memory/chat', { message }));
  world.countEnding('memory chat', answer?.status === 200 ? 'completed' : 'failed');
}

const completionOf = (content: string) => ({ messages: [{ role: 'user', content }] });

/** An append by way of the OpenAI endpoint. Like LangChain, the client may retry a failure with nothing that says so. */
export async function complete(world: World, user: User): Promise<void> {
  const { dice } = world;
  const wish = makeWish(world, user, 'append');
  const { operation, message } = beginTurn(world, user, '/v1/chat/completions', [wish]);
  const isKeyed = dice.chance(0.4);
  const headers = isKeyed ? newKey(user) : { 'x-stainless-retry-count': '0' };
  let answer: Answer | undefined;
  for (let tries = 0; tries < 4; tries++) {
    answer = await world.send(user, world.request(operation), (api) =>
      api.post('/v1/chat/completions', completionOf(message), headers),
    );
    // Without a key, nothing can make a retry safe once the service has died or lost its answer.
    if (answer?.status === 200 || answer?.headers.get('x-should-retry') === 'false' || (!isKeyed && operation.hadFault))
      break;
    await world.pause();
  }
  world.countEnding('completion', answer?.status === 200 ? 'completed' : 'failed');
}

/** One backend key sends equal requests for two of its users. The second may be an SDK's retry of a try that never arrived. */
export async function completeTwice(world: World, user: User): Promise<void> {
  const { dice, ledger } = world;
  const { operation, script, message } = beginTurn(world, user, '/v1/chat/completions, twice', []);
  script.failures = 0;
  const ask = async (delay: number, retries: number) => {
    await after(delay);
    const headers = dice.chance(0.5) ? { 'x-stainless-retry-count': String(retries) } : {};
    const answer = await world.send(user, world.request(operation), (api) =>
      api.post('/v1/chat/completions', completionOf(message), headers),
    );
    return answer?.json?.choices?.[0].message.content;
  };
  const [first, second] = await Promise.all([ask(0, 0), ask(dice.between(0, 600), dice.between(0, 1))]);
  ledger.check(!first || first !== second, `leaked: both requests of ${operation.name} got one answer`);
  world.countEnding('completion', first ? 'completed' : 'failed');
}
