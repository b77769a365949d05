import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it } from 'vitest';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import { backends, filesIn } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { type Fault, startS3Proxy } from '../support/s3-proxy.js';
import { dyingAtFile, elsewhere, fill, namesIn } from './job-setup.js';

const aws = await awsLikeS3ForSuite();
const minio = minioUrl ? await startS3Proxy(minioUrl) : undefined;
afterAll(() => minio?.close());

const servers = [
  { name: 'AWS', proxy: aws?.proxy, create: aws?.createBucket },
  { name: 'MinIO', proxy: minio, create: (options) => createBucket({ ...options, endpoint: minio.url }) },
];
const inSet = { changeSet: { id: 'set' } };

const keysIn = async (store: ObjectStore) => (await store.list({ prefix: 'files/' })).objects.map(({ key }) => key);

describe.skipIf(!aws).each(servers)("a job's deletes on $name", ({ name, proxy, create }) => {
  afterEach(() => {
    proxy.decide = () => undefined;
  });
  async function open(count: number, versioned = true) {
    const store = new S3ObjectStore(await create({ versioned }));
    await fill(store, namesIn('a', count));
    proxy.requests.length = 0;
    return { store, files: filesIn(store), rival: filesIn(elsewhere(store)) };
  }
  /** Acts once, as the first batch of deletes arrives. */
  function atBatch(act: () => Promise<Fault | undefined> | Fault) {
    proxy.decide = ({ deletes }) => {
      if (!deletes) return undefined;
      proxy.decide = () => undefined;
      return act();
    };
  }

  it('take a few requests for 200 files, and can be undone', async () => {
    const { store, files } = await open(200);
    expect(await files.deleteAll('a', inSet)).toEqual({ path: 'a', files: 200 });
    expect(proxy.requests.length).toBeLessThan(40);
    expect(await keysIn(store)).toEqual([]);
    await files.history().undo('set');
    expect([(await keysIn(store)).length, await files.readText('a/00199')]).toEqual([200, 'a/00199']);
  });

  it.each(['deleteAll', 'move'])('spare a file that changes while the request of a %s is on its way', async (kind) => {
    const { files, rival } = await open(20);
    atBatch(() => rival.append('a/00007', '!').then(() => undefined));
    const answer = await (kind === 'move' ? files.move('a', 'b', inSet) : files.deleteAll('a', inSet));
    expect([answer.files, answer.skipped, await files.readText('a/00007')]).toEqual([19, ['a/00007'], 'a/00007!']);
  });

  it.each<Fault>([{ kind: 'drop-answer' }, { kind: 'cut-body' }, { kind: 'fail-after' }, { kind: 'reset' }])(
    'are made once after a fault of the kind $kind',
    async (fault) => {
      const { store, files, rival } = await open(20);
      await rival.append('a/00003', '!');
      atBatch(() => fault);
      expect(await files.deleteAll('a', inSet)).toEqual({ path: 'a', files: 20 });
      const { keys } = await store.listVersions({ prefix: 'files/' });
      const markers = keys.map(({ versions }) => versions.filter(({ deleted }) => deleted).length);
      expect([markers, await keysIn(store)]).toEqual([Array(20).fill(1), []]);
      expect((await files.history().undo('set')).files).toHaveLength(20);
    },
  );

  it('spare a file that is made again, with the same bytes, before a lost answer is settled', async () => {
    const { store, files, rival } = await open(20);
    atBatch(() => ({ kind: 'drop-answer', landed: () => rival.write('a/00007', 'a/00007') }));
    expect(await files.deleteAll('a', inSet)).toEqual({ path: 'a', files: 20 });
    expect(await keysIn(store)).toEqual(['files/t/a/00007']);
  });

  it('go on after a refusal, and spare what was written in between', async () => {
    const { store, files, rival } = await open(20);
    const options = { ...inSet, operation: storedOperation(store, 'one') };
    atBatch(() => ({ kind: 'refuse', status: 403 }));
    await expect(files.deleteAll('a', options)).rejects.toMatchObject({ message: expect.stringContaining('403') });
    await rival.write('a/00007', 'a/00007');
    expect(await files.deleteAll('a', options)).toEqual({ path: 'a', files: 19, skipped: ['a/00007'] });
    expect(await keysIn(store)).toEqual(['files/t/a/00007']);
  });

  it('are sent together without versioning only if the server keeps their conditions', async () => {
    const { store, files } = await open(20, false);
    expect([(await files.deleteAll('a')).files, await keysIn(store)]).toEqual([20, []]);
    expect(proxy.requests.filter(({ deletes }) => deletes).length).toBe(name === 'AWS' ? 1 : 0);
  });
});

it.each(backends)('a delete that was cut off on $name goes on, and spares a file written since', async ({ open }) => {
  const store = await open();
  await fill(store, namesIn('a', 20));
  if (store instanceof DiskObjectStore) writeFileSync(join(store.root, 'files/t/a/theirs'), 'another program');
  const options = { ...inSet, operation: storedOperation(store, 'one') };
  const dying = filesIn(dyingAtFile(store, ({ method, key }) => method === 'delete' && key.endsWith('10')));
  await expect(dying.deleteAll('a', options)).rejects.toMatchObject({ code: 'outcome_unknown' });
  await filesIn(store).append('a/00015', '!');
  expect((await filesIn(store).deleteAll('a', options)).skipped).toEqual(['a/00015']);
  expect(await keysIn(store)).toEqual(['files/t/a/00015']);
});
