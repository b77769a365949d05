import { setTimeout } from 'node:timers/promises';
import { S3Client } from '@aws-sdk/client-s3';
import { afterEach, describe, expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { filesIn } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { type Fault, type S3Proxy, startS3Proxy } from '../support/s3-proxy.js';
import { openService } from '../support/service.js';

describe.skipIf(!minioUrl)('through a faulty network', () => {
  let proxy: S3Proxy;
  afterEach(() => proxy.close());

  async function setUp({ versioned = true, ownClient = false, timeoutMs = 1500 } = {}) {
    const made = await createBucket({ versioned });
    proxy = await startS3Proxy(made.endpoint);
    const client = ownClient
      ? new S3Client({ endpoint: proxy.url, forcePathStyle: true })
      : createS3Client({ endpoint: proxy.url });
    const store = new S3ObjectStore({ bucket: made.bucket, client, timeoutMs });
    const direct = { ...withPrefix(new S3ObjectStore(made), 'files/t/'), location: 'rival' };
    return { store, files: filesIn(store), direct, rival: filesIn(store, { store: direct }) };
  }
  const failNext = (method: string, fault: Fault) => {
    proxy.decide = (request) => {
      if (request.method !== method) return undefined;
      proxy.decide = () => undefined;
      return fault;
    };
  };

  it.each(['drop-answer', 'stall-answer', 'fail-after', 'reset', 'stall'] as const)(
    'appends once after %s',
    async (kind) => {
      const { files } = await setUp();
      failNext('PUT', { kind });
      await files.append('f', 'once');
      expect(await files.readText('f')).toBe('once');
    },
  );

  it.each(['list', 'listVersions'] as const)(
    'gives a slow %s longer on each try, until the deadline',
    async (method) => {
      const { store, direct } = await setUp({ timeoutMs: 200 });
      await direct.put('f', Buffer.from('text'), { kind: 'create' });
      proxy.decide = () => setTimeout(500, undefined);
      expect(JSON.stringify(await store[method]({ prefix: '' }))).toContain('files/t/f');
      expect(proxy.requests.length).toBeGreaterThanOrEqual(3);

      proxy.decide = () => ({ kind: 'stall' });
      proxy.requests.length = 0;
      const stalled = store[method]({ prefix: '', signal: AbortSignal.timeout(1000) });
      await expect(stalled).rejects.toMatchObject({ code: 'unavailable' });
      expect(proxy.requests.length).toBeLessThanOrEqual(3);
    },
  );

  it.each([409, 500, 503])('tries again after a %i', async (status) => {
    const { files } = await setUp();
    failNext('PUT', { kind: 'refuse', status });
    await files.append('f', 'once');
    expect(await files.readText('f')).toBe('once');
  });

  it("does not take its own create for another's, even on a client with the SDK's retries", async () => {
    const { files, rival } = await setUp({ ownClient: true });
    failNext('PUT', { kind: 'drop-answer', landed: () => rival.append('f', ' and theirs') });
    // The rival's ETag must not be passed off as ours.
    expect(await files.write('f', 'ours', { overwrite: false })).toEqual({ path: 'f', created: true });
    expect([await files.readText('f'), proxy.requests.filter(({ method }) => method === 'PUT').length]).toEqual([
      'ours and theirs',
      1,
    ]);
  });

  it.each([
    [true, 'ok'],
    [false, 'outcome_unknown'],
  ])('with the trail overrun and versioning %s, answers %s', async (versioned, expected) => {
    const { files, direct } = await setUp({ versioned });
    await files.write('f', 'start ');
    const landed = async () => direct.put('f', Buffer.from('start once by another tool'), { kind: 'overwrite' });
    failNext('PUT', { kind: 'drop-answer', landed });
    expect(
      await files.append('f', 'once').then(
        () => 'ok',
        (error) => error.code,
      ),
    ).toBe(expected);
    expect(await files.readText('f')).toBe('start once by another tool');
  });

  it('does not delete, a second time, a file that a rival made again', async () => {
    const { files, rival } = await setUp();
    await files.write('f', 'old');
    failNext('DELETE', { kind: 'drop-answer', landed: () => rival.write('f', 'new') });
    expect([await files.delete('f'), await files.readText('f')]).toEqual([true, 'new']);
  });

  it('takes along a line that was appended in the middle of a move', async () => {
    const { files, rival } = await setUp();
    await files.write('from', 'a');
    proxy.decide = async ({ method }) => {
      if (method !== 'DELETE') return undefined;
      proxy.decide = () => undefined;
      await rival.append('from', 'b');
    };
    await files.move('from', 'to');
    expect([await files.readText('from'), await files.readText('to')]).toEqual([null, 'ab']);
  });

  it('keeps both names, and says so, when a move cannot delete', async () => {
    const { files } = await setUp();
    await files.write('from', 'a');
    proxy.decide = ({ method }) => (method === 'DELETE' ? { kind: 'refuse', status: 403 } : undefined);
    await expect(files.move('from', 'to')).rejects.toMatchObject({
      code: 'outcome_unknown',
      message: expect.stringContaining('copied'),
    });
    expect([await files.readText('from'), await files.readText('to')]).toEqual(['a', 'a']);
  });

  it('gives up after a bounded number of refused puts, and says that nothing was written', async () => {
    const { files } = await setUp();
    proxy.decide = ({ method }) => (method === 'PUT' ? { kind: 'refuse', status: 503 } : undefined);
    await expect(files.write('f', 'x')).rejects.toMatchObject({ code: 'unavailable' });
    expect(proxy.requests.filter(({ method }) => method === 'PUT')).toHaveLength(8);
  });

  it('reads a whole file after a cut body', async () => {
    const { files } = await setUp();
    await files.write('f', 'x'.repeat(100_000));
    failNext('GET', { kind: 'cut-body' });
    expect(await files.readText('f')).toHaveLength(100_000);
  });

  it.each<Fault>([{ kind: 'refuse', status: 500 }, { kind: 'refuse', status: 403 }, { kind: 'stall' }])(
    'answers unavailable, never "not found" or an empty list, on %j',
    async (fault) => {
      const { store } = await setUp();
      const { key } = await (await openService({ store })).admin.tenant('t');
      const api = (await openService({ store, env: { AFS_REQUEST_TIMEOUT_MS: '700' } })).admin.as(key);
      proxy.decide = ({ url }) => (url.includes('control') ? undefined : fault);
      const answers = await Promise.all([
        api.read('f'),
        api.get('/v1/files'),
        api.remove('f'),
        api.write('f', 'x'),
        api.tool('READ', { path: 'f' }),
        api.tool('FileAccess_ListFiles'),
      ]);
      expect(answers.map(({ status, code }) => `${status} ${code}`)).toEqual(Array(6).fill('503 unavailable'));
    },
  );
});
