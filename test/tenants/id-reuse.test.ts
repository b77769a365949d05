import { readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { startLocalServer } from '../../functions/local/local-server.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { intercepted, scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';

it("shows an erased tenant's key nothing of the next tenant, on another server over the same folder", async () => {
  const env = { AFS_STORAGE: scratchFolder() };
  const [{ admin }, other] = [await openService({ env }), await openService({ env })];
  const old = other.admin.as((await admin.tenant('acme')).key);
  expect((await old.read('a')).code).toBe('not_found');
  await admin.call('DELETE', '/v1/tenants/acme');
  await (await admin.tenant('acme')).write('a', 'of another customer');
  expect((await old.read('a')).code).toBe('unauthorized');
});

const DAY = { AFS_ID_REUSE_SECONDS: '86400' };

it.each([
  ['POST', '/v1/tenants'],
  ['DELETE', '/v1/tenants/acme'],
])("does not start an id's rest again when storage fails during %s %s", async (method, path) => {
  let [now, isFailing] = [Date.now(), false];
  const store = intercepted(new MemoryObjectStore(), async (call, proceed) => {
    if (isFailing && call.method === 'purgeAll') throw new AfsError('unavailable', 'Storage failed.');
    return proceed();
  });
  const { admin } = await openService({ store, clock: () => now, env: DAY });
  await admin.tenant('acme');
  await admin.call('DELETE', '/v1/tenants/acme');
  [now, isFailing] = [now + 2 * 86_400_000, true];
  const failed = await (method === 'POST' ? admin.post(path, { id: 'acme' }) : admin.call(method, path));
  expect(failed.code).toBe('unavailable');
  isFailing = false;
  await admin.call('DELETE', '/v1/tenants/acme');
  expect((await admin.post('/v1/tenants', { id: 'acme' })).json.status).toBe('active');

  await admin.call('DELETE', '/v1/tenants/acme');
  expect((await admin.post('/v1/tenants', { id: 'acme' })).code).toBe('conflict');
});

it('reads when a half-cleared id of format 3 was first erased', async () => {
  const store = new MemoryObjectStore();
  await store.put('control/tenants/gone.json', readFileSync('test/fixtures/tenants/tenant-3-clearing.json'), {
    kind: 'create',
  });
  const { admin } = await openService({ store, clock: () => 1_798_100_000_000, env: DAY });
  await admin.call('DELETE', '/v1/tenants/gone');
  expect((await admin.post('/v1/tenants', { id: 'gone' })).json.status).toBe('active');
});

it('starts the local server while the default id rests, and makes that tenant at a later start', async () => {
  const env = { AFS_STORAGE: scratchFolder(), PORT: '0', AFS_ADMIN_KEY: ADMIN_KEY, AFS_LOG_LEVEL: 'silent' };
  const first = await startLocalServer(env);
  await Api.at(first.url, ADMIN_KEY).call('DELETE', '/v1/tenants/default');
  await first.close();
  rmSync(first.keysPath);

  const resting = await startLocalServer({ ...env, ...DAY });
  const made = await Api.at(resting.url, ADMIN_KEY).post('/v1/tenants', { id: 'other' });
  await resting.close();
  expect([made.json.status, resting.keys.key]).toEqual(['active', '']);
  const later = await startLocalServer(env);
  await later.close();
  expect(later.keyStatus).toBe('works');
});

it('starts the local server when the erase of the default tenant was cut short', async () => {
  const env = { AFS_STORAGE: scratchFolder(), PORT: '0', AFS_ADMIN_KEY: ADMIN_KEY, AFS_LOG_LEVEL: 'silent' };
  const record = readFileSync('test/fixtures/tenants/tenant-3-clearing.json', 'utf8').replace('gone', 'default');
  await new DiskObjectStore(env.AFS_STORAGE).put('control/tenants/default.json', Buffer.from(record), {
    kind: 'create',
  });
  const stuck = await startLocalServer(env);
  const erased = await Api.at(stuck.url, ADMIN_KEY).call('DELETE', '/v1/tenants/default');
  await stuck.close();
  expect([stuck.keys.key, erased.status]).toEqual(['', 200]);
  const later = await startLocalServer(env);
  await later.close();
  expect(later.keyStatus).toBe('works');
});
