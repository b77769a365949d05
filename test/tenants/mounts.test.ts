import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { findTraces } from '../cache/traces.js';
import type { Api } from '../support/api.js';
import { backends, intercepted, type StoreCall } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { asciiPdf } from '../views/samples.js';
import { everyKey, found, tokenOf } from './users.js';

const model = await startScriptedModel();
afterAll(() => model.close());

const mounts = [{ path: 'handbook', tenant: 'library', directory: 'public' }];

async function mounted(store: ObjectStore | undefined = undefined, env = {}) {
  const { admin } = await openService({ store, env: { ...model.env, ...env } });
  const library = await admin.tenant('library');
  for (const path of ['public/leave.md', 'public/pay/rates.md', 'public2/draft.md'])
    await library.write(path, `a heron in ${path}`);
  const key = await admin.tenant('acme', { mounts });
  const setMounts = (mounts: unknown, id = 'acme') =>
    admin.call('PATCH', `/v1/tenants/${id}`, { settings: { mounts } });
  return { admin, library, key, ann: await tokenOf(key, { root: 'users/ann' }), setMounts };
}

const names = async (api: Api, query = '') =>
  (await api.get(`/v1/files?${query}`)).json.entries.map(({ path }) => path);

describe.each(backends)('on $name', ({ open }) => {
  it('lists, reads, searches and copies a mount from a root, in path order among the own files', async () => {
    const { ann } = await mounted(await open());
    for (const path of ['a.md', 'handbook.md', 'z.md']) await ann.write(path, 'a heron');
    const all = ['a.md', 'handbook.md', 'handbook/leave.md', 'handbook/pay/rates.md', 'z.md'];
    expect([await ann.paths(), await found(ann, 'heron')]).toEqual([all, all]);
    expect(await names(ann)).toEqual(['a.md', 'handbook.md', 'handbook', 'z.md']);
    expect(await names(ann, 'directory=handbook')).toEqual(['handbook/leave.md', 'handbook/pay']);
    expect(await found(ann, 'heron', { glob: 'handbook/pay/*' })).toEqual(['handbook/pay/rates.md']);
    expect(await found(ann, 'heron', { directory: 'handbook/leave.md' })).toEqual(['handbook/leave.md']);
    expect(await found(ann, 'heron', { directory: 'handbook', recursive: false })).toEqual(['handbook/leave.md']);
    expect(await found(ann, 'heron', { recursive: false })).toEqual(['a.md', 'handbook.md', 'z.md']);
    expect((await ann.post('/v1/copy', { from: 'handbook', to: 'mine' })).json).toEqual({ files: 2 });
    await ann.post('/v1/copy', { from: 'handbook/leave.md', to: 'leave.md' });
    for (const path of ['handbook/leave.md', 'mine/leave.md', 'leave.md'])
      expect((await ann.read(path)).text).toBe('a heron in public/leave.md');
  });

  it('keeps one cache for all who mount a directory, which a purge at the source clears', async () => {
    const calls: StoreCall[] = [];
    const store = intercepted(await open(), (call, proceed) => {
      calls.push(call);
      return proceed();
    });
    const { admin, library, ann } = await mounted(store);
    await library.write('public/a.pdf', asciiPdf());
    for (let at = 0; at < 34; at++) await library.write(`public/${at}.md`, 'a stork');
    await found(ann, 'heron');
    const other = await admin.tenant('other', { mounts: [{ ...mounts[0], path: 'shared/book' }] });
    calls.length = 0;
    expect(await found(other, 'plain heron')).toEqual(['shared/book/a.pdf']);
    expect((await other.get('/v1/text/shared/book/a.pdf')).text).toContain('A plain heron.');
    const fetched = calls.filter(({ method, key }) => method === 'get' && key.startsWith('files/'));
    expect(fetched.filter(({ key }) => store.keepsPacks || key.endsWith('.pdf'))).toEqual([]);
    expect(await everyKey(store, ['cache/acme/', 'cache/other/'])).toEqual([]);
    await library.call('DELETE', '/v1/versions/public/a.pdf');
    expect(await findTraces(store, 'a.pdf', 'plain heron')).toEqual([]);
  });
});

