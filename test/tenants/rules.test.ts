import { beforeAll, describe, expect, it } from 'vitest';
import { compileBan, compileGrant } from '../../common/rules/rule-globs.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

it.each([
  ['users/alice/**', 'users/alice/X', true],
  ['users/alice/**', 'users/Alice/x', false],
  ['users/alice/**', 'users/Alice', false],
  ['users/Alice/', 'users/Alice/x', true],
  ['users/Alice/', 'users/alice/x', false],
  ['**/*.pdf', 'Scans/A.PDF', true],
  ['Docs/README.md', 'Docs/readme.MD', true],
  ['Docs/README.md', 'docs/README.md', false],
  ['{Docs/*.MD,NOTES.txt}', 'Docs/a.md', true],
  ['{Docs/*.MD,NOTES.txt}', 'notes.TXT', true],
  ['{Docs/*.MD,NOTES.txt}', 'docs/a.md', false],
  ['{a/**,b/**}', 'A', false],
  ['{Ann,Bob}/*.{PNG,jpg}', 'Bob/x.png', true],
  ['{Ann,Bob}/*.{PNG,jpg}', 'bob/x.png', false],
  ['é/**', 'É/x', false],
  ['**/a*/**/*b*/*.md', `${'d/'.repeat(20)}A/b/x.md`, false],
  ['**/a*/**/*b*/*.md', `${'d/'.repeat(20)}a/b/x.MD`, true],
  ['secret', 'secret/plan.md', false],
])('the grant %s on %s gives %s', (glob, path, matches) => {
  expect(compileGrant(glob)(path)).toBe(matches);
});

it.each([
  ['secret', 'SECRET/a/plan.md', true],
  ['secret', 'secrets/plan.md', false],
  ['secret', 'a/secret/plan.md', false],
  ['**/*.key', 'pub/prod.KEY/x', true],
  ['*.key', 'pub/prod.key', false],
  ['{a,b/c}', 'b/c/d', true],
])('the ban %s on %s gives %s', (glob, path, matches) => {
  expect(compileBan(glob)(path)).toBe(matches);
});

describe.each(['/v1/tenants/t/keys', '/v1/tokens'])('the rules given to %s', (route) => {
  let maker: Api;
  beforeAll(async () => {
    const { admin } = await openService();
    const owner = await admin.tenant('t');
    maker = route === '/v1/tokens' ? owner : admin;
  });

  it.each([
    [{ write: ['**', '!skills/**'] }, 'readOnly: ["skills/**"]'],
    [{ write: ['{**,!skills/**}'] }, 'readOnly: ["skills/**"]'],
    [{ read: ['**', '!secret/**'] }, 'deny: ["secret/**"]'],
    [{ deny: ['a/**, b/**'] }, 'deny: ["a/**", "b/**"]'],
    [{ deny: ['*.key,*.{pem,p12}'] }, 'deny: ["*.key", "*.{pem,p12}"]'],
    [{ readOnly: ['a/** b/**'] }, 'readOnly: ["a/**", "b/**"]'],
  ])('are refused with the right form, for %j', async (rules, form) => {
    expect((await maker.post(route, rules)).json.error).toEqual({
      code: 'invalid_pattern',
      message: expect.stringContaining(form),
    });
  });

  it.each([
    [{ deny: ['*.key'] }, '"**/*.key"'],
    [{ read: ['secret'] }, '"secret/**"'],
    [{ write: ['a/b'] }, '"a/b/**"'],
    [{ deny: ['secret, private'] }, 'comma'],
    [{ deny: ['{a, b}/**'] }, 'white space'],
    [{ read: ['docs/**'], readOnly: ['**/*.pdf'] }, 'readable'],
    [{ read: ['docs/*'], readOnly: ['docs/law'] }, 'readable'],
    [{ read: ['docs/*'], readOnly: ['docs/**'] }, 'readable'],
    [{ deny: ['.env'] }, '"**/.env"'],
    [{ deny: ['**.{key,pem}'] }, 'top directory'],
    [{ deny: ['*'] }, 'every file'],
    [{ deny: ['certs/**.key'] }, '"certs/**/*.key"'],
    [{ deny: ['secret/** '] }, 'white space'],
    [{ deny: ['(a|b)/**'] }, 'part of a name'],
  ])('get a warning, for %j', async (rules, words) => {
    expect((await maker.post(route, rules)).json.warnings).toEqual([expect.stringContaining(words)]);
  });

  it('get no warning if they are sound', async () => {
    const rules = {
      read: ['docs/**', 'a.md'],
      deny: ['secret', '{a/**,b/**}', 'x[,] y/', '**.key'],
      readOnly: ['docs/law', 'docs/**/*.pdf', 'a.md'],
    };
    expect((await maker.post(route, rules)).json.warnings).toEqual([]);
  });
});

