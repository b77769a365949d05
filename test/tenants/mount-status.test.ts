import { expect, it } from 'vitest';
import { openService } from '../support/service.js';

const handbook = { path: 'handbook', tenant: 'library', directory: 'public' };
const extra = { path: 'extra', tenant: 'other' };

async function openTenants() {
  const { admin } = await openService();
  await (await admin.tenant('library')).write('public/a.md', 'ours');
  await (await admin.tenant('other')).write('b.md', 'extra');
  const api = await admin.tenant('acme', { mounts: [handbook] });
  const setMounts = async (...mounts: object[]) =>
    (await admin.call('PATCH', '/v1/tenants/acme', { settings: { mounts } })).json;
  const replaceSource = async () => {
    await admin.call('DELETE', '/v1/tenants/library');
    await (await admin.tenant('library')).write('public/a.md', 'of another customer');
  };
  return { admin, api, setMounts, replaceSource };
}

it('keeps a mount closed while others are added and removed, and shows it as closed', async () => {
  const { admin, api, setMounts, replaceSource } = await openTenants();
  await replaceSource();
  const closed = { ...handbook, closed: true };
  expect((await admin.get('/v1/tenants')).json.tenants[0].settings.mounts).toEqual([closed]);
  expect((await admin.get('/v1/tenants/acme')).json).toMatchObject({
    settings: { mounts: [closed] },
    warnings: [expect.stringContaining('"handbook" is closed')],
  });
  // A list that comes twice is a client's retry.
  for (const mounts of [[extra, handbook], [extra, handbook], [handbook], [handbook], [closed]]) {
    expect((await setMounts(...mounts)).settings.mounts.at(-1)).toEqual(closed);
    expect((await api.read('handbook/a.md')).code).toBe('forbidden');
  }
});

it('opens a closed mount that says closed: false', async () => {
  const { api, setMounts, replaceSource } = await openTenants();
  await replaceSource();
  const { settings, warnings } = await setMounts({ ...handbook, closed: false }, extra);
  expect([settings.mounts, warnings]).toEqual([[handbook, extra], undefined]);
  expect((await api.read('handbook/a.md')).text).toBe('of another customer');
});

it('lets a mount be added beside one whose source is gone', async () => {
  const { admin, api, setMounts } = await openTenants();
  await admin.call('DELETE', '/v1/tenants/library');
  await setMounts(handbook, extra);
  expect(await api.paths()).toEqual(['extra/b.md']);
  expect((await setMounts({ ...handbook, closed: false })).error.message).toContain('no tenant "library"');
});

it.each(['pubilc', 'Public', 'public/a.md'])('warns that a mount of %s is empty', async (directory) => {
  const { admin, setMounts } = await openTenants();
  const mounts = [{ ...handbook, directory }];
  const answers = [
    await setMounts(...mounts),
    (await admin.post('/v1/tenants', { id: 'new', settings: { mounts } })).json,
  ];
  for (const { warnings } of answers)
    expect(warnings).toEqual([expect.stringContaining(`no file in a directory "${directory}"`)]);
});

it('warns of a suspended source, and does not call its mount closed', async () => {
  const { admin } = await openTenants();
  await admin.call('PATCH', '/v1/tenants/library', { status: 'suspended' });
  const { settings, warnings } = (await admin.get('/v1/tenants/acme')).json;
  expect([settings.mounts, warnings]).toEqual([[handbook], [expect.stringContaining('suspended')]]);
});
