import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { TokenMeter } from '../../functions/agent/token-meter.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { backends, intercepted } from '../support/backends.js';
import { silentLogger } from '../support/logger.js';
import { openService } from '../support/service.js';
import { twoInstances } from './instances.js';

describe('the admin routes', () => {
  it('make, get and page through tenants, and refuse a taken or malformed id', async () => {
    const { admin } = await twoInstances();
    for (const id of ['c', 'a', 'a-1']) expect((await admin.post('/v1/tenants', { id })).status).toBe(201);
    expect((await admin.post('/v1/tenants', { id: 'a' })).code).toBe('already_exists');
    for (const id of ['', 'A', 'a/b', '*', 'a'.repeat(65)]) {
      expect((await admin.post('/v1/tenants', { id })).code).toBe('invalid_request');
    }
    const first = (await admin.get('/v1/tenants?limit=2')).json;
    const second = (await admin.get(`/v1/tenants?cursor=${first.nextCursor}`)).json;
    expect([...first.tenants, ...second.tenants].map(({ id }) => id).sort()).toEqual(['a', 'a-1', 'c']);
    expect((await admin.get('/v1/tenants/b')).code).toBe('not_found');
    expect((await admin.call('DELETE', '/v1/tenants/b')).code).toBe('not_found');
  });

  it('change only the settings given, and put one back with null', async () => {
    const { admin } = await twoInstances();
    await admin.tenant('acme', { timeZone: 'Asia/Shanghai', writeRoot: 'notes' });
    const { json } = await admin.call('PATCH', '/v1/tenants/acme', {
      settings: { writeRoot: null, approval: 'writes' },
    });
    expect(json.settings).toMatchObject({ timeZone: 'Asia/Shanghai', writeRoot: 'memory_bench', approval: 'writes' });
  });

  it.each([
    { timeZone: 'Mars/Base' },
    { writeRoot: '../up' },
    { fallbackEncoding: 'morse' },
    { storageQuotaBytes: -1 },
    { colour: 'red' },
  ])('refuse the setting %j by name, and change nothing', async (bad) => {
    const { admin } = await twoInstances();
    await admin.tenant('acme');
    const { json } = await admin.call('PATCH', '/v1/tenants/acme', { settings: { approval: 'writes', ...bad } });
    expect(json.error).toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining(Object.keys(bad).join()),
    });
    expect((await admin.get('/v1/tenants/acme')).json.settings.approval).toBe('none');
  });

  it('suspend a tenant on every instance, leave it to the admin, and resume it', async () => {
    const { admin, other, pass } = await twoInstances();
    const api = await admin.tenant('acme');
    await other.as(api.key).write('a.txt', 'kept');
    await admin.call('PATCH', '/v1/tenants/acme', { status: 'suspended' });
    expect((await api.read('a.txt')).json.error.message).toContain('suspended');
    pass(30_000);
    expect((await other.as(api.key).read('a.txt')).code).toBe('forbidden');
    expect((await admin.read('a.txt', { 'x-tenant-id': 'acme' })).text).toBe('kept');
    await admin.call('PATCH', '/v1/tenants/acme', { status: 'active' });
    expect((await api.read('a.txt')).text).toBe('kept');
  });
});

it("counts a tenant's files and bytes, and its tokens by the month", async () => {
  const { admin, store } = await twoInstances();
  const api = await admin.tenant('acme');
  for (const text of ['replaced', 'abc']) await api.write('notes/a.txt', text);
  await api.post('/v1/directories', { path: 'empty' });
  await (await admin.tenant('acme-2')).write('b.txt', 'theirs');
  const { state } = tenantStores(store, 'acme');
  for (const date of ['2027-01-01', '2027-01-31', '2027-02-01']) {
    const meter = new TokenMeter(state, () => Date.parse(date), silentLogger);
    meter.add({ inputTokens: 10, outputTokens: 1 });
    await meter.settled();
  }
  const tokens = { month: '2027-01', inputTokens: 20, outputTokens: 2, totalTokens: 22 };
  expect((await admin.get('/v1/usage?month=2027-01', { 'x-tenant-id': 'acme' })).json).toEqual({
    files: 1,
    bytes: 3,
    drafts: { files: 0, bytes: 0 },
    oldVersions: { count: 1, bytes: 8, complete: true },
    tokens,
  });
});