it("refuses every change, even the admin's, and shows none of the source's history", async () => {
  const { admin, library, key } = await mounted();
  const { versionId } = (await library.write('public/leave.md', 'newer')).json;
  await key.write('own.md', 'x');
  const answers = [
    await admin.write('handbook/leave.md', 'x', { 'x-tenant-id': 'acme' }),
    await key.write('handbook', 'x'),
    await key.remove('handbook/leave.md'),
    await key.post('/v1/move', { from: 'handbook', to: 'mine' }),
    await key.post('/v1/copy', { from: 'own.md', to: 'handbook/own.md' }),
    await key.post('/v1/uploads', { path: 'handbook/new.md', size: 1 }),
    await key.call('DELETE', '/v1/versions/handbook/leave.md'),
    await key.get('/v1/versions/handbook/leave.md'),
    await key.get(`/v1/files/handbook/leave.md?version=${versionId}`),
  ];
  for (const { json } of answers)
    expect(json.error).toMatchObject({ code: 'forbidden', message: expect.stringContaining('read-only') });
  expect((await key.read('handbook/leave.md')).headers.has('x-version-id')).toBe(false);
  expect((await key.get('/v1/usage')).json.files).toBe(1);
});

it("holds a token to its key's rules in a mount, whatever its root, and tells a model only of mounts it may read", async () => {
  const { admin, ann } = await mounted();
  const barred = await tokenOf(await admin.issue('acme', { deny: ['handbook/**'] }), { root: 'users/bob' });
  expect([(await barred.read('handbook/leave.md')).code, await names(barred), await found(barred, 'heron')]).toEqual([
    'forbidden',
    [],
    [],
  ]);
  expect((await barred.get('/v1/tools')).json.instructions).not.toContain('handbook');
  model.script(say('Hello.'));
  await ann.post('/v1/chat', { message: 'Hello.' });
  expect(JSON.stringify(model.requests[0]?.body)).toMatch(/read-only: \\"handbook\\"/);
  model.verify();
});

it('closes a mount while its source is suspended, and for good once that is erased, and says so', async () => {
  const { admin, ann, setMounts } = await mounted();
  const expectClosed = async () => {
    const inside = [
      ann.read('handbook/leave.md'),
      ann.get('/v1/files?directory=handbook'),
      ann.post('/v1/search', { pattern: 'x', directory: 'handbook' }),
    ];
    for (const { json } of await Promise.all(inside)) expect(json.error.message).toContain('is closed');
    expect([await names(ann), await ann.paths()]).toEqual([['handbook'], []]);
    expect((await ann.post('/v1/search', { pattern: 'heron' })).json).toMatchObject({
      complete: false,
      notes: expect.arrayContaining([expect.stringContaining('is closed')]),
    });
  };
  await admin.call('PATCH', '/v1/tenants/library', { status: 'suspended' });
  await expectClosed();
  await admin.call('PATCH', '/v1/tenants/library', { status: 'active' });
  expect((await ann.read('handbook/leave.md')).status).toBe(200);
  await admin.call('DELETE', '/v1/tenants/library');
  await (await admin.tenant('library')).write('public/leave.md', 'of another customer');
  await admin.call('PATCH', '/v1/tenants/acme', { settings: { timeZone: 'Europe/Paris' } });
  await expectClosed();
  await setMounts(mounts);
  expect((await ann.read('handbook/leave.md')).text).toBe('of another customer');
  await setMounts(null);
  expect(await names(ann)).toEqual([]);
});

it('lets no closed mount pass for an empty one, however it is reached', async () => {
  const { admin, key, ann, setMounts } = await mounted();
  await setMounts([{ ...mounts[0], path: 'shared/book' }]);
  const narrow = await tokenOf(key, { root: 'users/bob', read: ['shared/book/pay/**'] });
  expect([(await narrow.get('/v1/me')).json.mounts, await found(narrow, 'heron')]).toEqual([
    [{ path: 'shared/book' }],
    ['shared/book/pay/rates.md'],
  ]);
  await admin.call('PATCH', '/v1/tenants/library', { status: 'suspended' });
  const answers = [
    await ann.post('/v1/search', { pattern: 'heron', glob: 'Shared/Book/pay/*' }),
    await ann.post('/v1/search', { pattern: 'heron', directory: 'shared/book', glob: 'pay/*' }),
    await ann.post('/v1/search', { pattern: 'heron', directory: 'shared' }),
    await ann.post('/v1/retrieve', { query: 'heron', directory: 'shared' }),
    await narrow.post('/v1/search', { pattern: 'heron' }),
    await ann.get('/v1/files?recursive=true&glob=shared/book/pay/*'),
    await ann.post('/v1/copy', { from: 'shared/book', to: 'mine' }),
    await ann.post('/v1/copy', { from: 'shared', to: 'mine' }),
  ];
  for (const { text, json } of answers) {
    expect(text).toContain('is closed');
    expect(json.complete).not.toBe(true);
  }
  expect(await found(ann, 'heron', { glob: 'notes/*' })).toEqual([]);
  for (const rules of [{ deny: ['shared/**'] }, { read: ['notes/**', '*.md'] }])
    expect(await found(await tokenOf(key, rules), 'heron', { directory: 'shared/book' })).toEqual([]);
});

