import { randomBytes } from 'node:crypto';
import { openAsBlob, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Client, type FileResult, type Progress } from '../../clients/typescript/index.js';
import { quickFolder } from '../support/backends.js';
import { numbered, openTenant } from './batch-calls.js';

type Fault = (send: () => Promise<Response>) => Promise<Response>;

/** A client of the app in this process. Each of `faults` takes one request. */
async function openClient(retries = 3) {
  const tenant = await openTenant();
  const [routes, faults]: [string[], Fault[]] = [[], []];
  const fetch: typeof globalThis.fetch = async (url, init) => {
    routes.push(`${init.method} ${new URL(String(url)).pathname}`);
    const send = async () => tenant.app.http.request(String(url), init);
    return (faults.shift() ?? send)(send);
  };
  const client = new Client({ url: 'http://127.0.0.1', key: tenant.api.key, fetch, retries });
  return { ...tenant, client, routes, faults };
}

const codes = (results: FileResult[]) => results.map(({ error }) => error?.code ?? 'ok');
const holdingNames = (paths: string[]) => paths.map((path) => ({ path, content: path }));

it('writes, reads and deletes 10,000 files in 40 requests each, and tells how far it is', async () => {
  const { client, routes, api } = await openClient();
  const paths = numbered(10_000);
  const told: Progress[] = [];
  const written = await client.files.writeMany(holdingNames(paths), { onProgress: (it) => told.push(it) });
  expect([written.filter(({ created }) => created).length, told.at(-1)]).toEqual([
    10_000,
    { done: 10_000, total: 10_000 },
  ]);
  expect((await client.files.readMany(paths)).map(({ bytes }) => Buffer.from(bytes).toString())).toEqual(paths);
  await client.files.deleteMany(written.map(({ path, etag }) => ({ path, ifMatch: etag })));
  expect([routes.length, await api.paths()]).toEqual([120, []]);
});

it('keeps each request within the limit, fetches what did not fit, and sends a large file by itself', async () => {
  const { client, routes } = await openClient();
  const files = [
    ...numbered(30).map((path) => ({ path, content: randomBytes(500_000) })),
    { path: 'large', content: randomBytes(600_000), executable: true },
  ];
  expect(new Set(codes(await client.files.writeMany(files)))).toEqual(new Set(['ok']));
  const read = await client.files.readMany(files.map(({ path }) => path));
  expect(read.filter(({ bytes }, at) => !files[at].content.equals(bytes))).toEqual([]);
  expect(read.filter(({ executable }) => executable).map(({ path }) => path)).toEqual(['large']);
  expect(routes.filter((route) => !route.includes('/batch/'))).toEqual(['PUT /v1/files/large', 'GET /v1/files/large']);
});

it('refuses a repeated or clashing path that falls in another request', async () => {
  const { client } = await openClient();
  const paths = ['a', 'b/c', ...numbered(300), './a', 'a/below', 'b', '/bad'];
  const results = await client.files.writeMany(holdingNames(paths));
  expect(results.map(({ path }) => path)).toEqual(paths);
  expect(codes(results)).toEqual([...Array(302).fill('ok'), 'invalid_request', 'conflict', 'conflict', 'invalid_path']);
});

it('writes the others when one local file has changed since it was opened', async () => {
  const { client, tree } = await openClient();
  const local = join(quickFolder(), 'file');
  writeFileSync(local, 'old');
  const content = await openAsBlob(local);
  writeFileSync(local, 'changed');
  const results = await client.files.writeMany([
    { path: 'a', content },
    { path: 'b', content: new Blob(['b']) },
  ]);
  expect([codes(results), await tree()]).toEqual([['invalid_request', 'ok'], { b: 'b' }]);
});

it("writes nothing twice after a lost answer, or when called again with the caller's key", async () => {
  const { client, faults, calls } = await openClient();
  const files = holdingNames(numbered(600)).map((file) => ({ ...file, overwrite: false }));
  faults.push((send) => send().then(() => Promise.reject(new Error('The connection was reset.'))));
  const first = await client.files.writeMany(files, { idempotencyKey: 'k' });
  expect(new Set(codes(first))).toEqual(new Set(['ok']));
  expect(await client.files.writeMany(files, { idempotencyKey: 'k' })).toEqual(first);
  expect(calls.filter(({ method, key }) => method === 'put' && key.startsWith('files/'))).toHaveLength(600);
});

it('keeps the results that it has when the service fails, and sends no more', async () => {
  const { client, faults, routes } = await openClient(0);
  faults.push((send) => send(), ...Array(3).fill(async () => new Response('', { status: 502 })));
  const results = await client.files.writeMany(holdingNames(numbered(2000)));
  const expected = { ok: 250, outcome_unknown: 750, unavailable: 1000 };
  expect(codes(results)).toEqual(Object.entries(expected).flatMap(([code, count]) => Array(count).fill(code)));
  expect(routes).toHaveLength(4);
});

it('throws when a request fails and no file has succeeded', async () => {
  const { client, faults } = await openClient(0);
  const files = holdingNames(['a']);
  const stranger = client.with({ key: 'wrong' }).files;
  const calls = [
    stranger.writeMany(files),
    stranger.writeMany([{ path: 'large', content: randomBytes(600_000) }]),
    stranger.readMany(['a']),
    stranger.deleteMany([{ path: 'a' }]),
    client.files.writeMany(files, { changeSet: 'not an id' }),
  ];
  const thrown = await Promise.all(calls.map((call) => call.catch(({ code }) => code)));
  expect(thrown).toEqual([...Array(4).fill('unauthorized'), 'invalid_request']);

  const refusal = Response.json({ error: { code: 'unavailable', message: 'It is down.' } }, { status: 503 });
  faults.push(
    async () => refusal,
    (send) => send().then(() => new Response('', { status: 502 })),
  );
  await expect(client.files.writeMany(holdingNames(numbered(500)))).rejects.toMatchObject({ code: 'outcome_unknown' });
});

it("gives a file's refusal as its result, whatever its size", async () => {
  const { client } = await openClient();
  for (const content of ['small', randomBytes(600_000)])
    expect(codes(await client.files.writeMany([{ path: 'a', content, ifMatch: 'x' }]))).toEqual([
      'precondition_failed',
    ]);
});

it('stores bytes in any form, and refuses other content rather than empty the file', async () => {
  const { client, tree } = await openClient();
  const { buffer } = new TextEncoder().encode('bytes');
  const contents = { buffer, view: new DataView(buffer, 1, 2), object: { a: 1 }, number: 5, none: undefined };
  const files = Object.entries(contents).map(([path, content]) => ({ path, content: content as Uint8Array }));
  expect(codes(await client.files.writeMany(files))).toEqual(['ok', 'ok', ...Array(3).fill('invalid_request')]);
  expect(await tree()).toEqual({ buffer: 'bytes', view: 'yt' });
});
