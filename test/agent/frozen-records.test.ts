import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ADMIN_KEY } from '../support/api.js';
import { say } from '../support/scripted-model.js';
import { appendLine } from './caller-tool-samples.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();

test('a session, its transcript, a receipt and a token count in format 1 all still work', async () => {
  const { api, store } = await openChat(model);
  const records = JSON.parse(readFileSync(new URL('../fixtures/chat/records-1.json', import.meta.url), 'utf8'));
  for (const [key, record] of Object.entries(records)) {
    await store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  }
  expect((await api.get('/v1/chat/usage')).json.totalTokens).toBe(12 * 110);
  const headers = { 'x-tenant-id': 't', 'idempotency-key': 'frozen' };
  const { sessionId, reply } = (await api.as(ADMIN_KEY).post('/v1/chat', { message: 'First.' }, headers)).json;
  const { turns } = (await api.get(`/v1/sessions/${sessionId}`)).json;
  expect([reply, turns.length]).toEqual(['Yes.', 12]);
  model.script(say('Saved.'));
  await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: turns[11].approvals[0].id, approve: true });
  expect((await api.read('a.txt')).text).toBe('A');
});

test('turns in format 2 that wait for tool results go on, through both routes', async () => {
  const { api, store } = await openChat(model);
  const frozen = JSON.parse(readFileSync(new URL('../fixtures/chat/caller-tools-2.json', import.meta.url), 'utf8'));
  for (const [key, record] of Object.entries(frozen.records)) {
    await store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  }
  const path = `/v1/sessions/${frozen.sessionId}`;
  const [first, second] = (await api.get(path)).json.turns;
  expect(first).toMatchObject({ attachments: ['trip.md'], output: { city: 'Oslo' } });
  model.script(say('{"city": "Oslo, dry"}'), say('Both are dry.'));
  const results = [{ id: second.pendingToolCalls[0].id, text: 'Dry.' }];
  expect((await api.post(`${path}/tool-results`, { results })).json.output).toEqual({ city: 'Oslo, dry' });
  const { choices, usage } = (await api.post('/v1/chat/completions', { messages: frozen.messages })).json;
  expect([choices[0].message.content, usage.total_tokens]).toEqual(['Both are dry.', 110]);
});

test('a turn in format 3 whose undo was pending is ended by an equal request, which finds it by its record', async () => {
  const { api, store, time } = await openChat(model);
  const records = JSON.parse(readFileSync(new URL('../fixtures/chat/rollback-3.json', import.meta.url), 'utf8'));
  for (const [key, record] of Object.entries(records)) {
    await store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  }
  time.now += 60_000;
  model.script(appendLine, say('Logged.'));
  const request = { messages: [{ role: 'user', content: 'Go.' }] };
  await api.as(ADMIN_KEY).post('/v1/chat/completions', request, { 'x-tenant-id': 't' });
  expect((await api.get('/v1/sessions')).json.sessions.map(({ status }) => status)).toEqual(['completed', 'failed']);
});

test('a session in format 4 finds its attachment after a move, and shows it again', async () => {
  const { api, store, chat } = await openChat(model);
  const frozen = JSON.parse(readFileSync(new URL('../fixtures/chat/attachments-4.json', import.meta.url), 'utf8'));
  for (const [key, record] of Object.entries(frozen.records)) {
    await store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  }
  await store.put(
    'files/t/a.png',
    Buffer.from(frozen.image, 'base64'),
    { kind: 'create' },
    { metadata: frozen.metadata },
  );
  await api.post('/v1/move', { from: 'a.png', to: 'b.png' });
  model.script(say('Yes.'));
  await chat('Again.', { sessionId: frozen.sessionId });
  expect(model.requests[0].messages[0].images).toEqual([`data:image/png;base64,${frozen.image}`]);
  expect((await api.get(`/v1/sessions/${frozen.sessionId}`)).json.turns[0].attachments).toEqual(['b.png']);
});
