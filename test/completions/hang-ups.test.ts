import { expect, test } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { appendLine, askWeather } from '../agent/caller-tool-samples.js';
import { gate, modelForSuite, openChat } from '../agent/chat-service.js';
import { intercepted } from '../support/backends.js';
import { waitFor } from '../support/processes.js';
import { call, say } from '../support/scripted-model.js';
import { answered, complete, completeUntilHangUp, GO, messageIn, tools, tryNumber } from './endpoint.js';

const model = await modelForSuite();
const remove = (fileName: string) => call('file_access_delete', { fileName });

async function firstChunkOf(response: Response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  return { reader, chunk: JSON.parse((await reader.read()).value.slice('data: '.length)) };
}

test.each([
  ['before the model has said anything', {}, []],
  ['with a reply that is held back', { stop: 'END' }, [appendLine]],
])("a stream's headers and first chunk have the ids that cancel it on any instance, %s", async (_, more, steps) => {
  const { api, instance } = await openChat(model);
  await api.write('a', 'kept');
  const slow = gate();
  model.script(...steps, () => slow.pass(remove('a')));
  const response = await completeUntilHangUp(api, GO, { stream: true, ...more }).response;
  const { turn } = (await firstChunkOf(response)).chunk;
  expect([turn.sessionId, turn.turnId]).toEqual(
    ['x-session-id', 'x-change-set'].map((name) => response.headers.get(name)),
  );
  await slow.reached;
  expect((await (await instance()).post(`/v1/sessions/${turn.sessionId}/cancel`)).json.status).toBe('stopped');
  slow.open();
  expect((await api.read('a')).text).toBe('kept');
});

test('a stream whose reader is cancelled stops its turn, which is undone', async () => {
  const { api } = await openChat(model);
  for (const name of 'ab') await api.write(name, name);
  const slow = gate();
  model.script(remove('a'), () => slow.pass(remove('b')));
  const { reader, chunk } = await firstChunkOf(await completeUntilHangUp(api, GO, { stream: true }).response);
  await slow.reached;
  await reader.cancel();
  const path = `/v1/sessions/${chunk.turn.sessionId}`;
  await waitFor('the end', async () => (await api.get(path)).json.status === 'failed');
  slow.open();
  expect(await api.paths()).toEqual(['a', 'b']);
});

test.each([
  ['says that it is a first try', tryNumber(0), tryNumber(0)],
  ['is numbered', tryNumber(0), tryNumber(1)],
  ['has an Idempotency-Key', { 'idempotency-key': 'k' }, { 'idempotency-key': 'k' }],
])('a retry that %s waits for the undo of the try that timed out', async (_, first, retry) => {
  const writing = gate();
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    if (method === 'put' && key === 'files/t/log.txt') await writing.pass(undefined);
    return proceed();
  });
  const { api, instance } = await openChat(model, { store });
  model.script(appendLine, appendLine, say('Logged.'));
  const { response, hangUp } = completeUntilHangUp(api, GO, {}, first);
  await writing.reached;
  hangUp();
  // The first try's write lands only once the retry has found that turn running.
  const watched = intercepted(store, ({ key }, proceed) =>
    proceed().finally(() => key.includes('/sessions/') && writing.open()),
  );
  const retried = await complete(await instance({ store: watched }), GO, {}, retry);
  await response;
  expect([messageIn(retried).content, (await api.read('log.txt')).text]).toEqual(['Logged.', 'A line.\n']);
});

test('a hang-up stops a turn that tool results took on, and the same results resume it', async () => {
  const { api } = await openChat(model);
  const slow = gate();
  model.script(appendLine, askWeather(), () => slow.pass(remove('log.txt')), say('Done.'));
  const messages = [...GO, ...answered(await complete(api, GO, { tools }))];
  const { response, hangUp } = completeUntilHangUp(api, messages, { tools });
  await slow.reached;
  hangUp();
  await response;
  slow.open();
  expect(messageIn(await complete(api, messages, { tools })).content).toBe('Done.');
  expect((await api.read('log.txt')).text).toBe('A line.\n');
});

test('a turn stops and answers before a gateway would drop its client, who would then send it again', async () => {
  const { api, app } = await openChat(model);
  model.otherwise = { events: [], end: 'stall' };
  const init = {
    method: 'POST',
    headers: { authorization: `Bearer ${api.key}` },
    body: JSON.stringify({ messages: GO }),
  };
  const response = await app.http.request('/v1/chat/completions', init, { firstByteDeadline: Date.now() + 500 });
  expect(await response.json()).toMatchObject({
    choices: [{ finish_reason: 'length' }],
    turn: { stopReason: 'time_limit' },
  });
});
