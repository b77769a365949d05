import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Listening, listen } from '../../functions/local/listen.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';
import { twoInstances } from './instances.js';

async function put({ url, headers }: { url: string; headers?: object }, body: string | Buffer): Promise<number> {
  // MinIO hangs up after a refusal.
  const response = await fetch(url, {
    method: 'PUT',
    headers: { ...headers, connection: 'close' },
    body: body as BodyInit,
  });
  await response.arrayBuffer();
  return response.status;
}

describe.each(['memory', 'disk', ...(minioUrl ? ['s3'] : [])])('large files on %s', (kind) => {
  let server: Listening;
  let admin: Api;
  let api: Api;
  const upload = async (path: string, size: number, more = {}) =>
    (await api.post('/v1/uploads', { path, size, ...more })).json;

  beforeAll(async () => {
    if (kind === 's3') process.env.AWS_ENDPOINT_URL_S3 = minioUrl;
    const local = kind === 'disk' ? scratchFolder() : 'memory:';
    const AFS_STORAGE = kind === 's3' ? `s3://${(await createBucket()).bucket}/under` : local;
    server = await listen((await openService({ env: { AFS_STORAGE } })).app, '127.0.0.1', 0);
    admin = Api.at(server.url, ADMIN_KEY);
    api = await admin.tenant('acme');
  });
  afterAll(() => server.close());

  it('go up and come down byte for byte, past the limit of a request, and never as a page', async () => {
    const [path, bytes] = ['数据/a b+c.html', randomBytes(9 * 1024 * 1024)];
    expect(await put(await upload(path, bytes.length), bytes)).toBe(200);
    const link = (await api.post('/v1/downloads', { path })).json;
    await api.write(path, 'replaced since');
    const response = await fetch(link.url);
    expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true);
    expect([link.size, response.headers.get('content-type')]).toEqual([bytes.length, 'application/octet-stream']);
    expect(response.headers.get('content-disposition')).toMatch(/^attachment/);
  });

  it('take only the size that was asked for', async () => {
    const link = await upload('sized.bin', 5);
    for (const body of ['1234', '123456']) expect([400, 403]).toContain(await put(link, body));
    expect((await api.read('sized.bin')).status).toBe(404);
    expect(await put(link, '12345')).toBe(200);
  });

  it('take only the path that was asked for', async () => {
    const link = await upload('bound.bin', 1);
    const ticket = /acme\.([\w-]+)\./.exec(link.url)?.[1] ?? '';
    const edited = Buffer.from(Buffer.from(ticket, 'base64url').toString().replace('bound', 'other')).toString(
      'base64url',
    );
    const url = kind === 's3' ? link.url.replace('bound', 'other') : link.url.replace(ticket, edited);
    expect(await put({ ...link, url }, 'x')).toBe(403);
    expect([400, 403]).toContain((await fetch(link.url)).status);
  });

  it('replace only the file that was there when the URL was made', async () => {
    const create = await upload('raced.txt', 1);
    const { etag } = (await api.write('raced.txt', 'first')).json;
    expect(await put(create, 'x')).toBe(412);
    expect((await upload('raced.txt', 1)).error.code).toBe('already_exists');
    const replace = await upload('raced.txt', 1, { ifMatch: etag });
    await api.write('raced.txt', 'second');
    expect(await put(replace, 'x')).toBe(412);
    expect(await put({ url: replace.url }, 'x')).toBeGreaterThanOrEqual(400);
    expect((await upload('raced.txt', 1, { ifMatch: etag })).error.code).toBe('precondition_failed');
    expect((await api.read('raced.txt')).text).toBe('second');
  });

  it("keep to the key's policy, the names in use and 5 GiB", async () => {
    await api.write('folder/file.txt', 'x');
    const scoped = await admin.issue('acme', { read: ['open/**'], write: ['open/**'] });
    expect((await scoped.post('/v1/uploads', { path: 'closed.bin', size: 1 })).code).toBe('forbidden');
    expect((await scoped.post('/v1/downloads', { path: 'folder/file.txt' })).code).toBe('forbidden');
    for (const path of ['folder', 'folder/file.txt/below']) expect((await upload(path, 1)).error.code).toBe('conflict');
    expect((await upload('../up', 1)).error.code).toBe('invalid_path');
    expect((await upload('huge.bin', 5 * 1024 ** 3 + 1)).error.code).toBe('too_large');
    expect((await upload('huge.bin', 5 * 1024 ** 3)).method).toBe('PUT');
    expect((await api.post('/v1/downloads', { path: 'absent.bin' })).code).toBe('not_found');
  });

  it('join a change set, and are undone with it', async () => {
    await api.write('undone.txt', 'before');
    const asked = await api.post(
      '/v1/uploads',
      { path: 'undone.txt', size: 5, overwrite: true },
      { 'x-change-set': 'import' },
    );
    await put(asked.json, 'after');
    expect((await api.read('undone.txt')).text).toBe('after');
    expect((await api.post('/v1/changes/import/undo')).status).toBe(200);
    expect((await api.read('undone.txt')).text).toBe('before');
  });
});

it('refuses a local URL once it has expired, and once its tenant is erased', async () => {
  const { admin, pass } = await twoInstances();
  const api = await admin.tenant('acme');
  const ask = async (expiresIn: number) => (await api.post('/v1/uploads', { path: 'a', size: 1, expiresIn })).json.url;
  const [short, long] = [await ask(10), await ask(900)];
  pass(10_000);
  expect((await api.call('PUT', short, 'x')).code).toBe('forbidden');
  await admin.call('DELETE', '/v1/tenants/acme');
  await admin.tenant('acme');
  expect((await api.call('PUT', long, 'x')).code).toBe('forbidden');
});
