import pMap from 'p-map';
import { beforeEach, describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { allVersions, keyOf, listAll } from '../../functions/storage/listing.js';
import type { ListOptions, ObjectStore } from '../../functions/storage/object-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { backends, scratchFolder } from '../support/backends.js';

const bytes = (text: string) => Buffer.from(text);
const OVERWRITE = { kind: 'overwrite' } as const;

const aws = await awsLikeS3ForSuite();
const onAws = aws ? [{ name: 's3 as AWS answers', open: async () => new S3ObjectStore(await aws.createBucket()) }] : [];

// The shared list keeps its folders in memory. A real disk differs: it reuses inodes, for one.
const onRealDisk = { name: 'disk', open: async () => new DiskObjectStore(scratchFolder()) };
const stores = [...backends.map((backend) => (backend.name === 'disk' ? onRealDisk : backend)), ...onAws];

describe.each(stores)('ObjectStore on $name', ({ open }) => {
  let store: ObjectStore;
  beforeEach(async () => {
    store = await open();
  });
  const text = async (key: string, options = {}) => Buffer.from((await store.get(key, options))?.body ?? []).toString();
  const put = (...keys: string[]) => pMap(keys, (key) => store.put(key, bytes(key), OVERWRITE), { concurrency: 16 });
  const keys = async (options: ListOptions) => {
    const found: string[] = [];
    for await (const entry of listAll(store, options)) found.push(keyOf(entry));
    return found;
  };

  it('gives back bytes, metadata and the ETag that the put gave', async () => {
    const { etag, versionId } = await store.put('a/b', bytes('hello'), OVERWRITE, { metadata: { note: 'x' } });
    const expected = { key: 'a/b', size: 5, etag, versionId, metadata: { note: 'x' } };
    expect(await store.get('a/b')).toMatchObject(expected);
    expect(await store.head('a/b')).toMatchObject(expected);
    expect((await store.list({ prefix: '' })).objects).toMatchObject([{ key: 'a/b', size: 5, etag }]);
    expect([await store.get('a'), await store.head('a/c'), await store.get('a/b/c')]).toEqual([null, null, null]);
  });

  it('refuses a create over an object, and an update from a stale ETag', async () => {
    const first = await store.put('k', bytes('1'), { kind: 'create' });
    await expect(store.put('k', bytes('2'), { kind: 'create' })).rejects.toMatchObject({ code: 'precondition_failed' });
    await store.head('k');
    await store.put('k', bytes('3'), { kind: 'update', etag: first.etag });
    await expect(store.put('k', bytes('4'), { kind: 'update', etag: first.etag })).rejects.toMatchObject({
      code: 'precondition_failed',
    });
    await expect(store.delete('k', { ifMatch: first.etag })).rejects.toMatchObject({ code: 'precondition_failed' });
    expect(await text('k')).toBe('3');
  });

  it('puts a streamed body only if all of it comes, and its condition still holds at its end', async () => {
    const piece = Buffer.alloc(5 * 1024 * 1024);
    const streamed = (beforeEnd: () => unknown) => ({
      length: piece.length + 3,
      async *chunks() {
        yield piece;
        await beforeEnd();
        yield bytes('end');
      },
    });
    const refused = { code: 'precondition_failed' };
    const rival = (text: string) => streamed(() => store.put('k', bytes(text), OVERWRITE));
    await expect(store.put('k', rival('one'), { kind: 'create' })).rejects.toMatchObject(refused);
    const unchanged = async () => ({ kind: 'update' as const, etag: (await store.head('k'))?.etag ?? '' });
    await expect(store.put('k', rival('two'), await unchanged())).rejects.toMatchObject(refused);
    const broken = streamed(() => Promise.reject(new AfsError('conflict', 'The source changed.')));
    await expect(store.put('k', broken, OVERWRITE)).rejects.toMatchObject({ code: 'conflict' });
    expect(await text('k')).toBe('two');

    const whole = streamed(() => {});
    const written = await store.put('k', whole, await unchanged(), { metadata: { note: 'x' } });
    expect(await store.head('k')).toMatchObject({ ...written, size: whole.length, metadata: { note: 'x' } });
    expect(await text('k', { range: { start: piece.length, end: whole.length } })).toBe('end');
  });

  it('reads ranges, and refuses a body over the limit', async () => {
    await store.put('k', bytes('0123456789'), OVERWRITE);
    await store.put('empty', bytes(''), OVERWRITE);
    expect(await text('k', { range: { start: 2, end: 5 } })).toBe('234');
    expect(await text('k', { range: { start: 8, end: 50 } })).toBe('89');
    expect(await store.get('k', { range: { start: 20, end: 30 } })).toMatchObject({ size: 10, body: { length: 0 } });
    expect(await store.get('empty', { range: { start: 0, end: 9 } })).toMatchObject({ size: 0 });
    await expect(store.get('k', { maxBytes: 9 })).rejects.toMatchObject({ code: 'too_large' });
  });

  it('lists in UTF-8 byte order, whatever the names hold', async () => {
    const names = ['a b', 'a%41', 'a&<b>', 'a+b', 'a-b', 'a/b', 'a0', '文', '\uff5e', '😀'];
    await put(...names);
    expect(await keys({ prefix: '' })).toEqual(names);
    expect(await keys({ prefix: '', limit: 3 })).toEqual(names);
    expect(await keys({ prefix: '', delimited: true, limit: 1 })).toEqual(
      names.map((name) => name.replace('a/b', 'a/')),
    );
  });

  it('pages past 1,000 keys', async () => {
    const names = Array.from({ length: 1005 }, (_, index) => `d/${String(index).padStart(4, '0')}`);
    await put(...names);
    expect((await store.list({ prefix: 'd/' })).objects).toHaveLength(1000);
    expect(await keys({ prefix: 'd/' })).toEqual(names);
  });

  it('drops a directory with its last file, unless it has a marker', async () => {
    await store.put('kept/', bytes(''), OVERWRITE);
    await put('kept/x', 'gone/deep/x');
    await store.delete('kept/x');
    await store.delete('gone/deep/x');
    expect(await keys({ prefix: '', delimited: true })).toEqual(['kept/']);
  });

  it('keeps versions and delete markers in order, and purges them', async () => {
    const first = await store.put('k', bytes('1'), OVERWRITE, { metadata: { n: '1' } });
    const marker = await store.delete('k');
    const last = await store.put('k', bytes('22'), OVERWRITE);
    await put('k2');
    const versions = [];
    for await (const version of allVersions(store, 'k', { limit: 2 })) versions.push(version);
    expect(versions).toMatchObject([
      { versionId: last.versionId, deleted: false, size: 2 },
      { versionId: marker.versionId, deleted: true },
      { versionId: first.versionId, deleted: false, size: 1 },
    ]);
    expect(await text('k', { versionId: first.versionId })).toBe('1');
    expect(await store.head('k', { versionId: first.versionId })).toMatchObject({ metadata: { n: '1' } });
    expect([
      await store.get('k', marker),
      await store.head('k', marker),
      await store.get('k', { versionId: '../x' }),
    ]).toEqual([null, null, null]);

    await store.purge('k');
    expect([await store.get('k'), await store.get('k', first), (await store.versions('k')).versions]).toEqual([
      null,
      null,
      [],
    ]);
    expect(await text('k2')).toBe('k2');
  });

  it('purges all under a prefix, and nothing beside it', async () => {
    await put('t1/a', 't1/b/c', 't10/a');
    await store.delete('t1/a');
    await store.purgeAll('t1/');
    expect(await keys({ prefix: '' })).toEqual(['t10/a']);
    expect((await store.versions('t1/a')).versions).toEqual([]);
  });
});
