import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, afterEach, beforeEach, expect, it, vi } from 'vitest';
import { readConfig } from '../../functions/config.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

async function keyPair(kid: string, alg = 'RS256') {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  return { header: { kid, alg }, privateKey, jwk: { ...(await exportJWK(publicKey)), kid, alg } };
}

const [first, second, unlisted] = await Promise.all([keyPair('1'), keyPair('2', 'ES256'), keyPair('3', 'ES384')]);
let published: object[] | undefined;
const server = createServer((request, response) => {
  if (!published) return void response.writeHead(500).end();
  const isDiscovery = request.url === '/pool/.well-known/openid-configuration';
  response.end(JSON.stringify(isDiscovery ? { issuer, jwks_uri: `${issuer}keys` } : { keys: published }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const issuer: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}/pool/`;
const env = { AFS_OIDC_ISSUER: issuer, AFS_OIDC_AUDIENCE: 'web,files-api', AFS_OIDC_TENANT_CLAIM: 'org' };

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
const claims = (more: JWTPayload = {}) => ({
  iss: issuer,
  aud: 'files-api',
  sub: 'user-1',
  org: 'acme',
  exp: inSeconds(600),
  ...more,
});

let admin: Api;
const signedIn = async (more: JWTPayload = {}, key = first) =>
  admin.as(await new SignJWT(claims(more)).setProtectedHeader(key.header).sign(key.privateKey));

beforeEach(async () => {
  published = [first.jwk, unlisted.jwk];
  ({ admin } = await openService({ env }));
});
afterEach(() => vi.useRealTimers());
afterAll(() => void server.close());

it('makes the tenant on first use, also when requests race, and keeps tenants apart', async () => {
  const user = await signedIn();
  await Promise.all(['a', 'b', 'c'].map((path) => user.write(path, 'x')));
  expect(await (await signedIn({ sub: 'user-2' })).paths()).toEqual(['a', 'b', 'c']);
  expect(await (await signedIn({ org: 'other' })).paths()).toEqual([]);
  expect((await admin.get('/v1/tenants')).json.tenants).toMatchObject([{ id: 'acme' }, { id: 'other' }]);
});

it('gives claims that are no tenant id a tenant each, which no other claim can name', async () => {
  await (await signedIn({ org: 'org_Ab' })).write('a', 'x');
  const [{ id }] = (await admin.get('/v1/tenants')).json.tenants;
  for (const org of ['org_ab', 'org_AB', id, 7]) expect(await (await signedIn({ org })).paths()).toEqual([]);
  expect(await (await signedIn({ org: 'org_Ab' })).paths()).toEqual(['a']);
});

it('gives each value of a claim a root of its own, one name deep, which no other value can name', async () => {
  ({ admin } = await openService({ env: { ...env, AFS_OIDC_ROOT: '{https://example.com/team}/users/{sub}' } }));
  const user = (sub: string) => signedIn({ sub, 'https://example.com/team': 'red' });
  const paths = async () => (await admin.issue('acme')).paths();
  await (await user('auth0|Ann')).write('a', 'x');
  const derived = (await paths())[0]?.split('/')[2] as string;
  for (const sub of ['ann', 'Ann', '..', '.', 'ann/x', 'ann\\x', '../ann', '\u00e9', 'e\u0301', derived]) {
    expect(await (await user(sub)).paths(), sub).toEqual([]);
    await (await user(sub)).write('a', 'x');
  }
  expect((await paths()).filter((path) => /^red\/users\/[a-z0-9-]+\/a$/.test(path))).toHaveLength(11);
  expect(await paths()).toContain('red/users/ann/a');
  for (const team of [undefined, '', ['red']])
    expect((await (await signedIn({ 'https://example.com/team': team })).get('/v1/files')).code).toBe('unauthorized');
});

it.each(['users/{a}-{b}', '/users/{sub}', '../{sub}', 'users/{sub', 'users/{}', 'users/{sub}/**'])(
  'refuses the root %s',
  (root) => {
    expect(() => readConfig({ ...env, AFS_OIDC_ROOT: root })).toThrow('AFS_OIDC_ROOT');
  },
);

it("takes Cognito's access tokens, which name the app in client_id", async () => {
  const user = await signedIn({ aud: undefined, token_use: 'access', client_id: 'web' });
  expect((await user.get('/v1/files')).status).toBe(200);
});

it("says what Cognito's access token lacks, and takes its ID token or one that a trigger added to", async () => {
  ({ admin } = await openService({ env: { ...env, AFS_OIDC_TENANT_CLAIM: 'custom:tenant' } }));
  const access = { aud: undefined, token_use: 'access', client_id: 'web' };
  expect((await (await signedIn(access)).get('/v1/me')).json.error.message).toContain('pre token generation trigger');
  for (const token of [access, { aud: 'web', token_use: 'id' }])
    expect((await (await signedIn({ ...token, 'custom:tenant': 'red' })).get('/v1/me')).json.tenant).toBe('red');
});

it.each<[string, JWTPayload]>([
  ['requestedAccessTokenVersion', { iss: 'https://sts.windows.net/directory/', aud: 'api://files-api' }],
  ['"aud"', { aud: 'another-api' }],
  ['"aud"', { aud: undefined }],
  ['"aud"', { aud: 'another-api', token_use: 'access', client_id: 'web' }],
  ['"iss"', { iss: 'https://id.example.com/' }],
  ['expired', { exp: inSeconds(-60) }],
  ['"exp"', { exp: undefined }],
  ['"nbf"', { nbf: inSeconds(3000) }],
  ['"sub"', { sub: undefined }],
  ['"org"', { org: undefined }],
  ['"org"', { org: '' }],
  ['"org"', { org: ['acme', 'other'] }],
])('refuses a JWT for %s, and makes no tenant: %j', async (why, more) => {
  const { json } = await (await signedIn(more)).get('/v1/files');
  expect(json.error).toMatchObject({ code: 'unauthorized', message: expect.stringContaining(why) });
  expect((await admin.get('/v1/tenants')).json.tenants).toEqual([]);
});

it('refuses no signature, a shared secret, an algorithm not allowed, and a key that is not the issuer’s', async () => {
  const secret = Buffer.from(JSON.stringify(first.jwk));
  const callers = [
    admin.as(new UnsecuredJWT(claims()).encode()),
    admin.as(await new SignJWT(claims()).setProtectedHeader({ alg: 'HS256', kid: '1' }).sign(secret)),
    await signedIn({}, unlisted),
    await signedIn({}, await keyPair('1')),
  ];
  for (const caller of callers) expect((await caller.get('/v1/files')).code).toBe('unauthorized');
  expect(() => readConfig({ ...env, AFS_OIDC_ALGORITHMS: 'HS256' })).toThrow('AFS_OIDC_ALGORITHMS');
});

it('follows the issuer to a new key, and drops the old one', async () => {
  expect((await (await signedIn()).get('/v1/files')).status).toBe(200);
  published = [second.jwk];
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31_000 });
  expect((await (await signedIn({}, second)).get('/v1/files')).status).toBe(200);
  expect((await (await signedIn()).get('/v1/files')).code).toBe('unauthorized');
});

it('answers unavailable while the issuer is down, and recovers', async () => {
  const user = await signedIn();
  published = undefined;
  expect((await user.get('/v1/files')).code).toBe('unavailable');
  published = [first.jwk];
  expect((await user.get('/v1/files')).status).toBe(200);
});

it('keeps a signed-in user from the admin routes, from tokens, and from a suspended tenant', async () => {
  const user = await signedIn();
  expect([(await user.get('/v1/tenants')).code, (await user.post('/v1/tokens')).code]).toEqual([
    'forbidden',
    'forbidden',
  ]);
  await admin.call('PATCH', '/v1/tenants/acme', { status: 'suspended' });
  expect((await user.get('/v1/files')).code).toBe('forbidden');
});