describe.each(backends)('erase on $name', ({ open }) => {
  it('removes every version and record of the tenant, and nothing of one with a longer id', async () => {
    const { admin, store } = await twoInstances({}, await open());
    const [api, neighbour] = [await admin.tenant('acme'), await admin.tenant('acme-2')];
    await neighbour.write('a.txt', 'theirs');
    for (const text of ['one', 'two'])
      await api.write('a.txt', text, { 'x-change-set': 'set', 'idempotency-key': text });
    await api.remove('a.txt');
    await api.post('/v1/tokens');
    await store.put('cache/acme/pack', Buffer.from('one'), { kind: 'create' });

    expect((await admin.call('DELETE', '/v1/tenants/acme')).status).toBe(200);
    for await (const entry of listAll(store, { prefix: '' })) expect(keyOf(entry)).not.toContain('/acme/');
    expect((await store.versions('files/acme/a.txt')).versions).toEqual([]);
    expect((await admin.get('/v1/tenants')).json.tenants).toMatchObject([{ id: 'acme-2' }]);
    expect((await admin.get('/v1/tenants/acme')).code).toBe('not_found');
    expect((await neighbour.read('a.txt')).text).toBe('theirs');
  });
});

describe('erase', () => {
  it('shuts the keys out first, and can be resumed after a failure', async () => {
    let failing = true;
    const inner = new MemoryObjectStore();
    const store = intercepted(inner, async ({ method }, proceed) => {
      if (failing && method === 'purgeAll') throw new AfsError('unavailable', 'Injected.');
      return proceed();
    });
    const { admin } = await twoInstances({}, store);
    const api = await admin.tenant('acme');
    await api.write('a.txt', 'x');
    expect((await admin.call('DELETE', '/v1/tenants/acme')).json.error.message).toContain('Send DELETE again');
    expect((await api.read('a.txt')).code).toBe('unauthorized');
    expect((await admin.post('/v1/tenants', { id: 'acme' })).code).toBe('already_exists');
    expect((await admin.call('PATCH', '/v1/tenants/acme', { status: 'active' })).code).toBe('conflict');
    failing = false;
    expect((await admin.call('DELETE', '/v1/tenants/acme')).status).toBe(200);
    expect(await inner.head('files/acme/a.txt')).toBeNull();
  });

  it('leaves a new tenant of the same id nothing, not even what a stale instance wrote afterwards', async () => {
    const { admin, other, pass } = await twoInstances({ AFS_ID_REUSE_SECONDS: '60' });
    const old = other.as((await admin.tenant('acme', { timeZone: 'Asia/Tokyo' })).key);
    await old.write('early.txt', 'x');
    await admin.call('DELETE', '/v1/tenants/acme');
    expect((await old.write('late.txt', 'x')).status).toBe(200);
    expect((await admin.post('/v1/tenants', { id: 'acme' })).json.error.message).toContain(
      'cannot be used again until',
    );
    pass(60_000);
    const fresh = await admin.tenant('acme');
    expect(await fresh.paths()).toEqual([]);
    expect((await admin.get('/v1/tenants/acme')).json.settings.timeZone).toBe('UTC');
    expect((await old.get('/v1/files')).code).toBe('unauthorized');
  });

  it('keeps the files that were put in place before a tenant was first made', async () => {
    const { admin, store } = await twoInstances();
    await store.put('files/acme/imported.txt', Buffer.from('x'), { kind: 'create' });
    expect(await (await admin.tenant('acme')).paths()).toEqual(['imported.txt']);
  });
});

it('reads the frozen samples of the tenant, key, token and ledger records', async () => {
  const store = new MemoryObjectStore();
  const places = {
    tenant: 'control/tenants/acme.json',
    'erased-tenant': 'control/tenants/gone.json',
    key: 'control/keys/acme/aaaaaaaaaaaa.json',
    token: 'control/tokens/acme/bbbbbbbbbbbb.json',
    ledger: 'state/acme/quota/ledger.json',
  };
  for (const [name, key] of Object.entries(places)) {
    await store.put(key, readFileSync(new URL(`../fixtures/tenants/${name}.json`, import.meta.url)), {
      kind: 'create',
    });
  }
  const { admin } = await openService({ store, clock: () => 1_798_000_060_000 });
  expect((await admin.get('/v1/tenants')).json.tenants).toMatchObject([
    { id: 'acme', settings: { timeZone: 'Europe/Paris' } },
  ]);
  const key = admin.as(`afs.acme.aaaaaaaaaaaa.${'0'.repeat(40)}`);
  const token = admin.as(`afst.acme.bbbbbbbbbbbb.${'1'.repeat(40)}`);
  expect((await key.write('reports/a.txt', 'x')).status).toBe(200);
  expect((await key.write('b.txt', 'x')).code).toBe('forbidden');
  expect((await token.read('reports/a.txt')).text).toBe('x');
  expect((await token.write('reports/a.txt', 'y')).code).toBe('forbidden');
  // The ledger's open upload holds 900 of the 1,000 bytes.
  expect((await key.write('reports/b.txt', 'x'.repeat(200))).code).toBe('quota_exceeded');
});
