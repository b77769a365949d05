import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { startLocalServer } from '../../functions/local/local-server.js';
import { askWeather, weather } from '../agent/caller-tool-samples.js';
import { modelForSuite } from '../agent/chat-service.js';
import { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { chatChunk } from '../support/model-wire.js';
import { waitFor } from '../support/processes.js';
import { call, say } from '../support/scripted-model.js';
import { buildCommand } from './command.js';

const model = await modelForSuite();
const main = await buildCommand();
const storage = scratchFolder();
const server = await startLocalServer({ ...model.env, AFS_STORAGE: storage, PORT: '0' });
afterAll(() => server.close());
const api = Api.at(server.url, server.keys.key);

function chat(lines: string[], args: string[] = [], env: Record<string, string> = { AFS_STORAGE: storage }) {
  const child = spawn(process.execPath, [main, 'chat', ...args], {
    cwd: scratchFolder(),
    env: { ...process.env, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  child.stdin.end(lines.map((line) => `${line}\n`).join(''));
  return Object.assign(
    once(child, 'close').then(([code]) => ({ output, code })),
    { child, output: () => output },
  );
}

test('finds the local key, shows calls and the diff, asks, undoes, and prints no escape of the model', async () => {
  await api.write('plan.md', 'old\n');
  const overwrite = call('file_access_write', { fileName: 'plan.md', content: 'new\u001b[2J\n', overwrite: true });
  model.script(overwrite, say('Done\u001b]0;title\u0007\r\u009b.'), overwrite, say('As you wish.'));
  const { output, code } = await chat(['Change it.', 'y', '/undo', 'Again.', 'Not now'], ['--approval', 'destructive']);
  expect(output).toMatch(/→ file_access_write[\s\S]* -old\n {2}\+new\\u001b\[2J\n[\s\S]*← Saved "plan.md"/);
  expect(output).toMatch(/Done\\u001b[\s\S]*Files: changed plan.md[\s\S]*Undone: plan.md/);
  expect(output.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(model.requests.at(-1)?.last).toContain('Their reason: "Not now"');
  expect([(await api.read('plan.md')).text, code]).toEqual(['old\n', 0]);
});

test('the diff of a Windows file shows no mark at its line ends, but still shows a lone CR', async () => {
  await api.write('windows.md', 'one\r\ntwo\rthree\r\n');
  model.script(call('file_access_delete', { fileName: 'windows.md' }), say('Kept.'));
  const { output } = await chat(['Delete it.', 'n'], ['--approval', 'destructive']);
  expect(output).toContain('  -one\n  -two\\u000dthree\nAllow it?');
});

test('an approval that was left waiting is asked again when the session is taken up', async () => {
  model.script(call('file_access_write', { fileName: 'later.md', content: 'x' }), say('Saved it.'));
  const env = { AFS_URL: server.url, AFS_KEY: server.keys.key };
  const left = await chat(['Save.'], ['--approval', 'writes'], env);
  expect(left).toEqual({ code: 1, output: expect.stringContaining('has not run') });
  const [, id = ''] = /--session (\S+)/.exec(left.output) ?? [];
  expect((await api.read('later.md')).status).toBe(404);
  expect((await chat(['yes'], ['--session', id], env)).output).toContain('Saved it.');
  expect((await api.read('later.md')).text).toBe('x');
});

test('attaches a file to one message, asks for the result of a tool, and passes its settings on', async () => {
  await api.write('my trip.md', 'To Oslo.');
  const folder = scratchFolder();
  const [tools, format] = [join(folder, 'tools.json'), join(folder, 'format.json')];
  writeFileSync(tools, `\ufeff${JSON.stringify([weather])}`);
  writeFileSync(format, '{"required": ["dry"]}');
  model.script(askWeather(), say('{"dry": true}'), say('{"dry": false}'));
  const flags = ['--tools', tools, '--response-format', format, '--temperature', '0.5', '--max-steps', '4'];
  const { output } = await chat(['/attach gone.md', '/attach "my trip.md"', 'Dry?', 'No rain.', 'Sure?'], flags);
  expect(output).toMatch(/no stored file "gone.md"[\s\S]*Needs a result: weather {"city":"Oslo"}[\s\S]*"dry": true/);
  expect(model.requests.map(({ last }) => last)).toEqual([expect.stringContaining('To Oslo.'), 'No rain.', 'Sure?']);
  expect(model.requests[0].body.temperature).toBe(0.5);
});

test('a message that is refused leaves its attachments for the next', async () => {
  await api.write('plan.md', 'To Rome.');
  model.script(say('Rome.'));
  const { output } = await chat(['/attach plan.md', 'x'.repeat(200_000), 'Where to?']);
  expect(output).toMatch(/Still attached: plan.md[\s\S]*too_large/);
  expect(model.requests[0].last).toContain('To Rome.');
});

test('text shows as it comes, and Ctrl-C cancels the turn but not the chat', async () => {
  model.script({ events: [chatChunk({ content: 'Once upon' })], end: 'stall' }, say('The end.'));
  const running = chat(['Tell a story.', 'Shorter.']);
  await waitFor('the first words', () => running.output().includes('Once upon'));
  running.child.kill('SIGINT');
  expect((await running).output).toMatch(/it was cancelled[\s\S]*The end\./);
});

test('the local key is not sent to another address', async () => {
  const { output, code } = await chat([], [], { AFS_STORAGE: storage, AFS_URL: model.url });
  expect([output, code]).toEqual(['AFS_URL is set, so AFS_KEY must be too.\n', 4]);
});

test('a stream without its closing event is an error, not an end', async () => {
  const cut = async () => new Response('data: {"type":"heartbeat"}\n\n');
  const events = new Client({ url: server.url, key: 'k', fetch: cut }).chat.stream({ message: 'Hi.' });
  expect((await events.next()).value).toEqual({ type: 'heartbeat' });
  await expect(events.next()).rejects.toMatchObject({ code: 'outcome_unknown' });
});

test('with --draft a turn writes there, and the printed command goes on there', async () => {
  model.script(call('file_access_write', { fileName: 'drafted.md', content: 'new' }), say('Done.'));
  const { output } = await chat(['Write it.'], ['--draft', 'talk']);
  expect((await api.get('/v1/drafts/talk')).json.files).toMatchObject([{ path: 'drafted.md' }]);
  expect((await api.read('drafted.md')).status).toBe(404);
  const again = await chat([], /To go on later: afs chat (.*)/.exec(output)?.[1]?.split(' '));
  expect(again).toMatchObject({ code: 0, output: expect.stringContaining('> Write it.\nDone.') });
});
