import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { createApp } from '../../functions/app.js';
import { readConfig } from '../../functions/config.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { fill, namesIn } from '../jobs/job-setup.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { silentLogger } from '../support/logger.js';
import { openService } from '../support/service.js';

const message = (id: number, name: string, args: object) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});
const append = (id: number, content = 'a') => message(id, 'file_access_append', { fileName: 'f', content });
const copy = message(1, 'file_access_copy', { fileName: 'a', newName: 'b' });

async function send(api: Api, body: object, key?: string): Promise<string> {
  const headers = { accept: 'application/json, text/event-stream', ...(key && { 'idempotency-key': key }) };
  return (await api.post('/mcp', body, headers)).text;
}

it('runs equal calls with one JSON-RPC id twice', async () => {
  const api = await (await openService()).admin.tenant('t');
  await send(api, append(1));
  await send(api, append(1));
  expect((await api.read('f')).text).toBe('aa');
});

it('joins a call to an earlier one by its Idempotency-Key, whatever its id, and for the same user alone', async () => {
  const api = await (await openService()).admin.tenant('t');
  const user = async (subject: string) => api.as((await api.post('/v1/tokens', { subject })).json.token);
  await send(await user('ann'), append(1), 'k');
  expect(await send(await user('ann'), append(2), 'k')).toContain('a new file');
  expect(await send(await user('ann'), append(3, 'b'), 'k')).toContain('used for a different request');
  expect(await send(await user('bob'), append(1), 'k')).not.toContain('a new file');
  expect((await api.read('f')).text).toBe('aa');
});

it('makes each write of a batch once, even equal ones', async () => {
  const api = await (await openService()).admin.tenant('t');
  await send(api, [append(1), append(2), append(3, 'b')], 'k');
  await send(api, [append(4), append(5), append(6, 'b')], 'k');
  expect((await api.read('f')).text).toBe('aab');
});

it("ends a job within one call, though it outlasts a request's time", async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 300));
  const store = intercepted(root, async ({ method, key }, proceed) => {
    if (method === 'put' && key === 'files/t/b/00000') await sleep(600);
    return proceed();
  });
  const config = { ...readConfig({ AFS_STORAGE: 'memory:', AFS_ADMIN_KEY: ADMIN_KEY }), requestMs: 500 };
  const app = await createApp(config, { logger: silentLogger, store });
  const admin = new Api(async (path, init) => app.http.request(path, init, { rawPath: path }), ADMIN_KEY);
  expect(await send(await admin.tenant('t'), copy)).toContain('That was 300 files.');
});

it('stops at a file that storage refuses, and says why', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 200));
  const store = intercepted(root, ({ method, key }, proceed) =>
    method === 'put' && key === 'files/t/b/00100' ? Promise.reject(new AfsError('unavailable', 'Denied.')) : proceed(),
  );
  const answer = await send(await (await openService({ store })).admin.tenant('t'), copy);
  expect(answer).toMatch(/of 200 files.*Denied\..*"isError":true/);
});
