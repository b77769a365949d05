import { expect, onTestFinished, test } from 'vitest';
import { startIssuer } from '../support/issuer.js';
import { call, say } from '../support/scripted-model.js';
import { tokenOf } from '../tenants/users.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const LOG = 'memory_bench/data/conversations/2031-05-06.json';
const SECRET = { message: 'My salary is 12345.' };

/** All that the model is shown when this caller asks about salaries, and has it look for the conversation files. */
async function shownTo(caller) {
  const before = model.requests.length;
  const looks = [
    call('READ', { purpose: 'conversation' }),
    call('READ', { path: `users/ann/${LOG}` }),
    call('file_access_search', { query: 'salary' }),
  ];
  model.script({ calls: looks.flatMap(({ calls }) => calls) }, say('Done.'), say('Done.'));
  await caller.post('/memory/chat', { message: 'What is the salary?' });
  await caller.post('/v1/chat', { message: 'What is the salary?', memory: true });
  return JSON.stringify(model.requests.slice(before).map(({ body }) => body));
}

test.each([
  ['no root', { subject: 'ann' }, { subject: 'bob' }],
  ['no root and no subject', {}, {}],
  ['one root', { subject: 'ann', root: 'teams/red' }, { subject: 'bob', root: 'teams/red' }],
])("of two tokens with %s, neither finds the other's exchange in a prompt or a file", async (_, ann, bob) => {
  const { api } = await openChat(model);
  model.script(say('Noted.'));
  expect((await (await tokenOf(api, ann)).post('/memory/chat', SECRET)).json).not.toHaveProperty('warnings');
  expect(await shownTo(await tokenOf(api, bob))).not.toContain('12345');
  expect(await api.paths()).toEqual([]);
  expect(model.requests[0].instructions).toContain('Other users can read that file');
});

test("a user's memory has their own conversation file, and not the tenant's or that of a root beneath", async () => {
  const { api } = await openChat(model);
  const ann = await tokenOf(api, { subject: 'ann', root: 'users/ann' });
  model.script(say('Noted.'), say('Noted.'));
  await ann.post('/memory/chat', SECRET);
  await api.post('/memory/chat', SECRET);
  expect(await api.paths()).toEqual([LOG, `users/ann/${LOG}`]);
  for (const other of [{ subject: 'bob' }, { root: 'users' }, { subject: 'bob', root: 'users/ann' }])
    expect(await shownTo(await tokenOf(api, other))).not.toContain('12345');
  expect(await shownTo(ann)).toContain('12345');
});

test.each([
  ['orgs/7/projects/9', '7', '9'],
  ['orgs/7/projects/9', '9', '7'],
  ['orgs/1', '1', '2'],
  ['pairs/ann/bob', 'ann', 'bob'],
  ['pairs/ann/bob', 'bob', 'ann'],
])('in the shared root %s, what %s said reaches %s by no turn and no read', async (root, speaker, other) => {
  const { api } = await openChat(model);
  model.script(say('Noted.'));
  await (await tokenOf(api, { root, subject: speaker })).post('/memory/chat', SECRET);
  const listener = await tokenOf(api, { root, subject: other });
  const answers = [await listener.read(LOG), await listener.post('/v1/search', { pattern: 'salary' })];
  expect(answers.map(({ text }) => text).join() + (await shownTo(listener))).not.toContain('12345');
});

test('a user keeps a conversation file in a root beneath their own', async () => {
  const { api } = await openChat(model);
  model.script(say('Noted.'));
  await (await tokenOf(api, { root: 'users/7/work', subject: '7' })).post('/memory/chat', SECRET);
  expect(await api.paths()).toEqual([`users/7/work/${LOG}`]);
});

test.each([
  ['users/{sub}', [`users/ann/${LOG}`]],
  ['teams/{team}', []],
  [undefined, []],
])("with the root %s, a JWT's user keeps the conversation files %j", async (root, paths) => {
  const issuer = await startIssuer();
  onTestFinished(issuer.close);
  const { api } = await openChat(model, { env: { ...issuer.env, AFS_OIDC_ROOT: root }, clock: Date.now });
  model.script(say('Noted.'));
  await api.as(await issuer.jwt({ org: 't', sub: 'ann', team: 'red' })).post('/memory/chat', SECRET);
  expect((await api.paths()).map((path) => path.replace(/[\d-]+\.json/, '2031-05-06.json'))).toEqual(paths);
});

test("an undo is not told to another user's session that has taken the id of the turn's", async () => {
  const { api } = await openChat(model);
  const [ann, bob] = [
    await tokenOf(api, { subject: 'ann' }),
    await tokenOf(api, { subject: 'bob', deny: ['**/divorce.md'] }),
  ];
  model.script(call('WRITE', { path: 'memory_bench/divorce.md', content: 'x' }));
  model.otherwise = say('Yes.');
  await ann.post('/memory/chat', { message: 'Save it.', session_id: 'main' });
  const { turnId } = (await ann.get('/v1/sessions/main')).json.turns[0];
  await ann.call('DELETE', '/v1/sessions/main');
  await bob.post('/memory/chat', { message: 'Hi.', session_id: 'main' });
  expect((await ann.post(`/v1/changes/${turnId}/undo`, {})).status).toBe(200);
  await bob.post('/memory/chat', { message: 'Hi again.', session_id: 'main' });
  expect(JSON.stringify(model.requests.at(-1).body)).not.toContain('divorce');
});

test("one user's Idempotency-Key, session and change set give another nothing of the conversation", async () => {
  const { api } = await openChat(model);
  const [ann, bob] = [await tokenOf(api, { subject: 'ann' }), await tokenOf(api, { subject: 'bob' })];
  model.script(call('file_access_write', { fileName: 'a', content: 'x' }), say('You earn 12345.'), say('No idea.'));
  const ask = (caller, body) => caller.post('/v1/chat', body, { 'idempotency-key': 'k' });
  const { sessionId, turnId } = (await ask(ann, SECRET)).json;
  const answers = [
    await ask(bob, { message: 'Well?' }),
    await bob.get(`/v1/sessions/${sessionId}`),
    await bob.get('/v1/changes?messages=true'),
    await bob.get(`/v1/changes/${turnId}?messages=true`),
    await bob.get('/v1/sessions'),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 200, 200, 200]);
  expect(answers.map(({ text }) => text).join()).not.toContain('12345');
});
