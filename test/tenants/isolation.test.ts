import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bucketStorage } from '../../functions/aws/bucket-storage.js';
import { storedSecret } from '../../functions/aws/stored-secret.js';
import { TenantSessions } from '../../functions/aws/tenant-sessions.js';
import { rootFolder } from '../../functions/layers/roots.js';
import { createS3Client, statusOf } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import type { Storage } from '../../functions/tenants/layout.js';
import { startStsAndSecrets } from '../support/aws-stand-ins.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';

const roleArn = 'arn:aws:iam::123456789012:role/tenant';
const [bytes, overwrite] = [Buffer.from('x'), { kind: 'overwrite' } as const];

async function expectRefused(calls: (() => Promise<unknown>)[]): Promise<void> {
  for (const call of calls) {
    const status = () =>
      call().then(
        () => 200,
        (error) => statusOf(error.cause),
      );
    // MinIO hangs up after a refusal, which may fail the next write before it is judged.
    expect((await status()) ?? (await status())).toBe(403);
  }
}

describe.skipIf(!minioUrl)("a tenant's session, from MinIO's STS", () => {
  let storage: Storage;
  let bucket: string;
  let time = Date.now();

  beforeAll(async () => {
    Object.assign(process.env, { AWS_ENDPOINT_URL_S3: minioUrl, AWS_ENDPOINT_URL_STS: minioUrl });
    ({ bucket } = await createBucket());
    storage = bucketStorage({ bucket, prefix: '', timeoutMs: 5000, tenantRole: { roleArn } }, () => time);
  });

  it.each([
    'files/acme-2/a',
    'state/other/a',
    'cache/other/a',
    'draft/acme-2/a',
    'draft/other/draft/acme/a',
    'control/tenants/acme.json',
    'files/acme',
  ])('gets a 403 for %s, whatever it asks', async (key) => {
    const { versionId } = await storage.control.put(key, bytes, overwrite);
    const { store } = await storage.rootFor('acme');
    const calls = [
      () => store.get(key),
      () => store.get(key, { versionId }),
      () => store.head(key),
      () => store.put(key, bytes, overwrite),
      () => store.delete(key),
      () => store.versions(key),
      () => store.list({ prefix: key }),
      () => store.list({ prefix: '' }),
    ];
    await expectRefused(calls);
    await storage.control.purge(key);
  });

  it('reaches its own four prefixes, where a missing key is missing and not refused', async () => {
    const { store } = await storage.rootFor('own');
    for (const key of ['files/own/a', 'state/own/a', 'cache/own/a', 'draft/own/a']) {
      expect(await store.get(key)).toBeNull();
      await store.put(key, bytes, overwrite, { expiry: 'receipt' });
      expect((await store.get(key))?.size).toBe(1);
    }
  });

  it("reads a mounted directory and keeps that one's cache, and is refused all else of the source", async () => {
    const { store } = await storage.rootFor('library', '手册');
    const [file, cached] = ['files/library/手册/a', `cache/library/${rootFolder('手册')}a`];
    const drafted = 'draft/library/entries/d/手册/=/a';
    const outside = ['files/library/手册2/a', 'files/library/a', 'cache/library/search/a', 'state/library/a', drafted];
    for (const key of [file, ...outside]) await storage.control.put(key, bytes, overwrite);
    await store.put(cached, bytes, overwrite);
    expect([(await store.get(file))?.size, (await store.get(cached))?.size]).toEqual([1, 1]);
    expect(await store.get(`${file}-missing`)).toBeNull();
    expect((await store.list({ prefix: 'files/library/手册/' })).objects).toHaveLength(1);
    const refused = [
      () => store.put(file, bytes, overwrite),
      () => store.delete(file),
      () => store.list({ prefix: 'files/library/' }),
      () => store.list({ prefix: 'draft/library/' }),
      () => store.put(drafted, bytes, overwrite),
      ...outside.map((key) => () => store.get(key)),
    ];
    await expectRefused(refused);
  });

  it('is reused, and replaced well before it expires', async () => {
    const first = await storage.rootFor('reused');
    time += 39 * 60_000;
    expect(await storage.rootFor('reused')).toBe(first);
    time += 60_000;
    expect(await storage.rootFor('reused')).not.toBe(first);
  });

  it('tells a missing key from a refused one where the server answers 403 to both', async () => {
    const proxy = await startS3Proxy(minioUrl as string);
    const store = new S3ObjectStore({ bucket, client: createS3Client({ endpoint: proxy.url }) });
    await store.put('there', bytes, overwrite);
    proxy.decide = ({ url }) => (url.includes('list-type') ? undefined : { kind: 'refuse', status: 403 });
    expect([await store.get('the'), await store.head('the')]).toEqual([null, null]);
    await expect(store.get('there')).rejects.toMatchObject({ code: 'unavailable' });
    await proxy.close();
  });
});

it('fits the longest names in the 2,048 characters of a session policy, and takes no wildcard for an id', async () => {
  const keyArn = `arn:aws-us-gov:kms:us-gov-west-1:123456789012:key/mrk-${'0'.repeat(32)}`;
  const isolation = {
    roleArn: 'arn:aws-us-gov:iam::1:role/r',
    bucket: 'b'.repeat(63),
    prefix: `${'p'.repeat(64)}/`,
    keyArn,
  };
  const policies: string[] = [];
  const send = async ({ input }) => {
    policies.push(input.Policy);
    return { Credentials: { AccessKeyId: 'a', SecretAccessKey: 'b', SessionToken: 'c' } };
  };
  const sessions = new TenantSessions(isolation, Date.now, { send } as never);
  await sessions.credentialsFor('t'.repeat(64));
  const withoutKey = new TenantSessions({ ...isolation, keyArn: undefined }, Date.now, { send } as never);
  await withoutKey.credentialsFor('t'.repeat(64));
  await sessions.credentialsFor('t'.repeat(64), 'shared/handbook');
  await expect(sessions.credentialsFor('t'.repeat(64), 'я'.repeat(100))).rejects.toThrow('too long');
  await expect(sessions.credentialsFor('t', 'a*')).rejects.toThrow('wildcards');
  await expect(sessions.credentialsFor('*')).rejects.toThrow('valid tenant id');
  expect(policies.map(({ length }) => length <= 2048)).toEqual([true, true, true]);
  const unbounded = JSON.parse(policies[0] as string).Statement.filter(({ Resource }) => Resource.includes('*'));
  expect(unbounded.flatMap(({ Action }) => Action)).toEqual([
    's3:GetBucketVersioning',
    'kms:Decrypt',
    'kms:GenerateDataKey',
  ]);
});

describe('a stored secret', async () => {
  const secrets: Record<string, string> = { key: 'first' };
  let reads = 0;
  const standIn = await startStsAndSecrets('', secrets, () => reads++);
  process.env.AWS_ENDPOINT_URL_SECRETS_MANAGER = standIn.url;
  afterAll(standIn.close);

  it('is read once, and follows a rotation within 30 seconds', async () => {
    let time = 0;
    const secret = storedSecret('key', () => time);
    expect([await secret(), await secret(), reads]).toEqual(['first', 'first', 1]);
    secrets.key = '{"OPENAI_API_KEY": "second"}';
    time = 30_000;
    expect(await secret()).toBe('second');
  });

  it('is unavailable, rather than absent, while it cannot be read', async () => {
    const secret = storedSecret('later');
    await expect(secret()).rejects.toMatchObject({ code: 'unavailable' });
    secrets.later = 'now there';
    expect(await secret()).toBe('now there');
  });
});
