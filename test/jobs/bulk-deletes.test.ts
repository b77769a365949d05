import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it } from 'vitest';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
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
type Files = ReturnType<typeof filesIn>;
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

  it('take a few requests for 200 files', async () => {
    const { store, files } = await open(200);
    expect(await files.deleteAll('a', inSet)).toEqual({ path: 'a', files: 200 });
    expect(proxy.requests.length).toBeLessThan(40);
    expect(await keysIn(store)).toEqual([]);
  });

  it('all go together if the first page of a listing ends just short of the last files', async () => {
    const { store } = await open(100);
    const doomed = (await store.list({ prefix: 'files/' })).objects.filter((_, at) => at % 2 === 0);
    proxy.requests.length = 0;
    await store.deleteMany(doomed.map(({ key, etag }) => ({ key, ifMatch: etag })));
    expect(proxy.requests.filter(({ method }) => method === 'DELETE')).toEqual([]);
    expect(await keysIn(store)).toHaveLength(50);
  });

  it.each(['deleteAll', 'move'])('spare a file that changes while the request of a %s is on its way', async (kind) => {
    const { files, rival } = await open(20);
    atBatch(() => rival.append('a/00007', '!').then(() => undefined));
    const answer = await (kind === 'move' ? files.move('a', 'b', inSet) : files.deleteAll('a', inSet));
    expect([answer.files, answer.skipped, await files.readText('a/00007')]).toEqual([19, ['a/00007'], 'a/00007!']);
  });

  describe.each(['deleteAll', 'move'])('of a %s spare a file that changes on their way', (kind) => {
    const run = (files: Files, options: object) =>
      kind === 'move' ? files.move('a', 'b', options) : files.deleteAll('a', options);

    it.each<Fault>([{ kind: 'drop-answer' }, { kind: 'fail-after' }])('after a $kind', async (fault) => {
      const { files, rival } = await open(20);
      atBatch(() => rival.append('a/00007', '!').then(() => fault));
      expect((await run(files, inSet)).skipped).toEqual(['a/00007']);
      expect(await files.readText('a/00007')).toBe('a/00007!');
    });

    /** The process dies once its deletes are made, and before it has heard so. */
    async function dieAtBatch(store: ObjectStore, rival: Files, options: object) {
      let isDead = false;
      const landed = async () => (isDead = true);
      atBatch(() => rival.append('a/00007', '!').then(() => ({ kind: 'drop-answer', landed })));
      const dying = filesIn({
        ...delegateTo(dyingAtFile(store, () => isDead)),
        deleteMany: delegateTo(store).deleteMany,
      });
      await expect(run(dying, options)).rejects.toMatchObject({ code: 'outcome_unknown' });
    }

    it('when the job goes on after a crash', async () => {
      const { store, files, rival } = await open(20);
      const options = { ...inSet, operation: storedOperation(store, 'one') };
      await dieAtBatch(store, rival, options);
      expect((await run(files, options)).skipped).toEqual(['a/00007']);
      expect(await files.readText('a/00007')).toBe('a/00007!');
    });

    it('when a request with no key starts again after a crash', async () => {
      const { store, files, rival } = await open(20);
      await dieAtBatch(store, rival, inSet);
      expect((await run(files, { changeSet: { id: 'again' } })).files).toBe(1);
      await files.history().undo('again');
      expect(await files.readText('a/00007')).toBe('a/00007!');
    });
  });

  it('of one file spare a change on their way, though the answer is lost', async () => {
    const { files, rival } = await open(1);
    const { etag } = await files.stat('a/00000');
    proxy.decide = async ({ method, url }) => {
      if (method !== 'DELETE' || !url.includes('/files/')) return undefined;
      proxy.decide = () => undefined;
      await rival.append('a/00000', '!');
      return { kind: 'drop-answer' };
    };
    await expect(files.delete('a/00000', { ifMatch: [etag] })).rejects.toMatchObject({ code: 'precondition_failed' });
    expect(await files.readText('a/00000')).toBe('a/00000!');
  });

  it('do not bring back a file that was made again and deleted before a lost answer is settled', async () => {
    const { store, files, rival } = await open(20);
    atBatch(() => ({
      kind: 'drop-answer',
      landed: () => rival.write('a/00007', 'new').then(() => rival.delete('a/00007')),
    }));
    expect([(await files.deleteAll('a', inSet)).files, await keysIn(store)]).toEqual([20, []]);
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
