import { execFile } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { PACKAGE_OPTIONS } from '../../infra/bundle.js';
import { OFFLINE_ENV } from '../support/offline.js';
import { findOrInstall, PROJECT_ROOT } from '../support/programs.js';
import type { Rig } from './rig.js';

/** Runs a command in a new process, and rejects unless that ends with 0. */
export type Program = (...args: string[]) => Promise<unknown>;

const run = (rig: Rig, file: string, args: string[], env: Record<string, string>) =>
  promisify(execFile)(file, args, { cwd: rig.folder, env: { HOME: rig.folder, ...env }, maxBuffer: 2 ** 26 });

/** Builds `afs` as the package has it, and gives a way to aim it at a service. */
export async function buildAfs(rig: Rig): Promise<(url: string, key: string) => Program> {
  const outdir = join(rig.folder, 'package');
  const entryPoints = { afs: 'clients/cli/main.ts' };
  await build({ ...PACKAGE_OPTIONS, entryPoints, outdir, outExtension: { '.js': '.mjs' } });
  await symlink(join(PROJECT_ROOT, 'node_modules'), join(outdir, 'node_modules'));
  return (url, key) =>
    (...args) =>
      run(rig, process.execPath, [join(outdir, 'afs.mjs'), ...args], { AFS_URL: url, AFS_KEY: key });
}

/** 32 files at a time, and no request that the work does not need: no check of the bucket, and no HEAD. */
const RCLONE_FLAGS = [
  '--transfers=32',
  '--checkers=32',
  '--fast-list',
  '--use-server-modtime',
  '--s3-no-check-bucket',
  '--s3-no-head',
  '--s3-no-head-object',
];

/** `rclone`, for which `store:` is the rig's S3 server behind the delaying proxy. */
export function findRclone(rig: Rig): Program {
  const file = findOrInstall('rclone', 'rclone');
  if (!file) throw new Error('The rows need rclone. Put it on PATH, or install micromamba or conda.');
  const env = {
    RCLONE_CONFIG: '/dev/null',
    RCLONE_CONFIG_STORE_TYPE: 's3',
    RCLONE_CONFIG_STORE_PROVIDER: 'Minio',
    RCLONE_CONFIG_STORE_ENDPOINT: rig.env.AWS_ENDPOINT_URL_S3 as string,
    RCLONE_CONFIG_STORE_ACCESS_KEY_ID: OFFLINE_ENV.AWS_ACCESS_KEY_ID,
    RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY: OFFLINE_ENV.AWS_SECRET_ACCESS_KEY,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  return (...args) => run(rig, file, [...args, ...RCLONE_FLAGS], env);
}
