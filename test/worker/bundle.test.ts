import { text } from 'node:stream/consumers';
import { PutBucketNotificationConfigurationCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import pMap from 'p-map';
import { Webhook } from 'standardwebhooks';
import { expect, it, onTestFinished } from 'vitest';
import { AgentFileStoreService } from '../../infra/index.js';
import { makeScannedPdf } from '../documents/make-scan.js';
import { serveOnLoopback } from '../support/aws-stand-ins.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';
import { allows, standInFor } from '../support/deployment.js';
import { spawnLambda } from '../support/lambda.js';
import { minioUrl, startMinio } from '../support/minio.js';
import { waitFor } from '../support/processes.js';
import { notificationOf, spawnWorker } from '../support/worker.js';
import { found } from '../tenants/users.js';
import { asciiPdf } from '../views/samples.js';
import { openEndpoint } from './fixture.js';

/** Both bundles, with the template's roles, over a MinIO that reports what the template asks a bucket to report. */
async function deploy() {
  const bundle = await bundleFolder();
  const stack = new Stack(new App({ outdir: scratchFolder() }), 'Test');
  new AgentFileStoreService(stack, 'Service', { bundleFolder: bundle, prefix: 'under' });
  const template = Template.fromStack(stack).toJSON();
  const queue: string[] = [];
  const listener = await serveOnLoopback(async (request, response) => {
    if (request.method === 'POST') queue.push(await text(request));
    response.end();
  });
  const minio = await startMinio({
    MINIO_NOTIFY_WEBHOOK_ENABLE_QUEUE: 'on',
    MINIO_NOTIFY_WEBHOOK_ENDPOINT_QUEUE: listener.url,
  });
  onTestFinished(() => minio.stop().then(listener.close));
  const front = await standInFor(template, minio.url);
  const back = await standInFor(template, minio.url, front.bucket, 'WorkerRole');
  const asked = template.Resources.ServiceBucket91D6FFCF.Properties.NotificationConfiguration.QueueConfigurations;
  const QueueConfigurations = asked.map(({ Event, Filter }) => ({
    QueueArn: 'arn:minio:sqs::QUEUE:webhook',
    Events: [Event],
    Filter: { Key: { FilterRules: Filter.S3Key.Rules } },
  }));
  const input = { Bucket: front.bucket.bucket, NotificationConfiguration: { QueueConfigurations } };
  await front.bucket.client.send(new PutBucketNotificationConfigurationCommand(input));
  const [lambda, worker] = await Promise.all([spawnLambda(front.env), spawnWorker(bundle, back.env)]);
  onTestFinished(async () => void (await Promise.all([lambda.stop(), worker.stop(), front.close(), back.close()])));
  const take = (count: number) => waitFor('the notifications', () => (queue.length >= count ? queue.splice(0) : null));
  return { front, back, lambda, worker, take };
}

it.skipIf(!minioUrl)("handles a real bucket's notifications, within its role", { timeout: 300_000 }, async () => {
  const { front, back, lambda, worker, take } = await deploy();
  const { bucket: Bucket, client } = front.bucket;
  const endpoint = await openEndpoint();
  const settings = { webhook: { url: endpoint.url } };
  const { webhookSecret } = (await lambda.admin.post('/v1/tenants', { id: 't', settings })).json;
  const api = await lambda.admin.issue('t');
  const odd = 'a b+c%20é.txt';
  const { etag, versionId } = (await api.write(odd, '')).json;
  await api.write('birds.pdf', asciiPdf());
  await api.write('.afs-worker-check', 'x');
  const notes = Array.from({ length: 40 }, (_, at) => `under/files/t/notes/${at}.md`);
  await pMap(notes, (Key) => client.send(new PutObjectCommand({ Bucket, Key, Body: Key })), { concurrency: 8 });
  expect((await lambda.admin.get('/v1/tenants/t/worker')).json).toEqual({ enabled: true });

  const strangers = [notificationOf(Bucket, 'under/files/nobody/a'), notificationOf('other', 'under/files/t/a')];
  expect(await worker.handle([...(await take(43)), ...strangers])).toEqual([]);
  const events = endpoint.received.map(({ body, headers }) => new Webhook(webhookSecret).verify(body, headers));
  expect(events).toHaveLength(43);
  expect(events).toContainEqual(
    expect.objectContaining({ data: { tenant: 't', path: odd, size: 0, etag, versionId } }),
  );
  expect((await lambda.admin.get('/v1/tenants/t/worker')).json.seenAt).toMatch(/Z$/);
  const before = front.proxy.requests.length;
  expect(await found(api, 'heron')).toEqual(['birds.pdf']);
  expect(front.proxy.requests.slice(before).filter(({ url }) => url.includes('/under/files/'))).toEqual([]);

  // A delete, and a purge of one version. That these are the only messages shows that the worker's writes sent none.
  endpoint.received.length = 0;
  await api.remove(odd);
  await api.call('DELETE', '/v1/versions/birds.pdf');
  const removals = await take(2);
  endpoint.answer = () => 503;
  expect([removals.length, (await worker.handle(removals)).sort()]).toEqual([2, [0, 1]]);
  expect(endpoint.told().sort()).toEqual([`file.deleted ${odd}`, 'file.deleted birds.pdf']);

  const uses = (role: string) => back.uses().filter((use) => use.role === role);
  for (const role of ['WorkerRole', 'TenantRole'] as const) {
    expect(uses(role).filter((use) => !back.statementsOf(role).some((it) => allows(it, use)))).toEqual([]);
  }
  // It is Lambda itself that polls the queue and writes the log. S3 needs ListBucket to answer 404 for a missing record.
  const granted = back.statementsOf('WorkerRole').flatMap(({ Action }) => Action);
  expect(new Set(uses('WorkerRole').flatMap(({ action }) => (action === 's3:ListBucket' ? [] : action)))).toEqual(
    new Set(granted.filter((action) => !/^(logs:|sqs:|s3:ListBucket$)/.test(action))),
  );
  const written = back.uses().filter(({ action }) => /Put|Delete/.test(action));
  expect(written.filter(({ resource }) => !resource.includes('/under/cache/t/'))).toEqual([]);
});

it.skipIf(!minioUrl)(
  "reads scans from their queue, within the roles and a mount's session",
  { timeout: 300_000 },
  async () => {
    const { front, back, lambda, worker, take } = await deploy();
    const api = await lambda.admin.tenant('t');
    const guest = await lambda.admin.tenant('guest', {
      mounts: [{ path: 'shared', tenant: 't', directory: 'public' }],
    });
    await api.write('public/a.pdf', await makeScannedPdf('A heron stands here.'));
    expect([await worker.handle(await take(1)), back.scanMessages.length]).toEqual([[], 1]);
    expect((await guest.post('/v1/search', { pattern: 'heron' })).json).toMatchObject({
      complete: false,
      unreadPages: 1,
    });
    expect(front.scanMessages).toEqual(back.scanMessages);
    expect(await worker.handle(back.scanMessages)).toEqual([]);
    expect([await found(guest, 'heron'), await found(api, 'heron')]).toEqual([['shared/a.pdf'], ['public/a.pdf']]);
    for (const side of [front, back]) {
      expect(side.uses().filter((use) => !side.statementsOf(use.role).some((it) => allows(it, use)))).toEqual([]);
    }
  },
);
