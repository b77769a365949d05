import { request } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { listen } from '../../functions/local/listen.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

let server: Awaited<ReturnType<typeof listen>>;
let api: Api;
const writes: string[] = [];
beforeAll(async () => {
  const store = intercepted(new MemoryObjectStore(), ({ method, key }, proceed) => {
    if (method === 'put' || method === 'delete') writes.push(key);
    return proceed();
  });
  const { app, admin } = await openService({ store });
  server = await listen(app, '127.0.0.1', 0);
  api = Api.at(server.url, (await admin.tenant('t')).key);
  await api.write('wide', 'a'.repeat(1_000_000));
  writes.length = 0;
});
afterAll(() => server.close());

/** Sends the path exactly as given, which `fetch` would not. `chunks` of 1 MiB go with no declared length. */
function raw(path: string, headers = {}, chunks = 0): Promise<{ status?: number; code: string; sent: number }> {
  return new Promise((resolve, reject) => {
    let sent = 0;
    let answered = false;
    const outgoing = request(
      server.url,
      {
        method: 'PUT',
        path,
        agent: false,
        headers: { authorization: `Bearer ${api.key}`, connection: 'keep-alive', ...headers },
      },
      async (answer) => {
        answered = true;
        const { error } = JSON.parse(Buffer.concat(await answer.toArray()).toString());
        resolve({ status: answer.statusCode, code: error?.code, sent });
        outgoing.destroy();
      },
    ).on('error', reject);
    const next = () => {
      if (answered) return;
      if (sent++ < chunks) outgoing.write(Buffer.alloc(1 << 20), () => setTimeout(next, 5));
      else outgoing.end();
    };
    next();
  });
}

it.each([
  'a/../b',
  '%2e%2e/b',
  'a/%2E/b',
  'a%2F..%2Fb',
  'a\\..\\b',
  '/abs',
  '%2Fabs',
  'C:%5Cx',
  'a%00b',
  'a%0Ab',
  '%ff',
  '100%',
  '%ED%A0%80',
  '',
  'x'.repeat(256),
])('refuses the path %s', async (path) => {
  expect(await raw(`/v1/files/${path}`)).toMatchObject({ status: 400, code: 'invalid_path' });
  expect(writes).toEqual([]);
});

it('refuses a body over the limit, declared or chunked, without taking it all', async () => {
  expect(await raw('/v1/files/big', { 'content-length': String(2 ** 30) })).toMatchObject({
    status: 413,
    code: 'too_large',
  });
  const chunked = await raw('/v1/files/big', {}, 200);
  expect([chunked.code, chunked.sent < 200, writes]).toEqual(['too_large', true, []]);
});

it.each([
  ['POST', '/v1/search', '{"pattern": ', 400, 'invalid_request', 'not valid JSON'],
  ['POST', '/v1/search', Buffer.from([0x22, 0xff, 0x22]), 400, 'invalid_request', 'not UTF-8'],
  ['POST', '/v1/search', { pattern: 'x', regex: 'y' }, 400, 'invalid_request', 'regex'],
  ['POST', '/v1/search', { pattern: '[' }, 400, 'invalid_pattern', ''],
  ['POST', '/v1/search', { pattern: 'x'.repeat(1001) }, 400, 'invalid_pattern', 'characters'],
  ['POST', '/v1/search', { pattern: 'x', glob: '/etc/*' }, 400, 'invalid_pattern', 'relative'],
  ['POST', '/v1/search', { pattern: 'x', directory: '..' }, 400, 'invalid_path', 'segment'],
  ['POST', '/v1/tools/READ', '[]', 400, 'invalid_request', 'body'],
  ['POST', '/v1/directories', {}, 400, 'invalid_request', 'missing'],
  ['GET', '/v1/files?recursive=maybe', undefined, 400, 'invalid_request', 'recursive'],
  ['GET', '/v1/files?cursor=%21', undefined, 400, 'invalid_request', 'cursor'],
  ['PUT', '/v1/files/wide?append=true', 'x', 400, 'invalid_request', 'append'],
  ['DELETE', '/v1/files/wide?version=1', undefined, 400, 'invalid_request', 'version'],
  ['POST', '/v1/changes/s/undo?dryRun=true', undefined, 400, 'invalid_request', 'dryRun'],
  ['GET', '/v1/nothing', undefined, 404, 'not_found', 'openapi.json'],
  ['DELETE', '/v1/search', undefined, 405, 'invalid_request', 'POST'],
])('answers %s %s %j with %i', async (method, path, body, status, code, words) => {
  expect(await api.call(method, path, body)).toMatchObject({ status, code, text: expect.stringContaining(words) });
  expect(writes).toEqual([]);
});

it.each([undefined, 'wrong', `afs.t.${'0'.repeat(12)}.${'0'.repeat(40)}`])('refuses the key %s', async (key) => {
  expect([(await api.as(key).write('f', 'x')).code, writes]).toEqual(['unauthorized', []]);
});

it('refuses a replacement that would outgrow the limit, before building it', async () => {
  const { json } = await api.tool('file_access_replace', {
    fileName: 'wide',
    oldString: 'a',
    newString: 'b'.repeat(1_000_000),
    replaceAll: true,
  });
  expect([json.error.code, writes]).toEqual(['too_large', []]);
});
