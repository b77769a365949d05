import { describe, expect, it } from 'vitest';
import { DAY_MS } from '../../functions/core/clock.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import type { Api } from '../support/api.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';
import { asciiPdf } from '../views/samples.js';
import { markAsText as mark } from './moments.js';

async function openTenant(store: ObjectStore = new MemoryObjectStore(), env = {}) {
  const { admin } = await openService({ store, env });
  return { admin, store, api: await admin.tenant('t') };
}

/** Every path of a listing, through all its pages. */
async function listPaths(api: Api, query: string): Promise<string[]> {
  const paths: string[] = [];
  for (let cursor: string | undefined = ''; cursor !== undefined; ) {
    const { json } = await api.get(`/v1/files?${query}&cursor=${cursor}`);
    paths.push(...json.entries.map(({ path }) => path));
    cursor = json.nextCursor;
  }
  return paths;
}

describe.each(backends)('on $name', ({ open }) => {
  it('reads and lists the files as they were', async () => {
    const { api } = await openTenant(await open());
    for (const path of ['a', 'd-1', 'd/e/f', 'd/g', 'early/x', 'z']) await api.write(path, `old ${path}`);
    await api.post('/v1/directories', { path: 'empty' });
    await api.remove('early/x');
    const before = await Promise.all(['', 'recursive=true'].map((query) => api.get(`/v1/files?${query}`)));
    const at = await mark();
    await api.write('a', 'new');
    await api.write('late/x', 'new');
    await api.post('/v1/move', { from: 'd', to: 'moved' });

    for (const route of ['files', 'text']) expect((await api.get(`/v1/${route}/d/g?at=${at}`)).text).toBe('old d/g');
    expect(await api.get(`/v1/files/a?at=${at}`, { range: 'bytes=1-2' })).toMatchObject({ status: 206, text: 'ld' });
    expect((await api.call('HEAD', `/v1/files/a?at=${at}`)).headers.get('x-file-size')).toBe('5');
    for (const [index, query] of ['', 'recursive=true'].entries()) {
      const entries = before[index].json.entries.map(({ modifiedAt: _, ...entry }) => entry);
      expect((await api.get(`/v1/files?${query}&at=${at}`)).json.entries).toMatchObject(entries);
      expect(await listPaths(api, `${query}&at=${at}&limit=1`)).toEqual(entries.map(({ path }) => path));
    }
    expect(await listPaths(api, `directory=d&at=${at}`)).toEqual(['d/e', 'd/g']);
    expect(await listPaths(api, `recursive=true&glob=d/e/*&at=${at}`)).toEqual(['d/e/f']);
  });

  it('reads a large file as it was, piece by piece', async () => {
    const { api, store } = await openTenant(await open());
    const large = Buffer.alloc(9 * 1024 * 1024, 'heron');
    await store.put('files/t/large', large, { kind: 'create' });
    const at = await mark();
    await api.write('large', 'small');
    expect((await api.get(`/v1/files/large?at=${at}`)).bytes.equals(large)).toBe(true);
  });
});

it('says that a file did not exist then, with the name that it had and no name of the present', async () => {
  const { api } = await openTenant();
  await api.write('old.md', 'text');
  const at = await mark();
  await api.post('/v1/move', { from: 'old.md', to: 'new.md' });
  await api.write('notes.md', 'text');
  const explain = async (path: string) =>
    (await api.get(`/v1/text/${path}?at=${at}`, { 'x-explain-missing': 'true' })).json.error;
  expect([await explain('new.md'), await explain('note.md')]).toEqual([
    { code: 'not_found', message: `The file "new.md" did not exist at ${at}. It was named "old.md" then.` },
    { code: 'not_found', message: expect.stringMatching(/did not exist at \S+ List the files/) },
  ]);
});

it('says that a capped version is gone, and lists its file as such', async () => {
  const store = new MemoryObjectStore();
  const { api } = await openTenant(store, { AFS_MAX_OLD_VERSIONS: '1' });
  await api.write('f', 'one');
  const at = await mark();
  for (const text of ['two', 'three']) await api.write('f', text);
  await store.prune(new Date(0), { versions: 1, before: new Date(Date.now() + 1) });
  expect((await api.get(`/v1/files/f?at=${at}`)).json.error).toEqual({
    code: 'not_found',
    message: expect.stringContaining(`What "f" held at ${at} is gone`),
  });
  expect((await api.get(`/v1/files?at=${at}`)).json.entries).toEqual([
    { path: 'f', type: 'file', size: 0, gone: true },
  ]);
});

it("reads a version's text under any of the file's names, if the key may read the old one", async () => {
  const { admin, api } = await openTenant();
  const writeFirst = async (path: string, content: string | Uint8Array) => {
    await api.write(`old/${path}`, content);
    const version = (await api.read(`old/${path}`)).headers.get('x-version-id');
    await api.post('/v1/move', { from: `old/${path}`, to: path });
    await api.write(path, 'Pay 900');
    return `${path}?version=${version}`;
  };
  const [pdf, note] = [await writeFirst('a.pdf', asciiPdf('Pay 100')), await writeFirst('a.txt', 'Pay 100')];
  const narrow = await admin.issue('t', { deny: ['old/**'] });
  for (const target of [pdf, `old/${pdf}`, note, `${note}&documents=false`]) {
    expect((await api.get(`/v1/text/${target}`)).text).toContain('Pay 100');
    expect([403, 404]).toContain((await narrow.get(`/v1/text/${target}`)).status);
  }
  expect((await api.get(`/v1/text/${pdf}&documents=false`)).code).toBe('unsupported_encoding');
  for (const documents of [true, false])
    expect((await api.get(`/v1/text/a.txt?version=none&documents=${documents}`)).code).toBe('not_found');
});

