import { mkdtemp, rm, statfs, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildThread, PACKAGE_OPTIONS } from '../../infra/bundle.js';
import { MINIO_REMEDY, startMinio } from './minio.js';
import { PROJECT_ROOT, reportMissing } from './programs.js';

/** The system's file system in memory, if it has one with room. There, no write waits for a flush to disk. */
async function findQuickFolder(): Promise<string> {
  const space = await statfs('/dev/shm').catch(() => undefined);
  return space && space.bavail * space.bsize > 4 * 2 ** 30 ? '/dev/shm' : tmpdir();
}

/** Builds the worker threads' program as the package has it, and gives its path. vitest.config.ts puts it to use. */
async function buildThreadIn(parent: string): Promise<string> {
  const folder = join(parent, 'thread');
  await buildThread(PACKAGE_OPTIONS, folder);
  await symlink(join(PROJECT_ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  return join(folder, 'thread.mjs');
}

/** One MinIO and two scratch folders serve the whole run. Each test makes its own bucket or folder in them. */
export default async function setup(): Promise<() => Promise<void>> {
  const quickFolder = await findQuickFolder();
  const minio = await startMinio({ MINIO_SCANNER_SPEED: 'slowest', GOGC: '400' }, quickFolder);
  if (minio) process.env.AFS_TEST_MINIO_URL = minio.url;
  else reportMissing('MinIO (every S3 test)', MINIO_REMEDY);
  const folders = await Promise.all([tmpdir(), quickFolder].map((parent) => mkdtemp(join(parent, 'afs-test-'))));
  [process.env.AFS_TEST_SCRATCH, process.env.AFS_TEST_QUICK_SCRATCH] = folders;
  // If the build fails, esbuild says why, and threads run from source. So only the tests that meet the fault fail.
  process.env.AFS_TEST_THREAD = await buildThreadIn(folders[0]).catch(() => '');
  return async () => {
    await Promise.all([minio?.stop(), ...folders.map((folder) => rm(folder, { recursive: true, force: true }))]);
  };
}