it.each(['**/*.md', '*/pay/*', '{handbook,notes}/**', 'hand*/**', 'handbook/leave.md', '{handbook/leave.md,a}'])(
  'searches a mount for a token that may read %s',
  async (glob) => {
    const token = await tokenOf((await mounted()).key, { read: [glob] });
    const paths = await token.paths();
    expect(paths).not.toEqual([]);
    expect(await found(token, 'heron')).toEqual(paths);
  },
);

it("does not let a key's right to a mount open a user's own files at that path", async () => {
  const { admin, ann, setMounts } = await mounted();
  await ann.write('docs/own.md', 'my salary', { 'x-change-set': 'mine' });
  await setMounts([{ ...mounts[0], path: 'docs' }]);
  const reader = await tokenOf(await admin.issue('acme', { read: ['docs/**'] }), { root: 'users/ann' });
  expect((await reader.get('/v1/changes/mine')).code).toBe('not_found');
  expect((await ann.get('/v1/changes/mine')).text).toContain('my salary');
});

it('does not chain mounts', async () => {
  const { admin, key } = await mounted();
  await key.write('own.md', 'x');
  const third = await admin.tenant('third', { mounts: [{ path: 'acme', tenant: 'acme' }] });
  expect([await third.paths(), (await third.read('acme/handbook/leave.md')).code]).toEqual([
    ['acme/own.md'],
    'not_found',
  ]);
});

it('hides no own file in silence', async () => {
  const { key, ann, setMounts } = await mounted();
  await key.write('docs/own.md', 'x');
  for (const path of ['docs', 'docs/own.md', 'docs/own.md/below'])
    expect((await setMounts([{ ...mounts[0], path }])).json.error.message).toContain('"docs/own.md"');
  await key.write('users/ann/handbook/own.md', 'a heron');
  expect((await ann.read('handbook/own.md', { 'x-explain-missing': 'true' })).json.error.message).toContain(
    'is hidden by',
  );
  await key.write('users/ann/handbook/mine/own.md', 'a heron');
  for (const glob of [undefined, 'handbook/mine/*']) {
    expect((await ann.post('/v1/search', { pattern: 'heron', glob })).json).toMatchObject({
      complete: false,
      notes: [expect.stringContaining('hides files of your own')],
    });
  }
});

it.each([
  ['no tenant "nobody"', [{ path: 'a', tenant: 'nobody' }]],
  ['its own', [{ path: 'a', tenant: 'acme' }]],
  ['below the top', [{ path: '.', tenant: 'library' }]],
  ['".."', [{ path: 'a', tenant: 'library', directory: '../acme' }]],
  ['no *', [{ path: 'a', tenant: 'library', directory: 'pub*' }]],
  ['within the mount', ['a', 'a/b'].map((path) => ({ path, tenant: 'library' }))],
  ['8', [...'abcdefghi'].map((path) => ({ path, tenant: 'library' }))],
])('refuses a mount with a message that says %s', async (words, given) => {
  const { setMounts } = await mounted(new MemoryObjectStore());
  expect((await setMounts(given)).json.error).toMatchObject({
    code: 'invalid_request',
    message: expect.stringContaining(words),
  });
});

it.each(minioUrl ? ['memory', 'bucket'] : ['memory'])(
  'gives a download URL for a mounted file, over %s',
  async (kind) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('AWS_ENDPOINT_URL_S3', minioUrl);
    const { ann } = await mounted(
      undefined,
      kind === 'bucket' ? { AFS_STORAGE: `s3://${(await createBucket()).bucket}` } : {},
    );
    await ann.write('own.md', 'mine');
    for (const [path, text] of [
      ['handbook/leave.md', 'a heron in public/leave.md'],
      ['own.md', 'mine'],
    ]) {
      const { url } = (await ann.post('/v1/downloads', { path })).json;
      const response = await (kind === 'bucket' ? fetch(url) : ann.send(new URL(url).pathname, {}));
      expect(await response.text()).toBe(text);
    }
  },
);
