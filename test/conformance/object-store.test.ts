import pMap from 'p-map';
import { beforeEach, describe, expect, it } from 'vitest';
import { collect } from '../../common/collect.js';
import { AfsError } from '../../common/errors.js';
import { openForCopy } from '../../functions/storage/bodies.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { allVersions, keyOf, listAll, scanVersions } from '../../functions/storage/listing.js';
import type { ListOptions, ObjectStore, PutMode } from '../../functions/storage/object-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { openDraftStore } from '../drafts/draft-store.js';
import { awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { backends, scratchFolder } from '../support/backends.js';

const bytes = (text: string) => Buffer.from(text);
const OVERWRITE = { kind: 'overwrite' } as const;

const aws = await awsLikeS3ForSuite();
const onAws = aws ? [{ name: 's3 as AWS answers', open: async () => new S3ObjectStore(await aws.createBucket()) }] : [];

// The shared list keeps its folders in memory. A real disk differs: it reuses inodes, for one.
const onRealDisk = { name: 'disk', open: async () => new DiskObjectStore(scratchFolder()) };
const stores = [...backends.map((backend) => (backend.name === 'disk' ? onRealDisk : backend)), ...onAws];
const drafts = [...backends, ...onAws].map(({ name, open }) => ({
  name: `a draft on ${name}`,
  open: async () => openDraftStore(await open()),
}));

describe.each([...stores, ...drafts])('ObjectStore on $name', ({ name, open }) => {
  const isDraft = name.startsWith('a draft');
  // A draft pages by itself over any back end, so memory shows that.
  const skipsPaging = isDraft && name !== 'a draft on memory';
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

  it('deletes many keys, each on its own condition, and answers for each in order', async () => {
    const odd = ['d/a&<b>', 'd/"q" \'r\'', 'd/%41+', 'd/ends ', 'd/😀'];
    const names = [...odd, ...Array.from({ length: 30 }, (_, index) => `d/${index}`)];
    const deletions = (await put(...names)).map(({ etag }, at) => ({ key: names[at], ifMatch: etag }));
    await store.put('d/7', bytes('changed'), OVERWRITE);
    await store.delete('d/8');
    const results = await store.deleteMany(deletions);
    for (const [at, key] of names.entries()) {
      const [newest] = (await store.versions(key)).versions;
      const isRefused = key === 'd/7' || key === 'd/8';
      expect(results[at]).toMatchObject(
        isRefused ? { error: { code: 'precondition_failed' } } : { versionId: newest.versionId },
      );
    }
    expect([await keys({ prefix: '' }), await text('d/7')]).toEqual([['d/7'], 'changed']);
  });

  it('copies an object or an old version of it, on the conditions of any put', async () => {
    const source = 'a b/ü+%41?versionId=x&#';
    const old = await store.put(source, bytes('old'), OVERWRITE, { metadata: { note: 'source', more: 'x' } });
    await store.put(source, bytes('new'), OVERWRITE);
    const copy = async (key: string, mode: PutMode, versionId?: string) =>
      store.put(key, (await openForCopy(store, source, { versionId })).body, mode, { metadata: { note: 'copy' } });
    const refused = { code: 'precondition_failed' };
    const first = await copy('k', { kind: 'create' });
    await expect(copy('k', { kind: 'create' })).rejects.toMatchObject(refused);
    await expect(copy('k', { kind: 'update', etag: old.etag })).rejects.toMatchObject(refused);
    expect([await text('k'), await store.head('k')]).toMatchObject(['new', first]);
    await copy('k', { kind: 'update', etag: first.etag }, old.versionId);
    expect([await text('k'), (await store.head('k')).metadata.note]).toEqual(['old', 'copy']);
    expect((await store.head('k')).metadata).not.toHaveProperty('more');
    await copy(source, OVERWRITE, old.versionId);
    expect([await text(source), (await store.versions(source)).versions.length]).toEqual(['old', 3]);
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

  it.skipIf(skipsPaging)('pages past 1,000 keys', async () => {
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

  it('lists the marker of a directory that holds files once, if all markers are asked for', async () => {
    for (const key of ['a/', 'a/kept/']) await store.put(key, bytes(''), OVERWRITE);
    await put('a/kept/x', 'a/plain/x');
    for (const limit of [1, 2, 1000])
      expect(await keys({ prefix: '', allMarkers: true, limit })).toEqual(['a/', 'a/kept/', 'a/kept/x', 'a/plain/x']);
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

  it('scans every key with all its versions, deleted keys too, from any start', async () => {
    const names = ['a b', 'a-b', 'a/b', 'a/c/d', 'a0', '\uff5e', '😀'];
    await put(...names);
    const second = await store.put('a/b', bytes('second'), OVERWRITE);
    const marker = await store.delete('a/c/d');
    const scan = (prefix: string, after?: string) => collect(scanVersions(store, { prefix, after }));
    const all = await scan('');
    expect(all.map(({ key }) => key)).toEqual(names);
    expect(all.slice(2, 4).map(({ versions }) => versions)).toMatchObject([
      [{ ...second, size: 6, deleted: false }, { size: 3 }],
      [{ ...marker, etag: '', deleted: true }, { size: 5 }],
    ]);
    for (const [at, { key, versions }] of all.entries()) {
      expect((await store.versions(key)).versions).toMatchObject(versions);
      expect(await scan('', key)).toEqual(all.slice(at + 1));
    }
    expect([await scan('a/', 'a'), await scan('a/c'), await scan('a/', 'b')]).toEqual([all.slice(2, 4), [all[3]], []]);
  });

  // The stand-in for AWS passes on MinIO's listings, without the workarounds for them.
  it.skipIf(name === onAws[0]?.name || skipsPaging)(
    'lists and scans past 1,000 keys, and past names that sort just before a directory',
    async () => {
      const numbered = (start: string, length: number) =>
        Array.from({ length }, (_, index) => start + String(index).padStart(4, '0'));
      const names = [...numbered('d-', 1010), ...numbered('d/e/', 100), 'd/f', 'd0', 'e'];
      await put(...names);
      const scan = async (after?: string) =>
        (await collect(scanVersions(store, { prefix: '', after }))).map(({ key }) => key);
      expect(await scan()).toEqual(names);
      for (const after of ['d/e/0004', 'd/e/0099', 'd/f']) {
        const rest = names.slice(names.indexOf(after) + 1);
        expect([await scan(after), await keys({ prefix: '', after })]).toEqual([rest, rest]);
      }
    },
    120_000,
  );

  it.skipIf(skipsPaging)(
    'scans a key whose versions fill more than a page',
    async () => {
      await put('a', 'c');
      for (let count = 0; count < 1010; count++) await put('b');
      const all = await collect(scanVersions(store, { prefix: '' }));
      const counts = all.map(({ versions }) => new Set(versions.map(({ versionId }) => versionId)).size);
      expect(counts).toEqual([1, 1010, 1]);
    },
    120_000,
  );

  it.each([[[1]], [[2, 3]], [[1, 3, 4]], [[1, 2, 3, 4]], [[0]], [[0, 1]], [[0, 2, 4]], [[0, 1, 2, 3, 4]]])(
    'purges the versions %j, counted from the newest, and leaves the others in order',
    async (places) => {
      const made: { versionId?: string; content: string }[] = [];
      for (const content of ['one', 'two', '', 'four', 'five']) {
        const { versionId } = await (content ? store.put('d/k', bytes(content), OVERWRITE) : store.delete('d/k'));
        made.unshift({ versionId, content });
      }
      const versionIds = places.map((at) => made[at]?.versionId as string);
      const kept = made.filter((_, at) => !places.includes(at));
      for (const _ of ['first', 'repeated']) {
        await store.purge('d/k', { versionIds });
        const { versions } = await store.versions('d/k');
        expect(versions.map(({ versionId }) => versionId)).toEqual(kept.map(({ versionId }) => versionId));
        expect(await text('d/k')).toBe(kept[0]?.content ?? '');
        for (const one of made) expect(await text('d/k', one)).toBe(kept.includes(one) ? one.content : '');
      }
    },
  );

  // A draft's store refuses `purgeAll`, here and in the next case. A discard empties it from outside.
  it.skipIf(isDraft)('leaves of the keys that a purge spares only their current version', async () => {
    const all = ['t1/a', 't1/b/c', 't1/b/d', 't1/deleted', 't1/e'];
    for (const text of ['old', 'new']) {
      for (const key of all) await store.put(key, Buffer.from(text), { kind: 'overwrite' }, { metadata: { text } });
    }
    await store.delete('t1/deleted');
    await store.purgeAll('t1/', { spare: ['t1/a', 't1/b/c', 't1/deleted'] });
    expect(await keys({ prefix: '' })).toEqual(['t1/a', 't1/b/c']);
    expect(await Promise.all(all.map(async (key) => (await store.versions(key)).versions.length))).toEqual([
      1, 1, 0, 0, 0,
    ]);
    const spared = await store.get('t1/b/c');
    expect([Buffer.from(spared.body).toString(), spared.metadata]).toEqual(['new', { text: 'new' }]);
  });

  it.skipIf(isDraft)('purges all under a prefix, and nothing beside it', async () => {
    await put('t1/a', 't1/b/c', 't10/a');
    await store.delete('t1/a');
    await store.purgeAll('t1/');
    expect(await keys({ prefix: '' })).toEqual(['t10/a']);
    expect((await store.versions('t1/a')).versions).toEqual([]);
  });
});
