import { expect, it } from 'vitest';
import { modelForSuite, openChat } from '../agent/chat-service.js';
import type { Api } from '../support/api.js';
import { say } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

const model = await modelForSuite();

async function withHandbook() {
  const { admin, api: owner, time } = await openChat(model);
  await admin.tenant('source');
  await admin.call('PATCH', '/v1/tenants/t', { settings: { mounts: [{ path: 'handbook', tenant: 'source' }] } });
  return { admin, owner, time };
}

const tokenOf = async (key: Api, request: object) => key.as((await key.post('/v1/tokens', request)).json.token);

it('tells a key and the admin who they are', async () => {
  const { admin, time } = await withHandbook();
  const rules = { root: 'users/ann', write: ['notes/**'], readOnly: ['notes/law'] };
  const api = await admin.issue('t', { ...rules, expiresIn: 60 });
  const common = {
    tenant: 't',
    timeZone: 'UTC',
    tenantCreatedAt: new Date(time.now).toISOString(),
    mounts: [{ path: 'handbook' }],
  };
  expect((await api.get('/v1/me')).json).toEqual({
    ...common,
    ...rules,
    subject: `key:${api.key?.split('.')[2]}`,
    expiresAt: new Date(time.now + 60_000).toISOString(),
  });
  expect((await admin.get('/v1/me', { 'x-tenant-id': 't' })).json).toEqual({ ...common, subject: 'admin' });
});

it("tells a token its tenant's time zone", async () => {
  const { admin, owner } = await withHandbook();
  await admin.call('PATCH', '/v1/tenants/t', { settings: { timeZone: 'Asia/Tokyo' } });
  expect((await (await tokenOf(owner, { root: 'users/ann' })).get('/v1/me')).json.timeZone).toBe('Asia/Tokyo');
});

it("shows a token its key's rules from its own root, and no name outside that", async () => {
  const { admin } = await withHandbook();
  const key = await admin.issue('t', {
    read: ['users/**', 'handbook/**'],
    write: ['users/*/notes/**', 'users/bob/**', '{users/bob/a,users/bob/b}/**'],
    deny: ['**/*.key', 'users/bob/pay', 'USERS/ann/hr'],
  });
  const api = await tokenOf(key, { root: 'users/ann', deny: ['old'] });
  const me = await api.get('/v1/me');
  expect(me.json).toMatchObject({
    root: 'users/ann',
    read: ['**', 'handbook/**'],
    write: ['notes/**'],
    deny: ['old', '**/*.key', 'hr'],
    keyRules: { deny: ['**/*.key', 'hr'] },
  });
  const [refusal, tools] = [await api.write('x', ''), await api.get('/v1/tools')];
  expect([refusal.status, (await api.write('notes/x', '')).status]).toEqual([403, 200]);
  expect(me.text + refusal.text + tools.json.instructions).not.toMatch(/bob|source/);
});

it('tells a model where it may write and what is mounted, before and after a refusal', async () => {
  const { admin } = await withHandbook();
  const api = await admin.issue('t', { write: ['notes/**'], readOnly: ['notes/law'], deny: ['payroll'] });
  let prompt = '';
  model.script((request) => {
    prompt = JSON.stringify(request).replaceAll('\\"', '"');
    return say('Hello.');
  });
  await api.post('/v1/chat', { message: 'Hi.' });
  const refusal = async (fileName: string) =>
    (await api.tool('file_access_write', { fileName, content: '' })).json.text;
  const told = [
    prompt,
    (await api.get('/v1/tools?toolset=memory,search')).json.instructions,
    await refusal('elsewhere'),
    await refusal('handbook/a'),
    (await api.write('payroll/a', '')).json.error.message.replace('payroll', ''),
  ];
  for (const text of told) {
    expect(text).toMatch(
      /write only paths that match "notes\/\*\*".*not change what matches "notes\/law".*read-only: "handbook"/,
    );
    expect(text).not.toContain('payroll');
  }
});

it('adds nothing to the instructions of a caller without rules or mounts', async () => {
  const api = await (await openService()).admin.tenant('t');
  expect((await api.get('/v1/tools')).json.instructions).not.toMatch(/You may|read-only|\s$/);
});
