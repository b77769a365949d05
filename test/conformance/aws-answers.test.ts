import { beforeEach, describe, expect, it } from 'vitest';
import { S3AgentFileStore } from '../../functions/index.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { type AwsLikeS3, awsLikeS3ForSuite } from '../support/aws-like-s3.js';
import type { TestBucket } from '../support/minio.js';

const aws = (await awsLikeS3ForSuite()) as AwsLikeS3;
const body = Buffer.from('x');
const OVERWRITE = { kind: 'overwrite' } as const;
const refusedWith = (httpStatusCode: number) => ({
  code: 'precondition_failed',
  cause: { $metadata: { httpStatusCode } },
});

describe.skipIf(!aws)('where AWS answers otherwise than MinIO', () => {
  let bucket: TestBucket;
  let store: S3ObjectStore;
  beforeEach(async () => {
    bucket = await aws.createBucket();
    store = new S3ObjectStore(bucket);
  });

  it("makes none of the extra requests that MinIO's quirks need", async () => {
    const { etag } = await store.put('a/b', body, OVERWRITE);
    aws.proxy.requests.length = 0;
    await store.put('a/b', body, { kind: 'update', etag });
    expect((await store.list({ prefix: '', delimited: true })).prefixes).toEqual(['a/']);
    await expect(store.delete('a/b', { ifMatch: 'stale' })).rejects.toMatchObject(refusedWith(412));
    await store.delete('a/b', { ifMatch: etag });
    expect(aws.proxy.requests.map(({ method }) => method)).toEqual(['PUT', 'GET', 'DELETE', 'DELETE']);
  });

  it('takes the 404 for If-Match on a missing key as a failed condition', async () => {
    const { etag } = await store.put('k', body, OVERWRITE);
    await store.delete('k');
    await expect(store.put('k', body, { kind: 'update', etag })).rejects.toMatchObject(refusedWith(404));
    await expect(store.delete('k', { ifMatch: etag })).rejects.toMatchObject(refusedWith(404));
    expect(await store.head('k')).toBeNull();
  });

  it('lists a key beside the directory of the same name', async () => {
    for (const key of ['a/b', 'a']) await store.put(key, body, OVERWRITE);
    expect((await store.list({ prefix: '' })).objects.map(({ key }) => key)).toEqual(['a', 'a/b']);
  });

  it('lets one of many racing creators win, and tells the others that their condition failed', async () => {
    const create = () =>
      store.put('k', body, { kind: 'create' }).then(
        () => 'created',
        (error) => error.code,
      );
    const outcomes = await Promise.all(Array.from({ length: 16 }, create));
    expect(outcomes.sort()).toEqual(['created', ...Array(15).fill('precondition_failed')]);
  });

  it('writes once after a 409, which the SDK does not retry', async ({ onTestFinished }) => {
    let conflicts = 2;
    aws.proxy.decide = ({ method }) =>
      method === 'PUT' && conflicts-- > 0 ? { kind: 'refuse', status: 409 } : undefined;
    onTestFinished(() => {
      aws.proxy.decide = () => undefined;
    });
    await new S3AgentFileStore(bucket).writeFile('k', 'x', { overwrite: false });
    expect([conflicts, (await store.versions('k')).versions.length]).toEqual([-1, 1]);
  });
});
