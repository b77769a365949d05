import { expect, it, onTestFinished } from 'vitest';
import type { Api } from '../support/api.js';
import { startIssuer } from '../support/issuer.js';
import { everyKey, tokenOf } from '../tenants/users.js';
import { CONTENT, DAY_MS, FILE, listPaths, makeLink, openLinks } from './support.js';

type World = Awaited<ReturnType<typeof openLinks>> & { id: string; key: Api };

const revoke = ({ admin, key }: Pick<World, 'admin' | 'key'>) =>
  admin.call('DELETE', `/v1/tenants/t/keys/${key.key?.split('.')[2]}`);

/** Each ends a link, and then reverses whatever can be reversed. */
const ENDINGS: Record<string, (world: World) => Promise<unknown>> = {
  'its time': async ({ time }) => (time.ahead = 7 * DAY_MS),
  DELETE: ({ api, id }) => api.call('DELETE', `/v1/links/${id}`),
  'its key': revoke,
  'a purge': ({ api }) => api.call('DELETE', `/v1/versions/${FILE}`),
  'a purge of old versions': async ({ api }) => {
    await api.write(FILE, 'the second plan');
    await api.call('DELETE', `/v1/versions/${FILE}?keepCurrent=true`);
  },
  'the erasure of a root': async ({ api }) => {
    await api.call('DELETE', '/v1/roots/reports');
    await api.write(FILE, CONTENT);
  },
  'a suspension': async ({ change }) => {
    for (const status of ['suspended', 'active']) await change({ status });
  },
  'the setting': async ({ change }) => {
    for (const links of [false, true]) await change({ settings: { links } });
  },
  "the tenant's erasure": async ({ admin }) => {
    await admin.call('DELETE', '/v1/tenants/t');
    await (await admin.tenant('t', { links: true })).write(FILE, CONTENT);
  },
};

it.each(Object.entries(ENDINGS))('ends for good with %s, at once on another instance', async (_, end) => {
  const world = await openLinks();
  const key = await world.admin.issue('t');
  const links = [await makeLink(key), await makeLink(await tokenOf(key, { root: 'reports' }), 'plan.txt')];
  const { admin: other } = await world.start();
  await world.change({ settings: { timeZone: 'Europe/Paris' } });
  for (const link of links) expect((await link.open({}, 'GET', other)).text).toBe(CONTENT);
  for (const { id } of links) await end({ ...world, id, key });
  for (const link of links) expect((await link.open({}, 'GET', other)).status).toBe(404);
  expect((await world.admin.get('/v1/links', { 'x-tenant-id': 't' })).json).toEqual({ links: [] });
});

it('lasts 7 days or as asked, 30 at most, and outlasts its token but not its key', async () => {
  const { api, admin, time } = await openLinks();
  const findDays = async (maker: Api, more = {}) =>
    Math.round((Date.parse((await makeLink(maker, FILE, more)).expiresAt) - Date.now()) / DAY_MS);
  expect([await findDays(api), await findDays(api, { expiresIn: 30 * 86_400 })]).toEqual([7, 30]);
  expect((await api.post('/v1/links', { path: FILE, expiresIn: 30 * 86_400 + 1 })).text).toContain('2,592,000');
  const token = await tokenOf(await admin.issue('t', { expiresIn: 2 * 86_400 }), { expiresIn: 60 });
  expect(await findDays(token)).toBe(2);
  const link = await makeLink(token);
  time.ahead = DAY_MS;
  expect([(await token.read(FILE)).status, (await link.open()).status]).toEqual([401, 200]);
  time.ahead = 2 * DAY_MS;
  expect((await link.open()).status).toBe(404);
});

it("outlasts a user's sign-in, and is that user's alone", async () => {
  const issuer = await startIssuer();
  onTestFinished(issuer.close);
  const { api, time } = await openLinks({ env: issuer.env });
  const [ann, bob] = [
    api.as(await issuer.jwt({ org: 't', sub: 'ann' })),
    api.as(await issuer.jwt({ org: 't', sub: 'bob' })),
  ];
  const link = await makeLink(ann);
  expect([await listPaths(ann), await listPaths(bob)]).toEqual([[FILE], []]);
  time.ahead = DAY_MS;
  expect((await link.open()).text).toBe(CONTENT);
});

async function openMounted() {
  const world = await openLinks();
  const source = await world.admin.tenant('library');
  await source.write('public/leave.md', 'Thirty days.');
  const mounts = [{ path: 'handbook', tenant: 'library', directory: 'public' }];
  await world.change({ settings: { mounts } });
  const user = await tokenOf(world.api, { root: 'users/ann' });
  const link = await makeLink(user, 'handbook/leave.md');
  expect([(await link.open()).text, await listPaths(world.api)]).toEqual(['Thirty days.', ['handbook/leave.md']]);
  return { ...world, source, mounts, link };
}

it("ends for good with its mount, while the tenant's other links go on", async () => {
  const { api, change, mounts, link } = await openMounted();
  const own = await makeLink(api);
  for (const next of [[], mounts]) await change({ settings: { mounts: next } });
  expect([(await link.open()).status, (await own.open()).status]).toEqual([404, 200]);
});

it('shows no more than its mount does: nothing of a suspended source, and no older version', async () => {
  const { source, change, link } = await openMounted();
  await change({ status: 'suspended' }, 'library');
  expect((await link.open()).status).toBe(404);
  await change({ status: 'active' }, 'library');
  await source.write('public/leave.md', 'Twenty days.');
  expect((await link.open()).status).toBe(404);
});

it("is erased with its maker's root, though its file lies in a mount", async () => {
  const { app, api, link } = await openMounted();
  await api.call('DELETE', '/v1/roots/users');
  expect((await link.open()).status).toBe(404);
  for (const key of await everyKey(app.store, ['state/']))
    expect(Buffer.from((await app.store.get(key))?.body ?? '').toString()).not.toMatch(/users\/ann|leave/);
});
