import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { DELETE_MARKER_BYTES } from '../../functions/layers/draft/entry-record.js';
import { type Listening, listen } from '../../functions/local/listen.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { quickFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';
import { actionsOf, inDraft, readTree } from './support.js';

interface Link {
  url: string;
  headers?: object;
}

// MinIO hangs up after a refusal.
const put = ({ url, headers }: Link, body: string | Uint8Array, more = {}) =>
  Api.at('').call('PUT', url, body, { ...headers, connection: 'close', ...more });

async function askUpload(api: Api, path: string, size: number, more = {}, headers = {}): Promise<Link> {
  const link = await api.post('/v1/uploads', { path, size, overwrite: true, ...more }, headers);
  expect(link.status, link.text).toBe(200);
  return link.json;
}

async function upload(api: Api, path: string, body: string | Uint8Array, headers = {}) {
  const sent = await put(await askUpload(api, path, body.length, {}, headers), body);
  expect(sent.status, sent.text).toBe(200);
  return sent;
}

const download = async (api: Api, path: string, version?: string) =>
  Api.at('').get((await api.post('/v1/downloads', { path, version })).json.url);

describe.each(['memory', 'disk', ...(minioUrl ? ['s3'] : [])])('large files in a draft on %s', (kind) => {
  const REAL = { 'ann/a.txt': 'one\ntwo\nthree\n', 'b.txt': 'b' };
  let server: Listening;
  let admin: Api;
  let real: Api;
  let held: Api;
  let tenants = 0;
  const merge = async (id = 'd') => actionsOf(await real.post(`/v1/drafts/${id}/merge`));
  const configure = (settings: object) => admin.call('PATCH', `/v1/tenants/t${tenants}`, { settings });

  beforeAll(async () => {
    if (kind === 's3') process.env.AWS_ENDPOINT_URL_S3 = minioUrl;
    const local = kind === 'disk' ? quickFolder() : 'memory:';
    const AFS_STORAGE = kind === 's3' ? `s3://${(await createBucket()).bucket}/under` : local;
    server = await listen((await openService({ env: { AFS_STORAGE } })).app, '127.0.0.1', 0);
    admin = Api.at(server.url, ADMIN_KEY);
  });
  beforeEach(async () => {
    real = await admin.tenant(`t${++tenants}`);
    for (const [path, content] of Object.entries(REAL)) await real.write(path, content);
    held = await tokenOf(real, { draft: 'd' });
  });
  afterAll(() => server.close());

  it('go into the draft and come down from it, and reach the real files only by the merge', async () => {
    const [path, bytes] = ['数据/=/a b+c.bin', randomBytes(9 * 1024 * 1024)];
    await upload(held, path, bytes);
    await upload(held, 'ann/a.txt', 'ONE\ntwo\nthree\n');
    expect((await download(held, path)).bytes.equals(bytes)).toBe(true);
    expect((await download(held, 'b.txt')).text).toBe('b');
    expect(await readTree(real)).toEqual(REAL);
    expect((await real.get('/v1/versions/ann/a.txt')).json.versions).toHaveLength(1);
    await real.write('ann/a.txt', 'one\ntwo\nTHREE\n');
    expect(await merge()).toEqual({ [path]: 'write', 'ann/a.txt': 'merge' });
    expect((await real.read('ann/a.txt')).text).toBe('ONE\ntwo\nTHREE\n');
    expect((await download(real, path)).bytes.equals(bytes)).toBe(true);
  });

  it("come down in each version, the draft's and the real ones", async () => {
    for (const text of ['first', 'second']) await upload(held, 'b.txt', text);
    const { versions } = (await held.get('/v1/versions/b.txt')).json;
    const texts = versions.map(async (it: { versionId: string }) => (await download(held, 'b.txt', it.versionId)).text);
    expect(await Promise.all(texts)).toEqual(['second', 'first', 'b']);
    for (const outside of [real, inDraft(real, 'e')])
      expect((await outside.post('/v1/downloads', { path: 'b.txt', version: versions[0].versionId })).status).toBe(404);
  });

  it.each([0, DELETE_MARKER_BYTES])('of %i bytes are files, also over one that the draft has deleted', async (size) => {
    const text = 'x'.repeat(size);
    await held.remove('b.txt');
    expect((await held.post('/v1/downloads', { path: 'b.txt' })).status).toBe(404);
    const unused = await askUpload(held, 'b.txt', size, { overwrite: false });
    expect(await held.paths()).toEqual(['ann/a.txt']);
    expect((await put(unused, text)).status).toBe(200);
    for (const path of ['new', 'ann/a.txt']) await upload(held, path, text);
    const tree = { 'ann/a.txt': text, 'b.txt': text, new: text };
    expect([await readTree(held), await readTree(real)]).toEqual([tree, REAL]);
    await merge();
    expect(await readTree(real)).toEqual(tree);
  });

  it('begin no draft until the bytes arrive, and replace only what was seen in the draft', async () => {
    const [link, fresh] = [await askUpload(held, 'b.txt', 1), await askUpload(held, 'new', DELETE_MARKER_BYTES)];
    expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
    for (const path of ['b.txt', 'new']) await held.write(path, 'since');
    expect([(await put(link, 'x')).status, (await put(fresh, 'x'.repeat(DELETE_MARKER_BYTES))).status]).toEqual([
      412, 412,
    ]);
    expect((await held.post('/v1/uploads', { path: 'ann/a.txt', size: 1 })).code).toBe('already_exists');
  });

  it('conflict at the merge with a real change that was made while the URL was open', async () => {
    const link = await askUpload(held, 'b.txt', 4);
    await real.write('b.txt', 'hotfix');
    expect((await put(link, 'mine')).status).toBe(200);
    expect((await real.post('/v1/drafts/d/merge')).status).toBe(409);
    expect((await real.read('b.txt')).text).toBe('hotfix');
  });

  it("join a change set of the draft's, which is undone there", async () => {
    await held.remove('b.txt');
    for (const path of ['ann/a.txt', 'b.txt', 'new']) await upload(held, path, 'uploaded', { 'x-change-set': 'up' });
    expect((await held.get('/v1/changes/up')).json.files).toHaveLength(3);
    expect((await real.get('/v1/changes')).json.changeSets).toEqual([]);
    expect((await held.post('/v1/changes/up/undo')).status).toBe(200);
    expect([await readTree(held), await readTree(real)]).toEqual([{ 'ann/a.txt': REAL['ann/a.txt'] }, REAL]);
  });

  it("go into a root's draft, from that root and from the top, past the mounts", async () => {
    await (await admin.tenant(`library${tenants}`)).write('book', 'mounted');
    await configure({ mounts: [{ path: 'shared', tenant: `library${tenants}` }] });
    const ann = await tokenOf(real, { root: 'ann', draft: 'd' });
    expect((await put(await askUpload(ann, 'a.txt', 3, { executable: true }), 'ann')).status).toBe(200);
    const [{ id }] = (await real.get('/v1/drafts')).json.drafts;
    await upload(inDraft(real, id), 'ann/c.txt', 'reviewer');
    const texts = [download(ann, 'c.txt'), download(inDraft(real, id), 'ann/a.txt'), download(ann, 'shared/book')];
    expect((await Promise.all(texts)).map(({ text }) => text)).toEqual(['reviewer', 'ann', 'mounted']);
    expect((await ann.post('/v1/uploads', { path: 'shared/new', size: 1 })).status).toBe(403);
    expect(await readTree(real)).toEqual({ ...REAL, 'shared/book': 'mounted' });
    expect(await merge(id)).toEqual({ 'ann/a.txt': 'write', 'ann/c.txt': 'write' });
    expect((await real.read('ann/a.txt')).headers.get('x-executable')).toBe('true');
  });

  it('take room beside the real file, once', async () => {
    await real.write('b.txt', 'x'.repeat(400));
    await configure({ storageQuotaBytes: 1000 });
    expect((await held.post('/v1/uploads', { path: 'b.txt', size: 700, overwrite: true })).code).toBe('quota_exceeded');
    for (const letter of 'yz') await upload(held, 'b.txt', letter.repeat(500));
    expect((await real.write('c', 'x'.repeat(200))).code).toBe('quota_exceeded');
  });

  if (kind === 's3') return;

  it("end their reservation when the bytes arrive, and give the version's id in the draft", async () => {
    await configure({ storageQuotaBytes: 1000 });
    const ann = await tokenOf(real, { root: 'ann', draft: 'd' });
    const { json } = await upload(ann, 'a.txt', 'x'.repeat(900));
    expect(json).toMatchObject({ path: 'a.txt', created: false });
    expect((await ann.get('/v1/versions/a.txt')).json.versions[0].versionId).toBe(json.versionId);
    await ann.remove('a.txt');
    expect((await real.write('c', 'x'.repeat(900))).status).toBe(200);
  });

  it('refuse a ticket that is used in another draft than its own', async () => {
    const [inside, outside] = [await askUpload(held, 'b.txt', 1), await askUpload(real, 'b.txt', 1)];
    const down = (await held.post('/v1/downloads', { path: 'b.txt' })).json.url;
    const refused = [
      await put(inside, 'x', { 'x-draft': 'e' }),
      await put(outside, 'x', { 'x-draft': 'd' }),
      await put(outside, 'x', { 'x-draft': '' }),
      await Api.at('').get(down, { 'x-draft': 'e' }),
    ];
    expect(refused.map(({ status }) => status)).toEqual([403, 403, 400, 403]);
    expect([await readTree(held), await readTree(real)]).toEqual([REAL, REAL]);
    expect((await put(inside, 'x', { 'x-draft': 'd' })).status).toBe(200);
  });
});
