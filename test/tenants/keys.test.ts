import { describe, expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { sweep } from '../../functions/local/sweep.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { ADMIN_KEY } from '../support/api.js';
import { twoInstances } from './instances.js';

describe('keys', () => {
  it('are stored, like tokens, only as hashes, and never listed', async () => {
    const { store, admin } = await twoInstances();
    const api = await admin.tenant('acme');
    const { token } = (await api.post('/v1/tokens', {})).json;
    let stored = (await admin.get('/v1/tenants/acme/keys')).text;
    for await (const entry of listAll(store, { prefix: '' })) {
      stored += keyOf(entry) + Buffer.from((await store.get(keyOf(entry)))?.body ?? []);
    }
    expect(stored.match(/"hash"/g)).toHaveLength(2);
    for (const secret of [api.key, token, ADMIN_KEY]) expect(stored).not.toContain(secret.slice(-20));
  });

  it('are refused with one character changed, or under the name of another tenant', async () => {
    const { admin } = await twoInstances();
    const { key = '' } = await admin.tenant('acme');
    await admin.tenant('other');
    const changed = key.slice(0, -1) + (key.endsWith('0') ? '1' : '0');
    for (const wrong of [changed, key.replace('acme', 'other'), key.replace('afs.', 'afst.'), `${ADMIN_KEY}x`]) {
      expect((await admin.as(wrong).get('/v1/files')).code).toBe('unauthorized');
    }
  });

  it('stop working at their expiry', async () => {
    const { admin, pass } = await twoInstances();
    await admin.tenant('acme');
    const api = await admin.issue('acme', { expiresIn: 10 });
    pass(9_999);
    expect((await api.get('/v1/files')).status).toBe(200);
    pass(1);
    expect((await api.get('/v1/files')).json.error.message).toContain('expired');
  });

  it('are revoked at once on this instance, and within 30 seconds on another', async () => {
    const { admin, other, pass } = await twoInstances();
    const api = await admin.tenant('acme');
    expect((await other.as(api.key).get('/v1/files')).status).toBe(200);
    const [{ id }] = (await admin.get('/v1/tenants/acme/keys')).json.keys;
    expect((await admin.call('DELETE', `/v1/tenants/acme/keys/${id}`)).json).toEqual({ id });
    expect((await api.get('/v1/files')).code).toBe('unauthorized');
    pass(30_000);
    expect((await other.as(api.key).get('/v1/files')).code).toBe('unauthorized');
    expect((await admin.call('DELETE', `/v1/tenants/acme/keys/${id}`)).code).toBe('not_found');
  });

  it('let the admin act only for a tenant that it names', async () => {
    const { admin } = await twoInstances();
    const api = await admin.tenant('acme');
    expect((await admin.write('a.txt', 'x')).code).toBe('invalid_request');
    expect((await admin.write('a.txt', 'x', { 'x-tenant-id': 'nobody' })).code).toBe('not_found');
    await admin.write('a.txt', 'x', { 'x-tenant-id': 'acme' });
    expect(await api.paths()).toEqual(['a.txt']);
  });
});

describe('tokens', () => {
  it("narrow their key's rights, and cannot widen them", async () => {
    const { admin, other } = await twoInstances();
    const owner = await admin.tenant('acme');
    for (const path of ['docs/a.md', 'docs/b.txt', 'private.md']) await owner.write(path, 'x');
    const key = await admin.issue('acme', { read: ['docs/**'], write: [] });
    const token = other.as((await key.post('/v1/tokens', { read: ['**/*.md'], write: ['**'] })).json.token);
    expect(await token.paths()).toEqual(['docs/a.md']);
    expect((await token.write('docs/a.md', 'y')).code).toBe('forbidden');
  });

  it('cannot make further tokens, or see what only an unrestricted key may', async () => {
    const { admin } = await twoInstances();
    const token = admin.as((await (await admin.tenant('acme')).post('/v1/tokens')).json.token);
    expect((await token.write('a.txt', 'x')).status).toBe(200);
    expect((await token.post('/v1/tokens')).code).toBe('forbidden');
    expect((await token.get('/v1/usage')).code).toBe('forbidden');
  });

  it('end at their own expiry, at that of their key, and when it is revoked', async () => {
    const { admin, pass, now } = await twoInstances();
    const api = await admin.tenant('acme');
    const mint = async (expiresIn: number) => admin.as((await api.post('/v1/tokens', { expiresIn })).json.token);
    const [short, long] = [await mint(60), await mint(600)];
    pass(60_000);
    expect([(await short.get('/v1/files')).status, (await long.get('/v1/files')).status]).toEqual([401, 200]);
    await admin.call('DELETE', `/v1/tenants/acme/keys/${api.key?.split('.')[2]}`);
    expect((await long.get('/v1/files')).status).toBe(401);
    const { expiresAt } = (await (await admin.issue('acme', { expiresIn: 5 })).post('/v1/tokens')).json;
    expect(Date.parse(expiresAt)).toBe(now() + 5000);
  });

  it('leave no record once they are long expired', async () => {
    const { admin, app, store, pass } = await twoInstances();
    const api = await admin.tenant('acme');
    await api.post('/v1/tokens');
    pass(3 * 86_400_000);
    const live = admin.as((await api.post('/v1/tokens')).json.token);
    await sweep(app, readConfig({}));
    expect((await store.list({ prefix: 'control/tokens/' })).objects).toHaveLength(1);
    expect((await live.get('/v1/files')).status).toBe(200);
  });
});

it.each([
  ['AFS_ADMIN_KEY', { AFS_ADMIN_KEY: 'short' }],
  ['AFS_ADMIN_KEY_SECRET', { AFS_ADMIN_KEY: ADMIN_KEY, AFS_ADMIN_KEY_SECRET: 'both' }],
  ['AFS_TENANT_ROLE_ARN', { AFS_TENANT_ROLE_ARN: 'arn:aws:iam::1:role/r' }],
  ['AFS_STORAGE', { AFS_TENANT_ROLE_ARN: 'arn:aws:iam::1:role/r', AFS_STORAGE: 's3://bucket/a*' }],
  ['AFS_CORS_ORIGINS', { AFS_CORS_ORIGINS: 'https://app.example.com/' }],
  ['AFS_LOG_LEVEL', { AFS_LOG_LEVEL: 'loud' }],
  ['AFS_OIDC_ISSUER', { AFS_OIDC_ISSUER: 'http://id.example.com' }],
  ['AFS_OIDC_AUDIENCE', { AFS_OIDC_ISSUER: 'https://id.example.com' }],
])('stops the start on a bad %s', (name, env) => {
  expect(() => readConfig(env)).toThrow(`${name} is not valid`);
});
