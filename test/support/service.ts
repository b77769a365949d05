import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { type App, type AppParts, createApp } from '../../functions/app.js';
import { readConfig } from '../../functions/config.js';
import { ADMIN_KEY, Api } from './api.js';
import { quickFolder } from './backends.js';
import { buildProgram } from './builds.js';
import { silentLogger } from './logger.js';
import { stop, waitFor } from './processes.js';
import { PROJECT_ROOT } from './programs.js';

/** The app in this process, in memory unless given a store. Two over one store are two instances. */
export async function openService(
  parts: AppParts & { env?: Record<string, string> } = {},
): Promise<{ app: App; admin: Api }> {
  const config = readConfig({ AFS_STORAGE: 'memory:', AFS_ADMIN_KEY: ADMIN_KEY, ...parts.env });
  const app = await createApp(config, { logger: silentLogger, ...parts });
  return {
    app,
    admin: new Api(async (path, init) => app.http.request(path, init, { rawPath: path.split('?')[0] }), ADMIN_KEY),
  };
}

/** Arguments for `node` that run a TypeScript file of the project, from any working directory. */
export const tsxArgs = (file: string): string[] => [
  '--import',
  join(PROJECT_ROOT, 'node_modules/tsx/dist/loader.mjs'),
  join(PROJECT_ROOT, file),
];

export interface ServerProcess {
  url: string;
  admin: Api;
  child: ChildProcess;
  /** All that it has printed. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** A build of the local server, in a process of its own. */
export const spawnServer = async (env: Record<string, string> = {}, cwd = quickFolder()): Promise<ServerProcess> =>
  spawnUntilListening([await buildProgram('functions/server.ts')], env, cwd);

/** The local server from its source, as `npm start` runs it. It is slower to start than a build. */
export const spawnServerFromSource = (env: Record<string, string> = {}, cwd = quickFolder()): Promise<ServerProcess> =>
  spawnUntilListening(tsxArgs('functions/server.ts'), env, cwd);

async function spawnUntilListening(args: string[], env: Record<string, string>, cwd: string): Promise<ServerProcess> {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, PORT: '0', AFS_ADMIN_KEY: ADMIN_KEY, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = new Promise((resolve) => child.once('close', resolve));
  const url = await waitFor('the server', async () => {
    if (child.exitCode !== null) await closed.then(() => Promise.reject(new Error(output)));
    return /listening on (\S+)\n/.exec(output)?.[1];
  });
  return { url, admin: Api.at(url, ADMIN_KEY), child, output: () => output, stop: (signal) => stop(child, signal) };
}
