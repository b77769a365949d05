import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { build, type Plugin } from 'esbuild';
import pMap from 'p-map';
import { digest } from '../../functions/storage/digest.js';
import { createS3Client } from '../../functions/storage/s3/s3-calls.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { BUNDLE_OPTIONS, buildThread, copyEngineFiles } from '../../infra/bundle.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { MINIO_REMEDY, minioUrl, startMinio } from '../support/minio.js';
import { Child } from './child.js';
import type { Corpus } from './corpus.js';
import type { Report, Sample, SeenRequest } from './report.js';

export const DELAY_MS = 20;
export const BUCKET = 'afs-bench';

export interface Service {
  url: string;
  api: Api;
  peakMib(): Promise<number>;
}

/** What a process of the service runs, if not the usual bundle over the bucket. */
export interface Variant {
  bundle?: string;
  storage?: string;
  env?: Record<string, string>;
}

export interface Bench {
  rig: Rig;
  report: Report;
}

/** MinIO behind the delaying proxy, and the service, bundled as it is for Lambda. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), 'afs-bench-'));
  /** The bucket without the delay, for setting up. */
  direct!: S3ObjectStore;
  /** Points a process at the bucket, through the proxy. */
  env!: Record<string, string>;
  private proxy!: Child;
  private readonly cleanups: (() => unknown)[] = [() => rmSync(this.folder, { recursive: true, force: true })];

  async start(): Promise<void> {
    const minio = minioUrl ? { url: minioUrl, stop() {} } : await startMinio();
    if (!minio) throw new Error(`The benchmark needs MinIO. ${MINIO_REMEDY}`);
    this.cleanups.push(minio.stop);
    const client = createS3Client({ endpoint: minio.url });
    await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch((error) => {
      if (error.name !== 'BucketAlreadyOwnedByYou') throw error;
    });
    await client.send(
      new PutBucketVersioningCommand({ Bucket: BUCKET, VersioningConfiguration: { Status: 'Enabled' } }),
    );
    this.direct = new S3ObjectStore({ bucket: BUCKET, client, timeoutMs: 60_000 });
    this.proxy = new Child('latency-proxy.mjs', [new URL(minio.url).port, String(DELAY_MS)]);
    this.cleanups.push(() => this.proxy.stop());
    this.env = {
      AFS_STORAGE: `s3://${BUCKET}`,
      AFS_ADMIN_KEY: ADMIN_KEY,
      AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${await this.proxy.greeting}`,
    };
    await this.bundle('service', 'test/bench/service-entry.ts');
  }

  async close(): Promise<void> {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
  }

  /** Gives the path of the bundle's entry. */
  async bundle(name: string, entry: string, morePlugins: Plugin[] = []): Promise<string> {
    const plugins = [...BUNDLE_OPTIONS.plugins, ...morePlugins];
    await build({ ...BUNDLE_OPTIONS, plugins, entryPoints: { main: entry }, outdir: join(this.folder, name) });
    await buildThread(BUNDLE_OPTIONS, join(this.folder, name));
    await copyEngineFiles(join(this.folder, name));
    return join(this.folder, name, 'main.mjs');
  }

  /** A tenant that holds the corpus. It is named for it, so a MinIO that outlives the run is filled only once. */
  async tenantWith(corpus: Corpus): Promise<{ id: string; key: string }> {
    const id = digest([...corpus].map(([path, body]) => `${path} ${digest(body)}`).join('\n'), 12);
    if (!(await this.direct.head(`filled/${id}`))) {
      console.error(`Uploading ${corpus.size} files`);
      await pMap(corpus, ([path, body]) => this.put(`files/${id}/${path}`, body), { concurrency: 16 });
      await this.put(`filled/${id}`, Buffer.from('yes'));
    }
    return this.withService(ADMIN_KEY, async ({ api }) => {
      await api.post('/v1/tenants', { id });
      return { id, key: (await api.issue(id)).key as string };
    });
  }

  async put(key: string, body: Buffer): Promise<void> {
    await this.direct.put(key, body, { kind: 'overwrite' });
  }

  /** Runs `use` against a new process, which has served no request. */
  async withService<T>(key: string, use: (service: Service) => Promise<T>, variant: Variant = {}): Promise<T> {
    const { bundle = join(this.folder, 'service', 'main.mjs'), storage = this.env.AFS_STORAGE as string } = variant;
    const child = new Child(bundle, [], { ...this.env, ...variant.env, AFS_STORAGE: storage });
    try {
      const url = (await child.greeting) as string;
      return await use({ url, api: Api.at(url, key), peakMib: () => child.ask('memory') });
    } finally {
      await child.stop();
    }
  }

  /** Times some work, unless it gives its own time, and notes the S3 requests that it made. */
  async measure<T>(work: () => Promise<T>): Promise<Sample & { value: T }> {
    await this.proxy.ask('requests');
    const started = performance.now();
    const value = await work();
    const ms = (value as { ms?: number } | undefined)?.ms ?? performance.now() - started;
    return { value, ms, requests: await this.proxy.ask<SeenRequest[]>('requests') };
  }
}
