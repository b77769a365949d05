import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { type Finding, runDoctor } from '../../clients/cli/doctor/doctor.js';
import { buildCommand } from '../cli/command.js';
import { ADMIN_KEY } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { startS3Proxy } from '../support/s3-proxy.js';
import { spawnServer } from '../support/service.js';

const troubles = (findings: Finding[]) =>
  Object.fromEntries(
    findings
      .filter(({ status }) => status !== 'ok')
      .map(({ check, status, detail }) => [check, `${status}: ${detail}`]),
  );

it('finds the local server by itself, passes, and leaves no tenant behind', async () => {
  const cwd = scratchFolder();
  const server = await spawnServer({ AFS_LOG_LEVEL: 'error' }, cwd);
  const command = await buildCommand();
  const doctor = (AFS_ADMIN_KEY: string) =>
    spawnSync(process.execPath, [command, 'doctor'], {
      cwd,
      env: { ...process.env, AFS_ADMIN_KEY },
      encoding: 'utf8',
    });
  try {
    expect(doctor(ADMIN_KEY)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1 with a warning, 0 failed'),
    });
    expect((await server.admin.get('/v1/tenants')).json.tenants).toMatchObject([{ id: 'default' }]);
    expect(doctor('wrong')).toMatchObject({ status: 1, stdout: expect.stringContaining('The key is wrong') });
  } finally {
    await server.stop();
  }
});

describe.skipIf(!minioUrl)('over a bucket', () => {
  it('fails without versioning', async () => {
    const lambda = await spawnLambda({ ...(await createBucket({ versioned: false })).env, AFS_WORKER: 'false' });
    const findings = await runDoctor({ url: lambda.url, adminKey: ADMIN_KEY }).finally(() => lambda.stop());
    expect(troubles(findings)).toEqual({
      versioning: expect.stringContaining('failed: The bucket keeps no versions'),
      'IAM keeps them apart too': expect.stringContaining('warning'),
      'the worker': expect.stringContaining('warning: It is switched off'),
    });
  });

  it('warns of a server that takes a write whose condition does not hold', async () => {
    const { env } = await createBucket();
    const careless = await startS3Proxy(minioUrl as string);
    careless.decide = ({ url }) => (/guarded.*X-Amz-Signature/.test(url) ? { kind: 'refuse', status: 200 } : undefined);
    const lambda = await spawnLambda({ ...env, AWS_ENDPOINT_URL_S3: careless.url, AFS_WORKER: 'false' });
    const findings = await runDoctor({ url: lambda.url, adminKey: ADMIN_KEY }).finally(() => lambda.stop());
    await careless.close();
    expect(troubles(findings)['storage honours conditions']).toContain(
      'warning: The S3 server ignores If-None-Match and If-Match',
    );
  });
});
