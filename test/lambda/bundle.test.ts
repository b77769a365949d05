import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { Api } from '../support/api.js';
import { bundleFolder, bundleMetafile } from '../support/builds.js';
import { eventOf, responseOf, sendThrough } from '../support/gateway.js';
import { type LambdaProcess, spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl, type TestBucket } from '../support/minio.js';

it('loads none of the heavy packages for a first read', async () => {
  const { outputs } = await bundleMetafile();
  const entries = /functions\/(lambda|aws\/bucket-storage|http\/routes\/file-content)\.ts$/;
  const loaded = new Set(Object.keys(outputs).filter((name) => entries.test(outputs[name]?.entryPoint ?? '')));
  expect(loaded.size).toBe(3);
  for (const name of loaded) {
    for (const { path, kind } of outputs[name]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  const inputs = [...loaded].flatMap((name) => Object.keys(outputs[name]?.inputs ?? {}));
  expect(inputs.some((input) => input.includes('client-s3'))).toBe(true);
  const heavy =
    /node_modules\/(zod|openai|jose|rate-limiter-flexible|iconv-lite|saxes|yauzl|tesseract\.js-core|@firecrawl|postal-mime|@kenjiuno|htmlparser2|@hyzyla|@imagemagick|@modelcontextprotocol|@aws-sdk\/client-(?!s3))\b/;
  expect(inputs.filter((input) => heavy.test(input))).toEqual([]);
});

it('keeps the query engine out of the main thread, and out of what a worker thread starts with', async () => {
  const { inputs } = await bundleMetafile();
  expect(Object.keys(inputs).filter((input) => /@duckdb|apache-arrow/.test(input))).toEqual([]);
  const folder = await bundleFolder();
  const readCode = (name: string) => readFileSync(join(folder, name), 'utf8');
  const loaded = new Set(['thread.mjs']);
  for (const name of loaded) {
    for (const [, imported] of readCode(name).matchAll(/(?:from|import)"\.\/([^"]+)"/g)) loaded.add(imported as string);
  }
  const names = readdirSync(folder);
  const engine = names.filter((name) => name.endsWith('.mjs') && readCode(name).includes('duckdb_web_open'));
  expect([loaded.size > 1, engine.length, engine.filter((name) => loaded.has(name))]).toEqual([true, 1, []]);
  expect(names.filter((name) => name.startsWith('duckdb'))).toEqual(['duckdb-eh.wasm']);
});

it('stops the start on a bad variable, and names it', async () => {
  await expect(spawnLambda({ AFS_REQUEST_TIMEOUT_MS: 'soon' })).rejects.toThrow('AFS_REQUEST_TIMEOUT_MS is not valid');
});

describe.skipIf(!minioUrl)('the bundle, driven with REST API events', () => {
  let bucket: TestBucket;
  let lambda: LambdaProcess;
  let api: Api;

  beforeAll(async () => {
    bucket = await createBucket();
    lambda = await spawnLambda(bucket.env);
    api = await lambda.admin.tenant('acme');
  });
  afterAll(() => lambda.stop());

  it('takes a right key and refuses a wrong one as the first request of a new instance', async () => {
    await api.write('first.txt', 'x');
    // It has a key's form and names the right record, so only the comparison of hashes can refuse it.
    const wrongKey = api.key.slice(0, -1) + (api.key.endsWith('a') ? 'b' : 'a');
    const statuses = [];
    for (const key of [api.key, wrongKey]) {
      const instance = await spawnLambda(bucket.env);
      onTestFinished(() => instance.stop());
      statuses.push((await new Api(sendThrough(instance.invoke), key).read('first.txt')).status);
    }
    expect(statuses).toEqual([200, 401]);
  });

  it('gives back binary bytes and an empty file as they were', async () => {
    for (const bytes of [randomBytes(300_000), Buffer.alloc(0), Buffer.alloc(16)]) {
      await api.write('data.bin', bytes);
      const read = await api.read('data.bin');
      expect([read.status, read.bytes.equals(bytes)]).toEqual([200, true]);
    }
  });

  it('runs a query', async () => {
    await api.write('sales.csv', 'region,revenue\nNorth,0.10\nNorth,0.20\n');
    const tables = [{ name: 'sales', fileName: 'sales.csv' }];
    const { json } = await api.tool('file_access_query', { tables, sql: 'SELECT sum(revenue) FROM sales' });
    expect(json).toMatchObject({ ok: true, result: { rows: [[0.3]] } });
  });

  it('makes a document of each format', async () => {
    await api.write('chart.png', makeImage('png', 8, 4));
    const markdown = '![Chart](chart.png)\n\n| Sum |\n|---|\n| $48,000.50 |';
    for (const fileName of ['a.docx', 'a.xlsx', 'a.csv']) {
      expect((await api.tool('file_access_create_document', { fileName, markdown })).json.text).toContain('Saved');
      expect((await api.get(`/v1/text/${fileName}`)).text).toContain('$48,000.50');
    }
  });

  it('decodes a path exactly once, and a query not again', async () => {
    const directory = '100% a+b&c=%41';
    const path = `${directory}/日记 #1?.md`;
    expect((await api.write(path, 'x')).json.path).toBe(path);
    const { json } = await api.get(`/v1/files?directory=${encodeURIComponent(directory)}`);
    expect(json.entries).toMatchObject([{ path }]);
  });

  it('refuses dot segments that URL parsing would resolve', async () => {
    expect((await api.call('PUT', '/v1/files/a/%2e%2e/b.txt', 'x')).code).toBe('invalid_path');
  });

  it.each(['/files', '/v1', '/v1/files', '/team/store'])('serves under the base path %s', async (basePath) => {
    const mapped = new Api(sendThrough(lambda.invoke, basePath), api.key);
    expect((await mapped.write('v1/files/a b.txt', 'x')).json.path).toBe('v1/files/a b.txt');
    expect((await mapped.get('/health')).status).toBe(200);
  });

  it('serves under a stage', async () => {
    expect((await Api.at(lambda.url, api.key).write('staged.txt', 'x')).json.path).toBe('staged.txt');
  });

  it('answers HEAD and 304 with a status and no body', async () => {
    const { etag } = (await api.write('a.txt', 'abc')).json;
    const head = await api.call('HEAD', '/v1/files/a.txt');
    expect([head.status, head.headers.get('content-length'), head.text]).toEqual([200, '3', '']);
    expect((await api.read('a.txt', { 'if-none-match': `"${etag}"` })).status).toBe(304);
  });

  it('takes a GET with a body, and a header that is not Latin-1', async () => {
    const event = await eventOf('/health', { body: 'ignored' });
    event.multiValueHeaders = { 'User-Agent': ['浏览器'] };
    expect((await responseOf(await lambda.invoke(event))).status).toBe(200);
  });

  it('refuses a body that the gateway read as text and may have damaged, and stores any other', async () => {
    const asText = new Api(async (path, init) => {
      const event = await eventOf(path, init);
      const body = Buffer.from(event.body ?? '', 'base64').toString();
      return responseOf(await lambda.invoke({ ...event, body, isBase64Encoded: false }));
    }, api.key);
    expect((await asText.write('text.txt', 'héllo 🙂')).status).toBe(200);
    const refusals = [
      await asText.write('text.txt', Buffer.from([0x61, 0xff])),
      await asText.tool('file_access_append', { fileName: 'text.txt', content: '\ufffd' }),
    ];
    for (const { json } of refusals)
      expect(json.error).toMatchObject({ code: 'invalid_request', message: expect.stringContaining('Content-Type') });
    expect((await api.read('text.txt')).text).toBe('héllo 🙂');
    expect((await api.write('text.txt', '\ufffd')).status).toBe(200);
  });

  it.each(['/', '/v1', '/v1/nothing', '/no/such/route'])(
    'answers the unknown path %s with its own 404',
    async (path) => {
      expect((await new Api(sendThrough(lambda.invoke, '/store'), api.key).get(path)).code).toBe('not_found');
    },
  );

  it('streams a file larger than a buffered answer could hold', async () => {
    const Body = randomBytes(9 * 1024 * 1024);
    await bucket.client.send(new PutObjectCommand({ Bucket: bucket.bucket, Key: 'files/acme/large.bin', Body }));
    expect((await api.read('large.bin')).bytes.equals(Body)).toBe(true);
  });
});
