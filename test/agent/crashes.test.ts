import { describe, expect, test } from 'vitest';
import type { SessionAnswer } from '../../common/contract/chat.js';
import { AfsError } from '../../common/errors.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Api } from '../support/api.js';
import { backends, intercepted } from '../support/backends.js';
import { call, type ModelRequest, say } from '../support/scripted-model.js';
import { askWeather, together, weather } from './caller-tool-samples.js';
import { gate, LEASE_MS, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const DIARY = 'memory_bench/data/diary/2031-05-06.md';
const FORECAST = 'memory_bench/forecast.md';
const KEY = { 'idempotency-key': 'one' };
const append = call('WRITE', { purpose: 'diary', content: 'A line.\n', append: true });

/** Writes the line unless the conversation shows that it has. */
const diarist = ({ messages }: ModelRequest) =>
  messages.some(({ text }) => text.startsWith('Appended')) ? say('Noted.') : append;

/**
 * A process that dies at its `at`th storage call, just after storage acts, and never stirs again. One that died just
 * before a call would leave storage as this one does at the call before.
 */
function dyingAt(store: ObjectStore, at: number) {
  const death = gate();
  const underWay: Promise<unknown>[] = [];
  let calls = 0;
  const dying = intercepted(store, async (_, proceed) => {
    const number = ++calls;
    const acted = number <= at ? proceed() : undefined;
    underWay.push(Promise.allSettled([acted]));
    await Promise.allSettled([acted]);
    return calls >= at ? death.pass(undefined) : acted;
  });
  // A dead process holds no place in this one's queues of writes.
  const own = new Proxy(dying, {
    get: (target, name) => (name === 'location' ? `${Math.random()}/` : Reflect.get(target, name)),
  });
  return { store: own, dead: death.reached.then(() => Promise.all(underWay)).then(() => true) };
}

async function expectWhole(api: Api, id: string): Promise<SessionAnswer> {
  expect((await api.read(DIARY)).text).toBe('A line.\n');
  const session: SessionAnswer = (await api.get(`/v1/sessions/${id}`)).json;
  const calls = session.turns.flatMap((turn) => turn.steps).flatMap((step) => step.toolCalls);
  // A new message drops a call that had not begun, and the model then makes it again.
  const made = calls.filter(({ text }) => !text.includes('the turn ended first'));
  expect(made.map(({ ok }) => ok)).toEqual([true]);
  expect(session.turns.flatMap((turn) => turn.changes)).toEqual([{ path: DIARY, kind: 'created' }]);
  return session;
}

describe('killed at each storage call in turn', () => {
  /** `prepare` gives the request that is killed, and what must hold when another instance goes on. */
  async function killEverywhere(
    settings: object,
    prepare: (api: Api) => Promise<{ send(api: Api): Promise<unknown>; goOn(): Promise<void> }>,
  ) {
    model.otherwise = diarist;
    let died = true;
    let at = 0;
    while (died && ++at < 200) {
      const { api, store, time, instance } = await openChat(model, { settings });
      const { send, goOn } = await prepare(api);
      const victim = dyingAt(store, at);
      died = await Promise.race([victim.dead, send(await instance({ store: victim.store })).then(() => false)]);
      time.now += LEASE_MS + 1;
      await goOn();
    }
    expect(died).toBe(false);
    expect(at).toBeGreaterThan(15);
  }
  const body = { message: 'Note it.', session_id: 's' };

  test('a retry gets the same turn, and the diary and the log have their line once', () =>
    killEverywhere({}, async (api) => ({
      send: (through) => through.post('/memory/chat', body, KEY),
      goOn: async () => {
        expect((await api.post('/memory/chat', body, KEY)).json.content).toBe('Noted.');
        expect((await expectWhole(api, 's')).turnCount).toBe(1);
        expect(JSON.parse((await api.read('memory_bench/data/conversations/2031-05-06.json')).text)).toHaveLength(2);
      },
    })));

  test('a new message goes on with the session, and the diary has its line once', () =>
    killEverywhere({ approval: 'destructive' }, async (api) => ({
      send: (through) => through.post('/memory/chat', body),
      goOn: async () => {
        expect((await api.post('/memory/chat', { ...body, message: 'Well?' })).json.content).toBe('Noted.');
        await expectWhole(api, 's');
      },
    })));

  test('an approval that is sent again runs its call once', () =>
    killEverywhere({ approval: 'writes' }, async (api) => {
      const approvalId = (await api.post('/memory/chat', body)).json.approvals[0].id;
      const send = (through: Api) => through.post('/v1/sessions/s/approvals', { approvalId, approve: true });
      const goOn = async () => {
        expect((await send(api)).json.status).toBe('completed');
        await expectWhole(api, 's');
      };
      return { send, goOn };
    }));

  describe("with a tool of the caller's", () => {
    /** Writes the line and asks for the weather in one step. Once it has the weather, it writes to another file. */
    const forecaster = ({ messages, last }: ModelRequest) => {
      if (messages.at(-1)?.role === 'user') return together(askWeather(), append);
      return messages.filter(({ role }) => role === 'tool').length === 2
        ? call('WRITE', { path: FORECAST, content: messages.find(({ role }) => role === 'tool').text, append: true })
        : say(last.startsWith('Error') ? last : 'Noted.');
    };
    const expectBothOnce = async (api: Api) => {
      expect([(await api.read(DIARY)).text, (await api.read(FORECAST)).text]).toEqual(['A line.\n', 'Dry.\n']);
      expect((await api.get('/v1/sessions')).json.sessions).toMatchObject([{ turnCount: 1, status: 'completed' }]);
    };
    const ask = (api: Api) => api.post('/v1/chat', { message: 'Go.', toolset: 'workspace', tools: [weather] }, KEY);
    const answer = (api: Api, { sessionId, pendingToolCalls: [{ id }] }) =>
      api.post(`/v1/sessions/${sessionId}/tool-results`, { results: [{ id, text: 'Dry.\n' }] });

    test('a retry gets the call, and the write beside it is made once', () =>
      killEverywhere({}, async (api) => {
        model.otherwise = forecaster;
        const goOn = async () => {
          expect((await answer(api, (await ask(api)).json)).json.reply).toBe('Noted.');
          await expectBothOnce(api);
        };
        return { send: ask, goOn };
      }));

    test('results that are sent again are taken once, and so is the write that follows', () =>
      killEverywhere({}, async (api) => {
        model.otherwise = forecaster;
        const waiting = (await ask(api)).json;
        const goOn = async () => {
          expect((await answer(api, waiting)).json.reply).toBe('Noted.');
          await expectBothOnce(api);
        };
        return { send: (through) => answer(through, waiting), goOn };
      }));

    test('on the OpenAI endpoint, retries of both requests under one key make each write once', () =>
      killEverywhere({}, async (api) => {
        model.otherwise = forecaster;
        const converse = async (through: Api) => {
          const messages: object[] = [{ role: 'user', content: 'Go.' }];
          const request = { messages, toolset: 'workspace', tools: [{ type: 'function', function: weather }] };
          const send = async () => (await through.post('/v1/chat/completions', request, KEY)).json.choices[0].message;
          const first = await send();
          if (!first.tool_calls) return first;
          messages.push(first, { role: 'tool', tool_call_id: first.tool_calls[0].id, content: 'Dry.\n' });
          return send();
        };
        const goOn = async () => {
          // The first request is repeated too, which a turn that has moved on answers from where it stands.
          expect((await converse(api)).content).toBe('Noted.');
          await expectBothOnce(api);
        };
        return { send: (through) => converse(through), goOn };
      }));
  });

  test('a cancel writes nothing more, and the transcript tells truly whether the line was written', () =>
    killEverywhere({}, async (api) => ({
      send: (through) => through.post('/memory/chat', body),
      goOn: async () => {
        const written = (await api.read(DIARY)).status === 200;
        await api.post('/v1/sessions/s/cancel');
        const { turns = [], status } = (await api.get('/v1/sessions/s')).json;
        expect(status).not.toBe('interrupted');
        expect(turns[0]?.steps[0]?.toolCalls[0].ok ?? false).toBe(written);
        expect((await api.read(DIARY)).status === 200).toBe(written);
      },
    })));
});

test.each(backends)(
  'on $name, a second turn gets conflict, and one that lost its lease writes nothing',
  async (backend) => {
    const { api, time, instance } = await openChat(model, { store: await backend.open() });
    const slow = gate();
    model.script(() => slow.pass(append), say('Mine now.'));
    const first = api.post('/memory/chat', { message: 'One.', session_id: 's' });
    await slow.reached;
    const other = await instance();
    expect((await other.post('/v1/chat', { message: 'Two.', sessionId: 's' })).code).toBe('conflict');
    expect((await other.call('DELETE', '/v1/sessions/s')).code).toBe('conflict');
    // Far enough that a renewal under way does not help.
    const late = await instance({ clock: () => time.now + 10 * LEASE_MS });
    expect((await late.post('/v1/chat', { message: 'Two.', sessionId: 's' })).json.reply).toBe('Mine now.');
    slow.open();
    expect((await first).code).toBe('conflict');
    expect((await api.read(DIARY)).status).toBe(404);
    const { turns } = (await api.get('/v1/sessions/s')).json;
    expect(turns).toMatchObject([{ status: 'stopped', stopReason: 'interrupted' }, { status: 'completed' }]);
  },
);

test('a retry that overlaps the first try waits for the same turn, and the key fits no other request', async () => {
  const { api, instance } = await openChat(model);
  const slow = gate();
  model.script(() => slow.pass(say('Once.')));
  const first = api.post('/v1/chat', { message: 'Hi.' }, KEY);
  await slow.reached;
  const headers = { ...KEY, authorization: `Bearer ${api.key}` };
  const second = await (await instance()).send('/v1/chat', {
    method: 'POST',
    headers,
    body: '{"message":"Hi.","stream":true}',
  });
  slow.open();
  expect(await second.text()).toContain(`{"type":"done","turn":${(await first).text}}`);
  expect((await api.post('/v1/chat', { message: 'Other.' }, KEY)).code).toBe('conflict');
});

test('a turn that the model failed is taken up by a retry, without its write running again', async () => {
  const { api } = await openChat(model);
  model.script(append, { status: 400, body: { error: { message: 'No.' } } }, say('Noted.'));
  const send = () => api.post('/v1/chat', { message: 'Note it.', toolset: 'workspace' }, KEY);
  const failed = await send();
  expect([failed.status, failed.code, failed.json.status]).toEqual([502, 'model_error', 'failed']);
  expect((await send()).json).toMatchObject({ turnId: failed.json.turnId, status: 'completed' });
  await expectWhole(api, failed.json.sessionId);
});

test('a write that storage never confirmed ends the stream with an error, and the next message settles it', async () => {
  const { api, store, instance } = await openChat(model);
  let lost = false;
  const failing = intercepted(store, async ({ method, key }, proceed) => {
    if (!key.endsWith(DIARY)) return proceed();
    if (lost) throw new AfsError('unavailable', 'Down.');
    const answer = await proceed();
    lost = method === 'put';
    if (lost) throw new AfsError('outcome_unknown', 'No answer.');
    return answer;
  });
  model.otherwise = diarist;
  const request = { message: 'Note it.', toolset: 'workspace', stream: true };
  const { text } = await (await instance({ store: failing })).post('/v1/chat', request);
  expect(text).toMatch(/event: error\n.*outcome_unknown.*\n\n$/);
  const [{ id, status }] = (await api.get('/v1/sessions')).json.sessions;
  expect(status).toBe('interrupted');
  await api.post('/v1/chat', { message: 'Well?', sessionId: id });
  await expectWhole(api, id);
});
