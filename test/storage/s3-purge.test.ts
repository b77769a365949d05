import pMap from 'p-map';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '../../common/collect.js';
import { scanVersions } from '../../functions/storage/listing.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';

/** Writes each key, as often as it is named, and gives the store behind a proxy. */
async function filled(keys: string[], backend?: Parameters<typeof startS3Proxy>[1]) {
  const made = await createBucket();
  const direct = new S3ObjectStore(made);
  await pMap(keys, (key) => direct.put(key, Buffer.from('abc'), { kind: 'overwrite' }), { concurrency: 8 });
  const proxy = await startS3Proxy(made.endpoint, backend);
  onTestFinished(() => proxy.close());
  const store = new S3ObjectStore({ bucket: made.bucket, client: createS3Client({ endpoint: proxy.url }) });
  const left = async () => (await direct.list({ prefix: '' })).objects.map(({ key }) => key);
  return { store, direct, proxy, left, methods: () => proxy.requests.map(({ method }) => method).join(' ') };
}

const REFUSAL = Buffer.from('<DeleteResult><Error><Key>a</Key><Code>InternalError</Code></Error></DeleteResult>');

const refusingBatches: Parameters<typeof startS3Proxy>[1] = async ({ deletes }, forward) =>
  deletes ? { status: 200, headers: {}, body: REFUSAL } : forward();

describe.skipIf(!minioUrl)('a purge on S3', () => {
  it('counts, lists and deletes over a thousand versions in a few requests', async () => {
    const keys = Array.from({ length: 1050 }, (_, index) => `t/${index % 350} <&é+>`);
    const { store, proxy, left, methods } = await filled([...keys, 't2/kept']);
    expect([await store.oldVersions('t/'), methods()]).toEqual([
      { count: 700, bytes: 2100, complete: true },
      'GET GET',
    ]);
    // The first delete marker is the last entry of a page, and its content the first of the next.
    const deleted = [...new Set(keys)].sort().filter((_, at) => at === 333 || at === 349);
    for (const key of deleted) await store.delete(key);
    proxy.requests.length = 0;
    const scanned = await collect(scanVersions(store, { prefix: 't/' }));
    expect([scanned.length, methods()]).toEqual([350, 'GET GET']);
    expect(scanned.filter(({ versions }) => versions.length !== 3).map(({ key }) => key)).toEqual(deleted);
    proxy.requests.length = 0;
    await store.purgeAll('t/');
    expect([await left(), methods()]).toEqual([['t2/kept'], 'GET POST POST GET POST POST GET']);
    const names = Object.keys(proxy.requests[1]?.headers ?? {});
    expect(names.filter((name) => /md5|checksum/.test(name))).toEqual(['content-md5']);
  }, 120_000);

  it('reaches the versions that lie beyond a whole page of spared keys', async () => {
    const spare = Array.from({ length: 1000 }, (_, index) => `t/${1000 + index}`);
    const { store, left } = await filled([...spare, 't/1999', 't/z', 't/z']);
    await store.purgeAll('t/', { spare });
    expect([await left(), (await store.oldVersions('t/')).count]).toEqual([spare, 0]);
    expect((await store.versions('t/z')).versions).toEqual([]);
  }, 120_000);

  it('takes one key alone, and a key that XML cannot carry', async () => {
    const { store, left, methods } = await filled([...Array(20).fill('t/a'), 't/ab', 't/c', 't/\u0001']);
    await store.purge('t/a');
    expect([await left(), methods()]).toEqual([['t/\u0001', 't/ab', 't/c'], 'GET POST DELETE GET']);
    await store.purgeAll('t/');
    expect(await left()).toEqual([]);
  });

  it('deletes singly what a batch reports as failed, or a server cannot batch', async () => {
    const failing = await filled(['a', 'a', 'a'], refusingBatches);
    await failing.store.purge('a');
    expect([await failing.left(), failing.methods()]).toEqual([[], 'GET POST DELETE DELETE DELETE GET']);
    const plain = await filled(['a', 'b']);
    plain.proxy.decide = ({ deletes }) => deletes && { kind: 'refuse', status: 501, code: 'NotImplemented' };
    await plain.store.purgeAll('');
    expect(await plain.left()).toEqual([]);
  });

  it('names a refusal, and leaves a deleted file deleted', async () => {
    const { store, direct, proxy, left } = await filled(['a', 'a'], refusingBatches);
    await direct.delete('a');
    proxy.decide = ({ method }) => (method === 'DELETE' ? { kind: 'refuse', status: 403 } : undefined);
    await expect(store.purge('a')).rejects.toThrow('403 AccessDenied');
    expect([await left(), (await direct.versions('a')).versions.length]).toEqual([[], 3]);
  });
});
