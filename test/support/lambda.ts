import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { ADMIN_KEY, Api, type Send } from './api.js';
import { bundleFolder } from './builds.js';
import { type Invoke, listenAsGateway, sendThrough } from './gateway.js';
import { stop } from './processes.js';

export interface LambdaProcess {
  /** Sends a REST API event. The answer's body streams. */
  send: Send;
  invoke: Invoke;
  admin: Api;
  /** The same function behind a gateway on loopback. It ends in a stage, as a real one does. */
  url: string;
  child: ChildProcess;
  /** All that it has logged. */
  output(): string;
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/** The built bundle in a process of its own. Give it `(await createBucket()).env`; without that it keeps to memory. */
export async function spawnLambda(env: Record<string, string> = {}, timeoutMs = 900_000): Promise<LambdaProcess> {
  const entry = join(await bundleFolder(), 'lambda.mjs');
  const child = fork(join(import.meta.dirname, 'lambda-host.mjs'), [entry, String(timeoutMs)], {
    env: { ...process.env, AFS_STORAGE: 'memory:', AFS_ADMIN_KEY: ADMIN_KEY, ...env },
    execArgv: [],
    silent: true,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
  const port = await new Promise((resolve, reject) => {
    child.once('message', resolve).once('close', () => reject(new Error(output)));
  });
  const invoke: Invoke = async (event) => {
    const { body } = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: JSON.stringify(event) });
    return body as ReadableStream<Uint8Array>;
  };
  const send = sendThrough(invoke);
  const gateway = await listenAsGateway(send);
  child.once('exit', gateway.close);
  return {
    send,
    invoke,
    admin: new Api(send, ADMIN_KEY),
    url: gateway.url,
    child,
    output: () => output,
    stop: (signal) => stop(child, signal),
  };
}
