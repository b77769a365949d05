import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutBucketVersioningCommand, type S3Client } from '@aws-sdk/client-s3';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { OFFLINE_ENV } from './offline.js';
import { freePort, stop, waitFor } from './processes.js';
import { findOrInstall } from './programs.js';

export const MINIO_REMEDY = 'Put minio on PATH, or install micromamba or conda and it is fetched from conda-forge.';

/** The MinIO that the global setup started. Without one, suites that need it skip. */
export const minioUrl = process.env.AFS_TEST_MINIO_URL;

export interface S3Server {
  url: string;
  stop(): Promise<void>;
}

export async function startMinio(
  settings: Record<string, string> = {},
  parent = tmpdir(),
): Promise<S3Server | undefined> {
  const program = findOrInstall('minio', 'minio-server');
  if (!program) return undefined;
  const folder = await mkdtemp(join(parent, 'afs-minio-'));
  const address = `127.0.0.1:${await freePort()}`;
  const env = {
    MINIO_ROOT_USER: OFFLINE_ENV.AWS_ACCESS_KEY_ID,
    MINIO_ROOT_PASSWORD: OFFLINE_ENV.AWS_SECRET_ACCESS_KEY,
    MINIO_UPDATE: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
    MINIO_BROWSER: 'off',
    HOME: folder,
    ...settings,
  };
  const args = ['server', join(folder, 'data'), '--address', address, '--certs-dir', join(folder, 'certs'), '--quiet'];
  const child = spawn(program, args, { env, stdio: 'ignore' });
  process.once('exit', () => child.kill('SIGKILL'));
  const url = `http://${address}`;
  await waitFor('MinIO', async () => (await fetch(`${url}/minio/health/cluster`).catch(() => undefined))?.ok);
  return { url, stop: () => stop(child).then(() => rm(folder, { recursive: true, force: true })) };
}

export interface TestBucket {
  bucket: string;
  endpoint: string;
  client: S3Client;
  /** Points a service at the bucket. */
  env: Record<string, string>;
}

export async function createBucket({ endpoint = minioUrl as string, versioned = true } = {}): Promise<TestBucket> {
  const bucket = `test-${randomUUID()}`;
  const client = createS3Client({ endpoint });
  await client.send(new CreateBucketCommand({ Bucket: bucket }));
  if (versioned)
    await client.send(
      new PutBucketVersioningCommand({ Bucket: bucket, VersioningConfiguration: { Status: 'Enabled' } }),
    );
  return {
    bucket,
    endpoint,
    client,
    env: { ...OFFLINE_ENV, AFS_STORAGE: `s3://${bucket}`, AWS_ENDPOINT_URL_S3: endpoint },
  };
}
