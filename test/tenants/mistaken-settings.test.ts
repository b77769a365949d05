import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { keyRecords } from '../../functions/tenants/keys.js';
import { controlKeys } from '../../functions/tenants/layout.js';
import { tokenRecords } from '../../functions/tenants/tokens.js';
import { openService } from '../support/service.js';
import { tokenOf } from './users.js';

const LISTS = [
  '["private/**", "skills/**"]',
  "['private/**','skills/**']",
  '[\\"private/**\\", \\"skills/**\\"]',
  '[private/**, skills/**]',
  '"private/**", "skills/**"',
  '“private/**”, “skills/**”',
  'deny: ["private/**", "skills/**"]',
  '"private/**, skills/**"',
  'private/**, skills/**',
  'private/**|skills/**',
  'private/**\nskills/**',
];
const QUOTED = [
  '"private/**"',
  "'private/**'",
  '`private/**`',
  '["private/**"]',
  '"private/**",',
  '"private/**',
  '- private/**',
];

async function openTenant() {
  const store = new MemoryObjectStore();
  const { admin } = await openService({ store });
  const owner = await admin.tenant('t');
  for (const root of ['', 'users/u1/']) {
    for (const path of ['private/a', 'skills/a', 'open/a']) await owner.write(root + path, 'text');
  }
  /** A key whose rules are stored with no check, as an earlier release stored them. */
  const storeKey = async (rules: object) => {
    const { id, key } = (await admin.post('/v1/tenants/t/keys', {})).json;
    await keyRecords.update(store, controlKeys.key('t', id), (record) => record && { ...record, ...rules });
    return admin.as(key);
  };
  return { store, admin, owner, storeKey };
}

describe.each(['/v1/tenants/t/keys', '/v1/tokens'])('a request to %s', async (route) => {
  const { admin, owner } = await openTenant();
  const ask = async (request: object) => (await (route === '/v1/tokens' ? owner : admin).post(route, request)).json;
  const refusal = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

  it.each([
    ...LISTS.map((glob) => [glob, 'deny: ["private/**", "skills/**"].']),
    ...QUOTED.map((glob) => [glob, 'deny: ["private/**"].']),
    ['*.key *.{pem,p12}', 'deny: ["*.key", "*.{pem,p12}"].'],
    ['private/* skills/*', 'deny: ["private/*", "skills/*"].'],
    ['private/ skills/', 'deny: ["private/", "skills/"].'],
    ['a.md, b.md', 'deny: ["a.md", "b.md"].'],
    ['[]', 'punctuation'],
  ])('is refused for the glob %j', async (glob, advice) => {
    expect((await ask({ deny: [glob] })).error).toEqual(refusal('invalid_pattern', advice));
  });

  it.each([
    "'90s/**",
    "the Smiths'",
    '"Draft" notes/**',
    '[old]/**',
    '[ab]/x[cd]',
    '*.{md,txt}',
    '- notes',
    'Smith, John/**',
  ])('is accepted with the glob %j', async (glob) => expect((await ask({ deny: [glob] })).error).toBeUndefined());

  it.each([
    [{ root: 'users/u1', deny: ['users/u1/private/**'] }, 'invalid_pattern', 'deny: ["private/**"]'],
    [{ root: 'users/u1/', read: ['./Users/u1/'] }, 'invalid_pattern', 'read: ["**"]'],
    [{ root: 'users/u1/**' }, 'invalid_request', 'such as "users/u1"'],
    [{ root: 'users/*/notes' }, 'invalid_request', 'such as "users"'],
    [{ root: 'open/a' }, 'conflict', '"open/a" is a file'],
    [{ root: 'open/a/below' }, 'conflict', '"open/a" is a file'],
  ])('is refused for %j', async (request, code, words) => {
    expect((await ask(request)).error).toEqual(refusal(code, words));
  });

  it.each([
    [{ root: 'users', deny: ['users/u1/**'] }, []],
    [{ root: 'users/u1', deny: ['users/*/private/**'] }, ['open/a', 'skills/a']],
    [{ root: 'users/u1', deny: ['{private, skills}/** '] }, ['open/a']],
    [{ root: 'users', deny: ['u1/**a'] }, []],
    [{ root: 'private', deny: ['private/**'] }, ['a']],
    [{ root: 'users/u1', deny: ['u1/private/**'] }, ['open/a', 'private/a', 'skills/a']],
    [{ root: 'users/u1', deny: ['{users/u1/private,skills}/**'] }, ['open/a', 'private/a']],
    [{ root: 'users/u1', deny: ['private; skills'] }, ['open/a', 'private/a', 'skills/a']],
    [{ root: 'users/{sub}' }, []],
    [{ root: '"users/u1"' }, []],
  ])('gets a warning for %j, and then reads %j', async (request, paths) => {
    const { warnings, key, token } = await ask(request);
    expect([warnings.length, await admin.as(key ?? token).paths()]).toEqual([1, paths]);
  });
});

it("refuses a token's glob that repeats its key's root, and tells of no file that the key may not read", async () => {
  const { admin } = await openTenant();
  const key = await admin.issue('t', { root: 'users/u1', deny: ['private'] });
  expect((await key.post('/v1/tokens', { deny: ['users/u1/skills/**'] })).code).toBe('invalid_pattern');
  expect((await key.post('/v1/tokens', { root: 'private/a' })).status).toBe(201);
});

describe('what was stored with such a glob', () => {
  it.each([...LISTS, 'users/u1/{private,skills}/**', '["users/u1/private", "/skills"]'])(
    'denies what %j was meant to, also to its tokens, and is named in the list of keys',
    async (glob) => {
      const { admin, storeKey } = await openTenant();
      const key = await storeKey({ root: 'users/u1', deny: [glob] });
      expect([await key.paths(), await (await tokenOf(key, {})).paths()]).toEqual([['open/a'], ['open/a']]);
      const { keys } = (await admin.get('/v1/tenants/t/keys')).json;
      expect(keys.flatMap(({ warnings = [] }) => warnings)).toEqual([expect.stringContaining('Replace this key')]);
    },
  );

  it('protects what readOnly meant, and allows nothing more', async () => {
    const { storeKey } = await openTenant();
    const key = await storeKey({ read: ['"private/**"', 'open/**'], readOnly: ['"skills/**"'] });
    expect([await key.paths(), (await key.write('skills/a', 'x')).code]).toEqual([['open/a'], 'forbidden']);
  });

  it('holds a token too', async () => {
    const { store, owner } = await openTenant();
    const token = await tokenOf(owner, { root: 'users/u1' });
    const place = controlKeys.token('t', token.key?.split('.')[2] as string);
    const deny = ['users/u1/private/**', '"skills/**"'];
    await tokenRecords.update(store, place, (record) => record && { ...record, deny });
    expect(await token.paths()).toEqual(['open/a']);
  });
});
