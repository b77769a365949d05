import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { runDoctor } from '../../clients/cli/doctor/doctor.js';
import { PIECE_BYTES } from '../../functions/storage/bodies.js';
import { AgentFileStoreService } from '../../infra/index.js';
import { checkLinksOnLambda } from '../links/on-lambda.js';
import { ADMIN_KEY, type Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { bundleFolder } from '../support/builds.js';
import { allows, type Deployment, standInFor } from '../support/deployment.js';
import { type LambdaProcess, spawnLambda } from '../support/lambda.js';
import { minioUrl } from '../support/minio.js';
import { waitFor } from '../support/processes.js';

describe.skipIf(!minioUrl)("the bundle, with the template's own environment and roles", () => {
  let deployment: Deployment;
  let lambda: LambdaProcess;

  beforeAll(async () => {
    const stack = new Stack(new App({ outdir: scratchFolder() }), 'Test');
    new AgentFileStoreService(stack, 'Service', { bundleFolder: await bundleFolder(), prefix: 'under' });
    deployment = await standInFor(Template.fromStack(stack).toJSON(), minioUrl as string);
    // No queue stands in here.
    lambda = await spawnLambda({ ...deployment.env, AFS_WORKER: 'false' });
  });
  afterAll(() => Promise.all([lambda.stop(), deployment.close()]));

  /** A write whose answer is lost, and that another tool replaces, sends the service to the record's versions. */
  function loseOneAnswer(Key: string): void {
    const { proxy, bucket } = deployment;
    const landed = async () => {
      proxy.decide = () => undefined;
      const stored = await bucket.client.send(new GetObjectCommand({ Bucket: bucket.bucket, Key }));
      await bucket.client.send(
        new PutObjectCommand({ Bucket: bucket.bucket, Key, Body: await stored.Body?.transformToString() }),
      );
    };
    proxy.decide = ({ method, url }) =>
      method === 'PUT' && url.includes(Key) ? { kind: 'drop-answer', landed } : undefined;
  }

  /** A large file is copied in parts, and the upload is aborted when one is refused. */
  async function failLargeCopy(api: Api): Promise<void> {
    const { proxy, bucket } = deployment;
    const Body = Buffer.alloc(PIECE_BYTES + 1);
    await bucket.client.send(new PutObjectCommand({ Bucket: bucket.bucket, Key: 'under/files/acme/large', Body }));
    proxy.decide = ({ url }) => (url.includes('partNumber=2') ? { kind: 'refuse', status: 403 } : undefined);
    expect((await api.post('/v1/copy', { from: 'large', to: 'copy' })).code).toBe('unavailable');
    expect((await api.read('copy')).status).toBe(404);
  }

  it('is granted every action that it uses, and uses every action that it is granted', async () => {
    loseOneAnswer('under/control/tenants/acme.json');
    const api = await lambda.admin.tenant('acme', { storageQuotaBytes: 1e8 });
    for (const text of ['one', 'two']) await api.write('a.txt', text, { 'x-change-set': text });
    expect((await api.post('/v1/search', { pattern: 'two' })).json.results).toHaveLength(1);
    expect((await api.post('/v1/changes/two/undo')).status).toBe(200);
    expect((await api.remove('a.txt')).status).toBe(200);
    await failLargeCopy(api);
    expect((await lambda.admin.get('/v1/tenants')).json.tenants).toHaveLength(1);
    expect((await api.post('/v1/tokens')).status).toBe(201);
    expect((await lambda.admin.call('DELETE', `/v1/tenants/acme/keys/${api.key?.split('.')[2]}`)).status).toBe(200);
    expect((await lambda.admin.call('DELETE', '/v1/tenants/acme')).status).toBe(200);

    for (const role of ['FunctionRole', 'TenantRole'] as const) {
      const statements = deployment.statementsOf(role);
      const uses = deployment.uses().filter((use) => use.role === role);
      expect(uses.filter((use) => !statements.some((statement) => allows(statement, use)))).toEqual([]);
      // It is the Lambda runtime that writes the log. The worker's test has the queue of scans.
      const granted = statements.flatMap(({ Action }) => Action).filter((action) => !/^(logs|sqs):/.test(action));
      expect(new Set(uses.map(({ action }) => action))).toEqual(new Set(granted));
    }
    expect(deployment.uses().filter(({ action }) => action === 'sts:AssumeRole')).toHaveLength(1);
  });

  it('serves links within its roles and sessions', () => checkLinksOnLambda(lambda));

  it('passes doctor with no warning but that the worker is off', async () => {
    const findings = await runDoctor({ url: lambda.url, adminKey: ADMIN_KEY });
    expect(findings.filter(({ status }) => status !== 'ok')).toMatchObject([
      { check: 'the worker', status: 'warning' },
    ]);
    expect(findings).toContainEqual({ check: 'IAM keeps them apart too', status: 'ok' });
  });

  it('writes a line and its metrics for a request, as JSON, and no secret', async () => {
    const api = await lambda.admin.tenant('logged');
    const requestId = (await api.tool('file_access_read', { fileName: 'a\n.txt' })).headers.get('x-request-id');
    const pattern = new RegExp(`^.*"message":"request".*${requestId}.*\n.*\n`, 'm');
    const [written] = await waitFor('the log', () => pattern.exec(lambda.output()));
    expect(
      written
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { level: 'INFO', service: 'Test-Service', tenant: 'logged', route: 'callTool', status: 200 },
      { _aws: { CloudWatchMetrics: [{ Namespace: 'AgentFileStore' }] }, service: 'Test-Service', Requests: 1 },
    ]);
    for (const secret of [ADMIN_KEY, api.key]) expect(lambda.output()).not.toContain(secret);
  });
});
