import { describe, expect, it, onTestFinished } from 'vitest';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { isAwsHost } from '../../functions/storage/s3/s3-bucket.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';

const OVERWRITE = { kind: 'overwrite' } as const;
const REFUSED = { code: 'precondition_failed' };
const put = (store: ObjectStore, text: string, etag?: string) =>
  store.put('a/f', Buffer.from(text), etag ? { kind: 'update', etag } : OVERWRITE);

/** A store behind a proxy, which may give MinIO another name, and one that reaches the same bucket directly. */
async function openProxied({ server = 'MinIO', versioned = true } = {}) {
  const made = await createBucket({ versioned });
  const proxy = await startS3Proxy(made.endpoint, async (_, forward) => {
    const answer = await forward();
    return { ...answer, headers: { ...answer.headers, server } };
  });
  onTestFinished(() => proxy.close());
  const store = new S3ObjectStore({ bucket: made.bucket, client: createS3Client({ endpoint: proxy.url }) });
  return { proxy, store, direct: new S3ObjectStore(made) };
}

it.each([
  ['s3.amazonaws.com', true],
  ['my.bucket.s3.eu-west-1.amazonaws.com', true],
  ['b.s3-fips.dualstack.us-gov-west-1.amazonaws.com', true],
  ['b.s3.cn-north-1.amazonaws.com.cn', true],
  ['bucket.vpce-1a2b-5e6f.s3.us-east-1.vpce.amazonaws.com', true],
  ['s3-1234.us-east-1.elb.amazonaws.com', false],
  ['ec2-203-0-113-5.compute-1.amazonaws.com', false],
  ['s3.amazonaws.com.example.com', false],
  ['s3.example.com', false],
])('whether the name %s is that of AWS S3 is %s', (host, isAws) => {
  expect(isAwsHost(host)).toBe(isAws);
});

describe.skipIf(!minioUrl)('on MinIO', () => {
  it.each(['nginx', 'AmazonS3'])('the workarounds hold when a proxy calls it %s', async (server) => {
    const { store, direct } = await openProxied({ server });
    const { etag } = await put(direct, 'old');
    await put(direct, 'new');
    await expect(store.delete('a/f', { ifMatch: etag })).rejects.toMatchObject(REFUSED);
    expect(String((await store.get('a/f'))?.body)).toBe('new');
    await store.delete('a/f');
    expect((await store.list({ prefix: '', delimited: true })).prefixes).toEqual([]);
  });

  it.each(['delete', 'purge'] as const)(
    'a put with If-Match brings no file back that a %s overtook',
    async (removal) => {
      const { proxy, store, direct } = await openProxied();
      const { etag } = await put(store, 'old');
      proxy.decide = async ({ method }) => void (method === 'PUT' && (await direct[removal]('a/f')));
      await expect(put(store, 'old and new', etag)).rejects.toMatchObject(REFUSED);
      expect(await direct.head('a/f')).toBeNull();
      expect((await direct.versions('a/f')).versions).toHaveLength(removal === 'delete' ? 2 : 0);
    },
  );

  it('a put with If-Match brings no deleted file back in a bucket without versioning', async () => {
    const { store, direct } = await openProxied({ versioned: false });
    const { etag } = await put(store, 'old');
    await direct.delete('a/f');
    await expect(put(store, 'old and new', etag)).rejects.toMatchObject(REFUSED);
    expect(await direct.head('a/f')).toBeNull();
  });

  it('a write on top of one that is about to be taken back is refused too', async () => {
    const { proxy, store, direct } = await openProxied();
    const { etag } = await put(store, 'old');
    await direct.delete('a/f');
    let second: Promise<unknown> | undefined;
    proxy.decide = async ({ method }) => {
      if (method !== 'DELETE') return undefined;
      second = put(direct, 'old, one, two', (await direct.head('a/f'))?.etag).catch((error) => error);
      return second.then(() => undefined);
    };
    await expect(put(store, 'old, one', etag)).rejects.toMatchObject(REFUSED);
    expect([await second, await direct.head('a/f')]).toMatchObject([REFUSED, null]);
  });

  it('a file that was made anew after a delete can be edited at once', async () => {
    const { store } = await openProxied();
    await put(store, 'old');
    await store.delete('a/f');
    let { etag } = await store.put('a/f', Buffer.from('new'), { kind: 'create' });
    for (const text of ['one', 'two']) ({ etag } = await put(store, text, etag));
    expect(String((await store.get('a/f'))?.body)).toBe('two');
  });

  it('a put stands if its versions may not be listed', async () => {
    const { proxy, store } = await openProxied();
    const { etag } = await put(store, 'old');
    proxy.decide = ({ url }) => (url.includes('versions') ? { kind: 'refuse', status: 403 } : undefined);
    await put(store, 'new', etag);
    expect(String((await store.get('a/f'))?.body)).toBe('new');
  });
});
