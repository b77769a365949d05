import { expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { modelForSuite, openChat } from '../agent/chat-service.js';
import { call, say } from '../support/scripted-model.js';

const model = await modelForSuite();
const APPEND = { fileName: 'log', content: 'line\n' };

/** A client whose `key` makes a new token each time, and whose first answer is lost. `meanwhile` runs just then. */
async function clientThatLosesAnAnswer(meanwhile: (service: Awaited<ReturnType<typeof openChat>>) => unknown) {
  const service = await openChat(model);
  const { api } = service;
  let requests = 0;
  const fetch = async (url, init) => {
    const response = await api.send(String(url).replace('http://127.0.0.1', ''), init);
    if (requests++ > 0) return response;
    await response.arrayBuffer();
    await meanwhile(service);
    throw new TypeError('fetch failed');
  };
  const key = async () => (await api.post('/v1/tokens', { expiresIn: 60 })).json.token;
  return { api, client: new Client({ url: 'http://127.0.0.1', key, fetch, retries: 1 }) };
}

it.each([
  { when: 'is still good', waitMs: 0 },
  { when: 'has expired', waitMs: 61_000 },
])('appends once after a lost answer, when the first token $when', async ({ waitMs }) => {
  const { api, client } = await clientThatLosesAnAnswer(({ time }) => (time.now += waitMs));
  expect((await client.tools.call('file_access_append', APPEND)).ok).toBe(true);
  expect((await api.read('log')).text).toBe('line\n');
});

it('gets the answer of a turn that was lost, and runs the turn once', async () => {
  const { api, client } = await clientThatLosesAnAnswer(() => {});
  model.script(call('file_access_append', APPEND), say('Added.'));
  expect((await client.chat.send({ message: 'Add a line.' })).reply).toBe('Added.');
  expect((await api.read('log')).text).toBe('line\n');
});

it("is refused such a turn once its token has expired, since the session was that token's", async () => {
  const { api, client } = await clientThatLosesAnAnswer(({ time }) => (time.now += 61_000));
  model.script(call('file_access_append', APPEND), say('Added.'));
  await expect(client.chat.send({ message: 'Add a line.' })).rejects.toMatchObject({ code: 'conflict' });
  expect((await api.read('log')).text).toBe('line\n');
});

it('does not call a write refused when the key is revoked after its answer was lost', async () => {
  const { client } = await clientThatLosesAnAnswer(async ({ admin }) => {
    const [{ id }] = (await admin.get('/v1/tenants/t/keys')).json.keys;
    await admin.call('DELETE', `/v1/tenants/t/keys/${id}`);
  });
  await expect(client.tools.call('file_access_append', APPEND)).rejects.toMatchObject({
    code: 'outcome_unknown',
    message: expect.stringContaining('The last try was refused'),
  });
});