it.each([false, true])("reads a document's old text, which a purge (keepCurrent: %s) uncaches", async (keepCurrent) => {
  const { api, store } = await openTenant();
  await api.write('a.pdf', asciiPdf('Pay 100'));
  const at = await mark();
  await api.write('a.pdf', asciiPdf('Pay 900'));
  const read = async (query: string) => /Pay \d+/.exec((await api.get(`/v1/text/a.pdf${query}`)).text)?.[0];
  expect([await read(`?at=${at}`), await read(''), await read(`?at=${at}`)]).toEqual(['Pay 100', 'Pay 900', 'Pay 100']);
  const countViews = async () => (await store.list({ prefix: 'cache/t/views/' })).objects.length;
  expect(await countViews()).toBe(1);
  await api.call('DELETE', `/v1/versions/a.pdf?keepCurrent=${keepCurrent}`);
  expect(await countViews()).toBe(0);
  expect((await api.get(`/v1/text/a.pdf?at=${at}`)).json.error.message).toContain('is gone');
});

it("keeps a key's rules and root, and shows no past of a mount", async () => {
  const { admin } = await openTenant();
  const api = await admin.tenant('acme', { mounts: [{ path: 'shared', tenant: 't', directory: 'public' }] });
  for (const path of ['ann/a', 'ann/secret/b', 'bob/c']) await api.write(path, path);
  const at = await mark();
  await api.call('DELETE', '/v1/directories/ann?recursive=true');
  const [ann, narrow] = [await tokenOf(api, { root: 'ann' }), await admin.issue('acme', { deny: ['**/secret/**'] })];
  expect(await listPaths(ann, `recursive=true&at=${at}`)).toEqual(['a', 'secret/b']);
  expect((await ann.get(`/v1/files/a?at=${at}`)).text).toBe('ann/a');
  expect(await listPaths(narrow, `directory=ann&at=${at}`)).toEqual(['ann/a']);
  expect((await narrow.get(`/v1/files/ann/secret/b?at=${at}`)).code).toBe('forbidden');
  for (const start of ['/v1/files/shared/x?', '/v1/text/shared/x?', '/v1/files?directory=shared&'])
    expect((await ann.get(`${start}at=${at}`)).json.error.message).toContain('shows no older versions');
});

it('refuses a time that cannot be answered, and a time together with a version or the deleted files', async () => {
  const { api } = await openTenant();
  const fromNow = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString();
  const refusals = [
    ...['/v1/files/f', '/v1/text/f', '/v1/files'].flatMap((route) => [
      [`${route}?at=${fromNow(1)}`, '"at" is in the future'],
      [`${route}?at=${fromNow(-31)}`, 'kept for 30 days'],
      [`${route}?at=2027-01-01T09:00:00+01:00`, '%2B'],
      [`${route}?at=`, 'time such as'],
    ]),
    [`/v1/files/f?at=${fromNow(0)}&version=1`, 'Give "at" or "version", not both'],
    [`/v1/text/f?at=${fromNow(0)}&version=1`, 'Give "at" or "version", not both'],
    [`/v1/files?at=${fromNow(0)}&deleted=true`, 'Give "at" or "deleted", not both'],
  ];
  for (const [url, message] of refusals) {
    const { error } = (await api.get(url)).json;
    expect(error).toEqual({ code: 'invalid_request', message: expect.stringContaining(message) });
  }
});

it.skipIf(!minioUrl)('needs a bucket with versioning', async () => {
  const { api } = await openTenant(new S3ObjectStore(await createBucket({ versioned: false })));
  await api.write('f', 'one');
  for (const route of ['/v1/files/f', '/v1/files'])
    expect((await api.get(`${route}?at=${await mark()}`)).json.error.message).toContain('does not have versioning');
});

it('changes nothing in the past, and does not search it', async () => {
  const files = filesIn();
  await files.write('f', 'one');
  const past = files.at(new Date());
  for (const change of [past.write('f', 'two'), past.delete('f'), past.move('f', 'g'), past.history().purge('f')])
    await expect(change).rejects.toMatchObject({ code: 'forbidden' });
  await expect(past.search({ pattern: 'one' })).rejects.toThrow('cannot be searched');
  expect(await files.readText('f')).toBe('one');
});

it('scans for a page from its cursor on, and passes over the rest of a directory that it has listed', async () => {
  const store = new MemoryObjectStore();
  for (let index = 0; index < 5000; index++)
    await store.put(`files/t/d/${10_000 + index}`, Buffer.from('x'), { kind: 'create' });
  const calls: string[] = [];
  const files = filesIn(intercepted(store, ({ method }, proceed) => proceed().finally(() => calls.push(method))));
  const countScans = () => calls.splice(0).filter((method) => /listVersions|head|get/.test(method)).length;
  const at = await mark();
  const cursor = Buffer.from('d/12999').toString('base64url');
  const { entries } = await files.list({ at, recursive: true, cursor });
  expect([entries[0]?.path, entries.length, countScans()]).toEqual(['d/13000', 1000, 2]);
  expect([(await files.list({ at })).entries.length, countScans()]).toEqual([1, 2]);
});
