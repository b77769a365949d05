import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '../../../clients/typescript/index.js';
import type { Files } from '../../../functions/file-api/files.js';
import { Api } from '../../support/api.js';
import { stop } from '../../support/processes.js';
import { PROJECT_ROOT } from '../../support/programs.js';
import type { BareStorage } from './bare-storage.js';
import type { Feature } from './feature.js';

const PYTHON = join(PROJECT_ROOT, '.tools', 'python-tests', 'bin', 'python');
const TOOL_SETS = 'files,classic,workspace,memory,share';

/** Gives the call of a feature through one interface, or nothing if that interface lacks the feature. */
export type Caller = (feature: Feature) => ((id: string) => Promise<unknown>) | undefined;

export interface Target {
  url: string;
  key: string;
  /** The bundle of the `afs` command. */
  command: string;
  bare: BareStorage;
  library: Files;
}

/** A Python process that stays, as a program's would. It gives its own time, which leaves the pipe out. */
function startPython(env: Record<string, string>) {
  const child = spawn(PYTHON, [join(import.meta.dirname, 'python_caller.py')], {
    env: { ...env, PYTHONPATH: join(PROJECT_ROOT, 'clients', 'python', 'src'), LANGSMITH_TRACING: 'false' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const evaluate = async (expression: string, expected: string) => {
    child.stdin.write(`${JSON.stringify([expression, expected])}\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error(`Python failed at ${expression}`);
    return JSON.parse(value);
  };
  return { evaluate, stop: () => stop(child) };
}

/** Every interface, connected to one service. Python's are left out until `npm run test:python` has installed it. */
export async function connectCallers({ url, key, command, bare, library }: Target) {
  const env = { AFS_URL: url, AFS_KEY: key };
  const [api, client] = [Api.at(url, key), new Client({ url, key })];
  const python = existsSync(PYTHON) ? startPython(env) : undefined;
  const [overHttp, overStdio] = [1, 2].map(() => new McpClient({ name: 'bench', version: '1' })) as [
    McpClient,
    McpClient,
  ];
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await overHttp.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp?toolset=${TOOL_SETS}`), { requestInit }),
  );
  const args = [command, 'mcp', '--toolset', TOOL_SETS];
  await overStdio.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));

  const throughMcp =
    (mcp: McpClient): Caller =>
    ({ tool }) =>
      tool &&
      ((id) => {
        const [name, args] = tool(id);
        return mcp.callTool({ name, arguments: { ...args } });
      });
  const throughPython = (expression: Feature['python'], expected: string) =>
    python && expression && ((id: string) => python.evaluate(expression(id), expected));
  const runCommand = (args: string[]) =>
    promisify(execFile)(process.execPath, [command, ...args], { env, maxBuffer: 2 ** 30, encoding: 'buffer' });

  const callers: Record<string, Caller> = {
    bare: (feature) => feature.bare?.bind(undefined, bare),
    HTTP: ({ http, tool }) => http?.bind(undefined, api) ?? (tool && ((id) => api.tool(...tool(id)))),
    MCP: throughMcp(overHttp),
    'MCP on stdio': throughMcp(overStdio),
    TypeScript: ({ client: call, tool }) =>
      call?.bind(undefined, client) ?? (tool && ((id) => client.tools.call(...tool(id)))),
    Python: ({ python, tool, expected }) =>
      throughPython(python ?? (tool && ((id) => `client.tools.call(*${JSON.stringify(tool(id))})`)), expected),
    deepagents: ({ adapter, expected }) => throughPython(adapter, expected),
    afs: (feature) => feature.command && (async (id) => (await runCommand(feature.command?.(id) ?? [])).stdout),
    library: (feature) => feature.library?.bind(undefined, library),
  };
  return { callers, close: () => Promise.all([overHttp.close(), overStdio.close(), python?.stop()]) };
}
