import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { scratchFolder } from './backends.js';
import { createBucket, type S3Server, type TestBucket } from './minio.js';
import { OFFLINE_ENV } from './offline.js';
import { freePort, stop, waitFor } from './processes.js';

/**
 * SeaweedFS honours the conditions that MinIO ignores: If-Match on a delete, and on a put to a missing key.
 * Tests share its one bucket. Each bucket needs a volume, and a new server adds one, and no more for 15 s.
 */
export async function startSeaweed(program: string): Promise<S3Server & { bucket: TestBucket }> {
  const folder = scratchFolder();
  const credentials = [{ accessKey: OFFLINE_ENV.AWS_ACCESS_KEY_ID, secretKey: OFFLINE_ENV.AWS_SECRET_ACCESS_KEY }];
  writeFileSync(
    join(folder, 's3.json'),
    JSON.stringify({ identities: [{ name: 'test', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }] }),
  );
  const ports: string[] = [];
  for (const part of ['s3', 'master', 'volume', 'filer'])
    ports.push(`-${part}.port=${await freePort()}`, `-${part}.port.grpc=${await freePort()}`);
  const args = [
    'server',
    `-dir=${folder}`,
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-master.telemetry=false',
    '-master.peers=none',
    '-master.volumeSizeLimitMB=16',
    '-volume.max=100',
    '-s3',
    '-s3.port.iceberg=0',
    `-s3.config=${join(folder, 's3.json')}`,
  ];
  const child = spawn(program, [...args, ...ports], { cwd: folder, stdio: 'ignore', env: { HOME: folder } });
  process.once('exit', () => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${ports[0]?.split('=')[1]}`;
  await waitFor('SeaweedFS', () => fetch(url).catch(() => undefined));
  const bucket = await createBucket({ endpoint: url, versioned: false });
  // This put waits for the volume. One that timed out in a test would land later, in the middle of it.
  await bucket.client.send(new PutObjectCommand({ Bucket: bucket.bucket, Key: 'first', Body: 'first' }));
  return { url, bucket, stop: () => stop(child) };
}
