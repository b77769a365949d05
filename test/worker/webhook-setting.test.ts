import { expect, it } from 'vitest';
import { checkedDefaults } from '../../functions/tenants/tenant-defaults.js';
import { openService } from '../support/service.js';

const webhook = { url: 'http://127.0.0.1:9/hook', glob: '*.md' };

it('gives a new secret in the answer that sets the webhook, and in no other', async () => {
  const { admin } = await openService();
  const made = (await admin.post('/v1/tenants', { id: 't', settings: { webhook } })).json;
  expect(made).toMatchObject({ settings: { webhook }, webhookSecret: expect.stringMatching(/^whsec_[\w+/]{43}=$/) });
  const others = [
    await admin.get('/v1/tenants/t'),
    await admin.get('/v1/tenants'),
    await admin.call('PATCH', '/v1/tenants/t', { settings: { timeZone: 'UTC' } }),
  ];
  for (const { text } of others) expect([text.includes(webhook.url), text.includes('whsec_')]).toEqual([true, false]);
  const again = (await admin.call('PATCH', '/v1/tenants/t', { settings: { webhook } })).json.webhookSecret;
  expect([again.length, again === made.webhookSecret]).toEqual([50, false]);
  expect((await admin.call('PATCH', '/v1/tenants/t', { settings: { webhook: null } })).text).not.toContain('webhook');
});

it("is not for a tenant's key to set", async () => {
  const api = await (await openService()).admin.tenant('t');
  expect((await api.call('PATCH', '/v1/tenants/t', { settings: { webhook } })).status).toBe(403);
});

it.each([
  [{ url: 'example.com/hook' }, 'starts with https://'],
  [{ url: 'ftp://127.0.0.1/hook' }, 'starts with https://'],
  [{ url: 'http://me:word@127.0.0.1/' }, 'no user name'],
  [{ ...webhook, glob: '/top' }, 'leading separator'],
  [{ ...webhook, glob: '*.md, *.txt' }, 'one glob: {*.md,*.txt}'],
  [{ ...webhook, glob: '*.md *.txt' }, 'one glob: {*.md,*.txt}'],
  [{ ...webhook, glob: '["*.md", "reports/"]' }, 'one glob: {**/*.md,reports/**}'],
  [{ ...webhook, glob: '"*.md"' }, 'one glob: *.md'],
  [{ ...webhook, glob: '!*.tmp' }, 'does not negate'],
])('refuses %j', async (webhook, cause) => {
  const { admin } = await openService();
  const { status, text } = await admin.post('/v1/tenants', { id: 't', settings: { webhook } });
  expect([status, text]).toEqual([400, expect.stringContaining(cause)]);
});

it('warns of a comma that may be part of a name', async () => {
  const { admin } = await openService();
  const settings = { webhook: { ...webhook, glob: 'notes, reports/**' } };
  expect((await admin.post('/v1/tenants', { id: 't', settings })).json.warnings).toEqual([
    expect.stringContaining('commas'),
  ]);
});

it('cannot be a default', async () => {
  await expect(checkedDefaults({ webhook })).rejects.toThrow('nobody would be told its secret');
});
