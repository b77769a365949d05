import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../functions/local/listen.js';
import { appendLine } from '../agent/caller-tool-samples.js';
import { gate, openChat } from '../agent/chat-service.js';
import { waitFor } from '../support/processes.js';
import { call, type ScriptedModel, say } from '../support/scripted-model.js';
import { refusal } from './endpoint.js';

/** One of other people's clients, with its own retries left on. Both functions send the message "Go.". */
export type Connect = (access: { baseURL: string; apiKey: string }) => {
  ask(): Promise<string>;
  stream(signal: AbortSignal): AsyncIterable<unknown> | Promise<AsyncIterable<unknown>>;
};

/** What must hold for every client, over real HTTP. */
export function testRetries(model: ScriptedModel, connect: Connect): void {
  async function serve() {
    const { app, api } = await openChat(model);
    const server = await listen(app, '127.0.0.1', 0);
    onTestFinished(() => server.close());
    return { api, client: connect({ baseURL: `${server.url}/v1`, apiKey: api.key }) };
  }

  test('its retry of a turn that appended and then failed leaves one line', async () => {
    const { api, client } = await serve();
    model.script(appendLine, refusal, appendLine, say('Once.'));
    expect([await client.ask(), (await api.read('log.txt')).text]).toEqual(['Once.', 'A line.\n']);
  });

  test('it does not retry a turn that could not be undone', async () => {
    const { api, client } = await serve();
    model.script(appendLine, () => api.write('log.txt', 'A line, reworded.\n').then(() => refusal));
    await expect(client.ask()).rejects.toThrow(/^(400 )?The model.*Its changes could not be undone/);
  });

  test('two equal requests at once each get their own answer', async () => {
    const { client } = await serve();
    const slow = gate();
    model.script(() => slow.pass(say("Ann's.")), say("Bob's."));
    const first = client.ask();
    await slow.reached;
    const second = await client.ask();
    slow.open();
    expect([await first, second]).toEqual(["Ann's.", "Bob's."]);
  });

  test('a stream that it aborts stops the turn, which is undone', async () => {
    const { api, client } = await serve();
    for (const name of 'ab') await api.write(name, name);
    const slow = gate();
    const remove = (fileName: string) => call('file_access_delete', { fileName });
    model.script({ ...remove('a'), text: 'Deleting.' }, () => slow.pass(remove('b')));
    const abort = new AbortController();
    const chunks = (await client.stream(abort.signal))[Symbol.asyncIterator]();
    await Promise.all([chunks.next(), slow.reached]);
    expect(await api.paths()).toEqual(['b']);
    abort.abort();
    await waitFor('the end', async () => (await api.get('/v1/sessions')).json.sessions[0].status === 'failed');
    slow.open();
    expect(await api.paths()).toEqual(['a', 'b']);
  });
}
