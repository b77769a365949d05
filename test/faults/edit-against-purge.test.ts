import { describe, expect, it, onTestFinished } from 'vitest';
import { sleep } from '../../common/deadline.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';
import { openService } from '../support/service.js';

/** Two stores on one bucket. The writer's requests pass a proxy. */
async function openStores(backend?: Parameters<typeof startS3Proxy>[1]) {
  const made = await createBucket();
  const proxy = await startS3Proxy(made.endpoint, backend);
  onTestFinished(() => proxy.close());
  const client = createS3Client({ endpoint: proxy.url });
  const writer = new S3ObjectStore({ bucket: made.bucket, client, timeoutMs: 30_000 });
  return { proxy, writer, purger: new S3ObjectStore(made) };
}

const create = (store: ObjectStore, text: string) => store.put('a/f', Buffer.from(text), { kind: 'create' });
const update = (store: ObjectStore, text: string, etag: string) =>
  store.put('a/f', Buffer.from(text), { kind: 'update', etag });
const listIds = async (store: ObjectStore) => (await store.versions('a/f')).versions.map(({ versionId }) => versionId);

const PURGES = {
  'the listed versions': async (store: ObjectStore) =>
    store.purge('a/f', { versionIds: (await listIds(store)).slice(1) }),
  'all but the spared': (store: ObjectStore) => store.purgeAll('a/', { spare: ['a/f'] }),
};

/** Holds the writer's first check back until the purge has ended, or has had ample time to. */
function purgeBeforeCheck({ proxy }: Awaited<ReturnType<typeof openStores>>, purge: () => Promise<unknown>) {
  let purging: Promise<unknown> | undefined;
  proxy.decide = async ({ url }) => {
    if (purging || !url.includes('versions')) return undefined;
    purging = purge();
    await Promise.race([purging, sleep(700)]);
  };
  return () => purging;
}

describe.skipIf(!minioUrl)('on MinIO, a purge of some versions', () => {
  it.each(Object.entries(PURGES))('spares a write that is not checked yet: %s', async (_, purge) => {
    const stores = await openStores();
    const { writer, purger } = stores;
    const { etag } = await create(writer, 'old');
    const purged = purgeBeforeCheck(stores, () => purge(purger));
    const { versionId } = await update(writer, 'old and new', etag);
    await purged();
    expect(await listIds(purger)).toEqual([versionId]);
  });

  it('spares a write whose answer comes only after the purge', async () => {
    const { writer, purger } = await openStores(async ({ method }, forward) => {
      const answer = await forward();
      if (method === 'PUT') await PURGES['the listed versions'](purger);
      return answer;
    });
    const { etag } = await create(purger, 'old');
    const { versionId } = await update(writer, 'old and new', etag);
    expect(await listIds(purger)).toEqual([versionId]);
  });

  it('spares a write when it leaves an earlier one right above a delete marker', async () => {
    const stores = await openStores();
    const { writer, purger } = stores;
    await create(purger, 'another file');
    await purger.delete('a/f');
    const first = await create(purger, 'one');
    const second = await update(purger, 'one two', first.etag);
    const purged = purgeBeforeCheck(stores, () => purger.purge('a/f', { versionIds: [first.versionId as string] }));
    const third = await update(writer, 'one two three', second.etag);
    await purged();
    const ids = await listIds(purger);
    expect([ids.length, ...ids.slice(0, 2)]).toEqual([4, third.versionId, second.versionId]);
  });

  it('loses and doubles no append while two instances append and purge', async () => {
    const { proxy, writer, purger } = await openStores();
    // One instance lists versions slowly, so that the other's purges fall between its puts and its checks.
    proxy.decide = async ({ url }) => void (url.includes('versions') && (await sleep(400)));
    const one = await (await openService({ store: writer })).admin.tenant('t');
    const other = (await openService({ store: purger })).admin.as(one.key);
    await one.write('log', 'start\n');
    const lines = ['start'];
    const append = async (api: typeof one, name: string) => {
      for (let count = 0; count < 10; count++) {
        const line = `${name} ${count}`;
        const { json } = await api.tool('file_access_append', { fileName: 'log', content: `${line}\n` });
        expect(json).toMatchObject({ ok: true });
        lines.push(line);
      }
    };
    let isAppending = true;
    const purge = async (api: typeof one) => {
      while (isAppending) expect((await api.call('DELETE', '/v1/versions/log?keepCurrent=true')).code).toBeUndefined();
    };
    const appends = Promise.all([append(one, 'one'), append(other, 'other')]).finally(() => (isAppending = false));
    await Promise.all([appends, purge(one), purge(other)]);
    expect((await one.read('log')).text.trimEnd().split('\n').sort()).toEqual(lines.sort());
  });
});
