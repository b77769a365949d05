import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';

const CONTENT = 'x'.repeat(4000);

interface Link {
  url: string;
  headers: Record<string, string>;
}

/** A tenant whose quota has room for `CONTENT` once. */
async function openTenant(kind: string) {
  if (kind === 's3') vi.stubEnv('AWS_ENDPOINT_URL_S3', minioUrl);
  const local = kind === 'disk' ? scratchFolder() : 'memory:';
  const AFS_STORAGE = kind === 's3' ? `s3://${(await createBucket()).bucket}` : local;
  const time = { now: Date.now() };
  const { admin } = await openService({ env: { AFS_STORAGE }, clock: () => time.now });
  const api = await admin.tenant('acme', { storageQuotaBytes: 5000 });
  const ask = (path: string, more = {}, asker: Api = api) =>
    asker.post('/v1/uploads', { path, size: CONTENT.length, ...more });
  const send = async ({ url, headers }: Link) => {
    if (kind !== 's3') return (await api.call('PUT', url, CONTENT)).status;
    // MinIO hangs up after a refusal.
    const response = await fetch(url, { method: 'PUT', headers: { ...headers, connection: 'close' }, body: CONTENT });
    await response.arrayBuffer();
    return response.status;
  };
  const stored = async () => (await api.get('/v1/usage')).json.bytes;
  return { admin, api, time, ask, send, stored };
}

describe.each(['memory', 'disk', ...(minioUrl ? ['s3'] : [])])('a quota and an upload URL on %s', (kind) => {
  it.each([
    ['file', 'in/a'],
    ['directory', 'in'],
  ])('holds when the URL is used again after its %s was moved', async (_, from) => {
    const { admin, ask, send, stored } = await openTenant(kind);
    const user = await admin.issue('acme', { root: 'users/ann' });
    const link = (await ask('in/a', {}, user)).json;
    for (let round = 0; round < 3; round++) {
      await send(link);
      await user.post('/v1/move', { from, to: `moved-${round}` });
    }
    expect(await stored()).toBe(4000);
  });

  it('holds when the URL replaces a file of the same size', async () => {
    const { api, ask, send, stored } = await openTenant(kind);
    await api.write('a', CONTENT);
    const link = (await ask('a', { overwrite: true })).json;
    await api.post('/v1/move', { from: 'a', to: 'b' });
    await send(link);
    expect(await stored()).toBe(4000);
  });

  it('holds when the file is deleted and its room used before the URL is used again', async () => {
    const { api, ask, send, stored } = await openTenant(kind);
    const link = (await ask('a')).json;
    await send(link);
    await api.write('too-much', CONTENT);
    await api.remove('a');
    await api.write('b', CONTENT);
    await send(link);
    expect(await stored()).toBe(4000);
  });

  it('lets an unused URL block neither a second one nor a write to its path', async () => {
    const { api, ask, send } = await openTenant(kind);
    await ask('a');
    const second = await ask('a');
    expect([second.status, (await ask('b')).code]).toEqual([200, 'quota_exceeded']);
    expect((await api.write('a', CONTENT)).status).toBe(200);
    await api.remove('a');
    expect([await send(second.json), await send(second.json)]).toEqual([200, 412]);
  });
});

it("lets a file be moved as soon as it has come by the service's own URL", async () => {
  const { api, ask, send } = await openTenant('memory');
  const link = (await ask('a')).json;
  await send(link);
  expect([(await api.post('/v1/move', { from: 'a', to: 'b' })).status, await send(link)]).toEqual([200, 429]);
});

it.skipIf(!minioUrl)('says why a move must wait for a presigned URL, and moves once that has expired', async () => {
  const { api, time, ask, send } = await openTenant('s3');
  await send((await ask('a', { expiresIn: 60 })).json);
  const move = () => api.post('/v1/move', { from: 'a', to: 'b' });
  expect((await move()).json.error).toEqual({
    code: 'quota_exceeded',
    message: expect.stringContaining('the last expires in 60 seconds'),
  });
  time.now += 60_000;
  expect((await move()).status).toBe(200);
});

it('keeps the reservation in a ledger of format 2', async () => {
  const store = new MemoryObjectStore();
  const { admin } = await openService({ store, clock: () => 1_798_000_060_000 });
  const api = await admin.tenant('acme', { storageQuotaBytes: 5000 });
  await store.put('state/acme/quota/ledger.json', readFileSync('test/fixtures/tenants/ledger-2.json'), {
    kind: 'create',
  });
  expect([(await api.write('b', CONTENT)).status, (await api.write('a', CONTENT)).status]).toEqual([429, 200]);
});
