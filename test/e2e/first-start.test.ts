import { execSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { onPath, reportMissing } from '../support/programs.js';
import { spawnServer, spawnServerFromSource } from '../support/service.js';

const curl = onPath('curl');
if (!curl) reportMissing('curl', 'Put it on PATH.');

async function start(cwd: string, env = {}, spawn = spawnServer) {
  const server = await spawn({ AFS_ADMIN_KEY: '', ...env }, cwd);
  onTestFinished(() => server.stop());
  return server;
}

it.skipIf(!curl)('prints a curl line that works', async () => {
  const cwd = scratchFolder();
  const server = await start(cwd, {}, spawnServerFromSource);
  execSync(`${/^ *(curl .*)$/m.exec(server.output())?.[1]} --silent --fail --noproxy '*'`);
  expect(readFileSync(join(cwd, '.data/files/default/hello.txt'), 'utf8')).toBe('Hello world!');
});

it('makes its keys once, and keeps them private', async () => {
  const cwd = scratchFolder();
  const first = await start(cwd);
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const keysPath = join(cwd, '.data/keys.json');
  expect(statSync(keysPath).mode & 0o777).toBe(0o600);
  const { key, adminKey } = JSON.parse(readFileSync(keysPath, 'utf8'));
  await Api.at(first.url, key).write('hello.txt', 'Hello world!');
  await first.stop('SIGTERM');

  const api = Api.at((await start(cwd)).url, key);
  expect([
    (await api.read('hello.txt')).text,
    (await api.as(adminKey).get('/v1/tenants/default/keys')).json.keys.length,
  ]).toEqual(['Hello world!', 1]);
  const chat = await api.post('/v1/chat', { message: 'Hi.' });
  expect(chat).toMatchObject({
    status: 503,
    code: 'model_not_configured',
    text: expect.stringMatching(/OPENAI_API_KEY.*OPENAI_MODEL|OPENAI_MODEL.*OPENAI_API_KEY/),
  });
});

it('reads .env', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, '.env'), 'AFS_STORAGE=elsewhere\n');
  expect((await start(cwd)).output()).toContain(join('elsewhere', 'keys.json'));
});

it.each([
  ['PORT', 'eighty'],
  ['AFS_ADMIN_KEY', 'short'],
  ['AFS_STORAGE', 'gs://bucket'],
  ['AFS_MODEL_API', 'completions'],
])('stops with the name of a bad %s', async (name, value) => {
  await expect(start(scratchFolder(), { [name]: value })).rejects.toThrow(`${name} is not valid: it must be`);
});

it('says so when the port is taken', async () => {
  const { port } = new URL((await start(scratchFolder())).url);
  await expect(start(scratchFolder(), { PORT: port })).rejects.toThrow('the port is in use');
});

it('says that the default tenant is suspended, and how to resume it', async () => {
  const cwd = scratchFolder();
  const first = await start(cwd);
  const { adminKey } = JSON.parse(readFileSync(join(cwd, '.data/keys.json'), 'utf8'));
  await Api.at(first.url, adminKey).call('PATCH', '/v1/tenants/default', { status: 'suspended' });
  await first.stop();
  const output = (await start(cwd)).output();
  expect(output).toMatch(/"default" is suspended.*tenants resume default/s);
  expect(output).not.toContain('Delete the file');
});
