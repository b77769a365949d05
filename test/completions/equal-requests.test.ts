import { expect, test } from 'vitest';
import { appendLine } from '../agent/caller-tool-samples.js';
import { gate, modelForSuite, openChat } from '../agent/chat-service.js';
import { call, say } from '../support/scripted-model.js';
import { complete, GO, messageIn, tryNumber, turnOf, user } from './endpoint.js';

const model = await modelForSuite();
const KEY = { 'idempotency-key': 'k' };
const contentOf = async (answer) => messageIn(await answer).content;

test.each([
  ['are equal byte for byte', {}, {}, {}],
  ['are first tries of an SDK', {}, {}, tryNumber(0)],
  ['name different users', { user: 'ann' }, { user: 'bob' }, {}],
  ['name different users, and are retries', { user: 'ann' }, { user: 'bob' }, tryNumber(1)],
])('two requests at once that %s are two turns', async (_, ann, bob, headers) => {
  const { api, instance } = await openChat(model);
  const slow = gate();
  model.script(appendLine, () => slow.pass(say("Ann's.")), appendLine, say("Bob's."));
  const first = complete(api, GO, ann, headers);
  await slow.reached;
  expect(await contentOf(complete(await instance(), GO, bob, headers))).toBe("Bob's.");
  slow.open();
  expect([await contentOf(first), (await api.read('log.txt')).text]).toEqual(["Ann's.", 'A line.\nA line.\n']);
});

test('a numbered retry is refused while an equal request runs, and is a new turn after one that wrote nothing', async () => {
  const { api } = await openChat(model);
  const slow = gate();
  model.script(() => slow.pass(say("Ann's.")), say("Bob's."));
  const first = complete(api, GO, {}, tryNumber(0));
  await slow.reached;
  const refused = await complete(api, GO, {}, tryNumber(1));
  expect([refused.status, refused.headers.get('x-should-retry')]).toEqual([409, 'false']);
  slow.open();
  await first;
  expect(await contentOf(complete(api, GO, {}, tryNumber(1)))).toBe("Bob's.");
});

test('a numbered retry is refused for 30 minutes after an equal request wrote, whatever came between', async () => {
  const { api, time } = await openChat(model);
  model.script(appendLine, say('Logged.'), say('Nothing.'), say('Nothing.'), say('Late.'));
  const logged = await complete(api, GO);
  await complete(api, GO);
  await complete(api, GO);
  const refused = await complete(api, GO, {}, tryNumber(1));
  expect([refused.code, refused.text.includes(turnOf(logged))]).toEqual(['conflict', true]);
  time.now += 31 * 60_000;
  expect(await contentOf(complete(api, GO, {}, tryNumber(1)))).toBe('Late.');
});

test('a numbered retry is refused after a write that its key cannot see, even if the session was deleted', async () => {
  const { admin, api } = await openChat(model);
  const blind = await admin.issue('t', { read: [] });
  model.script(call('file_access_write', { fileName: 'a', content: 'x', overwrite: true }), say('Saved.'));
  const { json } = await complete(blind, GO);
  expect([json.turn.changes, await api.paths()]).toEqual([[], ['a']]);
  expect((await complete(blind, GO, {}, tryNumber(1))).code).toBe('conflict');
  await blind.call('DELETE', `/v1/sessions/${json.turn.sessionId}`);
  expect((await complete(blind, GO, {}, tryNumber(1))).code).toBe('conflict');
});

test('an Idempotency-Key gets the same turn, while it runs and long after, whole or streamed', async () => {
  const { api, time, instance } = await openChat(model);
  const slow = gate();
  model.script(appendLine, () => slow.pass(say('Once.')));
  const first = complete(api, GO, {}, KEY);
  await slow.reached;
  const second = complete(await instance(), GO, {}, KEY);
  slow.open();
  expect([await contentOf(first), await contentOf(second)]).toEqual(['Once.', 'Once.']);
  time.now += 31 * 60_000;
  expect((await complete(api, GO, { stream: true }, KEY)).text).toContain('Once.');
  expect((await api.read('log.txt')).text).toBe('A line.\n');
});

test.each([
  [{ user: 'bob' }],
  [{ safety_identifier: 'bob' }],
  [{ metadata: { customer: 'bob' } }],
  [{ messages: [{ ...user('Go.'), name: 'bob' }] }],
])('a key that is used again with %j is refused, and gets no answer', async (other) => {
  const { api } = await openChat(model);
  model.script(say("Ann's."));
  await complete(api, GO, { user: 'ann' }, KEY);
  expect((await complete(api, GO, { user: 'ann', ...other }, KEY)).code).toBe('conflict');
});

test("another key's equal request bars no retry, and shares no Idempotency-Key", async () => {
  const { admin, api } = await openChat(model);
  const other = await admin.issue('t');
  model.script(appendLine, say('Mine.'), say('Mine.'), say('Theirs.'), say('Theirs.'));
  await complete(api, GO);
  await complete(api, GO, {}, KEY);
  expect(await contentOf(complete(other, GO, {}, tryNumber(1)))).toBe('Theirs.');
  expect(await contentOf(complete(other, GO, {}, KEY))).toBe('Theirs.');
});
