import { execFileSync } from 'node:child_process';
import { ListObjectVersionsCommand } from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { SearchAnswer } from '../../common/contract/search.js';
import { S3AgentFileStore } from '../../functions/library/stores.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import type { Api } from '../support/api.js';
import { filesIn } from '../support/backends.js';
import { type LambdaProcess, spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl, type TestBucket } from '../support/minio.js';
import { type S3Proxy, startS3Proxy } from '../support/s3-proxy.js';
import { tsxArgs } from '../support/service.js';
import { namesIn, numbered } from './fixture.js';

describe.skipIf(!minioUrl)('on S3', () => {
  let bucket: TestBucket;
  let store: S3ObjectStore;
  let proxy: S3Proxy;
  let api: Api;
  const lambdas: LambdaProcess[] = [];

  const fill = (prefix: string, files: Record<string, string>) =>
    pMap(Object.entries(files), ([path, text]) => store.put(prefix + path, Buffer.from(text), { kind: 'overwrite' }), {
      concurrency: 16,
    });
  const newProcess = async () => {
    lambdas.push(await spawnLambda({ ...bucket.env, AWS_ENDPOINT_URL_S3: proxy.url }));
    return (lambdas.at(-1) as LambdaProcess).admin;
  };
  /** The requests that some work makes, as `METHOD key`. */
  const requestsOf = async (work: () => Promise<unknown>) => {
    proxy.requests.length = 0;
    await work();
    return proxy.requests.map(({ method, url }) =>
      /list-type|[?&]versions/.test(url) ? 'LIST' : `${method} ${url.split('?')[0]?.slice(bucket.bucket.length + 2)}`,
    );
  };
  const fileReads = (requests: string[]) => requests.filter((request) => request.startsWith('GET files/'));
  const search = async (caller: Api, pattern: string): Promise<SearchAnswer> =>
    (await caller.post('/v1/search', { pattern })).json;

  beforeAll(async () => {
    bucket = await createBucket();
    store = new S3ObjectStore(bucket);
    proxy = await startS3Proxy(bucket.endpoint);
    api = await (await newProcess()).tenant('t1');
    await fill('files/t1/', numbered(1100));
    await fill('files/t10/', { 'd/0000.txt': 'note 1099' });
    // On a busy machine the first search can meet its deadline before it has packed every file.
    for (let tries = 0; tries < 5; tries++) if ((await search(api, 'note 1099')).complete) break;
  });

  afterAll(() => Promise.all([proxy.close(), ...lambdas.map((lambda) => lambda.stop())]));

  it('a second search of 1,100 files fetches no unchanged file, in this process or a new one', async () => {
    for (const caller of [api, (await newProcess()).as(api.key)]) {
      const requests = await requestsOf(async () =>
        expect(namesIn(await search(caller, 'note 1099'))).toEqual(['d/1099.txt']),
      );
      expect(fileReads(requests)).toEqual([]);
      expect(requests.length).toBeLessThanOrEqual(10);
    }
  });

  it('a search sees what another tool wrote and deleted', async () => {
    await fill('files/t1/', { 'd/0005.txt': 'fresh', 'e/last.txt': 'fresh' });
    await store.delete('files/t1/d/0006.txt');
    const requests = await requestsOf(async () =>
      expect(namesIn(await search(api, 'fresh|^note [56]$'))).toEqual(['d/0005.txt', 'e/last.txt']),
    );
    expect(fileReads(requests)).toHaveLength(2);
  });

  it('a file whose GET fails for good is named in skipped, and found once it can be read', async () => {
    await fill('files/t1/', { 'd/0009.txt': 'elusive' });
    proxy.decide = ({ url }) => (url.includes('/d/0009.txt') ? { kind: 'refuse', status: 500 } : undefined);
    const answer = await search(api, 'elusive');
    proxy.decide = () => undefined;
    expect(answer).toMatchObject({
      results: [],
      complete: false,
      skipped: [{ fileName: 'd/0009.txt', code: 'unavailable' }],
    });
    expect(await search(api, 'elusive')).toMatchObject({ results: [{ fileName: 'd/0009.txt' }], complete: true });
  });

  it('a read makes one request, a change two and on MinIO a check, and a new file a name check too', async () => {
    const fileName = 'w/log.md';
    const sorted = async (work: () => Promise<unknown>) => {
      await api.read('d/0000.txt');
      const requests = (await requestsOf(work)).filter((request) => !request.includes(' control/'));
      return [...requests.slice(0, -1).sort(), requests.at(-1)].map((it) => it?.replace('files/t1/', ''));
    };
    expect(await sorted(() => api.write(fileName, 'a'))).toEqual(['HEAD w', 'HEAD w/log.md', 'LIST', 'PUT w/log.md']);
    expect(await sorted(() => api.read(fileName))).toEqual(['GET w/log.md']);
    const edit = () => api.tool('file_access_replace', { fileName, oldString: 'a', newString: 'b' });
    expect(await sorted(edit)).toEqual(['GET w/log.md', 'PUT w/log.md', 'LIST']);
    const append = await sorted(() => api.tool('file_access_append', { fileName, content: 'c' }));
    expect(append).toEqual(['GET w/log.md', 'PUT w/log.md', 'LIST']);
  });

  it('a purge leaves no old version of any pack', async () => {
    const files = filesIn(store);
    const versions = async () =>
      (
        await bucket.client.send(
          new ListObjectVersionsCommand({ Bucket: bucket.bucket, Prefix: 'cache/t/search/packs/' }),
        )
      ).Versions ?? [];
    await fill('files/t/', numbered(40));
    for (const text of ['secret', 'harmless']) {
      await files.write('x', text);
      await files.search({ pattern: text });
    }
    expect(await versions()).toHaveLength(2);
    await files.history().purge('x');
    expect(await versions()).toMatchObject([{ IsLatest: true }]);
  });

  it('the library keeps packs in memory, and under a cachePrefix for other processes', async () => {
    const options = { bucket: bucket.bucket, client: createS3Client({ endpoint: proxy.url }) };
    await fill('files/memory/', numbered(40));
    const inMemory = new S3AgentFileStore({ ...options, prefix: 'files/memory' });
    const look = () => inMemory.searchFiles('d', 'note 7');
    expect(fileReads(await requestsOf(look))).toHaveLength(40);
    expect(await requestsOf(look)).toEqual(['LIST']);

    await fill('files/stored/', numbered(40));
    const stored = { bucket: bucket.bucket, prefix: 'files/stored', cachePrefix: 'elsewhere' };
    const args = [...tsxArgs('test/search/library-user.ts'), JSON.stringify(stored), 'note 7'];
    // It returns only if no worker, timer or socket keeps that process alive.
    const env = { ...process.env, ...bucket.env };
    expect(execFileSync(process.execPath, args, { env, timeout: 90_000 }).toString()).toBe('d/0007.txt\n');
    const here = new S3AgentFileStore({ ...options, ...stored });
    expect(fileReads(await requestsOf(() => here.searchFiles('d', 'note 7')))).toEqual([]);
  });
});

it.each([
  ['', 'cache'],
  ['a', 'a/cache'],
])('the library refuses the prefix %j with the cachePrefix %j', (prefix, cachePrefix) => {
  expect(() => new S3AgentFileStore({ bucket: 'b', prefix, cachePrefix })).toThrow(/inside the other/);
});
