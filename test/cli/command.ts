import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { startLocalServer } from '../../functions/local/local-server.js';
import { quickFolder } from '../support/backends.js';
import { buildProgram } from '../support/builds.js';

export interface RunOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
}

export const buildCommand = (): Promise<string> => buildProgram('clients/cli/main.ts');

/** A local server for one test file, and the command, run in the folder where that server keeps `.data`. */
export async function commandForSuite() {
  const cwd = quickFolder();
  const main = await buildCommand();
  const server = await startLocalServer({ AFS_STORAGE: join(cwd, '.data'), PORT: '0' });
  afterAll(() => server.close());
  /** A string of arguments is split at its spaces. */
  const afs = async (args: string | string[], { input, env }: RunOptions = {}) => {
    // Without this flag, a third of a short run goes to optimizing the WebAssembly of Node's HTTP parser.
    const child = spawn(
      process.execPath,
      ['--liftoff-only', main, ...(typeof args === 'string' ? args.split(' ') : args)],
      {
        cwd,
        env: { ...process.env, XDG_CACHE_HOME: join(cwd, 'cache'), XDG_STATE_HOME: join(cwd, 'state'), ...env },
      },
    );
    child.stdin.end(input);
    const [bytes, errors, [code]] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, bytes, output: bytes.toString(), errors };
  };
  const json = async (args: string, options?: RunOptions) => JSON.parse((await afs(`${args} --json`, options)).output);
  return { afs, json, main, cwd, server, client: new Client({ url: server.url, key: server.keys.key }) };
}
