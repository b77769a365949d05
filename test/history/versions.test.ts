import { PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { describe, expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { sweep } from '../../functions/local/sweep.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import type { Api } from '../support/api.js';
import { backends, scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';

const versionsOf = async (api: Api, path: string) => (await api.get(`/v1/versions/${path}`)).json.versions;

describe.each(backends)('versions on $name', ({ open }) => {
  it('lists them with their author and set, reads one, restores one, and brings back a deleted file', async () => {
    const api = await (await openService({ store: await open() })).admin.tenant('t');
    const author = `key:${api.key?.split('.')[2]}`;
    await api.write('d/f', 'one');
    await api.write('d/f', 'three', { 'x-change-set': 's' });
    await api.remove('d/f', { 'x-change-set': 's' });
    const versions = await versionsOf(api, 'd/f');
    expect(versions).toMatchObject([
      { deleted: true, author, changeSet: 's' },
      { deleted: false, size: 5, author, changeSet: 's' },
      { size: 3, author },
    ]);
    const read = (index: number) => api.get(`/v1/files/d/f?version=${versions[index].versionId}`);
    expect([(await read(2)).text, (await read(0)).status]).toEqual(['one', 404]);

    await api.post('/v1/versions/d/f');
    expect((await api.read('d/f')).text).toBe('three');
    await api.post('/v1/versions/d/f', { versionId: versions[2].versionId });
    expect([(await api.read('d/f')).text, (await versionsOf(api, 'd/f')).length]).toEqual(['one', 5]);
    expect([
      (await api.post('/v1/versions/d/f', { versionId: 'none' })).status,
      (await api.get('/v1/versions/never')).status,
    ]).toEqual([404, 404]);
  });

  it('purges a file with all its versions', async () => {
    const api = await (await openService({ store: await open() })).admin.tenant('t');
    const { versionId } = (await api.write('f', 'one')).json;
    await api.write('f', 'two');
    await api.write('f2', 'stays');
    await api.call('DELETE', '/v1/versions/f');
    expect([
      await api.paths(),
      (await api.get('/v1/versions/f')).status,
      (await api.get(`/v1/files/f?version=${versionId}`)).status,
    ]).toEqual([['f2'], 404, 404]);
  });
});

// A folder has no such limit, and the conformance suite pages its versions.
it.each(backends.filter(({ name }) => name !== 'disk'))(
  'pages more versions than one answer of S3 holds, in order, on $name',
  async ({ open }) => {
    const store = await open();
    const api = await (await openService({ store })).admin.tenant('t');
    const written: unknown[] = [];
    for (let index = 0; index < 1100; index++)
      written.unshift((await store.put('files/t/f', Buffer.from(`${index}`), { kind: 'overwrite' })).versionId);
    await api.write('f2', 'a neighbour');
    for (const limit of [1000, 400]) {
      const listed: string[] = [];
      for (let cursor = '', pages = 0; cursor !== undefined && pages < 5; pages++) {
        const { json } = await api.get(`/v1/versions/f?limit=${limit}&cursor=${cursor}`);
        listed.push(...json.versions.map((version: { versionId: string }) => version.versionId));
        cursor = json.nextCursor;
      }
      expect(listed).toEqual(written);
    }
  },
);

it.each(['memory', 'disk'])('prunes on %s what was replaced more than 30 days ago', async (kind) => {
  let now = Date.now();
  const clock = () => now;
  const store = kind === 'disk' ? new DiskObjectStore(scratchFolder(), { clock }) : new MemoryObjectStore({ clock });
  const { app, admin } = await openService({ store, clock });
  const api = await admin.tenant('t');
  for (const path of ['f', 'deleted', 'untouched']) await api.write(path, 'first');
  await api.write('f', 'second', { 'x-change-set': 's' });
  await api.remove('deleted');
  now += 20 * DAY_MS;
  await api.write('f', 'third');
  now += 11 * DAY_MS;
  await sweep(app, readConfig({}));
  expect([
    await versionsOf(api, 'f'),
    await versionsOf(api, 'untouched'),
    await versionsOf(api, 'deleted'),
  ]).toMatchObject([[{ size: 5 }, { size: 6 }], [{ size: 5 }], undefined]);
  expect((await api.post('/v1/changes/s/undo')).text).toContain('is gone');
  now += 60 * DAY_MS;
  await sweep(app, readConfig({}));
  expect([(await api.get('/v1/changes')).json.changeSets, (await api.read('f')).text]).toEqual([[], 'third']);
});

describe.skipIf(!minioUrl)('a bucket without versioning', () => {
  it('says so plainly, and keeps the rest working', async () => {
    const api = await (
      await openService({ store: new S3ObjectStore(await createBucket({ versioned: false })) })
    ).admin.tenant('t');
    await api.write('f', 'one');
    await api.write('f', 'two', { 'x-change-set': 's' });
    for (const answer of [
      await api.get('/v1/versions/f'),
      await api.post('/v1/versions/f'),
      await api.post('/v1/changes/s/undo'),
    ]) {
      expect(answer).toMatchObject({ status: 400, text: expect.stringContaining('does not have versioning') });
    }
    expect((await api.get('/v1/changes/s')).json.files).toEqual([
      { path: 'f', kind: 'changed', diff: expect.stringContaining('versioning') },
    ]);
    await api.call('DELETE', '/v1/versions/f');
    expect(await api.paths()).toEqual([]);
  });

  it('undoes a change to a file from before versioning was turned on', async () => {
    const made = await createBucket({ versioned: false });
    const api = await (await openService({ store: new S3ObjectStore(made) })).admin.tenant('t');
    await api.write('f', 'one');
    await made.client.send(
      new PutBucketVersioningCommand({ Bucket: made.bucket, VersioningConfiguration: { Status: 'Enabled' } }),
    );
    await api.write('f', 'two', { 'x-change-set': 's' });
    await api.post('/v1/changes/s/undo');
    expect((await api.read('f')).text).toBe('one');
  });
});