async function openWithFiles(parts = {}) {
  const { admin } = await openService(parts);
  const owner = await admin.tenant('t', { storageQuotaBytes: 54_321 });
  for (const path of ['skills/a.md', 'secret/plan.md', 'pub/prod.key', 'drop/pin']) await owner.write(path, '1234');
  return { admin, owner };
}

describe('rules', () => {
  let admin: Api;
  let owner: Api;
  beforeAll(async () => {
    ({ admin, owner } = await openWithFiles());
  });

  it('let readOnly be read and never changed', async () => {
    const api = await admin.issue('t', { read: ['pub/**'], readOnly: ['skills'] });
    expect([(await api.read('skills/a.md')).text, (await api.write('own.md', 'x')).status]).toEqual(['1234', 200]);
    const refused = [
      await api.write('skills/a.md', 'x'),
      await api.write('SKILLS/b.md', 'x'),
      await api.remove('skills/a.md'),
      await api.post('/v1/move', { from: 'skills', to: 'pub/skills' }),
      await api.call('DELETE', '/v1/directories/skills?recursive=true'),
      await api.post('/v1/uploads', { path: 'skills/big', size: 1 }),
      await api.get('/v1/usage'),
    ];
    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  });

  it("do not let a token's readOnly widen its key", async () => {
    const key = await admin.issue('t', { read: ['pub/**'] });
    const { token } = (await key.post('/v1/tokens', { read: [], readOnly: ['secret/**'] })).json;
    expect((await key.as(token).read('secret/plan.md')).status).toBe(403);
  });

  it('give a write-only key nothing that is derived from the content', async () => {
    const api = await admin.issue('t', { read: [], write: ['drop/**'] });
    const etag = (await owner.read('drop/pin')).headers.get('etag') as string;
    const appended = await api.tool('file_access_append', { fileName: 'drop/pin', content: '' });
    expect([appended.json.ok, appended.text.includes(etag.slice(1, -1))]).toEqual([true, false]);
    const refused = [
      await api.post('/v1/uploads', { path: 'drop/pin', size: 1, overwrite: true }),
      await api.write('drop/pin', 'x', { 'if-match': etag }),
      await api.write('drop/pin', 'x', { 'if-none-match': '"guess"' }),
      await api.remove('drop/pin', { 'if-match': '"guess"' }),
    ];
    expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
    expect((await api.post('/v1/uploads', { path: 'drop/new', size: 1 })).status).toBe(200);
    await owner.write('drop/image', Buffer.from([0, 1, 2]));
    const { error } = (await api.tool('file_access_append', { fileName: 'drop/image', content: 'x' })).json;
    expect([error.code, /binary/.test(error.message)]).toEqual(['forbidden', false]);
    await owner.write('drop/a.pdf', '%PDF-1.4\n\0 %%EOF');
    const over = await api.tool('file_access_write', { fileName: 'drop/a.pdf', content: '%PDF-1.4', overwrite: true });
    expect([over.json.error.code, /PDF/.test(over.text)]).toEqual(['forbidden', false]);
  });

  it('refuse a path beneath a denied name, whether or not that exists', async () => {
    const api = await admin.issue('t', { deny: ['**/*.key'] });
    for (const path of ['pub/prod.key/x', 'pub/none.key/x']) expect((await api.write(path, 'x')).status).toBe(403);
  });

  it.each(backends)('answer the removal of a hidden directory as that of an absent one on $name', async ({ open }) => {
    const { admin, owner } = await openWithFiles({ store: await open() });
    await owner.post('/v1/directories', { path: 'empty' });
    for (const rules of [{ read: ['pub/**'] }, { deny: ['**/*.md'] }]) {
      const api = await admin.issue('t', rules);
      for (const path of ['secret', 'absent', 'secret?recursive=true', ...(rules.read ? ['empty'] : [])])
        expect([path, (await api.call('DELETE', `/v1/directories/${path}`)).status]).toEqual([path, 404]);
      expect((await api.call('DELETE', '/v1/directories/pub')).status).toBe(409);
    }
    expect((await owner.read('secret/plan.md')).status).toBe(200);
  });

  it('tell the usage in a refusal only to an unrestricted key', async () => {
    const refusalFor = async (api: Api) => (await api.write('big', 'x'.repeat(60_000))).json.error;
    expect((await refusalFor(owner)).message).toMatch(/\d.* in use/);
    expect(await refusalFor(await admin.issue('t', { write: ['**'] }))).toEqual({
      code: 'quota_exceeded',
      message: expect.not.stringMatching(/\d/),
    });
  });
});
