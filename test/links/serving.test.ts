import { randomBytes } from 'node:crypto';
import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { describe, expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { sweep } from '../../functions/local/sweep.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { backends, quickFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { everyKey } from '../tenants/users.js';
import { CONTENT, DAY_MS, FILE, listPaths, makeLink, openLinks } from './support.js';

describe.each(backends)('on $name', ({ open }) => {
  it('gives its own version after an overwrite, a move and a delete, until the last name is purged', async () => {
    const { api } = await openLinks({ store: await open() });
    const link = await makeLink(api);
    for (const change of [
      () => api.write(FILE, 'the second plan'),
      () => api.post('/v1/move', { from: 'reports', to: 'old' }),
      () => api.write(FILE, 'another file'),
      () => api.remove('old/plan.txt'),
    ]) {
      expect((await change()).status).toBe(200);
      expect((await link.open()).text).toBe(CONTENT);
    }
    expect((await api.call('DELETE', '/v1/versions/old/plan.txt')).status).toBe(200);
    expect([(await link.open()).status, await listPaths(api)]).toEqual([404, []]);
  });

  it('stays ended when a purged file is written again with the same bytes', async () => {
    const { api } = await openLinks({ store: await open() });
    const link = await makeLink(api);
    await api.call('DELETE', `/v1/versions/${FILE}`);
    await api.write(FILE, CONTENT);
    expect((await link.open()).status).toBe(404);
  });
});

it.skipIf(!minioUrl)('gives no other bytes from a bucket without versioning', async () => {
  const { api } = await openLinks({ store: new S3ObjectStore(await createBucket({ versioned: false })) });
  const link = await makeLink(api);
  expect((await link.open()).text).toBe(CONTENT);
  await api.write(FILE, 'the other plan');
  expect(await link.open()).toMatchObject({ status: 404, text: expect.stringContaining('no longer kept') });
});

it.skipIf(!minioUrl)('keeps the version of a file that is older than the versioning of its bucket', async () => {
  const { bucket, client } = await createBucket({ versioned: false });
  await new S3ObjectStore({ bucket, client }).put('files/t/old', Buffer.from('early'), { kind: 'create' });
  await client.send(new PutBucketVersioningCommand({ Bucket: bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  const { api } = await openLinks({ store: new S3ObjectStore({ bucket, client }) });
  const link = await makeLink(api, 'old');
  await api.write('old', 'later');
  expect([(await link.open()).text, (await link.open({ range: 'bytes=1-' })).text]).toEqual(['early', 'arly']);
});

it('keeps the bytes of a file that another program wrote, and changes without changing its size or time', async () => {
  const folder = quickFolder();
  const { api } = await openLinks({ env: { AFS_STORAGE: folder } });
  const path = join(folder, 'files/t/outside.txt');
  const save = (text: string) => {
    writeFileSync(path, text);
    utimesSync(path, 1_700_000_000, 1_700_000_000);
    return statSync(path).ctimeMs;
  };
  const first = save('public');
  const link = await makeLink(api, 'outside.txt');
  while (save('secret') === first);
  expect([(await api.read('outside.txt')).text, (await link.open()).text]).toEqual(['secret', 'public']);
});

it('says so when its version has expired, and its record goes after a month', async () => {
  const env = { AFS_RETENTION_DAYS: '1' };
  const { app, api, admin, time } = await openLinks({ env });
  const rooted = await admin.issue('t', { root: 'reports' });
  const links = [await makeLink(api), await makeLink(rooted, 'plan.txt')];
  await api.write(FILE, 'the second plan');
  const countRecords = async () =>
    (await everyKey(app.store, ['state/'])).filter((key) => key.includes('/links/')).length;
  time.ahead = 2 * DAY_MS;
  await sweep(app, readConfig(env));
  for (const link of links) expect((await link.open()).text).toContain('no longer kept');
  expect(await countRecords()).toBe(3);
  time.ahead = 32 * DAY_MS;
  await sweep(app, readConfig(env));
  expect(await countRecords()).toBe(0);
});

it.each([
  ['page.html', 'page.html', 'page.html'],
  ["Umsätze 'März' 100%;.csv", 'Umsatze _Marz_ 100__.csv', 'Ums%C3%A4tze%20%27M%C3%A4rz%27%20100%25%3B.csv'],
  ['报告 "1".svg', '__ _1_.svg', '%E6%8A%A5%E5%91%8A%20%221%22.svg'],
])('sends %s as an attachment that nothing runs or keeps', async (name, ascii, encoded) => {
  const { api } = await openLinks();
  await api.write(`private/${name}`, '<script>');
  const { headers, text } = await (await makeLink(api, `private/${name}`)).open();
  expect(text).toBe('<script>');
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-disposition': `attachment; filename="${ascii}"; filename*=UTF-8''${encoded}`,
    'content-type': name.endsWith('.csv') ? 'text/csv' : 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
  });
  expect([...headers.values()].join()).not.toContain('private');
});

it.each(backends)(
  'takes HEAD and Range, sends an empty and a large file, and passes over a query, on $name',
  async ({ open }) => {
    const { api, app } = await openLinks({ store: await open() });
    const { versionId } = (await api.write('a', 'an older version')).json;
    const large = randomBytes(9 * 1024 * 1024);
    await app.store.put('files/t/a', large, { kind: 'overwrite' });
    const link = await makeLink(api, 'a');
    const added = await api.as(undefined).get(`${new URL(link.url).pathname}?utm_source=mail&version=${versionId}`);
    expect(added.bytes.equals(large)).toBe(true);
    expect((await link.open({}, 'HEAD')).headers.get('content-length')).toBe(String(large.length));
    expect(await link.open({ range: 'bytes=-3' })).toMatchObject({ status: 206, bytes: large.subarray(-3) });
    expect((await link.open({ range: 'bytes=99999999-' })).status).toBe(416);
    await api.write('empty', '');
    expect(await (await makeLink(api, 'empty')).open()).toMatchObject({ status: 200, text: '' });
  },
);

it('stores and logs no secret, and opens for nothing but the whole URL', async () => {
  const lines: string[] = [];
  const log = (...line: unknown[]) => void lines.push(JSON.stringify(line));
  const { app, api, admin } = await openLinks({ logger: { info: log, error: log } });
  await admin.tenant('other', { links: true });
  const answers = [
    (await api.post('/v1/links', { path: FILE }, { 'idempotency-key': 'a' })).json,
    (await api.tool('file_access_link', { fileName: FILE }, { 'idempotency-key': 'b' })).json.result,
  ];
  const refusals = new Set<string>();
  for (const { id, url } of answers) {
    const secret = url.split('.').at(-1);
    expect((await api.as(undefined).get(new URL(url).pathname)).text).toBe(CONTENT);
    for (const token of [
      id,
      `t.${id}`,
      `t.${id}.${'0'.repeat(32)}`,
      `other.${id}.${secret}`,
      `nobody.${id}.${secret}`,
    ]) {
      const { status, headers, text } = await api.get(`/v1/shared/${token}`);
      refusals.add(`${status} ${headers.get('content-type')} ${text}`);
    }
    const stored = await Promise.all((await everyKey(app.store, [''])).map((key) => app.store.get(key)));
    const kept = stored.map((object) => object?.key + Buffer.from(object?.body ?? '').toString());
    expect([...kept, ...lines, (await api.get('/v1/links')).text].join()).not.toContain(secret);
    expect(lines.join()).toContain(`"link":"${id}"`);
  }
  expect([...refusals]).toEqual([expect.stringMatching(/^404 text\/plain; charset=utf-8 This link does not work/)]);
});

it("counts a link's requests apart from the tenant's own", async () => {
  const { api, change } = await openLinks();
  const link = await makeLink(api);
  await change({ settings: { requestsPerMinute: 2 } });
  expect([(await link.open()).status, (await link.open()).status]).toEqual([200, 200]);
  const refused = await link.open();
  expect([refused.status, refused.headers.has('retry-after'), refused.text]).toEqual([
    429,
    true,
    'The file cannot be sent just now. Try again in a minute.\n',
  ]);
  expect((await api.read(FILE)).status).toBe(200);
});

it('has the address that AFS_PUBLIC_URL names', async () => {
  const { api } = await openLinks({ env: { AFS_PUBLIC_URL: 'https://example.com/files/' } });
  expect((await makeLink(api)).url).toMatch(/^https:\/\/example\.com\/files\/v1\/shared\/t\./);
});
