// What `run.ts` does once the emulator is up. Its argument is the folder of the released source.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { formatFinding } from '../../clients/cli/doctor/doctor.js';
import { Client } from '../../clients/typescript/index.js';
import { shell, step } from '../package/shell.js';
import { PROJECT_ROOT } from '../support/programs.js';
import { cdk, deploy, type Stack } from './cdk.js';
import { tryWorker } from './worker-steps.js';

const release = process.argv[2];
const { Client: ReleasedClient } = await import(join(release, 'functions/client/index.ts'));

/** The checks that cannot pass on MiniStack, with the reason. */
const EXPECTED_WARNINGS: Record<string, string> = {
  'binary bytes with no Content-Type': 'MiniStack passes such a body as text, so the service refuses it.',
};

async function doctor({ url, adminKey }: Stack): Promise<void> {
  const args = ['run', '--silent', 'doctor', '--', '--json'];
  const env = { AFS_URL: url, AFS_ADMIN_KEY: adminKey };
  const findings = JSON.parse(await shell('npm', args, { cwd: PROJECT_ROOT, env }));
  for (const finding of findings)
    console.log(`    ${formatFinding({ ...finding, detail: EXPECTED_WARNINGS[finding.check] ?? finding.detail })}`);
  assert.deepEqual(
    findings.filter(({ status }) => status !== 'ok').map(({ check }) => check),
    Object.keys(EXPECTED_WARNINGS),
  );
}

async function destroy(stack: Stack): Promise<void> {
  await stack.destroy();
  assert.equal((await fetch(`${stack.url}/health`)).status, 404);
}

async function freshStack(): Promise<void> {
  const signIn = { oidcIssuer: 'http://127.0.0.1:9', oidcAudience: 'files', oidcTenantClaim: 'sub' };
  const settings = { prefix: 'under/afs', corsOrigins: 'https://app.example.com', ...signIn };
  const stack = await deploy(PROJECT_ROOT, 'Fresh', settings);
  console.log('ok  cdk deploy, with a prefix and an issuer');
  await step('doctor', () => doctor(stack));
  await step('the OAuth metadata names the stage', async () => {
    const metadata = await (await fetch(`${stack.url}/.well-known/oauth-protected-resource/mcp`)).json();
    assert.match(metadata.resource, /\/prod\/mcp$/);
  });
  await tryWorker(stack, 'under/afs/');

  const changed = await deploy(PROJECT_ROOT, 'Fresh', {
    ...settings,
    worker: 'false',
    throttleRate: '1',
    throttleBurst: '5',
  });
  await step('with the worker switched off, a write and a search still work', async () => {
    const admin = new Client({ url: changed.url, key: changed.adminKey, tenantId: 'indexed' });
    await admin.files.write('later.txt', 'without a worker');
    assert.equal((await admin.search({ pattern: 'without a worker' })).results.length, 1);
    assert.equal((await admin.tenants.worker('indexed')).enabled, false);
  });
  await step("the gateway's throttle answers in our form, with CORS headers", async () => {
    const answers = await Promise.all(Array.from({ length: 12 }, () => fetch(`${changed.url}/health`)));
    const refusal = answers.find(({ status }) => status === 429) ?? assert.fail('Nothing was throttled.');
    assert.equal(refusal.headers.get('access-control-allow-origin'), '*');
    assert.equal((await refusal.json()).error.code, 'quota_exceeded');
  });
  await step('cdk destroy', () => destroy(changed));
}

async function upgradedStack(): Promise<void> {
  const files = new Map([
    ['notes/日记 100%.md', Buffer.from('written by the first release\n')],
    ['empty', Buffer.alloc(0)],
    ['bytes.bin', randomBytes(100_000)],
    ['large.bin', randomBytes(9_000_000)],
  ]);
  const before = await deploy(release, 'Upgraded');
  const admin = new ReleasedClient({ url: before.url, key: before.adminKey });
  await admin.tenants.create({ id: 'acme' });
  const access = { url: before.url, key: (await admin.tenants.createKey('acme')).key };
  const [released, current] = [new ReleasedClient(access), new Client(access)];
  for (const [path, bytes] of files) await released.files.write(path, bytes);
  for (const text of ['one', 'two']) await released.files.write('edited.txt', text, { changeSet: text });
  console.log('ok  cdk deploy of the released stack, and writes by the released client');

  const after = await deploy(PROJECT_ROOT, 'Upgraded');
  await step('the upgrade keeps the URL, the bucket and the admin key', async () => {
    for (const name of ['url', 'bucket', 'adminKey'] as const) assert.equal(after[name], before[name]);
    // Only the new code sends this header.
    const head = await fetch(`${after.url}/v1/files/empty`, { headers: { authorization: `Bearer ${access.key}` } });
    assert.equal(head.headers.get('x-file-size'), '0');
  });
  await step('the old key reads every file, by the released client and by this one', async () => {
    for (const client of [released, current])
      for (const [path, bytes] of files) assert.ok(bytes.equals((await client.files.read(path)).bytes), path);
  });
  await step('a change from before the upgrade is undone', async () => {
    await current.history.undo('two');
    assert.equal(await current.files.text('edited.txt'), 'one');
  });
  await step('doctor', () => doctor(after));
  await step('cdk destroy keeps the files', async () => {
    await destroy(after);
    for (const [path, bytes] of files) {
      const { Body } = await new S3Client().send(
        new GetObjectCommand({ Bucket: after.bucket, Key: `files/acme/${path}` }),
      );
      assert.ok(bytes.equals(await Body.transformToByteArray()), path);
    }
  });
}

await step('cdk bootstrap', () => cdk(PROJECT_ROOT, 'bootstrap', 'aws://000000000000/us-east-1'));
await freshStack();
await upgradedStack();
