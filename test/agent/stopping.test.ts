import { expect, test } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { fill, namesIn } from '../jobs/job-setup.js';
import { intercepted } from '../support/backends.js';
import { waitFor } from '../support/processes.js';
import { call, say } from '../support/scripted-model.js';
import { tokenOf } from '../tenants/users.js';
import { appendLine } from './caller-tool-samples.js';
import { gate, LEASE_MS, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const moveAll = call('file_access_move', { fileName: 'a', newName: 'b' });

/** Begins a streamed turn, and gives its ids from the headers. */
async function begin(api, more = {}) {
  const body = JSON.stringify({ message: 'Go.', stream: true, ...more });
  const response = await api.send('/v1/chat', {
    method: 'POST',
    headers: { authorization: `Bearer ${api.key}` },
    body,
  });
  const [sessionId, turnId] = ['x-session-id', 'x-change-set'].map((name) => response.headers.get(name));
  return { sessionId, turnId, ended: response.text() };
}

test("a running turn's undo is refused, under its root and from the top, until the turn has ended", async () => {
  const { api } = await openChat(model);
  const ann = await tokenOf(api, { root: 'ann' });
  const slow = gate();
  model.script(appendLine, () => slow.pass(say('Done.')));
  const { turnId, ended } = await begin(ann);
  await slow.reached;
  const undo = (caller) => caller.post(`/v1/changes/${turnId}/undo`, {});
  const refusals = await Promise.all([undo(ann), undo(api)]);
  expect([...refusals.map(({ code }) => code), await api.paths()]).toEqual(['conflict', 'conflict', ['ann/log.txt']]);
  slow.open();
  await ended;
  expect([(await undo(api)).status, await api.paths()]).toEqual([200, []]);
});

test('Stop and then Undo in the middle of a directory move puts every file back', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 60));
  const moving = gate();
  const store = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key === 'files/t/b/00040') await moving.pass(undefined);
    return proceed();
  });
  const { api, instance } = await openChat(model, { store });
  model.script(moveAll);
  model.otherwise = say('Done.');
  const { sessionId, turnId } = await begin(api);
  await moving.reached;
  const stopped = api.post(`/v1/sessions/${sessionId}/cancel`);
  // The move goes on only once the undo has found the turn running.
  const watched = intercepted(root, ({ key }, proceed) =>
    proceed().finally(() => key.includes('/sessions/') && moving.open()),
  );
  const undone = await (await instance({ store: watched })).post(`/v1/changes/${turnId}/undo`, {});
  await stopped;
  expect([undone.status, await api.paths()]).toEqual([200, namesIn('a', 60)]);
});

test('a cancel stops a turn that is still ending the interrupted one before it', async () => {
  const { api, store, time, instance } = await openChat(model);
  let isDead = false;
  const dying = intercepted(store, (_, proceed) => (isDead ? Promise.reject(new Error('Dead.')) : proceed()));
  model.script(() => {
    isDead = true;
    return appendLine;
  });
  await (await instance({ store: dying })).post('/v1/chat', { message: 'Lost.', memory: true });
  const [{ id: sessionId }] = (await api.get('/v1/sessions')).json.sessions;
  time.now += LEASE_MS + 1;
  const ending = gate();
  const slow = intercepted(store, async ({ key }, proceed) => {
    if (key.endsWith('/MEMORY.md')) await ending.pass(undefined);
    return proceed();
  });
  const { ended } = await begin(await instance({ store: slow }), { sessionId });
  await ending.reached;
  const cancelled = api.post(`/v1/sessions/${sessionId}/cancel`);
  const stored = async () => Buffer.from((await store.get(`state/t/sessions/${sessionId}.json`)).body).toString();
  await waitFor('the cancel', async () => (await stored()).includes('cancelTurn'));
  ending.open();
  await cancelled;
  expect(await ended).toContain('"stopReason":"cancelled"');
});

test('a job of which storage refuses one file for good is given up, however often its turn is repeated', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 200));
  let refusals = 0;
  const store = intercepted(root, ({ method, key }, proceed) => {
    const refuses = method === 'put' && key === 'files/t/b/00150' && ++refusals < 100;
    return refuses ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed();
  });
  const { api } = await openChat(model, { store });
  model.script(moveAll, say('It did not work.'));
  const statuses = [];
  while (statuses.length < 6 && statuses.at(-1) !== 200)
    statuses.push((await api.post('/v1/chat', { message: 'Go.' }, { 'idempotency-key': 'k' })).status);
  expect([statuses.at(-1), refusals < 100]).toEqual([200, true]);
  expect(new Set((await api.paths()).map((path) => path.slice(2))).size).toBe(200);
});
