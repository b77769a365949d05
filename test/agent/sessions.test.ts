import { expect, test } from 'vitest';
import { sessionAnswer } from '../../common/contract/chat.js';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { sweep } from '../../functions/local/sweep.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Api } from '../support/api.js';
import { backends, intercepted } from '../support/backends.js';
import { waitFor } from '../support/processes.js';
import { say } from '../support/scripted-model.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const recordsIn = async (store: ObjectStore) =>
  (await store.list({ prefix: 'state/t/' })).objects.filter(({ key }) => /\/(sessions|transcripts)\//.test(key));
const idsFor = async (api: Api, query = '') =>
  (await api.get(`/v1/sessions${query}`)).json.sessions.map(({ id }: { id: string }) => id);

async function talk(api: Api, turns: number, sessionId = 'Long.1') {
  model.otherwise = say('Yes.');
  for (let turn = 0; turn < turns; turn++) await api.post('/memory/chat', { message: 'Hi.', session_id: sessionId });
}

test.each(backends)('on $name, a session is read whole, and a delete leaves nothing of it', async (backend) => {
  const { api, store } = await openChat(model, { store: await backend.open() });
  const first = () => api.post('/memory/chat', { message: 'First.', session_id: 'Long.1' }, { 'idempotency-key': 'k' });
  model.script(say('Only once.'));
  await first();
  await talk(api, 11);
  expect((await first()).json.content).toBe('Only once.');
  const session = sessionAnswer.parse((await api.get('/v1/sessions/Long.1')).json);
  expect([session.title, session.turns.length, (await recordsIn(store)).length]).toEqual(['First.', 12, 2]);
  await api.call('DELETE', '/v1/sessions/Long.1');
  expect([(await api.get('/v1/sessions/Long.1')).code, await recordsIn(store)]).toEqual(['not_found', []]);
});

test('sessions list newest first, and only their own key or an unrestricted one sees them', async () => {
  const { api, admin, chat, time } = await openChat(model);
  const narrow = await admin.issue('t', { write: [] });
  model.otherwise = say('Yes.');
  const theirs = (await narrow.post('/v1/chat', { message: 'One.' })).json.sessionId;
  time.now += 1000;
  const { sessionId } = await chat('Two.');
  expect([await idsFor(api), await idsFor(narrow), await idsFor(await admin.tenant('u'))]).toEqual([
    [sessionId, theirs],
    [theirs],
    [],
  ]);
  expect(await idsFor(api, `?cursor=${(await api.get('/v1/sessions?limit=1')).json.nextCursor}`)).toEqual([theirs]);
  const path = `/v1/sessions/${sessionId}`;
  const tries = await Promise.all([
    narrow.get(path),
    narrow.call('DELETE', path),
    narrow.post(`${path}/cancel`),
    narrow.post(`${path}/approvals`, { approvalId: 'x', approve: true }),
    narrow.post('/v1/chat', { message: 'Hi.', sessionId }),
    narrow.post('/memory/chat', { message: 'Hi.', session_id: sessionId }),
  ]);
  expect(tries.map(({ code }) => code)).toEqual(Array(6).fill('not_found'));
  expect((await chat('With my rights.', { sessionId: theirs })).error.code).toBe('forbidden');
});

test('a cancel on another instance stops a running turn, and the session goes on', async () => {
  const { chat, instance } = await openChat(model);
  model.script(say('Hello.'), { events: [], end: 'stall' }, say('Back.'));
  const { sessionId } = await chat('Hi.');
  const running = chat('Think long.', { sessionId });
  await waitFor('the model call', () => model.requests[1]);
  await (await instance()).post(`/v1/sessions/${sessionId}/cancel`);
  expect(await running).toMatchObject({ status: 'stopped', stopReason: 'cancelled' });
  expect((await chat('Again.', { sessionId })).reply).toBe('Back.');
});

test('an idle session expires, while every record of an active one stays as young as its last day of use', async () => {
  const { app, api, store, time } = await openChat(model);
  await Promise.all([talk(api, 12), talk(api, 12, 'idle')]);
  time.now += 20 * DAY_MS;
  await talk(api, 1);
  const lastUse = time.now;
  time.now += 20 * DAY_MS;
  expect(await idsFor(api)).toEqual(['Long.1']);
  await sweep(app, readConfig({}));
  expect((await recordsIn(store)).map(({ modifiedAt }) => modifiedAt.getTime())).toEqual([lastUse, lastUse]);
  expect((await api.get('/v1/sessions/Long.1')).json.turns).toHaveLength(13);
});

test("a narrow token's page looks at 100 sessions, and the cursor leads to its own", async () => {
  const calls: string[] = [];
  const counted = intercepted(new MemoryObjectStore(), ({ method, key }, proceed) => {
    if (key.includes('/sessions/')) calls.push(method);
    return proceed();
  });
  const { api, store } = await openChat(model, { store: counted });
  const token = api.as((await api.post('/v1/tokens', { subject: 'ann' })).json.token);
  await talk(api, 1, 'a');
  await talk(token, 1, 'z');
  const record = await store.get('state/t/sessions/a.json');
  for (let copy = 0; copy < 250; copy++) {
    await store.put(`state/t/sessions/b${copy}.json`, record?.body as Uint8Array, { kind: 'create' });
  }
  const pages: [requests: number, sessions: number][] = [];
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    calls.length = 0;
    const { json } = await token.get(`/v1/sessions?cursor=${cursor}`);
    pages.push([calls.length, json.sessions.length]);
    cursor = json.nextCursor;
  }
  expect(pages).toEqual([
    [101, 0],
    [101, 0],
    [53, 1],
  ]);
});
