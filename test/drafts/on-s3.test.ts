import { HeadObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { describe, expect, it } from 'vitest';
import { Files } from '../../functions/file-api/files.js';
import { PIECE_BYTES } from '../../functions/storage/bodies.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { type AwsLikeS3, awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { createBucket } from '../support/minio.js';
import { openService } from '../support/service.js';
import { tokenOf } from '../tenants/users.js';
import { openDraftScope } from './draft-store.js';
import { inDraft, move, openDraft, readTree } from './support.js';

const aws = (await awsLikeS3ForSuite()) as AwsLikeS3;

const openOnAws = async () => new S3ObjectStore(await aws.createBucket());
const openOnMinio = async () => new S3ObjectStore(await createBucket());

/** The requests that have carried the bytes of a file, an entry or a base. A delete marker is none of those. */
const listTransfers = () =>
  aws.proxy.requests
    .filter(({ url, method }) => /^\/[^/?]+\/(files|draft)\/[^?]/.test(url) && /GET|PUT/.test(method))
    .filter(({ headers }) => !headers['x-amz-copy-source'] && !headers['x-amz-meta-afs-draft']?.includes('deleted'))
    .map(({ method, url }) => `${method} ${url}`);

describe.skipIf(!aws)('in a draft on S3', () => {
  it('no bytes pass through the service in a copy, a move, an undo, a restore or the merge', async () => {
    const { real, draft, merge } = await openDraft({ 'a/real': 'real', one: 'one!' }, await openOnAws());
    await draft.write('a/ü +%41', 'drafted');
    aws.proxy.requests.length = 0;
    await draft.post('/v1/copy', { from: 'a', to: 'b' });
    await draft.post('/v1/move', { from: 'b', to: 'c' }, { 'x-change-set': 'set' });
    await draft.post('/v1/changes/set/undo', {});
    await move(draft, 'one', 'two');
    await draft.remove('two');
    await draft.post('/v1/versions/two', {});
    expect((await merge()).status).toBe(200);
    expect(listTransfers()).toEqual([]);
    const copies = { 'b/real': 'real', 'b/ü +%41': 'drafted' };
    expect(await readTree(real)).toEqual({ 'a/real': 'real', 'a/ü +%41': 'drafted', ...copies, two: 'one!' });
  });

  it.each([
    ['AWS', openOnAws],
    ['MinIO', openOnMinio],
  ])('a file that is too large to hold at once is copied, moved and merged on %s', async (_, open) => {
    const store = await open();
    const { real, draft, merge } = await openDraft({}, store);
    const body = Buffer.alloc(PIECE_BYTES + 7, 'large');
    await store.put('files/t/real', body, { kind: 'create' });
    await move(draft, 'real', 'moved');
    expect((await draft.post('/v1/copy', { from: 'moved', to: 'copy' })).status).toBe(200);
    expect([await real.paths(), (await merge()).status, await real.paths()]).toEqual([
      ['real'],
      200,
      ['copy', 'moved'],
    ]);
    for (const path of ['copy', 'moved']) expect(body.equals((await real.read(path)).bytes)).toBe(true);
  });

  it('a bucket without versioning refuses every write, and says why', async () => {
    const store = new S3ObjectStore(await createBucket({ versioned: false }));
    const { real, draft } = await openDraft({ 'd/a': 'a' }, store);
    for (const answer of [
      await draft.write('new', 'x'),
      await draft.write('d/a', 'x'),
      await draft.remove('d/a'),
      await draft.post('/v1/move', { from: 'd/a', to: 'b' }),
      await draft.post('/v1/move', { from: 'd', to: 'e' }),
      await draft.post('/v1/directories', { path: 'e' }),
      await draft.post('/v1/uploads', { path: 'e', size: 1 }),
    ])
      expect([answer.status, answer.json.error?.message]).toEqual([400, expect.stringContaining('versioning on')]);
    expect([await readTree(real), (await store.list({ prefix: 'draft/' })).objects]).toEqual([{ 'd/a': 'a' }, []]);
  });

  it("an entry's metadata fits in 2 KB with the longest ids, author and metadata of another program", async () => {
    const bucket = await aws.createBucket();
    const store = new S3ObjectStore(bucket);
    const { real } = await openDraft({}, store);
    const id = (start: string) => start.padEnd(128, 'x');
    const own = { 'afs-file': Array(5).fill('i'.repeat(12)).join('.'), 'afs-executable': '1' };
    const stored = { ...own, 'afs-writes-1': Array(32).fill('w'.repeat(14)).join('.'), note: 'n'.repeat(796) };
    for (const name of ['a', 'b']) {
      const object = { Bucket: bucket.bucket, Key: `files/t/ann/${name}`, Body: name, Metadata: stored };
      await bucket.client.send(new PutObjectCommand(object));
    }
    const ann = await tokenOf(real, { root: 'ann', subject: 's'.repeat(100) });
    const scope = openDraftScope(store, { id: id('draft'), root: 'ann', author: '鹭'.repeat(100) });
    aws.proxy.requests.length = 0;
    const options = { overwrite: true, changeSet: { id: id('set') } };
    // MinIO also counts each header's prefix, so it refuses this much outside a draft too. AWS does not count that.
    await expect(new Files(scope).move('a', 'b', options)).rejects.toThrow('MetadataTooLarge');
    const sizes = aws.proxy.requests.map(
      ({ headers }) =>
        Object.entries(headers)
          .flatMap(([name, value]) => (name.startsWith('x-amz-meta-') ? name.slice('x-amz-meta-'.length) + value : []))
          .join('').length,
    );
    expect(Math.max(...sizes)).toSatisfy((size: number) => size > 1900 && size <= 2048);
    const request = { from: 'a', to: 'b', overwrite: true };
    expect((await inDraft(ann, id('draft')).post('/v1/move', request, { 'x-change-set': id('move') })).status).toBe(
      200,
    );
    expect((await ann.post(`/v1/drafts/${id('draft')}/merge`, {})).status).toBe(200);
    const merged = await bucket.client.send(new HeadObjectCommand({ Bucket: bucket.bucket, Key: 'files/t/ann/b' }));
    expect(merged.Metadata).toMatchObject({ ...own, note: stored.note });
  });
});

it.each([['memory', async () => new MemoryObjectStore()], ...(aws ? [['AWS', openOnAws] as const] : [])] as const)(
  "on %s a mount's file is copied into the draft, and cannot be moved or written",
  async (_, open) => {
    const store = await open();
    const { admin } = await openService({ store });
    await store.put('files/t/shared/1', Buffer.from('hidden'), { kind: 'create' });
    const source = await admin.tenant('source');
    await source.write('docs/1', 'shared');
    const real = await admin.tenant('t', { mounts: [{ path: 'shared', tenant: 'source', directory: 'docs' }] });
    const draft = inDraft(real, 'd');
    await draft.post('/v1/copy', { from: 'shared', to: 'b' });
    await draft.post('/v1/copy', { from: 'shared/1', to: 'c' });
    await move(draft, 'c', 'd');
    const refused = [await draft.post('/v1/move', { from: 'shared/1', to: 'e' }), await draft.write('shared/1', 'x')];
    expect([refused.map(({ code }) => code), await real.paths()]).toEqual([['forbidden', 'forbidden'], ['shared/1']]);
    await real.post('/v1/drafts/d/merge', {});
    expect(await readTree(real)).toEqual({ 'b/1': 'shared', d: 'shared', 'shared/1': 'shared' });
  },
);
