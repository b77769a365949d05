import { expect, test } from 'vitest';
import type { ChatAnswer } from '../../common/contract/chat.js';
import type { Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { call, say } from '../support/scripted-model.js';
import { eventsIn, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const overwrite = call('file_access_write', { fileName: 'a', content: 'new\n', overwrite: true });
const answer = (api: Api, turn: ChatAnswer, approve: boolean, more = {}) =>
  api.post(`/v1/sessions/${turn.sessionId}/approvals`, { approvalId: turn.approvals[0]?.id, approve, ...more });

async function waiting(asked = overwrite) {
  const service = await openChat(model, { settings: { approval: 'destructive' } });
  await service.api.write('a', 'old\n');
  model.script(asked);
  const turn: ChatAnswer = await service.chat('Change it.', { approval: 'none' });
  return { ...service, turn };
}

test.each([
  ['write', { fileName: 'b', content: 'x', overwrite: true }, false],
  ['append', { fileName: 'a', content: 'x' }, false],
  ['write', { fileName: 'a', content: 'x', overwrite: true }, true],
  ['replace', { fileName: 'a', oldString: 'old', newString: 'x' }, true],
  ['move', { fileName: 'a', newName: 'b' }, true],
  ['delete', { fileName: 'a' }, true],
])('%s %j waits under "writes", and under "destructive": %s', async (name, args, destructive) => {
  for (const approval of ['writes', 'destructive']) {
    const { api, chat } = await openChat(model);
    await api.write('a', 'old\n');
    model.script(call(`file_access_${name}`, args), say('Done.'));
    let turn = await chat('Go.', { approval });
    if (approval === 'writes' || destructive) {
      expect([turn.status, await api.paths(), (await api.read('a')).text]).toEqual(['needs_approval', ['a'], 'old\n']);
      turn = (await answer(api, turn, true)).json;
    }
    expect([turn.status, turn.toolCalls[0].ok, turn.changes.length]).toEqual(['completed', true, 1]);
  }
});

test("the tenant's floor holds, and an answer hours later on another instance runs the call once", async () => {
  const { api, turn, time, instance } = await waiting();
  expect(turn.approvals[0]?.changes).toEqual([
    { kind: 'overwrite', path: 'a', diff: expect.stringContaining('-old\n+new') },
  ]);
  expect((await api.get(`/v1/sessions/${turn.sessionId}`)).json.turns[0].approvals).toEqual(turn.approvals);
  expect((await api.post('/v1/chat', { message: 'Hello?', sessionId: turn.sessionId })).code).toBe('conflict');
  time.now += 5 * 3_600_000;
  model.script(say('Done.'));
  const answers = await Promise.all([answer(await instance(), turn, true), answer(await instance(), turn, true)]);
  for (const { json } of answers) expect(json).toMatchObject({ turnId: turn.turnId, status: 'completed' });
  expect((await api.get('/v1/versions/a')).json.versions).toHaveLength(2);
  expect((await answer(api, turn, false)).code).toBe('conflict');
  expect((await answer(api, turn, true, { approvalId: 'other' })).code).toBe('not_found');
});

test('a refusal reaches the model with its reason, and the next call is asked about on its own', async () => {
  const { api, turn } = await waiting({
    calls: [...(overwrite.calls ?? []), { name: 'file_access_delete', args: { fileName: 'a' } }],
  });
  const events = eventsIn(await answer(api, turn, false, { reason: 'Keep it.', stream: true }));
  expect(events.map((event) => event.type)).toEqual(['turn', 'tool_result', 'approval', 'done']);
  expect(JSON.stringify(events[1])).toMatch(/declined.*Keep it/);
  expect((await api.post(`/v1/sessions/${turn.sessionId}/cancel`)).json.status).toBe('stopped');
  model.script(say('Very well.'));
  expect((await api.post('/v1/chat', { message: 'Leave it.', sessionId: turn.sessionId })).status).toBe(200);
  expect((await api.read('a')).text).toBe('old\n');
});

test('a file that changed in between is asked about again', async () => {
  const { api, turn } = await waiting();
  await api.write('a', 'theirs\n');
  const again = (await answer(api, turn, true)).json;
  expect(again.approvals).toMatchObject([
    { askedAgain: true, changes: [{ diff: expect.stringContaining('-theirs') }] },
  ]);
  expect((await answer(api, turn, true)).json.approvals).toEqual(again.approvals);
  expect((await api.read('a')).text).toBe('theirs\n');
  model.script(say('Done.'));
  await answer(api, again, true);
  expect((await api.read('a')).text).toBe('new\n');
});

test('a change in the instant before the approved write is asked about too', async () => {
  const { api, turn, store, instance } = await waiting();
  const racing = intercepted(store, async ({ method, key }, proceed) => {
    if (method === 'put' && key === 'files/t/a') await store.put(key, Buffer.from('theirs\n'), { kind: 'overwrite' });
    return proceed();
  });
  expect((await answer(await instance({ store: racing }), turn, true)).json.approvals).toMatchObject([
    { askedAgain: true },
  ]);
  expect((await api.read('a')).text).toBe('theirs\n');
});
